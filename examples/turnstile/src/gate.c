/* Charges each card that is tapped, and unlocks the arm for a while. */
#include "turnstile.h"

#define READER 0
#define ACCOUNTS 1
#define TIMER 2
#define KIOSK 3

#define UNLOCKED_MILLISECONDS 5000

/* Microkit sets this. */
volatile struct taps *taps;

bool is_unlocked;

static void admit(uint32_t card)
{
    microkit_mr_set(0, card);
    microkit_mr_set(1, FARE);
    microkit_msginfo reply = microkit_ppcall(ACCOUNTS, microkit_msginfo_new(CHARGE, 2));
    if (microkit_msginfo_get_label(reply) != DONE) {
        microkit_dbg_puts("gate: refused card ");
        microkit_dbg_put32(card);
        microkit_dbg_puts("\n");
        microkit_notify(KIOSK);
        return;
    }
    microkit_mr_set(0, UNLOCKED_MILLISECONDS);
    microkit_ppcall(TIMER, microkit_msginfo_new(SET_TIMEOUT, 1));
    is_unlocked = true;
}

void init(void)
{
    microkit_dbg_puts("gate: ready\n");
}

void notified(microkit_channel channel)
{
    if (channel == TIMER || channel == KIOSK) {
        is_unlocked = false;
    }
    /* While the arm is unlocked, the next passenger waits. */
    while (!is_unlocked && taps->taken != taps->added) {
        uint32_t card = taps->cards[taps->taken % QUEUE_LENGTH];
        taps->taken++;
        admit(card);
    }
}
