/* Starts the domain of a unit: the controller or a thread. */
#include "unit.h"

/* The same layout as `Entry` in `src/unit.rs`. */
extern const struct {
    void (*main)(void);
    const void *statics_end;
} hyperstep_unit;

/*
 * Discards a pending notification. It uses no statics, since a restarted unit's may be corrupt
 * until `main` has restored them.
 */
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
