/*
 * The scheduler's domain, which starts and halts units and keeps the time. The controller is its
 * channel 0. Unit `n` is its child `n + 1`, since sdfgen takes a child ID of 0 for none. The
 * children are not passive: one that is stopped and resumed would never run again
 * (seL4/microkit#591).
 */
#include <microkit.h>

#include "scheduler.h"
#include "uart.h"

/*
 * The tick's channel. It is the highest, so that an order that arrives together with a tick is
 * handled first.
 */
#define TICK MAX_UNITS
/* The registers up to the link register, in the order of `seL4_UserContext`. */
#define REGISTERS_TO_X30 (offsetof(seL4_UserContext, x30) / sizeof(seL4_Word) + 1)

/* Each unit's entry point and the top of its stack. `meta/` generates it. */
extern const seL4_Word hyperstep_starts[UNIT_COUNT][2];

static seL4_UserContext registers;

static seL4_CPtr tcb(uint32_t unit)
{
    return BASE_TCB_CAP + unit + 1;
}

static void print(const char *text)
{
    while (*text != '\0') {
        uart_put(*text++);
    }
}

void platform_fatal(const char *why)
{
    print("\nHYPERSTEP|FATAL: ");
    print(why);
    print("\n");
}

/* Only the controller is woken from here, after a thread was halted. */
void platform_wake(uint32_t unit)
{
    /* This is `microkit_deferred_notify`, except that it may replace a pending wake-up. */
    microkit_have_signal = seL4_True;
    microkit_signal_msg = microkit_msginfo_new(0, 0);
    microkit_signal_cap = BASE_OUTPUT_NOTIFICATION_CAP + unit;
}

/* `microkit_pd_restart` would leave the stack pointer where the fault had it. */
void platform_start(uint32_t unit)
{
    registers.pc = hyperstep_starts[unit][0];
    registers.sp = hyperstep_starts[unit][1];
    if (seL4_TCB_WriteRegisters(tcb(unit), seL4_True, 0, 2, &registers) != seL4_NoError) {
        platform_fatal("a unit could not be started");
    }
}

void platform_halt(uint32_t unit, struct site *site)
{
    if (seL4_TCB_ReadRegisters(tcb(unit), seL4_True, 0, REGISTERS_TO_X30, &registers) !=
        seL4_NoError) {
        platform_fatal("a unit could not be halted");
    }
    site->pc = registers.pc;
    site->caller = registers.x30;
    site->frame = registers.x29;
}

/*
 * The kernel sets its timer at every context switch. Each time that QEMU's earliest timer is set,
 * QEMU wakes another of its own threads, which costs about a third of the switch. So this keeps an
 * unused timer earlier than the kernel's: it expires just before the next tick, with no interrupt.
 */
static void set_earlier_timer(void)
{
#if defined(CONFIG_PLAT_QEMU_ARM_VIRT) && defined(CONFIG_EXPORT_PTMR_USER)
    const uint64_t counts = CONFIG_TIMER_FREQUENCY / 1000 * (TICK_MILLISECONDS - 1);
    const uint64_t enabled_and_masked = 3;
    __asm__ volatile("msr cntp_tval_el0, %0" : : "r"(counts));
    __asm__ volatile("msr cntp_ctl_el0, %0" : : "r"(enabled_and_masked));
#endif
}

void init(void)
{
    uart_enable();
    /* A boot loader may have left a line open. */
    print("\n");
    /* The children have lower priorities, so none has run yet. */
    for (uint32_t unit = 0; unit < UNIT_COUNT; unit++) {
        microkit_pd_stop(unit + 1);
    }
    set_earlier_timer();
    scheduler_boot();
}

void notified(microkit_channel channel)
{
    if (channel == TICK) {
        set_earlier_timer();
        scheduler_tick();
    } else if (scheduler_ordered()) {
        print("HYPERSTEP|END\n");
    }
}

seL4_Bool fault(microkit_child child, microkit_msginfo message, microkit_msginfo *reply)
{
    (void)reply;
    if (microkit_msginfo_get_label(message) == seL4_Fault_VMFault) {
        scheduler_faulted(child - 1, CAUSE_MEMORY, microkit_mr_get(seL4_VMFault_Addr));
    } else {
        scheduler_faulted(child - 1, CAUSE_INSTRUCTION, 0);
    }
    return seL4_False;
}
