/*
 * The SanitizerCoverage hooks that instrumented code calls on `host`. This file is linked outside
 * every unit, so no reset touches its statics. `src/feedback.rs` defines "feature" and "news".
 */

#include <stddef.h>
#include <stdint.h>

#define FEATURES 65536
#define PAIRS 2048
#define SITES 65536
#define TRACED 4096
/* How many bytes of one `memcmp` count as comparisons. */
#define COMPARED_BYTES 32

/* These must match the structs of the same names in `src/feedback.rs`, which checks the total size.
 */
struct pair {
    uint64_t sides[2];
    uint32_t bytes;
    uint32_t frame;
};

struct comparison {
    uint64_t sides[2];
    uint32_t site;
    uint16_t nth;
    uint16_t bytes;
};

struct tracer {
    uint32_t first_frame;
    uint32_t most_per_site;
    uint32_t length;
    uint8_t counts[TRACED];
    struct comparison trace[TRACED];
};

struct feedback {
    uint32_t is_on;
    uint32_t is_logging;
    uint32_t news;
    uint32_t frame;
    uint8_t best[FEATURES];
    struct pair pairs[PAIRS];
    struct tracer tracer;
};

static struct feedback unwatched;
static struct feedback *feedback = &unwatched;

uint64_t hyperstep_watch(struct feedback *watched)
{
    feedback = watched;
    return sizeof *watched;
}

static inline uint32_t spread(uint64_t key)
{
    return (key * 0x9e3779b97f4a7c15u) >> 40;
}

/*
 * Numbers the call sites of the hooks in the order of their first calls. Their addresses differ
 * from one build to the next, so using those would keep a seed from repeating a search. When the
 * table is nearly full, some call sites share a number.
 */
static inline uint64_t number(uint64_t address)
{
    static struct {
        uint32_t address;
        uint32_t number;
    } sites[SITES];
    static uint32_t count;
    uint32_t index = spread(address) % SITES;

    for (int tries = 0; tries < 16 && sites[index].address != address; tries++) {
        if (sites[index].address == 0) {
            sites[index].address = address;
            sites[index].number = ++count;
            break;
        }
        index = (index + 1) % SITES;
    }
    return sites[index].number;
}

#define CALLER (feedback->is_on ? number((uint64_t)__builtin_return_address(0)) : 0)

static inline void reach(uint64_t key, uint8_t level)
{
    uint8_t *best = &feedback->best[spread(key) % FEATURES];

    if (level > *best) {
        *best = level;
        feedback->news++;
    }
}

static void trace(uint64_t site, uint32_t bytes, uint64_t left, uint64_t right)
{
    struct tracer *tracer = &feedback->tracer;
    uint8_t *count = &tracer->counts[spread(site) % TRACED];

    if (feedback->frame >= tracer->first_frame && *count < tracer->most_per_site &&
        tracer->length < TRACED) {
        tracer->trace[tracer->length++] =
            (struct comparison){{left, right}, spread(site), (*count)++, bytes};
    }
}

/* Coming nearer to equality, from either side, is news. That is what leads a counter to its limit.
 */
static inline void compare(uint64_t site, uint32_t bytes, uint64_t left, uint64_t right)
{
    if (!feedback->is_on) {
        return;
    }
    uint32_t unused = 64 - 8 * bytes;
    int64_t difference = (int64_t)((left - right) << unused) >> unused;
    uint64_t distance = difference < 0 ? -(uint64_t)difference : (uint64_t)difference;
    uint8_t level = distance < 128 ? 255 - distance : 1 + (uint64_t)__builtin_clzll(distance);

    reach(4 * site + 1 + (difference > 0) + (difference >= 0), level);
    if (feedback->is_logging) {
        /* A call site gets at most four entries, so that a loop cannot crowd out the others. */
        uint64_t key = 4 * site + spread(left + 3 * right + feedback->frame) % 4;
        feedback->pairs[spread(key) % PAIRS] = (struct pair){{left, right}, bytes, feedback->frame};
    }
    if (feedback->tracer.most_per_site > 0) {
        trace(site, bytes, left, right);
    }
}

void __sanitizer_cov_trace_pc(void)
{
    if (!feedback->is_on) {
        return;
    }
    uint64_t site = CALLER;

    reach(4 * site, 1);
    if (feedback->tracer.most_per_site > 0) {
        trace(site, 1, 0, 0);
    }
}

#define COMPARISON(name, type)                                                                     \
    void __sanitizer_cov_trace_##name(type left, type right)                                       \
    {                                                                                              \
        compare(CALLER, sizeof(type), left, right);                                                \
    }

COMPARISON(cmp1, uint8_t)
COMPARISON(cmp2, uint16_t)
COMPARISON(cmp4, uint32_t)
COMPARISON(cmp8, uint64_t)
COMPARISON(const_cmp1, uint8_t)
COMPARISON(const_cmp2, uint16_t)
COMPARISON(const_cmp4, uint32_t)
COMPARISON(const_cmp8, uint64_t)

/* Floats of one sign are ordered as their bits are. */
#define FLOAT_COMPARISON(name, type, bits)                                                         \
    void __sanitizer_cov_trace_##name(type left, type right)                                       \
    {                                                                                              \
        bits sides[2];                                                                             \
        __builtin_memcpy(sides, (type[]){left, right}, sizeof sides);                              \
        compare(CALLER, sizeof(type), sides[0], sides[1]);                                         \
    }

FLOAT_COMPARISON(cmpf, float, uint32_t)
FLOAT_COMPARISON(cmpd, double, uint64_t)

/* The table is the number of cases, their width in bits, and then the cases. */
void __sanitizer_cov_trace_switch(uint64_t value, const uint64_t *table)
{
    for (uint64_t index = 0; index < table[0]; index++) {
        compare(CALLER + (index << 32), (table[1] + 7) / 8, value, table[2 + index]);
    }
}

/*
 * Compilers do not instrument `memcmp`, so the build renames each unit's calls of it and of `bcmp`
 * to these. The bytes up to the first that differs count as comparisons, each with its own site.
 */
static inline int compare_bytes(uint64_t site, const uint8_t *left, const uint8_t *right,
                                size_t size)
{
    for (size_t index = 0; index < size && index < COMPARED_BYTES; index++) {
        compare(site + (index << 32), 1, left[index], right[index]);
        if (left[index] != right[index]) {
            break;
        }
    }
    return __builtin_memcmp(left, right, size);
}

int __sanitizer_cov_trace_memcmp(const void *left, const void *right, size_t size)
{
    return compare_bytes(CALLER, left, right, size);
}

int __sanitizer_cov_trace_bcmp(const void *left, const void *right, size_t size)
{
    return compare_bytes(CALLER, left, right, size);
}
