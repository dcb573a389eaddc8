/*
 * The watchdog's clock. This domain has the top priority and a budget below its period, so giving
 * up the budget sleeps until the next period. It needs no timer device.
 */
#include <microkit.h>

#define SCHEDULER 0

void init(void)
{
    for (;;) {
        seL4_Yield();
        microkit_notify(SCHEDULER);
    }
}

/* `init` never returns, so libmicrokit never calls this. */
void notified(microkit_channel channel)
{
    (void)channel;
    __builtin_trap();
}
