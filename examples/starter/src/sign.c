// Tells drivers whether there is room.

#include "street_sign.h"

void street_sign_initialize(void)
{
    CarPark_Message message = Spaces;
    put_shown(&message);
}

void street_sign_timeTriggered(void)
{
    int32_t vacancies = 0;
    get_vacancies(&vacancies);
    CarPark_Message message = vacancies > 0 ? Spaces : Full;
    put_shown(&message);
}
