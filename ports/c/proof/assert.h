/* What the prover reads in place of ../include/assert.h. */

#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
/* The prover knows this function. A function-like macro would also rewrite `cst::assert`. */
void assert(_Bool condition);
#define assert assert
#endif
#define static_assert _Static_assert
