/* The test scheduler as a state machine: an event goes in, and an action comes out. */
#pragma once

#include <stdbool.h>

#include "control.h"

enum event_kind {
    /* `unit` hands back the turn: the controller with a command, or a thread that is done. */
    EVENT_YIELD,
    /* `unit` faulted, for `cause`. */
    EVENT_FAULT,
    EVENT_TICK,
};

struct event {
    uint32_t kind;
    uint32_t unit;
    uint32_t cause;
};

enum action_kind {
    ACTION_NONE,
    /* Give `unit` the turn, where it yielded. */
    ACTION_WAKE,
    /* Give `unit` the turn, at its entry point and with an empty stack. */
    ACTION_START,
    /* The controller broke the protocol, or a unit ran out of turn. Nothing runs again. */
    ACTION_FATAL,
};

struct action {
    /* The units to halt first, one bit each. */
    uint64_t halt;
    uint32_t kind;
    uint32_t unit;
};

/* All zeros is the state at boot, in which the controller has the turn. */
struct machine {
    /* The slots that the command has still to pass. */
    uint64_t remaining;
    /* The tick at which the thread that has the turn overruns. */
    uint64_t watchdog;
    /* The threads that are started and not halted, one bit each. */
    uint64_t alive;
    uint32_t turn;
    /* Whether that thread is starting, rather than dispatched. */
    bool starting;
    bool finished;
};

_Static_assert(sizeof(struct machine) == 32, "see tests/c/scheduler/machine.rs");

struct action machine_step(struct machine *machine, struct control *control, struct event event);
