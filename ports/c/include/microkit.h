/*
 * The part of Microkit's interface that a thread's own code may use. It is the same on every
 * target, and what it prints goes to the thread's log.
 */
#pragma once

#include <stdint.h>

typedef unsigned int microkit_channel;

extern char microkit_name[];

void microkit_dbg_putc(int c);
void microkit_dbg_puts(const char *text);
void microkit_dbg_put8(uint8_t value);
void microkit_dbg_put32(uint32_t value);
