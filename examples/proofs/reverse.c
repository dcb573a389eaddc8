// Reverses a linked list in place.

// The formatter would take the text between backticks for C.
// clang-format off

#include <stddef.h>

struct list {
    int head;
    struct list *tail;
};

[[cst::predicate(`sll p l :=
    fact(p == NULL) ** fact(l == []) ||
    exists x xs q. fact(l == x :: xs) **
        data_at (field_addr p Tlist Fhead) Tint x **
        data_at (field_addr p Tlist Ftail) Tptr q **
        sll q xs`)]];

struct list *reverse(struct list *p)
    [[cst::require(`exists l. sll p l`)]]
    [[cst::ensure(`sll __return (REVERSE l)`)]]
{
    struct list *w = NULL;
    struct list *v = p;
    while (v)
        [[cst::invariant(`exists wv vv l1 l2.
            data_at w__addr Tptr wv **
            data_at v__addr Tptr vv **
            fact(l == l1 ++ l2) **
            sll wv (REVERSE l1) ** sll vv l2`)]]
    {
        struct list *t = v->tail;
        v->tail = w;
        w = v;
        v = t;
    }
    return w;
}
