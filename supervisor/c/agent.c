/*
 * An agent makes or takes a stand-in's protected calls, so that the controller never blocks. Its
 * channel 0 leads to the controller, which leaves an order in the page that the two share.
 */
#include <microkit.h>

#include "unit.h"

#define CONTROLLER_BADGE 1u
#define CALL_BADGE (1ul << 63)

enum order { ORDER_NONE, ORDER_NOTIFY, ORDER_CALL, ORDER_ANSWER, ORDER_FORGET };
enum state { STATE_IDLE, STATE_CALLING, STATE_HAS_REPLY, STATE_HAS_CALL };

/* `src/agent.rs` is its twin. */
struct page {
    seL4_Word order;
    seL4_Word channel;
    seL4_Word state;
    /* The channels that were notified, one bit each. */
    seL4_Word notified;
    seL4_Word label;
    seL4_Word count;
    seL4_Word words[seL4_MsgMaxLength];
};

_Static_assert(sizeof(struct page) == 1008, "see agent.rs");

static volatile struct page *const page = (struct page *)AGENT_ADDRESS;
static _Alignas(16) char stack[1024];

static microkit_msginfo load_message(void)
{
    for (seL4_Word i = 0; i < page->count; i++) {
        seL4_SetMR((int)i, page->words[i]);
    }
    return seL4_MessageInfo_new(page->label, 0, 0, page->count);
}

static void store_message(microkit_msginfo message, enum state state)
{
    page->label = microkit_msginfo_get_label(message);
    page->count = microkit_msginfo_get_count(message);
    for (seL4_Word i = 0; i < page->count; i++) {
        page->words[i] = seL4_GetMR((int)i);
    }
    page->state = state;
}

static void obey(void)
{
    switch (page->order) {
    case ORDER_NOTIFY:
        seL4_Signal(BASE_OUTPUT_NOTIFICATION_CAP + page->channel);
        break;
    case ORDER_CALL:
        page->state = STATE_CALLING;
        store_message(seL4_Call(BASE_ENDPOINT_CAP + page->channel, load_message()),
                      STATE_HAS_REPLY);
        break;
    case ORDER_ANSWER:
        page->state = STATE_IDLE;
        seL4_Send(REPLY_CAP, load_message());
        break;
    case ORDER_FORGET:
        page->state = STATE_IDLE;
        break;
    }
}

static void serve(void)
{
    for (;;) {
        seL4_Word badge;
        /* `seL4_Recv` would cancel the call that the agent holds. */
        microkit_msginfo message = page->state == STATE_HAS_CALL
                                       ? seL4_Wait(INPUT_CAP, &badge)
                                       : seL4_Recv(INPUT_CAP, &badge, REPLY_CAP);
        if (badge & CALL_BADGE) {
            store_message(message, STATE_HAS_CALL);
            continue;
        }
        page->notified |= badge & ~(seL4_Word)CONTROLLER_BADGE;
        if (badge & CONTROLLER_BADGE) {
            obey();
        }
    }
}

/* A restart sets only the program counter, so the agent takes a fresh stack itself. */
void init(void)
{
    __asm__ volatile("mov sp, %0; br %1" : : "r"(stack + sizeof(stack)), "r"(serve) : "memory");
}

/* `init` never returns, so libmicrokit never calls this. */
void notified(microkit_channel channel)
{
    (void)channel;
    __builtin_trap();
}
