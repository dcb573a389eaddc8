/* The sections of a unit that no reset has to restore. */
.text : { INPUT_SECTION_FLAGS(!SHF_WRITE) *(.text .text.*) }
.rodata : {
    INPUT_SECTION_FLAGS(!SHF_WRITE) *(.rodata .rodata.*)
    /* GCC makes the source location of each sanitizer check writable, but nothing writes one. */
    *(.data..Lubsan_*)
}
.data.rel.ro : ALIGN(8) {
    hyperstep_constructors_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
    hyperstep_constructors_end = .;
    *(.data.rel.ro .data.rel.ro.*)
}

/* The driver reads rustc's coverage map from the libraries. */
/DISCARD/ : { *(__llvm_covmap __llvm_covfun __llvm_prf_names) }

/* C's thread-locals are compiled as statics. No unit has a thread pointer for any others. */
.tdata : { INPUT_SECTION_FLAGS(SHF_TLS) *(*) }
ASSERT(SIZEOF(.tdata) == 0, "thread-local storage is not supported: Microkit gives a domain none")
