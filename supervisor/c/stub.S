/*
 * The page of code that is mapped into each of the user's domains. Only a domain can reach its own
 * memory, so the controller points it here to have a list of jobs done. `src/stub.rs` writes the
 * list, in the pages that follow this one.
 *
 * It uses no stack and sets no flags. It changes only x0 to x7, which the system call at which the
 * domain was waiting does not need.
 */
    .equ AREA, 4096
    .equ EXIT, 0
    .equ EXIT_X7, 16
    .equ IS_DONE, 24
    .equ NEXT_JOB, 32
    .equ FIRST_JOB, 64

    .text
base:
    b start

    /* An exit for a domain that is not to go on: it repeats the system call in x7. */
park:
    mov x0, #1
    svc #0
    b park

start:
    adr x7, base + AREA + FIRST_JOB
    /* A job is four words: one bit for its kind, and three operands. */
next:
    ldp x3, x0, [x7], #16
    ldp x1, x2, [x7], #16
    tbnz x3, #0, copy_blocks
    tbnz x3, #1, copy_bytes
    tbnz x3, #2, system_call
    tbnz x3, #3, save_floats
    tbnz x3, #4, load_floats

    adr x0, base + AREA
    ldp x5, x6, [x0, #EXIT]
    ldr x7, [x0, #EXIT_X7]
    str x5, [x0, #IS_DONE]
    /* The domain's own input, and an empty message. */
    mov x0, #1
    mov x1, #0
    br x5

    /* From x0 to x1, x2 bytes. That is a multiple of 64. */
copy_blocks:
    .rept 2
    ldp x3, x4, [x0], #16
    ldp x5, x6, [x0], #16
    stp x3, x4, [x1], #16
    stp x5, x6, [x1], #16
    .endr
    sub x2, x2, #64
    cbnz x2, copy_blocks
    b next

copy_bytes:
    cbz x2, next
    ldrb w3, [x0], #1
    strb w3, [x1], #1
    sub x2, x2, #1
    b copy_bytes

    /* The call x2, on the capability x0 with the message x1. Its badge replaces the first operand. */
system_call:
    adr x3, base + AREA
    str x7, [x3, #NEXT_JOB]
    mov x7, x2
    svc #0
    adr x3, base + AREA
    ldr x7, [x3, #NEXT_JOB]
    str x0, [x7, #-24]
    b next

    /* To or from x0. */
save_floats:
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    str q\n, [x0], #16
    .endr
    mrs x1, fpcr
    mrs x2, fpsr
    stp x1, x2, [x0]
    b next

load_floats:
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    ldr q\n, [x0], #16
    .endr
    ldp x1, x2, [x0]
    msr fpcr, x1
    msr fpsr, x2
    b next

    /* Microkit's tool wants a file as long as its region. */
    .balign 4096
