/* A failed assertion fails the running test, as a Rust thread's panic does. */
#pragma once

_Noreturn void hyperstep_assert_failed(const char *condition, const char *file, unsigned line);

#ifdef HYPERSTEP_ASSERT_IS_PROVED
/* The prover knows this function. A macro with arguments would rewrite `cst::assert`. */
void assert(_Bool condition);
#define assert assert
#else
#define assert(condition)                                                                          \
    ((condition) ? (void)0 : hyperstep_assert_failed(#condition, __FILE__, __LINE__))
#endif
#define static_assert _Static_assert
