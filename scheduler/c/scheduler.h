/* The scheduler's entry points, and the calls that each platform provides for it. */
#pragma once

#include <stdbool.h>

#include "control.h"

void scheduler_boot(void);
void scheduler_yielded(uint32_t unit);
/* Carries out the action that the controller left in `order`. Returns whether the run is over. */
bool scheduler_ordered(void);
void scheduler_faulted(uint32_t unit, uint32_t cause, uint64_t address);
void scheduler_tick(void);

void platform_wake(uint32_t unit);
void platform_start(uint32_t unit);
/* Stops the unit until it is started again, and fills in the registers that it had. */
void platform_halt(uint32_t unit, struct site *site);
void platform_fatal(const char *why);
