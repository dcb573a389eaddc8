#include "c_sieve.h"

void c_sieve_initialize(void)
{
}

/* It takes one grain, and leaves the rest for its next dispatches. */
void handle_grain(void)
{
    int32_t grain;

    if (get_grain(&grain)) {
        put_passed(&grain);
    }
}

void c_sieve_notify(microkit_channel channel)
{
    (void)channel;
}
