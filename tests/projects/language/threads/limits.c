#include "limits_c_t.h"

#include <float.h>

void limits_c_t_initialize(void)
{
}

static bool equal(const Kinds_Every *x, const Kinds_Every *y)
{
    return x->b == y->b && x->c == y->c && x->i8 == y->i8 && x->i16 == y->i16 && x->i32 == y->i32 &&
           x->i64 == y->i64 && x->u8 == y->u8 && x->u16 == y->u16 && x->u32 == y->u32 &&
           x->u64 == y->u64 && x->f32 == y->f32 && x->f64 == y->f64 && x->mode == y->mode &&
           memcmp(x->text, y->text, sizeof x->text) == 0;
}

void limits_c_t_timeTriggered(void)
{
    bool high;
    uint8_t flaw;
    Kinds_Every given;
    get_high(&high);
    get_flaw(&flaw);
    get_given(&given);

    Kinds_Every made = {
        .b = high ^ (flaw == 1),
        .c = (high ? '\xff' : 0) ^ (flaw == 2),
        .i8 = (high ? INT8_MAX : INT8_MIN) ^ (flaw == 3),
        .i16 = (high ? INT16_MAX : INT16_MIN) ^ (flaw == 4),
        .i32 = (high ? INT32_MAX : INT32_MIN) ^ (flaw == 5),
        .i64 = (high ? INT64_MAX : INT64_MIN) ^ (flaw == 6),
        .u8 = (high ? UINT8_MAX : 0) ^ (flaw == 7),
        .u16 = (high ? UINT16_MAX : 0) ^ (flaw == 8),
        .u32 = (high ? UINT32_MAX : 0) ^ (flaw == 9),
        .u64 = (high ? UINT64_MAX : 0) ^ (flaw == 10),
        .f32 = (high ? 1 : -1) * (flaw == 11 ? 0x1.fffffcp127f : FLT_MAX),
        .f64 = (high ? 1 : -1) * (flaw == 12 ? 0x1.ffffffffffffep1023 : DBL_MAX),
        .mode = high ? High : Off,
    };
    memset(made.text, high ? 0xff : 0, sizeof made.text);
    made.text[100] = 0;
    made.text[99] ^= flaw == 13;
    if (flaw == 14) {
        made.mode = Low;
    } else if (flaw == 15) {
        made.mode = High + 1;
    }
    put_made(&made);
    put_same(&(bool){equal(&given, &made)});
}
