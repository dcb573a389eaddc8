#include "sink_t.h"

void sink_t_initialize(void)
{
}

void sink_t_timeTriggered(void)
{
    int32_t value = 0, alarm = 0, pings = 0;
    while (get_ping(&value)) {
        alarm |= value >= 10;
        pings++;
    }
    while (get_burst(&value) || get_note(&value)) {
        alarm |= value >= 10;
    }
    get_level(&value);
    alarm |= value >= 0 || pings > 4;
    put_alarm(&alarm);
}
