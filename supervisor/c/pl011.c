/*
 * The registers of Arm's PL011, for a line that is never busy: each byte is sent at once. The
 * settings are kept and change nothing, so the UART works without them, as after firmware.
 */
#include "pl011.h"

enum offset {
    DATA = 0x00,
    ERRORS = 0x04,
    FLAGS = 0x18,
    INTERRUPT_MASK = 0x38,
    RAW_INTERRUPTS = 0x3c,
    MASKED_INTERRUPTS = 0x40,
    INTERRUPT_CLEAR = 0x44,
    FIRST_ID = 0xfe0,
};

#define FLAG_INPUT_EMPTY (1u << 4)
#define FLAG_OUTPUT_EMPTY (1u << 7)
/* Input has arrived, and it has waited. */
#define INPUT_INTERRUPTS (1u << 4 | 1u << 6)
#define OUTPUT_INTERRUPT (1u << 5)

static const uint8_t IDS[] = {0x11, 0x10, 0x14, 0x00, 0x0d, 0xf0, 0x05, 0xb1};

static uint32_t receive(struct pl011 *uart)
{
    if (uart->received == uart->typed) {
        return 0;
    }
    uint8_t byte = uart->input[uart->received++ % PL011_INPUT];
    if (uart->received == uart->typed) {
        uart->registers[RAW_INTERRUPTS / 4] &= ~INPUT_INTERRUPTS;
    }
    return byte;
}

uint32_t pl011_read(struct pl011 *uart, uint64_t offset)
{
    switch (offset) {
    case DATA:
        return receive(uart);
    case FLAGS:
        return FLAG_OUTPUT_EMPTY | (uart->received == uart->typed ? FLAG_INPUT_EMPTY : 0);
    case MASKED_INTERRUPTS:
        return uart->registers[RAW_INTERRUPTS / 4] & uart->registers[INTERRUPT_MASK / 4];
    default:
        if (offset - FIRST_ID < 4 * sizeof(IDS)) {
            return IDS[(offset - FIRST_ID) / 4];
        }
        return offset < sizeof(uart->registers) ? uart->registers[offset / 4] : 0;
    }
}

void pl011_write(struct pl011 *uart, uint64_t offset, uint32_t value)
{
    switch (offset) {
    case DATA:
        if (uart->sent < PL011_OUTPUT) {
            uart->output[uart->sent] = (uint8_t)value;
        }
        uart->sent += uart->sent <= PL011_OUTPUT;
        uart->registers[RAW_INTERRUPTS / 4] |= OUTPUT_INTERRUPT;
        break;
    case INTERRUPT_CLEAR:
        uart->registers[RAW_INTERRUPTS / 4] &= ~value;
        break;
    case ERRORS:
    case RAW_INTERRUPTS:
        break;
    default:
        if (offset < sizeof(uart->registers)) {
            uart->registers[offset / 4] = value;
        }
    }
}
