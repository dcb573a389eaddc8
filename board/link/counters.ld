/* The counters of code coverage, from rustc and from GCC. An ordinary image has none. */
/* Without some data first, `ld` warns if the first input section takes no room in the file. */
QUAD(0)
. = ALIGN(8);
hyperstep_counters_start = .;
KEEP(*(__llvm_prf_cnts))
KEEP(*(.bss.__gcov0.*))
hyperstep_counters_end = .;
/* Says which function each of rustc's counters belongs to. Only the driver reads it. */
KEEP(*(__llvm_prf_data))
hyperstep_counter_owners_end = .;
