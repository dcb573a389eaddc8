#include "counter_t.h"

void counter_t_initialize(void)
{
}

void counter_t_timeTriggered(void)
{
    static int32_t frames;
    frames++;
    put_tally(&(int32_t){frames % 3});
}
