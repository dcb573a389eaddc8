#include "last_t.h"

void last_t_initialize(void)
{
}

void last_t_timeTriggered(void)
{
}
