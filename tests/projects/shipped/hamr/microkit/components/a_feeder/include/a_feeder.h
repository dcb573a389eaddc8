#pragma once

#include "queue.h"

bool get_order(int32_t *data);
bool put_grain(const int32_t *data);

void a_feeder_initialize(void);
void a_feeder_timeTriggered(void);
