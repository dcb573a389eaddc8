// Echoes each parcel, raised by the level. It never exposes its state.

#include "c_right.h"

void c_right_initialize(void)
{
}

void c_right_timeTriggered(void)
{
    int32_t parcel;
    int32_t level = 0;
    get_level(&level);
    if (get_parcel(&parcel)) {
        int32_t echo = parcel + level;
        put_echo(&echo);
    }
}

void c_right_notify(microkit_channel channel)
{
}
