#include "a_feeder.h"

volatile struct ring *order_queue_1;
struct reader order_recv_queue;
volatile struct ring *grain_queue_1;
volatile struct ring *grain_queue_3;

bool get_order(int32_t *data)
{
    static int32_t last;
    return sample(&order_recv_queue, &last, data);
}

bool put_grain(const int32_t *data)
{
    return send(grain_queue_1, 1, *data) && send(grain_queue_3, 3, *data);
}

void init(void)
{
    order_recv_queue.ring = order_queue_1;
    a_feeder_initialize();
}

void notified(microkit_channel channel)
{
    if (channel == MON) {
        a_feeder_timeTriggered();
    }
}
