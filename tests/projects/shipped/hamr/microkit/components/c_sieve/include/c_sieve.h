#pragma once

#include "queue.h"

bool get_grain(int32_t *data);
bool grain_is_empty(void);
bool put_passed(const int32_t *data);

void c_sieve_initialize(void);
void handle_grain(void);
