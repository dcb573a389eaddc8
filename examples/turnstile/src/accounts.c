/* A passive server that keeps each card's balance. */
#include "turnstile.h"

#define GATE 0
#define KIOSK 1

static uint32_t balances[CARDS];

static enum result serve(microkit_channel caller, seL4_Word request, uint32_t *balance,
                         seL4_Word amount)
{
    if (request == TOP_UP && caller == KIOSK) {
        if (amount > MAX_BALANCE - *balance) {
            return TOO_MUCH;
        }
        *balance += amount;
    } else if (request == CHARGE && caller == GATE) {
        if (amount > *balance) {
            return TOO_LITTLE;
        }
        *balance -= amount;
    } else if (request != BALANCE) {
        return NOT_ALLOWED;
    }
    return DONE;
}

microkit_msginfo protected(microkit_channel caller, microkit_msginfo message)
{
    seL4_Word card = microkit_mr_get(0);

    if (card >= CARDS) {
        return microkit_msginfo_new(NO_SUCH_CARD, 0);
    }
    enum result result =
        serve(caller, microkit_msginfo_get_label(message), &balances[card], microkit_mr_get(1));
    microkit_mr_set(0, balances[card]);
    return microkit_msginfo_new(result, 1);
}

void init(void)
{
}

void notified(microkit_channel channel)
{
    (void)channel;
}
