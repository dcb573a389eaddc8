/* The contents of a unit's `.data`: every writable section that is left, whatever its name. */
/* Without some data first, `ld` warns if the first such section takes no room in the file. */
QUAD(0)
hyperstep_thread_locals_start = .;
*(.data.hyperstep.thread_local)
hyperstep_thread_locals_end = .;
INPUT_SECTION_FLAGS(SHF_ALLOC & SHF_WRITE) *(*)
