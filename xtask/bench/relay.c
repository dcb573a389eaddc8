// Every thread of the chain that `cargo xtask bench growth` generates.

#include "relay.h"

static Chain_Message message;

void relay_initialize(void)
{
}

void relay_timeTriggered(void)
{
    get_given(&message);
    put_sent(&message);
}
