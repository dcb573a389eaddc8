/* The whole control page. Rust knows only its first member. */
#pragma once

#include <stdatomic.h>

#include "machine.h"

struct page {
    struct control control;
    struct machine machine;
    /*
     * On seL4 the controller steps the machine too. An action that only the scheduler has the right
     * to carry out is left here.
     */
    struct action order;
    /*
     * Whether the controller is stepping the machine. If a tick arrives meanwhile, the scheduler
     * counts it and does nothing else. The next tick checks the watchdog and the deadline.
     */
    atomic_bool is_stepping;
};

_Static_assert(sizeof(struct page) <= 4096, "see board/src/map.rs");

static struct page *const page = (struct page *)CONTROL_ADDRESS;

/* There is one processor, so only the compiler could reorder this with the machine's stores. */
static inline void set_stepping(bool is_stepping)
{
    atomic_signal_fence(memory_order_seq_cst);
    atomic_store_explicit(&page->is_stepping, is_stepping, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
}
