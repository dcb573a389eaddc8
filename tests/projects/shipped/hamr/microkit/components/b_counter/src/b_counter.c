#include "b_counter.h"

volatile struct ring *grain_queue_1;
struct reader grain_recv_queue;
volatile struct ring *limit_queue_1;
struct reader limit_recv_queue;
volatile struct ring *sum_queue_1;

bool grain_is_empty(void)
{
    return grain_queue_1->sent == grain_recv_queue.taken;
}

bool get_grain(int32_t *data)
{
    return receive(&grain_recv_queue, 1, data);
}

bool get_limit(int32_t *data)
{
    static int32_t last;
    return sample(&limit_recv_queue, &last, data);
}

bool put_sum(const int32_t *data)
{
    return send(sum_queue_1, 1, *data);
}

void init(void)
{
    grain_recv_queue.ring = grain_queue_1;
    limit_recv_queue.ring = limit_queue_1;
    b_counter_initialize();
}

void notified(microkit_channel channel)
{
    if (channel == MON) {
        b_counter_timeTriggered();
    }
}
