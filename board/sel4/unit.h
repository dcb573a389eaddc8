/* How a unit's domain hands the turn on. */
#pragma once

#include <microkit.h>

/* The slots in which libmicrokit's own event loop finds these capabilities. */
#define INPUT_CAP 1
#define REPLY_CAP 4

/*
 * Returns the channels that woke the unit, one bit each. One system call both notifies and waits,
 * so the unit is always waiting when it is woken. It passes no message, so it leaves the IPC
 * buffer's page alone.
 */
static inline seL4_Word notify_and_wait(microkit_channel channel)
{
    seL4_Word badge;
    seL4_NBSendRecvWithMRs(BASE_OUTPUT_NOTIFICATION_CAP + channel, microkit_msginfo_new(0, 0),
                           INPUT_CAP, &badge, seL4_Null, seL4_Null, seL4_Null, seL4_Null,
                           REPLY_CAP);
    return badge;
}
