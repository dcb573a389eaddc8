/* HAMR's name for the header that declares `printf`. */
#pragma once

#include <stdio.h>
