#include "panel_t.h"

void panel_t_initialize(void)
{
}

void panel_t_timeTriggered(void)
{
}
