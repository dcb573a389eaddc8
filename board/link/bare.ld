/* A bare image. It loads where the SDK's loader does, so QEMU starts both in the same way. */
ENTRY(_start)

PHDRS
{
    code PT_LOAD FLAGS(5);
    data PT_LOAD FLAGS(6);
}

SECTIONS
{
    . = 0x70000000;
    image_start = .;
    .text : { KEEP(*(.text.start)) *(.text .text.*) } :code
    .rodata : { *(.rodata .rodata.* .data.rel.ro .data.rel.ro.* .got .got.plt) } :code

    . = ALIGN(4096);
    data_start = .;
    /* Zeroed statics are part of the file, so that start-up has nothing to clear. */
    .data : { *(.data .data.*) *(.bss .bss.* COMMON) } :data

    . = ALIGN(4096);
    . += 64K;
    executor_stack = .;
    . += 64K;
    exception_stack = .;
    image_end = .;

    /DISCARD/ : { *(.eh_frame .eh_frame_hdr .note.*) }
}
