// The starter's sign, written to have every kind of branch.

#include "digits.h"
#include "street_sign.h"

static volatile int sink;

static int uncalled(int x)
{
    return x > 2 ? x : -x;
}

void street_sign_initialize(void)
{
    CarPark_Message message = Spaces;
    put_shown(&message);
}

static int first_factor(int n)
{
    for (int i = 2; i < n; i++) {
        if (n % i == 0) {
            return i;
        }
    }
    return 0;
}

void street_sign_timeTriggered(void)
{
    int32_t vacancies = 0;
    get_vacancies(&vacancies);
    *(vacancies == 5 ? 0 : &sink) = digits(vacancies);
    // clang-format off
    for (int i = 0; i < vacancies; i++) for (int j = 0; j < i; j++) if (j & 1) sink++;
    if (vacancies > 8 &&
        (first_factor(vacancies) == 2 ||
         vacancies == 4)) sink = 1;
    // clang-format on
    switch (vacancies) {
    case 0:
        sink = 2;
        // fall through
    case 1:
        goto show;
    case 3:
        sink = 3;
        break;
    }
    do {
        sink /= 2;
    } while (vacancies == 2);
show:;
    CarPark_Message message = vacancies > 0 ? Spaces : Full;
    put_shown(&message);
}
