/* The encodings are those of "Loads and Stores" in Arm's Architecture Reference Manual. */
#include "access.h"

static uint32_t field(uint32_t instruction, unsigned lowest, unsigned count)
{
    return instruction >> lowest & ((1u << count) - 1);
}

static uint64_t extend_sign(uint64_t value, unsigned bits)
{
    uint64_t sign = UINT64_C(1) << (bits - 1);
    return (value ^ sign) - sign;
}

bool access_decode(uint32_t instruction, struct access *access)
{
    bool has_scaled_offset = (instruction & 0x3f000000) == 0x39000000;
    bool has_small_offset = (instruction & 0x3f200000) == 0x38000000;
    bool has_register_offset = (instruction & 0x3f200c00) == 0x38200800;
    bool is_ordered = (instruction & 0x3fbffc00) == 0x089ffc00;
    uint32_t size = field(instruction, 30, 2);
    uint32_t operation = field(instruction, 22, is_ordered ? 1 : 2);
    bool moves_base = has_small_offset && field(instruction, 10, 1);

    *access = (struct access){
        .step = moves_base ? (int64_t)extend_sign(field(instruction, 12, 9), 9) : 0,
        .value = (uint8_t)field(instruction, 0, 5),
        .base = (uint8_t)field(instruction, 5, 5),
        .bytes = (uint8_t)(1u << size),
        .signed_bits = operation < 2 ? 0 : (operation == 2 ? 64 : 32),
        .is_store = operation == 0,
    };
    /* A UART has no register of 64 bits. */
    return size < 3 && (has_scaled_offset || has_small_offset || has_register_offset || is_ordered);
}

uint64_t access_stored(const struct access *access, uint64_t value)
{
    return value & ((UINT64_C(1) << 8 * access->bytes) - 1);
}

uint64_t access_loaded(const struct access *access, uint64_t value)
{
    value = access_stored(access, value);
    if (access->signed_bits != 0) {
        value = extend_sign(value, 8u * access->bytes);
    }
    return access->signed_bits == 32 ? (uint32_t)value : value;
}
