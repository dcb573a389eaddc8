#include "b_tally.h"

void b_tally_initialize(void)
{
}

void b_tally_timeTriggered(void)
{
}
