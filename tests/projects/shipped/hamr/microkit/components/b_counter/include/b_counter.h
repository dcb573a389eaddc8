#pragma once

#include "queue.h"

bool get_grain(int32_t *data);
bool grain_is_empty(void);
bool get_limit(int32_t *data);
bool put_sum(const int32_t *data);

void b_counter_initialize(void);
void b_counter_timeTriggered(void);
