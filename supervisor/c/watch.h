/*
 * The memory that the controller shares with the supervisor. `src/watch.rs` is its twin, and both
 * sides assert the same size.
 */
#pragma once

#include <stdint.h>

#define MAX_TRAPS 8
/* Above every one of the user's domains. At 0, the controller is below them all. */
#define RAISED_PRIORITY 252

/* One domain's mapping of an emulated UART. Each access to it faults. */
struct trap {
    uint64_t child;
    /* Where the domain has the registers. */
    uint64_t address;
    /* What the mapping that ships allows. */
    uint32_t may_load;
    uint32_t may_store;
    /* Where the supervisor has the UART's state. */
    uint64_t uart;
    /* Where the domain has its code, how long that is, and where the supervisor has a copy. */
    uint64_t code;
    uint64_t code_bytes;
    uint64_t code_copy;
};

struct watch {
    /* The tick by which the domains must be idle, or 0. */
    uint64_t limit;
    /* Whether the controller has `RAISED_PRIORITY`. */
    uint64_t is_raised;
    /* The cause of the first fault that the controller has yet to take, or 0. */
    uint64_t alarm;
    uint64_t child;
    uint64_t address;
    /* Whether lines go to QEMU's private console, and not to the UART. */
    uint64_t is_private;
    uint64_t trap_count;
    struct trap traps[MAX_TRAPS];
};

_Static_assert(sizeof(struct watch) == 504, "see watch.rs");

static volatile struct watch *const watch = (struct watch *)WATCH_ADDRESS;
