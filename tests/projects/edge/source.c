#include "source_t.h"

void source_t_initialize(void)
{
}

void source_t_timeTriggered(void)
{
    put_low(&(int32_t){1});
    put_high(&(int32_t){2});
    put_tick();
}
