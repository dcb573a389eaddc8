/* What a C thread's generated glue calls. `src/c.rs` defines the same functions and layouts. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hyperstep_region {
    uintptr_t address;
    size_t len;
};

enum hyperstep_rule_kind { HYPERSTEP_BOOLEAN, HYPERSTEP_ENUM, HYPERSTEP_STRING, HYPERSTEP_ARRAY };

/* `fields` are those of the variant of `Rule` in `src/validity.rs`, in order. */
struct hyperstep_rule {
    enum hyperstep_rule_kind kind;
    uint32_t fields[4];
};

struct hyperstep_queue {
    struct hyperstep_region region;
    size_t size;
    size_t capacity;
    const struct hyperstep_rule *rules;
    size_t rule_count;
};

struct hyperstep_input {
    struct hyperstep_queue queue;
    size_t depth;
    struct hyperstep_region own;
};

struct hyperstep_variable {
    struct hyperstep_region region;
    size_t size;
};

struct hyperstep_identity {
    uint32_t unit;
    size_t heap_bytes;
};

struct hyperstep_digits {
    size_t len;
    char text[400];
};

_Static_assert(sizeof(struct hyperstep_rule) == 20, "see c.rs");
_Static_assert(sizeof(struct hyperstep_queue) == 48, "see c.rs");
_Static_assert(sizeof(struct hyperstep_input) == 72, "see c.rs");
_Static_assert(sizeof(struct hyperstep_variable) == 24, "see c.rs");
_Static_assert(sizeof(struct hyperstep_identity) == 16, "see c.rs");
_Static_assert(sizeof(struct hyperstep_digits) == 408, "see c.rs");

bool hyperstep_is_empty(const struct hyperstep_input *input);
uint64_t hyperstep_num_invalid(const struct hyperstep_input *input);
void hyperstep_discard(const struct hyperstep_input *input);
bool hyperstep_dequeue(const struct hyperstep_input *input, uint64_t *dropped, void *to);
bool hyperstep_sample(const struct hyperstep_input *input, void *to);
bool hyperstep_put(const struct hyperstep_queue *queue, const void *from);
bool hyperstep_publish(const struct hyperstep_variable *variable, const void *from);
void hyperstep_log(char byte);
/* Calls `work`, whose frames then do not count as the thread's use of its stack. */
void hyperstep_apart(void (*work)(void *), void *argument);
void hyperstep_digits(double value, uint8_t precision, bool exponent, struct hyperstep_digits *to);

/* The glue defines these. */
void hyperstep_initialize(void);
void hyperstep_dispatch(void);
