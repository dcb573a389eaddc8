/* A failed assertion fails the running test, as a Rust thread's panic does. */

_Noreturn void hyperstep_assert_failed(const char *condition, const char *file, unsigned line);

/* As C asks, each inclusion looks at NDEBUG anew. */
#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition)                                                                          \
    ((condition) ? (void)0 : hyperstep_assert_failed(#condition, __FILE__, __LINE__))
#endif
#define static_assert _Static_assert
