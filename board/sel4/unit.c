/* The domain of one unit: the controller or a thread. */
#include <stddef.h>

#include <microkit.h>

#include "uart.h"

#define SCHEDULER 0
/* The slots in which libmicrokit's own event loop finds these capabilities. */
#define INPUT_CAP 1
#define REPLY_CAP 4

/* The twin of `Entry` in `src/unit.rs`. */
extern const struct {
    void (*main)(void);
    const void *statics_end;
} hyperstep_unit;

/* One system call both notifies and waits, so the unit is always waiting when it is woken. */
void hyperstep_yield(void)
{
    seL4_Word badge;
    seL4_NBSendRecv(BASE_OUTPUT_NOTIFICATION_CAP + SCHEDULER, microkit_msginfo_new(0, 0), INPUT_CAP,
                    &badge, REPLY_CAP);
}

void hyperstep_console(const char *bytes, size_t len)
{
    for (size_t i = 0; i < len; i++) {
        uart_put(bytes[i]);
    }
}

uint8_t hyperstep_console_input(void)
{
    return uart_receive();
}

/* A restarted unit's statics may be ruined until `main` has restored them, so this uses none. */
static void drop_notification(void)
{
    register seL4_Word cap __asm__("x0") = INPUT_CAP;
    register seL4_Word reply __asm__("x6") = REPLY_CAP;
    register seL4_Word call __asm__("x7") = (seL4_Word)seL4_SysNBRecv;
    __asm__ volatile("svc #0"
                     : "+r"(cap)
                     : "r"(reply), "r"(call)
                     : "x1", "x2", "x3", "x4", "x5", "memory");
}

void init(void)
{
    /* A unit that was halted just as it was woken finds that notification still pending. */
    drop_notification();
    hyperstep_unit.main();
}

/* `init` never returns, so libmicrokit never calls this. */
void notified(microkit_channel channel)
{
    (void)channel;
    __builtin_trap();
}
