#include "relay_t.h"

void relay_t_initialize(void)
{
}

void relay_t_timeTriggered(void)
{
    int32_t dial = 0;

    get_dial(&dial);
    put_level(&dial);
}
