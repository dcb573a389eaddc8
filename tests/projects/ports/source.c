#include <string.h>

#include "a_source.h"

void a_source_initialize(void)
{
}

void a_source_timeTriggered(void)
{
    int32_t order;
    if (!get_order(&order)) {
        return;
    }
    Post_Letter letter = {.stamps = {{.price = (uint8_t)order}}};
    switch (order) {
    case 2:
        letter.stamps[1].class = Second + 1;
        break;
    case 3:
        memset(&letter.stamps[1].franked, 2, 1);
        break;
    case 4:
        memset(letter.address, 'x', sizeof letter.address);
        break;
    case 5:
        put_bulk(&(int32_t){1});
        put_bulk(&order);
        put_single(&(int32_t){99});
        put_single(&order);
        return;
    case 6:
        put_bulk(&(int32_t){99});
        put_bulk(&order);
        return;
    }
    put_letter(&letter);
    put_notice(&letter);
}
