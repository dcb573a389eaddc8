/* What an aarch64 instruction that loads or stores one integer register does. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct access {
    /* What is added to the base register afterwards. */
    int64_t step;
    /* The numbers of the register that is loaded or stored, and of the one with the address. */
    uint8_t value;
    uint8_t base;
    uint8_t bytes;
    /* The width in bits to which a load extends its sign, or 0. */
    uint8_t signed_bits;
    bool is_store;
};

/* Returns false for any other instruction, such as one that moves a pair or a vector. */
bool access_decode(uint32_t instruction, struct access *access);
/* The part of a register that a store writes. */
uint64_t access_stored(const struct access *access, uint64_t value);
/* What a load leaves in its register, if memory holds `value`. */
uint64_t access_loaded(const struct access *access, uint64_t value);
