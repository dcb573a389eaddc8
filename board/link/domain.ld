/*
 * Gathers one unit of a seL4 image, for `ld -r`. Its statics are the domain's whole writable
 * segment, libmicrokit's included, so the final link sets their bounds.
 */
SECTIONS
{
    INCLUDE code.ld

    /* Before `.bss`, which would take GCC's counters. */
    .data.counters : { INCLUDE counters.ld }
    .bss : { *(.bss .bss.* COMMON) }
    .data : { INCLUDE data.ld }
}
