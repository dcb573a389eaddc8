/* The compiler may copy or clear a struct through these two, and libmicrokit has neither. */
#include <stddef.h>

void *memcpy(void *to, const void *from, size_t len)
{
    for (size_t i = 0; i < len; i++) {
        ((volatile char *)to)[i] = ((const char *)from)[i];
    }
    return to;
}

void *memset(void *to, int byte, size_t len)
{
    for (size_t i = 0; i < len; i++) {
        ((volatile char *)to)[i] = (char)byte;
    }
    return to;
}
