/* Gathers one unit of a bare or host image, for `ld -r`. */
SECTIONS
{
    INCLUDE code.ld

    .data : ALIGN(4096) {
        hyperstep_statics_start = .;
        INCLUDE counters.ld
        INCLUDE data.ld
        *(COMMON)
        . = ALIGN(8);
        hyperstep_statics_end = .;
        /* A guard page, so that a runaway write stops short of the next unit. */
        . = ALIGN(4096) + 4096;
    }
}
