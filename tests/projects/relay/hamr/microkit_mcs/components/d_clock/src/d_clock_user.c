#include "d_clock.h"

void d_clock_initialize(void)
{
}

void d_clock_timeTriggered(void)
{
    put_tick();
}

void d_clock_notify(microkit_channel channel)
{
}
