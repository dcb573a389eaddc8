/* The controller's calls of the kernel. `src/kernel.rs` declares them. */
#include <microkit.h>

#include "unit.h"

_Static_assert(seL4_SysCall == -1 && seL4_SysReplyRecv == -2 && seL4_SysNBSendRecv == -3 &&
                   seL4_SysNBSendWait == -4 && seL4_SysRecv == -7 && seL4_SysWait == -9 &&
                   seL4_SysNBWait == -10 && seL4_SysYield == -11,
               "see kernel.rs");
_Static_assert(BASE_OUTPUT_NOTIFICATION_CAP == 10 && BASE_ENDPOINT_CAP == 74 &&
                   BASE_IRQ_CAP == 138 && PD_ROOT_CAP_BITS == 6,
               "see kernel.rs");
_Static_assert(sizeof(seL4_UserContext) == 36 * 8, "see kernel.rs");

/* It differs between configurations of the kernel. */
const seL4_Word hyperstep_acknowledge_label = IRQAckIRQ;

void hyperstep_signal(seL4_CPtr notification)
{
    seL4_Signal(notification);
}

void hyperstep_offer(seL4_CPtr endpoint)
{
    seL4_NBSend(endpoint, microkit_msginfo_new(0, 0));
}

seL4_Word hyperstep_poll(void)
{
    seL4_Word badge;
    seL4_NBWait(INPUT_CAP, &badge);
    return badge;
}

void hyperstep_give_way(void)
{
    seL4_Yield();
}

seL4_Error hyperstep_read_registers(seL4_CPtr tcb, seL4_UserContext *registers)
{
    return seL4_TCB_ReadRegisters(tcb, seL4_False, 0, 36, registers);
}

seL4_Error hyperstep_write_registers(seL4_CPtr tcb, seL4_Word resume, seL4_UserContext *registers)
{
    return seL4_TCB_WriteRegisters(tcb, resume != 0, 0, 36, registers);
}

seL4_Error hyperstep_suspend(seL4_CPtr tcb)
{
    return seL4_TCB_Suspend(tcb);
}

seL4_Error hyperstep_set_priority(seL4_CPtr tcb, seL4_CPtr authority, seL4_Word priority)
{
    return seL4_TCB_SetPriority(tcb, authority, priority);
}

seL4_Error hyperstep_bind(seL4_CPtr context, seL4_CPtr object)
{
    return seL4_SchedContext_Bind(context, object);
}

seL4_Error hyperstep_unbind(seL4_CPtr context)
{
    return seL4_SchedContext_Unbind(context);
}
