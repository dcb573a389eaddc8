/* The card reader's driver. The reader interrupts when a card is tapped on it. */
#include "turnstile.h"

#define INTERRUPT 0
#define GATE 1

struct registers {
    uint32_t is_enabled;
    /* The reader sets this, and the driver clears it once it has read `card`. */
    uint32_t has_card;
    uint32_t card;
};

/* Microkit sets these two. */
volatile struct registers *registers;
volatile struct taps *taps;

/* How many taps found the queue full. */
uint32_t dropped;

void init(void)
{
    registers->is_enabled = 1;
}

static void queue(uint32_t card)
{
    if (taps->added - taps->taken == QUEUE_LENGTH) {
        dropped++;
        return;
    }
    taps->cards[taps->added % QUEUE_LENGTH] = card;
    taps->added++;
    microkit_notify(GATE);
}

void notified(microkit_channel channel)
{
    (void)channel;
    if (registers->has_card) {
        queue(registers->card);
        registers->has_card = 0;
    }
    microkit_irq_ack(INTERRUPT);
}
