/* Feeds the platform's events to the machine, and carries out its actions. */
#include "scheduler.h"

#include "page.h"

static void carry_out(struct action action, uint64_t address)
{
    set_stepping(false);
    for (uint64_t units = action.halt; units != 0; units &= units - 1) {
        uint32_t unit = (uint32_t)__builtin_ctzll(units);
        struct site site = {.address = address};
        platform_halt(unit, &site);
        if (unit == page->control.fault.unit) {
            page->control.fault.site = site;
        }
    }
    switch (action.kind) {
    case ACTION_WAKE:
        platform_wake(action.unit);
        break;
    case ACTION_START:
        platform_start(action.unit);
        break;
    case ACTION_FATAL:
        platform_fatal("the scheduler got an event that its protocol does not allow");
        break;
    }
}

static void handle(struct event event, uint64_t address)
{
    carry_out(machine_step(&page->machine, &page->control, event), address);
}

void scheduler_boot(void)
{
    platform_start(CONTROLLER);
}

void scheduler_yielded(uint32_t unit)
{
    handle((struct event){.kind = EVENT_YIELD, .unit = unit}, 0);
}

bool scheduler_ordered(void)
{
    struct action order = {.kind = page->order.kind, .unit = page->order.unit};

    if (order.kind != ACTION_NONE && (order.kind != ACTION_START || order.unit >= UNIT_COUNT)) {
        order.kind = ACTION_FATAL;
    }
    carry_out(order, 0);
    return order.kind == ACTION_NONE;
}

void scheduler_faulted(uint32_t unit, uint32_t cause, uint64_t address)
{
    handle((struct event){.kind = EVENT_FAULT, .unit = unit, .cause = cause}, address);
}

void scheduler_tick(void)
{
    if (atomic_load_explicit(&page->is_stepping, memory_order_relaxed)) {
        page->control.now++;
    } else {
        handle((struct event){.kind = EVENT_TICK}, 0);
    }
}
