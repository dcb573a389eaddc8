/* Queues of 32-bit values, which lie in memory as HAMR's do. */
#pragma once

#include <microkit.h>
#include <stdbool.h>
#include <stdint.h>

/* The channel on which each thread's `_MON` notifies it. */
#define MON 7

struct ring {
    uint64_t sent;
    int32_t slots[];
};

struct reader {
    uint64_t taken;
    volatile struct ring *ring;
};

static inline bool send(volatile struct ring *ring, uint64_t depth, int32_t value)
{
    ring->slots[ring->sent % (depth + 1)] = value;
    ring->sent++;
    return true;
}

static inline bool receive(struct reader *reader, uint64_t depth, int32_t *value)
{
    uint64_t sent = reader->ring->sent;

    if (sent == reader->taken) {
        return false;
    } else if (sent - reader->taken > depth) {
        reader->taken = sent - depth;
    }
    *value = reader->ring->slots[reader->taken++ % (depth + 1)];
    return true;
}

/* As `receive`, for a data port, which keeps its `last` value. */
static inline bool sample(struct reader *reader, int32_t *last, int32_t *value)
{
    bool is_fresh = receive(reader, 1, last);
    *value = *last;
    return is_fresh;
}
