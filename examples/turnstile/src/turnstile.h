/* What the domains agree on. */
#pragma once

#include <microkit.h>
#include <stdbool.h>
#include <stdint.h>

#define CARDS 16
#define FARE 250
#define MAX_BALANCE 10000

/* The labels of calls to `accounts`. The first word is a card, and the second an amount. */
enum request { BALANCE = 1, TOP_UP, CHARGE };
/* The labels of its replies. The one word of each is the card's balance. */
enum result { DONE, NO_SUCH_CARD, TOO_LITTLE, TOO_MUCH, NOT_ALLOWED };

/* The label of a call to `timer`, which notifies the caller after this many milliseconds. */
#define SET_TIMEOUT 1

/* The cards that were tapped. `reader` counts `added` up, and `gate` counts `taken` up. */
#define QUEUE_LENGTH 8
struct taps {
    uint32_t added;
    uint32_t taken;
    uint32_t cards[QUEUE_LENGTH];
};
