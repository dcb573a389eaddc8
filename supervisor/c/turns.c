/*
 * The controller's yields. In an image of HAMR's ELFs, it feeds the scheduler's machine itself, and
 * runs each thread that the machine gives the turn. Otherwise it yields only to end the run.
 */
#include "machine.h"
#include "unit.h"

#define SUPERVISOR 0

static struct control *const control = (struct control *)CONTROL_ADDRESS;
/* A restart of the controller clears it, and so gives the controller the turn. */
static struct machine machine;

/* Ends the present turn, and returns once the controller has the next or a thread is to run. */
void hyperstep_end_turn(uint32_t cause)
{
    struct action action;

    /* A reset has started the threads already. */
    do {
        uint32_t kind = cause == CAUSE_NONE ? EVENT_YIELD : EVENT_FAULT;
        action = machine_step(&machine, control, (struct event){kind, machine.turn, cause});
    } while (action.kind == ACTION_START);
    if (action.kind == ACTION_FATAL) {
        __builtin_trap();
    }
}

void hyperstep_yield(void)
{
    if (control->command.verb != VERB_FINISH) {
        hyperstep_end_turn(CAUSE_NONE);
        return;
    }
    microkit_notify(SUPERVISOR);
    for (;;) {
        seL4_Wait(INPUT_CAP, NULL);
    }
}

uint32_t hyperstep_turn(void)
{
    return machine.turn;
}
