/* An emulated PL011. `src/uart.rs` is the twin of its state. */
#pragma once

#include <stdint.h>

#define PL011_INPUT 256
#define PL011_OUTPUT (1 << 20)

struct pl011 {
    /* By offset, up to the DMA control register. */
    uint32_t registers[19];
    /* How many bytes were typed, and how many of them the driver has read. */
    uint32_t typed;
    uint32_t received;
    /* How many bytes the driver has sent. Those past the end of `output` are only counted. */
    uint32_t sent;
    uint8_t input[PL011_INPUT];
    uint8_t output[PL011_OUTPUT];
};

_Static_assert(sizeof(struct pl011) == 344 + PL011_OUTPUT, "see uart.rs");

uint32_t pl011_read(struct pl011 *uart, uint64_t offset);
void pl011_write(struct pl011 *uart, uint64_t offset, uint32_t value);
