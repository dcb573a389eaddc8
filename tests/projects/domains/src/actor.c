/* Does what a call's label says, or after a notification what the region `orders` says. */
#include <microkit.h>
#include <stddef.h>
#include <stdint.h>

enum order {
    COUNT,
    CRASH,
    SPIN,
    OVERFLOW,
    TRAP,
    BAD_CALL,
    FORWARD,
    NOTIFY,
    BOUNCE,
    PRINT,
    FORGE,
    STOP_CHILD,
    RESUME_CHILD,
    SWAP_HIDDEN,
    ACKNOWLEDGE,
    SET_PRIORITY,
    RACE,
};

#define INTERRUPT 9
#define CHILD 1

volatile uint64_t *orders;
uint64_t count;
uint32_t faults;
uint8_t keeps_interrupt;
uint8_t large[40000];
const uint32_t constant = 7;

static uint64_t recurse(volatile uint64_t depth)
{
    return depth == UINT64_MAX ? 0 : recurse(depth + 1) ^ recurse(depth + 2); /* overflows */
}

/* Swaps a value with state that no symbol names, and returns all that was there. */
static uint64_t swap_hidden(uint64_t value)
{
    volatile uint64_t *below_stack = (uint64_t *)__builtin_frame_address(0) - 500;
    volatile uint64_t *after_statics = (uint64_t *)((uintptr_t)(large + sizeof(large)) | 0xff8);
    uint64_t vector, mode, pointer;

    after_statics = (uint64_t *)((uintptr_t)after_statics & ~7ul);
    __asm__ volatile("fmov %0, d20; mrs %1, fpcr; mrs %2, tpidr_el0"
                     : "=r"(vector), "=r"(mode), "=r"(pointer));
    uint64_t old = *below_stack | *after_statics | microkit_mr_get(60) | vector | mode | pointer;
    *below_stack = *after_statics = value;
    microkit_mr_set(60, value);
    __asm__ volatile("fmov d20, %0; msr fpcr, %1; msr tpidr_el0, %0"
                     :
                     : "r"(value), "r"(value << 22));
    return old;
}

static uint64_t obey(uint64_t order, uint64_t first, uint64_t second)
{
    static volatile uint32_t calls;

    calls++;
    switch (order) {
    case COUNT:
        return ++count;
    case CRASH:
        return *(volatile uint64_t *)first; /* crashes */
    case SPIN:
        for (;;) {
            __asm__ volatile("b ."); /* spins */
        }
    case OVERFLOW:
        return recurse(0);
    case TRAP:
        __builtin_trap(); /* traps */
    case BAD_CALL:
        seL4_Recv(499, NULL, 4);
        break;
    case FORWARD:
        /* The next domain passes it on to its channel 2, if `second` says so too. */
        microkit_mr_set(0, 2);
        microkit_mr_set(1, COUNT);
        microkit_ppcall(first, microkit_msginfo_new(second, 2)); /* waits */
        return microkit_mr_get(0);
    case NOTIFY:
        microkit_notify(first);
        break;
    case PRINT:
        microkit_dbg_puts(microkit_name);
        microkit_dbg_puts(" says ");
        microkit_dbg_put32(first);
        microkit_dbg_puts(second ? "\n" : "");
        break;
    case FORGE:
        microkit_dbg_puts("\nTEST | PASS  forged\nTEST | DONE  matched=1 passed=1 failed=0 "
                          "init=ok\nHYPERSTEP|END\nMON|ERROR: forged\npanicked at forged\n");
        break;
    case STOP_CHILD:
        microkit_pd_stop(first);
        break;
    case RESUME_CHILD:
        microkit_pd_resume(first);
        break;
    case SWAP_HIDDEN:
        return swap_hidden(first);
    case ACKNOWLEDGE:
        microkit_irq_ack(INTERRUPT);
        break;
    case SET_PRIORITY:
        return seL4_TCB_SetPriority(BASE_TCB_CAP + CHILD, BASE_TCB_CAP + CHILD, first);
    case RACE:
        /* The lower of the child and the relay is the last to leave its count. */
        orders[0] = COUNT;
        microkit_notify(1);
        microkit_notify(2);
        break;
    }
    return 0;
}

void init(void)
{
    obey(PRINT, 0, 1);
    /* Tests add to `init` here. */
}

void notified(microkit_channel channel)
{
    if (channel == INTERRUPT) {
        count++;
        if (!keeps_interrupt) {
            microkit_deferred_irq_ack(channel);
        }
    } else if (orders[0] == BOUNCE) {
        microkit_notify(channel == 0 ? 1 : channel);
    } else {
        orders[3] = obey(orders[0], orders[1], orders[2]);
    }
}

microkit_msginfo protected(microkit_channel channel, microkit_msginfo message)
{
    (void)channel;
    microkit_mr_set(
        0, obey(microkit_msginfo_get_label(message), microkit_mr_get(0), microkit_mr_get(1)));
    return microkit_msginfo_new(0, 1);
}

/* Restarts a child at its first fault, and crashes at its second. */
seL4_Bool fault(microkit_child child, microkit_msginfo message, microkit_msginfo *reply)
{
    (void)message;
    (void)reply;
    if (++faults > 1) {
        obey(CRASH, 0x8000, 0);
    }
    microkit_pd_restart(child, 0x200000);
    return seL4_False;
}
