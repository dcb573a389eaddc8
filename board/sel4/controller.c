/*
 * The platform's part of the controller's domain. Its channel 0 leads to the scheduler, and its
 * channel `n` to unit `n`.
 *
 * A yield is an event that needs no privilege, so the controller feeds it to the scheduler's
 * machine itself. A command then costs no switch, and a dispatch two:
 *
 *   scheduler         controller          thread
 *       |                 |------ wake ---->|
 *       |                 |<---- yield -----|
 *       |                 |------ wake ---->|
 *       |<------------- fault --------------|
 *       |----- wake ----->|                 :
 *       |<---- order -----|                 :
 *       |--------------- start ------------>|
 */
#include <stddef.h>

#include "page.h"
#include "uart.h"
#include "unit.h"

#define SCHEDULER 0

/*
 * Touches the stack that a step needs. An overflow then faults now, while the machine still says
 * that it is the controller's turn.
 */
__attribute__((noinline)) static void reserve_stack(void)
{
    volatile char room[512];
    room[0] = 0;
    (void)room[0];
}

/*
 * Wakes a thread, or has the scheduler carry out any other action. Returns the channels that then
 * woke the controller.
 */
static seL4_Word hand_over(struct action action)
{
    if (action.kind == ACTION_WAKE) {
        set_stepping(false);
        return notify_and_wait(action.unit);
    }
    /* `is_stepping` stays set until the scheduler has carried out this order. */
    page->order = action;
    return notify_and_wait(SCHEDULER);
}

void hyperstep_yield(void)
{
    struct event event = {.kind = EVENT_YIELD, .unit = CONTROLLER};

    reserve_stack();
    set_stepping(true);
    for (;;) {
        struct action action = machine_step(&page->machine, &page->control, event);
        if (action.kind == ACTION_WAKE && action.unit == CONTROLLER) {
            break;
        }
        seL4_Word channels = hand_over(action);
        set_stepping(true);
        uint32_t turn = page->machine.turn;
        if (turn == CONTROLLER) {
            /* The scheduler has halted the thread, perhaps just after it yielded. */
            while (!(channels & 1u << SCHEDULER)) {
                seL4_Recv(INPUT_CAP, &channels, REPLY_CAP);
            }
            break;
        }
        /* If any other channel woke us, name no unit, so that the machine ends the run. */
        event.unit = channels == (seL4_Word)1 << turn ? turn : MAX_UNITS;
    }
    set_stepping(false);
}

void hyperstep_console(const char *bytes, size_t len)
{
    for (size_t i = 0; i < len; i++) {
        uart_put(bytes[i]);
    }
}

uint8_t hyperstep_console_input(void)
{
    return uart_receive();
}
