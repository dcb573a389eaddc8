/*
 * The console. The controller owns it, and the scheduler writes only its `HYPERSTEP|` lines. A
 * release kernel has no console of its own. The macros come from the board's entry in
 * `src/boards.rs`.
 */
#pragma once

#include <stdint.h>

static inline volatile uint32_t *uart_register(uintptr_t offset)
{
    return (volatile uint32_t *)(UART_ADDRESS + offset);
}

static inline void uart_enable(void)
{
#ifdef UART_ENABLE_OFFSET
    volatile uint32_t *control = uart_register(UART_ENABLE_OFFSET);
    *control = (*control & ~UART_ENABLE_MASK) | UART_ENABLE_VALUE;
#endif
}

static inline void uart_send(char byte)
{
    while ((*uart_register(UART_READY_OFFSET) & UART_READY_MASK) != UART_READY_VALUE) {
    }
    *uart_register(UART_DATA) = (uint8_t)byte;
}

static inline void uart_put(char byte)
{
    if (byte == '\n') {
        uart_send('\r');
    }
    uart_send(byte);
}

static inline uint8_t uart_receive(void)
{
    while ((*uart_register(UART_ARRIVED_OFFSET) & UART_ARRIVED_MASK) != UART_ARRIVED_VALUE) {
    }
    return (uint8_t)*uart_register(UART_INPUT);
}
