static inline int digits(int n)
{
    return n < 10 ? 1 : 1 + digits(n / 10);
}

static inline int uncalled_inline(int n)
{
    return n + 1;
}
