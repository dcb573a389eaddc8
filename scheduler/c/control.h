/*
 * The memory that the controller and the scheduler share. `src/control.rs` is its twin, and both
 * sides assert the same offsets.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define MAX_SLOTS 128
#define MAX_UNITS 61
#define CONTROLLER 0u
#define TICK_MILLISECONDS 50
#define TICKS_PER_SECOND (1000 / TICK_MILLISECONDS)
/* How long past its deadline a busy controller may take to end the test itself. */
#define GRACE_TICKS (2 * TICKS_PER_SECOND)

enum verb {
    /* A test's commands. */
    VERB_SSTEP = 1,
    VERB_HSTEP,
    VERB_RUN_TO_SLOT,
    VERB_RUN_TO_THREAD,
    VERB_RUN_TO_HP,
    VERB_RUN_TO_STATE,
    VERB_INFO_STATE,
    VERB_STOP,
    /* Answers to a park: run the slot's thread, or pass the slot with or without an attempt. */
    VERB_DISPATCH,
    VERB_REJECT,
    VERB_IDLE,
    /* The runner's commands: adopt `saved` and start each halted thread, or end the run. */
    VERB_RESTORE,
    VERB_FINISH,
};

enum flag {
    FLAG_STOPPED = 1,
    FLAG_BAD_COMMAND = 2,
    FLAG_UNREACHABLE = 4,
    FLAG_OVERRUN = 8,
    FLAG_FAULT = 16,
};

enum cause {
    CAUSE_NONE,
    CAUSE_MEMORY,
    CAUSE_INSTRUCTION,
    CAUSE_ARITHMETIC,
    CAUSE_OVERRUN,
    CAUSE_TIMEOUT,
    CAUSE_SYSTEM_CALL,
};

struct slot {
    uint64_t nanos;
    /* 0 for padding. */
    uint32_t channel;
    uint32_t unit;
};

struct command {
    uint32_t verb;
    uint32_t first;
    uint32_t second;
};

struct status {
    uint32_t ack_seq;
    uint32_t current_timeslice;
    uint32_t hyperperiod_num;
    uint32_t last_dispatched_ch;
    uint32_t flags;
    uint32_t next_ch;
    uint32_t completed_seq;
    uint32_t obs_seq;
};

/* Where a unit was when it was halted. */
struct site {
    uint64_t pc;
    /* The return address, if `pc` is in a leaf function. */
    uint64_t caller;
    uint64_t frame;
    uint64_t address;
};

struct fault {
    uint32_t cause;
    uint32_t unit;
    struct site site;
};

struct control {
    /* The controller writes these. */
    struct slot slots[MAX_SLOTS];
    uint32_t slot_count;
    uint32_t unit_count;
    /* Whether a layer of checks is live, so that `obs_seq` counts. */
    uint32_t observing;
    /* Whether the controller is in its runtime, where it watches the deadline itself. */
    uint32_t busy;
    /* The tick at which the running test's time is up, or 0. */
    uint64_t deadline;
    struct command command;
    struct status saved;

    /* The machine writes these. */
    /* Whether the command waits before a thread's slot for an answer. */
    uint32_t parked;
    struct status status;
    uint64_t now;
    struct fault fault;
};

_Static_assert(offsetof(struct control, slot_count) == 2048, "see control.rs");
_Static_assert(offsetof(struct control, deadline) == 2064, "see control.rs");
_Static_assert(offsetof(struct control, saved) == 2084, "see control.rs");
_Static_assert(offsetof(struct control, status) == 2120, "see control.rs");
_Static_assert(offsetof(struct control, fault) == 2160, "see control.rs");
_Static_assert(sizeof(struct control) == 2200, "see control.rs");
