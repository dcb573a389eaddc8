#include "outer_shallow_t.h"

/* The thread exposes the first two. */
static int32_t total, wipes, secret;

static bool is_faulty(void)
{
    bool faulty;
    get_faulty(&faulty);
    return faulty;
}

static void expose(void)
{
    put_sv_total(&total);
    put_sv_wipes(&wipes);
}

void outer_shallow_t_initialize(void)
{
    expose();
}

void handle_amount(void)
{
    assert(get_amount(&secret));
    secret += is_faulty();
    total += secret;
    put_report(&total);
    expose();
}

void handle_wipe(void)
{
    assert(get_wipe());
    total = is_faulty();
    wipes += is_faulty();
    secret += is_faulty();
    expose();
}
