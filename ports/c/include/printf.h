/* HAMR's name for the header that declares `printf`. */
#pragma once

#include "stdio.h"

/* What sDDF calls it. */
#define sddf_printf printf
#define sddf_dprintf printf
