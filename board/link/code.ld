/* The read-only sections of a unit. */
.text : { *(.text .text.*) }
.rodata : { *(.rodata .rodata.*) }
.data.rel.ro : ALIGN(8) {
    hyperstep_constructors_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
    hyperstep_constructors_end = .;
    *(.data.rel.ro .data.rel.ro.*)
}
