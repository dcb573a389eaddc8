#include "words_c_t.h"

void words_c_t_initialize(void)
{
    put_sv_static(&(uint8_t){0});
}

void handle_while(void)
{
    Words_Words words;
    uint8_t fault;
    assert(get_while());
    get_struct(&words);
    get_self(&fault);
    assert(words.match == struct_ && words.int_ == 4);
    words.int_ = words.type + words.self + words.self_ + fault;
    put_return(&words);
    put_sv_static(&fault);
}
