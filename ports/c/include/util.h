/* What HAMR's header of this name gives a thread. */
#pragma once

#include "microkit.h"
#include "printf.h"
#include "string.h"
#include <assert.h>
#include <stdint.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
