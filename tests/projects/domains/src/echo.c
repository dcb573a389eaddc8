/* A PL011 driver that echoes in capitals, by the less usual forms of loads and stores. */
#include <microkit.h>
#include <stdint.h>

#define FLAGS 0x18
#define INTERRUPT_MASK 0x38
#define INPUT_EMPTY (1 << 4)

uintptr_t uart;
/* Whether it leaves its input unread. */
uint8_t is_deaf;

static void send(char byte)
{
    uintptr_t address = uart;
    __asm__ volatile("strb %w1, [%0], #8" : "+r"(address) : "r"(byte));
    if (address != uart + 8) {
        __builtin_trap();
    }
}

void init(void)
{
    __asm__ volatile("str %w0, [%1, %2]" : : "r"(0x10), "r"(uart), "r"((long)INTERRUPT_MASK));
    send('>');
}

void notified(microkit_channel channel)
{
    while (!is_deaf && !(*(volatile uint32_t *)(uart + FLAGS) & INPUT_EMPTY)) {
        long byte;
        __asm__ volatile("ldursb %0, [%1, #-4]" : "=r"(byte) : "r"(uart + 4));
        send(byte < 0 ? '?' : byte & ~0x20);
    }
    microkit_irq_ack(channel);
}
