/*
 * Where result lines go. Under QEMU that is a virtio console which no domain has mapped. Elsewhere
 * it is the board's UART.
 */
#pragma once

#include "uart.h"
#include "watch.h"

/* A byte that is stored here is sent, with no queue. Virtio calls this an emergency write. */
#define VIRTIO_SEND 0x108

static inline volatile uint32_t *virtio_register(uintptr_t offset)
{
    return (volatile uint32_t *)(PRIVATE_CONSOLE_ADDRESS + offset);
}

static inline void console_put(char byte)
{
    if (watch->is_private) {
        *virtio_register(VIRTIO_SEND) = (uint8_t)byte;
    } else {
        uart_put(byte);
    }
}
