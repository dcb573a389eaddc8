/*
 * The supervisor's domain: the parent of the controller, of the agents and of the user's top-level
 * domains. It does only what cannot wait until the system is idle:
 *
 * - If a domain faults or runs for too long, it raises the controller above all the domains.
 * - If the controller faults or a test's time is up, it starts the controller again.
 * - It carries out a domain's access to an emulated UART.
 */
#include <microkit.h>

#include "access.h"
#include "console.h"
#include "control.h"
#include "pl011.h"

/* The controller is both child 0 and channel 0. */
#define TICK 1
#define OWN_TCB microkit_cspace_root_slot_to_cptr(1)
#define CONTROLLER_TCB (BASE_TCB_CAP + CONTROLLER)
#define REGISTER_COUNT (sizeof(seL4_UserContext) / sizeof(seL4_Word))
#define PAGE 4096

/* The controller's entry point and the top of its stack. `meta/` generates it. */
extern const seL4_Word hyperstep_starts[1][2];

static volatile struct control *const control = (struct control *)CONTROL_ADDRESS;
static seL4_UserContext registers;

static void print(const char *text)
{
    while (*text != '\0') {
        console_put(*text++);
    }
}

static void require(seL4_Error error)
{
    if (error != seL4_NoError) {
        print("\nHYPERSTEP|FATAL: the kernel refused a call of the supervisor\n");
    }
}

static void raise_controller(void)
{
    watch->is_raised = 1;
    require(seL4_TCB_SetPriority(CONTROLLER_TCB, OWN_TCB, RAISED_PRIORITY));
}

static void start_controller(void)
{
    watch->limit = 0;
    raise_controller();
    registers.pc = hyperstep_starts[0][0];
    registers.sp = hyperstep_starts[0][1];
    require(seL4_TCB_WriteRegisters(CONTROLLER_TCB, seL4_True, 0, 2, &registers));
}

static void restart_controller(uint32_t cause, uint64_t address)
{
    require(seL4_TCB_ReadRegisters(CONTROLLER_TCB, seL4_True, 0, REGISTER_COUNT, &registers));
    struct site site = {registers.pc, registers.x30, registers.x29, address};
    control->fault = (struct fault){.cause = cause, .unit = CONTROLLER, .site = site};
    control->deadline = 0;
    start_controller();
}

static void sound_alarm(uint32_t cause, microkit_child child, uint64_t address)
{
    if (watch->alarm == CAUSE_NONE) {
        watch->alarm = cause;
        watch->child = child;
        watch->address = address;
    }
    raise_controller();
}

/* Register `number` of an instruction, or NULL for 31, which is zero or the stack pointer. */
static seL4_Word *general_register(unsigned number)
{
    seL4_UserContext *r = &registers;
    seL4_Word *const all[] = {
        &r->x0,  &r->x1,  &r->x2,  &r->x3,  &r->x4,  &r->x5,  &r->x6,  &r->x7,
        &r->x8,  &r->x9,  &r->x10, &r->x11, &r->x12, &r->x13, &r->x14, &r->x15,
        &r->x16, &r->x17, &r->x18, &r->x19, &r->x20, &r->x21, &r->x22, &r->x23,
        &r->x24, &r->x25, &r->x26, &r->x27, &r->x28, &r->x29, &r->x30, NULL,
    };
    return all[number];
}

/* Carries out the instruction at which a domain has faulted, if it is a plain load or store. */
static bool emulate(const volatile struct trap *trap, uint64_t offset)
{
    seL4_CPtr tcb = BASE_TCB_CAP + trap->child;
    struct access access;

    require(seL4_TCB_ReadRegisters(tcb, seL4_False, 0, REGISTER_COUNT, &registers));
    uint64_t place = registers.pc - trap->code;
    if (place >= trap->code_bytes ||
        !access_decode(*(const uint32_t *)(trap->code_copy + place), &access) || offset % 4 != 0 ||
        !(access.is_store ? trap->may_store : trap->may_load)) {
        return false;
    }
    struct pl011 *uart = (struct pl011 *)trap->uart;
    seL4_Word *value = general_register(access.value), *base = general_register(access.base);
    if (access.is_store) {
        pl011_write(uart, offset, (uint32_t)access_stored(&access, value ? *value : 0));
    } else {
        uint64_t loaded = access_loaded(&access, pl011_read(uart, offset));
        if (value != NULL) {
            *value = loaded;
        }
    }
    *(base != NULL ? base : &registers.sp) += (seL4_Word)access.step;
    registers.pc += 4;
    require(seL4_TCB_WriteRegisters(tcb, seL4_False, 0, REGISTER_COUNT, &registers));
    return true;
}

static bool emulate_if_trap(microkit_child child, uint64_t address)
{
    for (uint64_t i = 0; i < watch->trap_count; i++) {
        const volatile struct trap *trap = &watch->traps[i];
        if (trap->child == child && address - trap->address < PAGE) {
            return emulate(trap, address - trap->address);
        }
    }
    return false;
}

static uint32_t cause_of(microkit_msginfo message)
{
    switch (microkit_msginfo_get_label(message)) {
    case seL4_Fault_VMFault:
        return CAUSE_MEMORY;
    case seL4_Fault_CapFault:
    case seL4_Fault_UnknownSyscall:
        return CAUSE_SYSTEM_CALL;
    default:
        return CAUSE_INSTRUCTION;
    }
}

void init(void)
{
    uart_enable();
    /* No child has run yet, and the controller stops the others before any can. */
    require(seL4_TCB_SetMCPriority(CONTROLLER_TCB, OWN_TCB, RAISED_PRIORITY));
    start_controller();
}

void notified(microkit_channel channel)
{
    if (channel != TICK) {
        print("HYPERSTEP|END\n");
        return;
    }
    uint64_t now = ++control->now;
    if (watch->limit != 0 && now >= watch->limit) {
        sound_alarm(CAUSE_OVERRUN, 0, 0);
    } else if (control->deadline != 0 &&
               now >= control->deadline + (control->busy ? GRACE_TICKS : 0)) {
        restart_controller(CAUSE_TIMEOUT, 0);
    }
}

seL4_Bool fault(microkit_child child, microkit_msginfo message, microkit_msginfo *reply)
{
    uint32_t cause = cause_of(message);
    uint64_t address = cause == CAUSE_MEMORY ? microkit_mr_get(seL4_VMFault_Addr) : 0;

    if (child == CONTROLLER) {
        restart_controller(cause, address);
    } else if (cause == CAUSE_MEMORY && emulate_if_trap(child, address)) {
        *reply = microkit_msginfo_new(0, 0);
        return seL4_True;
    } else {
        microkit_pd_stop(child);
        sound_alarm(cause, child, address);
    }
    return seL4_False;
}
