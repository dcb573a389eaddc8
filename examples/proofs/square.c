// Squares a number by adding the odd numbers below twice it.

// The formatter would take the text between backticks for C.
// clang-format off

int square(int n)
    [[cst::require(`fact(0 <= n && n <= 40000)`)]]
    [[cst::ensure(`fact(__return == n * n)`)]]
{
    int total = 0;
    for (int k = 0; k < n; k++)
        [[cst::invariant(`fact(0 <= k && k <= n && n <= 40000) ** fact(total == k * k)`)]]
    {
        total += 2 * k + 1;
    }
    return total;
}
