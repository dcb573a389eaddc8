// The front panel. It keeps no state, so its whole contract can be checked from its ports.

#include "ui_display.h"

#define UNITS_PER_BAR 3
#define MAX_BARS 4

static Pump_Lamp lamp_for(Pump_Status status)
{
    switch (status) {
    case Infusing:
        return Green;
    case Blocked:
        return Red;
    default:
        return Dark;
    }
}

// Rounds up, so that even the smallest dose shows.
static int32_t bars_for(int32_t units)
{
    int32_t bars = (units + UNITS_PER_BAR - 1) / UNITS_PER_BAR;
    return bars < MAX_BARS ? bars : MAX_BARS;
}

void ui_display_initialize(void)
{
    Pump_Panel panel = {.lamp = Dark, .bars = 0};
    put_panel(&panel);
}

void ui_display_timeTriggered(void)
{
    // A data port always gives its last value. Whether that is fresh does not matter here.
    Pump_Status status = Idle;
    get_status(&status);
    Pump_Panel panel = {.lamp = lamp_for(status), .bars = 0};

    Pump_Command command;
    if (get_command(&command)) {
        if (command.motion == Load) {
            put_chime();
        } else {
            panel.bars = bars_for(command.amount);
        }
    }
    put_panel(&panel);
}

void ui_display_notify(microkit_channel channel)
{
    printf("%s: unexpected notification on channel %u\n", microkit_name, channel);
}
