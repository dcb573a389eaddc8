#include "c_sieve.h"

volatile struct ring *grain_queue_3;
struct reader grain_recv_queue;
volatile struct ring *passed_queue_1;

bool grain_is_empty(void)
{
    return grain_queue_3->sent == grain_recv_queue.taken;
}

bool get_grain(int32_t *data)
{
    return receive(&grain_recv_queue, 3, data);
}

bool put_passed(const int32_t *data)
{
    return send(passed_queue_1, 1, *data);
}

void init(void)
{
    grain_recv_queue.ring = grain_queue_3;
    c_sieve_initialize();
}

void notified(microkit_channel channel)
{
    if (channel == MON && !grain_is_empty()) {
        handle_grain();
    }
}
