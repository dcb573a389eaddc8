// Start-up and exception vectors. Everything runs at EL1 on SP_EL0, and exceptions on SP_EL1, so
// that a handler has a stack even when a unit has exhausted its own.

.section .text.start, "ax"
.global _start
_start:
    msr daifset, #0xf
    mrs x0, CurrentEL
    cmp x0, #(2 << 2)
    b.ne 1f

    // Leave EL2, with EL1 in AArch64, its MMU off and nothing trapped.
    mov x0, #(1 << 31)
    msr hcr_el2, x0
    mov x0, #0x33ff
    msr cptr_el2, x0
    ldr x0, =0x30d00800
    msr sctlr_el1, x0
    mov x0, #0x3c5
    msr spsr_el2, x0
    adr x0, 1f
    msr elr_el2, x0
    eret

1:  mov x0, #(3 << 20)
    msr cpacr_el1, x0
    ldr x0, =vectors
    msr vbar_el1, x0
    isb
    ldr x0, =exception_stack
    mov sp, x0
    msr spsel, #0
    ldr x0, =executor_stack
    mov sp, x0
    b {main}

// A frame is the pc, x30, x0 to x18, x29, and q0 to q31.
.set FRAME, 176 + 512

.macro vector is_interrupt
    .balign 128
    sub sp, sp, #FRAME
    stp x0, x1, [sp, #16]
    mov x1, #\is_interrupt
    b handle
.endm

.macro each_saved op
    \op x2, x3, [sp, #32]
    \op x4, x5, [sp, #48]
    \op x6, x7, [sp, #64]
    \op x8, x9, [sp, #80]
    \op x10, x11, [sp, #96]
    \op x12, x13, [sp, #112]
    \op x14, x15, [sp, #128]
    \op x16, x17, [sp, #144]
    \op x18, x29, [sp, #160]
.endm

.macro each_vector_register op
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    \op q\n, [sp, #(176 + 16 * \n)]
    .endr
.endm

.balign 2048
vectors:
    .rept 4
    vector 0
    vector 1
    vector 0
    vector 0
    .endr

handle:
    each_saved stp
    each_vector_register str
    mrs x0, elr_el1
    stp x0, x30, [sp]
    mov x0, sp
    bl {exception}
    ldp x0, x30, [sp]
    msr elr_el1, x0
    each_vector_register ldr
    each_saved ldp
    ldp x0, x1, [sp, #16]
    add sp, sp, #FRAME
    eret
