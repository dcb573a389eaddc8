/* A failed assertion fails the running test, as a Rust thread's panic does. */
#pragma once

_Noreturn void hyperstep_assert_failed(const char *condition, const char *file, unsigned line);

#define assert(condition)                                                                          \
    ((condition) ? (void)0 : hyperstep_assert_failed(#condition, __FILE__, __LINE__))
#define static_assert _Static_assert
