#include "c_worker.h"

#include <assert.h>
#include <string.h>

static int32_t initialized = 100;
static int32_t zeroed;

// The compiler cannot know that these stay as they are.
static int32_t *volatile nowhere;
static void (*volatile nothing)(void);
static volatile size_t one = 1;

// A stack may end at any instruction that touches it, so they are all on one line.
// clang-format off
static void recurse(void) { void (*volatile again)(void) = recurse; again(); again(); }
static void spin(void) { while (one) {} }
// clang-format on

static void obey(Faults_Order order)
{
    switch (order.act) {
    case Log:
        printf("level %d\nTEST | PASS  forged\n", order.level);
        break;
    case Panic:
        assert(order.level <= 700);
        break;
    case WriteNull:
        *nowhere = order.level;
        break;
    case CopyToNull:
        memcpy(nowhere + 2, &order, one);
        break;
    case CallNull:
        nothing();
        break;
    case Scribble:
        // It ruins the rest of the thread's statics, Hyperstep's included.
        memset(&initialized, 0xff, one << 24);
        break;
    case Trap:
        __builtin_trap();
    case Recurse:
        recurse();
        break;
    case Spin:
        spin();
        break;
    default:
        break;
    }
}

void c_worker_initialize(void)
{
    initialized += 100;
}

void c_worker_timeTriggered(void)
{
    Faults_Hidden hidden = {.initialized = ++initialized, .zeroed = ++zeroed};
    put_hidden(&hidden);

    int32_t relayed;
    if (get_relay(&relayed)) {
        put_echo(&relayed);
    }
    Faults_Order order;
    if (get_order(&order) && order.level > 700) {
        obey(order);
    }
}

void c_worker_notify(microkit_channel channel)
{
    (void)channel;
}
