// Zeroes bytes that may be uninitialized.

// The formatter would take the text between backticks for C.
// clang-format off

[[cst::predicate(`undef_bytes p n := undef_array_at p Tchar n`)]];
[[cst::predicate(`undef_suffix p i n := undef_array_at (p + i * sizeof Tchar) Tchar (n - i)`)]];
[[cst::predicate(`zero_bytes p n :=
    fact(n == 0i) ||
    fact(n > 0i) ** zero_bytes p (n - 1i) ** data_at (p + (n - 1i) * sizeof Tchar) Tchar 0i`)]];

void clear(char *arr, int n)
    [[cst::require(`fact(0i <= n) ** undef_bytes arr n`)]]
    [[cst::ensure(`zero_bytes arr n`)]]
{
    int i = 0;
    while (i < n)
        [[cst::invariant(`exists iv.
            data_at arr__addr Tptr arr__pre **
            data_at n__addr Tint n__pre **
            data_at i__addr Tint iv **
            fact(0i <= iv) ** fact(iv <= n__pre) **
            zero_bytes arr__pre iv ** undef_suffix arr__pre iv n__pre`)]]
    {
        char *p = arr + i;
        *p = 0;
        i = i + 1;
    }
}
