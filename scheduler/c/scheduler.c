/* Feeds the platform's events to the machine, and carries out its actions. */
#include "scheduler.h"

#include "machine.h"

static struct control *const control = (struct control *)CONTROL_ADDRESS;
static struct machine machine;

static void handle(struct event event, uint64_t address)
{
    struct action action = machine_step(&machine, control, event);

    for (uint64_t units = action.halt; units != 0; units &= units - 1) {
        uint32_t unit = (uint32_t)__builtin_ctzll(units);
        struct site site = {.address = address};
        platform_halt(unit, &site);
        if (unit == control->fault.unit) {
            control->fault.site = site;
        }
    }
    switch (action.kind) {
    case ACTION_WAKE:
        platform_wake(action.unit);
        break;
    case ACTION_START:
        platform_start(action.unit);
        break;
    case ACTION_FATAL:
        platform_fatal("the scheduler got an event that its protocol does not allow");
        break;
    }
}

void scheduler_boot(void)
{
    platform_start(CONTROLLER);
}

void scheduler_yielded(uint32_t unit)
{
    handle((struct event){.kind = EVENT_YIELD, .unit = unit}, 0);
}

void scheduler_faulted(uint32_t unit, uint32_t cause, uint64_t address)
{
    handle((struct event){.kind = EVENT_FAULT, .unit = unit, .cause = cause}, address);
}

void scheduler_tick(void)
{
    handle((struct event){.kind = EVENT_TICK}, 0);
}
