#include "source_t.h"

void source_t_initialize(void)
{
}

void source_t_timeTriggered(void)
{
    put_ping(&(int32_t){1});
}
