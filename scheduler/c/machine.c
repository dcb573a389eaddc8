/*
 * A command is turned into a number of slots to pass. Before each thread's slot the machine parks,
 * so that the controller can check the last dispatch and admit the next:
 *
 *   controller         machine           thread
 *       |--- hstep(1) --->|                 |
 *       |<--- parked -----|                 |
 *       |--- dispatch --->|------ wake ---->|
 *       |<--- parked -----|<---- yield -----|
 *       :                 :                 :
 *       |<--- status -----|<---- yield -----|
 */
#include "machine.h"

#define TICK_NANOS (TICK_MILLISECONDS * UINT64_C(1000000))
/* Only a restore clears these. */
#define STICKY_FLAGS (FLAG_STOPPED | FLAG_OVERRUN | FLAG_FAULT)
#define REJECTED UINT64_MAX

static uint64_t bit(uint32_t unit)
{
    return UINT64_C(1) << unit;
}

static struct action give_turn(struct machine *m, enum action_kind kind, uint32_t unit)
{
    m->turn = unit;
    return (struct action){.kind = kind, .unit = unit};
}

static struct action fatal(struct machine *m)
{
    m->finished = true;
    return (struct action){.kind = ACTION_FATAL};
}

static struct action reply(struct machine *m, struct control *c, bool parked)
{
    c->parked = parked;
    c->status.next_ch = c->slots[c->status.current_timeslice].channel;
    return give_turn(m, ACTION_WAKE, CONTROLLER);
}

/* The watchdog allows ten budgets, and at least a second. The tick under way does not count. */
static void arm_watchdog(struct machine *m, const struct control *c, uint64_t budget)
{
    uint64_t tenth = TICK_NANOS / 10;
    uint64_t ticks = budget / tenth + (budget % tenth != 0);
    m->watchdog = c->now + (ticks > TICKS_PER_SECOND ? ticks : TICKS_PER_SECOND) + 1;
}

static void pass_slot(struct machine *m, struct control *c)
{
    m->remaining--;
    if (++c->status.current_timeslice == c->slot_count) {
        c->status.current_timeslice = 0;
        c->status.hyperperiod_num++;
    }
}

/* Passes padding, and then parks or ends the command. */
static struct action proceed(struct machine *m, struct control *c)
{
    while (m->remaining > 0 && c->slots[c->status.current_timeslice].channel == 0) {
        pass_slot(m, c);
    }
    return reply(m, c, m->remaining > 0);
}

static uint64_t slots_to_channel(const struct control *c, uint32_t channel)
{
    for (uint32_t ahead = 0; channel != 0 && ahead < c->slot_count; ahead++) {
        if (c->slots[(c->status.current_timeslice + ahead) % c->slot_count].channel == channel) {
            return ahead;
        }
    }
    return REJECTED;
}

/* The number of slots that a command passes, or REJECTED. */
static uint64_t distance(const struct control *c, struct command command)
{
    uint64_t count = c->slot_count;
    uint64_t slot = c->status.current_timeslice;
    uint64_t here = c->status.hyperperiod_num * count + slot;
    uint64_t there = command.first * count;

    switch (command.verb) {
    case VERB_SSTEP:
        return command.first;
    case VERB_HSTEP:
        return command.first == 0 ? 0 : there - slot;
    case VERB_RUN_TO_SLOT:
        return command.first < count ? (command.first + count - slot) % count : REJECTED;
    case VERB_RUN_TO_THREAD:
        return slots_to_channel(c, command.first);
    case VERB_RUN_TO_HP:
        return there > here ? there - here : REJECTED;
    case VERB_RUN_TO_STATE:
        there += command.second;
        return command.second < count && there >= here ? there - here : REJECTED;
    case VERB_INFO_STATE:
    case VERB_STOP:
        return 0;
    default:
        return REJECTED;
    }
}

static struct action begin_command(struct machine *m, struct control *c)
{
    struct status *status = &c->status;
    uint64_t slots = distance(c, c->command);

    status->ack_seq++;
    status->flags &= STICKY_FLAGS;
    if (c->command.verb == VERB_STOP) {
        status->flags |= FLAG_STOPPED;
    }
    if (slots == REJECTED) {
        status->flags |= FLAG_BAD_COMMAND;
    } else if ((status->current_timeslice + slots) / c->slot_count >
               UINT32_MAX - status->hyperperiod_num) {
        status->flags |= FLAG_UNREACHABLE;
    }
    m->remaining = status->flags == 0 ? slots : 0;
    return proceed(m, c);
}

static struct action answer_park(struct machine *m, struct control *c)
{
    const struct slot *slot = &c->slots[c->status.current_timeslice];

    if (c->observing && c->command.verb != VERB_IDLE) {
        c->status.obs_seq++;
    }
    if (c->command.verb != VERB_DISPATCH) {
        pass_slot(m, c);
        return proceed(m, c);
    }
    if (slot->unit >= MAX_UNITS || !(m->alive & bit(slot->unit))) {
        return fatal(m);
    }
    c->status.last_dispatched_ch = slot->channel;
    m->starting = false;
    arm_watchdog(m, c, slot->nanos);
    return give_turn(m, ACTION_WAKE, slot->unit);
}

static uint64_t longest_budget(const struct control *c, uint32_t unit)
{
    uint64_t longest = 0;
    for (uint32_t i = 0; i < c->slot_count; i++) {
        if (c->slots[i].unit == unit && c->slots[i].nanos > longest) {
            longest = c->slots[i].nanos;
        }
    }
    return longest;
}

/* Threads start one at a time, so that each has the watchdog to itself. */
static struct action start_next_thread(struct machine *m, struct control *c)
{
    uint64_t halted = (bit(c->unit_count) - 1) & ~bit(CONTROLLER) & ~m->alive;
    if (halted == 0) {
        return reply(m, c, false);
    }
    uint32_t unit = (uint32_t)__builtin_ctzll(halted);
    m->alive |= bit(unit);
    m->starting = true;
    arm_watchdog(m, c, longest_budget(c, unit));
    return give_turn(m, ACTION_START, unit);
}

static struct action on_command(struct machine *m, struct control *c)
{
    if (c->slot_count == 0 || c->slot_count > MAX_SLOTS || c->unit_count > MAX_UNITS) {
        return fatal(m);
    }
    c->fault.cause = CAUSE_NONE;
    switch (c->command.verb) {
    case VERB_DISPATCH:
    case VERB_REJECT:
    case VERB_IDLE:
        return c->parked ? answer_park(m, c) : fatal(m);
    case VERB_RESTORE:
        if (c->saved.current_timeslice >= c->slot_count) {
            return fatal(m);
        }
        c->status = c->saved;
        return start_next_thread(m, c);
    case VERB_FINISH:
        m->finished = true;
        return (struct action){.kind = ACTION_NONE};
    default:
        return c->parked ? fatal(m) : begin_command(m, c);
    }
}

static struct action on_thread_done(struct machine *m, struct control *c)
{
    if (m->starting) {
        return start_next_thread(m, c);
    }
    c->status.completed_seq++;
    pass_slot(m, c);
    return proceed(m, c);
}

/* Halts the unit that has the turn. The command ends where it stands. */
static struct action halt(struct machine *m, struct control *c, uint32_t cause)
{
    uint32_t unit = m->turn;
    struct action action;

    c->fault = (struct fault){.cause = cause, .unit = unit};
    c->status.flags |= cause == CAUSE_OVERRUN ? FLAG_OVERRUN : FLAG_FAULT;
    m->alive &= ~bit(unit);
    if (unit == CONTROLLER || cause == CAUSE_TIMEOUT) {
        c->deadline = 0;
        c->parked = false;
        action = give_turn(m, ACTION_START, CONTROLLER);
        action.halt = bit(CONTROLLER);
    } else {
        action = reply(m, c, false);
    }
    action.halt |= bit(unit);
    return action;
}

static struct action on_tick(struct machine *m, struct control *c)
{
    c->now++;
    if (m->turn != CONTROLLER && c->now >= m->watchdog) {
        return halt(m, c, CAUSE_OVERRUN);
    }
    if (c->deadline != 0 && c->now >= c->deadline + (c->busy ? GRACE_TICKS : 0)) {
        return halt(m, c, CAUSE_TIMEOUT);
    }
    return (struct action){.kind = ACTION_NONE};
}

struct action machine_step(struct machine *m, struct control *c, struct event event)
{
    if (m->finished) {
        return (struct action){.kind = ACTION_NONE};
    }
    if (event.kind == EVENT_TICK) {
        return on_tick(m, c);
    }
    if (event.unit != m->turn) {
        return fatal(m);
    }
    if (event.kind == EVENT_FAULT) {
        return halt(m, c, event.cause);
    }
    return event.unit == CONTROLLER ? on_command(m, c) : on_thread_done(m, c);
}
