#include "c_sea.h"

void c_sea_initialize(void)
{
}

void c_sea_timeTriggered(void)
{
    Post_Letter letter = {0}, notice;
    int32_t bulk;
    get_letter(&letter);
    get_notice(&notice);
    get_bulk(&bulk);
    uintmax_t counts = 10 * get_letter_num_invalid() + get_notice_num_invalid();
    put_seen(&(int32_t){1000 * letter.stamps[0].price + 100 * notice.stamps[0].price + counts});
}
