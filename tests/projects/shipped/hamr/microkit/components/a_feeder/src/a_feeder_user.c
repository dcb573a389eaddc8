#include "a_feeder.h"

void a_feeder_initialize(void)
{
}

__attribute__((noinline)) static void use_stack(void)
{
    volatile uint8_t scratch[5000];
    scratch[0] = 1;
    (void)scratch[0];
}

void a_feeder_timeTriggered(void)
{
    int32_t order;

    use_stack();
    get_order(&order);
    for (int32_t grain = 1; grain <= order && order < 10; grain++) {
        put_grain(&grain);
    }
}

void a_feeder_notify(microkit_channel channel)
{
    (void)channel;
}
