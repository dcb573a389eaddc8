/* The platform's part of the controller's domain: its console. */
#include <stddef.h>

#include "console.h"
#include "unit.h"

#define PAGE 4096

/* The registers of virtio's legacy interface. */
enum {
    VIRTIO_PAGE_SIZE = 0x28,
    VIRTIO_QUEUE_SIZE = 0x38,
    VIRTIO_QUEUE_ALIGNMENT = 0x3c,
    VIRTIO_QUEUE_PAGE = 0x40,
    VIRTIO_QUEUE_NOTIFY = 0x50,
    VIRTIO_STATUS = 0x70,
};
#define STATUS_READY 7
#define DEVICE_WRITES 2

/* The private console's queue for input, which has one buffer. It outlasts a restart. */
struct input {
    struct {
        uint64_t address;
        uint32_t length;
        uint16_t flags, next;
    } descriptor;
    struct {
        uint16_t flags, count, descriptor;
    } offered;
    _Alignas(64) struct {
        uint16_t flags, count;
        uint32_t descriptor, length;
    } filled;
    /* The device does not use this: how much of the buffer has been read. */
    _Alignas(64) uint32_t read;
    _Alignas(PAGE) uint8_t buffer[PAGE];
};

/* Microkit's tool sets it. */
uintptr_t hyperstep_input_physical;

static volatile struct input *const input = (struct input *)CONSOLE_INPUT_ADDRESS;

static void offer_buffer(void)
{
    input->read = 0;
    input->offered.count++;
    __asm__ volatile("dsb sy" : : : "memory");
    *virtio_register(VIRTIO_QUEUE_NOTIFY) = 0;
}

static void open_input(void)
{
    input->descriptor.address = hyperstep_input_physical + offsetof(struct input, buffer);
    input->descriptor.length = PAGE;
    input->descriptor.flags = DEVICE_WRITES;
    *virtio_register(VIRTIO_PAGE_SIZE) = PAGE;
    *virtio_register(VIRTIO_QUEUE_SIZE) = 1;
    *virtio_register(VIRTIO_QUEUE_ALIGNMENT) = offsetof(struct input, filled);
    *virtio_register(VIRTIO_QUEUE_PAGE) = (uint32_t)(hyperstep_input_physical / PAGE);
    *virtio_register(VIRTIO_STATUS) = STATUS_READY;
    offer_buffer();
}

uint8_t hyperstep_console_input(void)
{
    if (!watch->is_private) {
        return uart_receive();
    }
    while (input->filled.count != input->offered.count) {
    }
    __asm__ volatile("dmb sy" : : : "memory");
    uint8_t byte = input->buffer[input->read++];
    if (input->read == input->filled.length) {
        offer_buffer();
    }
    return byte;
}

void hyperstep_console(const char *bytes, size_t len)
{
    if (watch->is_private && input->descriptor.length == 0) {
        open_input();
    }
    for (size_t i = 0; i < len; i++) {
        console_put(bytes[i]);
    }
}
