#include "sink_t.h"

void sink_t_initialize(void)
{
}

void sink_t_timeTriggered(void)
{
    int32_t low, high, key, packets = 0;
    Edge_Reading reading;
    Edge_Packet packet = {0};
    bool tick = get_tick();

    get_low(&low);
    get_high(&high);
    get_key(&key);
    get_reading(&reading);
    while (get_packets(&packet)) {
        packets++;
    }
    /* All that the contracts promise, so that a search which breaks one is caught out. */
    assert(low <= high && high <= 1000 && low != key);
    assert(5 <= key && key <= 77 && reading.level >= 0);

    (void)tick;
    int32_t code = 0;
    put_code(&code);
}
