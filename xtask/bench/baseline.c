/*
 * The domains of the baselines, which do no work. They form a chain: channel 0 leads to the domain
 * before, channel 1 to the one after, and channel 2 to the timer. One macro picks the role.
 */
#include <microkit.h>

#if defined(ROLE_first)
static unsigned rounds;

void init(void)
{
    microkit_dbg_puts("\nTEST | BEGIN baseline\n");
    if (ROUNDS == 0) {
        microkit_dbg_puts("TEST | DONE\n");
    } else {
        microkit_notify(1);
    }
}

void notified(microkit_channel channel)
{
    if (++rounds == ROUNDS) {
        microkit_dbg_puts("TEST | DONE\n");
    } else {
        microkit_deferred_notify(channel);
    }
}
#else
void init(void)
{
}

void notified(microkit_channel channel)
{
#if defined(ROLE_last)
    microkit_deferred_notify(channel);
#else
#if defined(ROLE_timed)
    microkit_ppcall(2, microkit_msginfo_new(0, 0));
#endif
    microkit_deferred_notify(1 - channel);
#endif
}
#endif

#if defined(ROLE_timer)
microkit_msginfo protected(microkit_channel channel, microkit_msginfo message)
{
    (void)channel;
    return message;
}
#endif
