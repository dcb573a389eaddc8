/* The platform's part of a thread's domain. Its only channel leads to the controller. */
#include "unit.h"

void hyperstep_yield(void)
{
    notify_and_wait(0);
}
