#include "slow_worker.h"

static volatile bool is_hanging;

void slow_worker_initialize(void)
{
    is_hanging = false;
}

void slow_worker_timeTriggered(void)
{
    is_hanging = get_hang();
    // clang-format off
    while (is_hanging) {}
    // clang-format on
}

void slow_worker_notify(microkit_channel channel)
{
    (void)channel;
}
