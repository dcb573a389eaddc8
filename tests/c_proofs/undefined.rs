//! Alignment, and what printing reads.

use super::{Twin, prove};

const ALIGNED: &str = "the pointer in `";
const ENDS: &str = "each string in `";

fn printing(code: &str) -> Twin {
    Twin::new(&format!("#include <stdio.h>\n{code}"))
}

#[test]
fn a_pointer_from_void_must_be_aligned() {
    let untyped = Twin::new(
        "long get(void *v) [[cst::require(`data_at v Tlong 3 ** fact(v % 8 == 0)`)]]
            [[cst::ensure(`data_at v Tlong 3`)]]
        { return *(long *)v; }
        long own(void) { long x = 3; return get(&x); }",
    );
    untyped.fails(["v % 8", "v % 4"], "*(long *)v", ALIGNED);
    untyped.fails([" ** fact(v % 8 == 0)", ""], "*(long *)v", ALIGNED);

    let shifted = Twin::new(
        "#define AT 4
        #define CELLS data_at p Tchar 0 ** data_at (p + AT) Tint 5
        int get(int *p) [[cst::require(`CELLS`)]] [[cst::ensure(`CELLS`)]] {
            void *v = p; char *c = v; v = c + 1; c = v;
            return *(int *)(void *)(p + 1); }",
    );
    shifted.fails(["(p + 1)", "c"], "*(int *)", ALIGNED);
}

#[test]
fn a_string_that_is_printed_must_end() {
    let local = printing(r#"void f(void) { char s[3] = {'o', 'k', 0}; printf("%d%% %s", 1, s); }"#);
    for edit in [["'k', 0", "'k', '!'"], [" = {'o', 'k', 0}", ""], ["1, s)", "1, s + 3)"]] {
        local.fails(edit, "void f", ENDS);
    }
    printing(r#"void f(char c) { char s[2] = {c, 0}; puts(s); }"#).fails(
        ["c, 0", "c, c"],
        "puts",
        ENDS,
    );
    printing(r#"void f(void) { char *s = "a"; printf("%s", s); }"#).fails(
        ["\"a\"", "0"],
        "void f",
        ENDS,
    );
}

#[test]
fn a_precision_bounds_what_is_read() {
    let twin = printing(r#"void f(void) { char s[2] = {65, 66}; printf("%.2s %.*s", s, 1, s); }"#);
    for edit in [[".2s", ".3s"], ["s, 1, s", "s, -1, s"], [".2s", "2s"]] {
        twin.fails(edit, "void f", ENDS);
    }
}

#[test]
fn each_string_that_may_be_chosen_must_end() {
    let twin = printing(
        r#"static const char odd[2] = {'o', 0};
        static const char *const names[] = {"none", odd, "many"};
        void f(unsigned n) { printf(n ? "%s!" : "%s.", names[n % 3]); }"#,
    );
    twin.fails(["'o', 0", "'o', 'd'"], "void f", ENDS);
}

#[test]
fn an_array_of_a_contract_must_have_a_nul() {
    let twin = printing(
        "void f(char *s, int n)
            [[cst::require(`exists xs. array_at s Tchar n xs ** fact(n > 0 && xs[n - 1] == 0)`)]]
            [[cst::ensure(`array_at s Tchar n xs`)]]
        { puts(s); }",
    );
    twin.fails(["xs[n - 1] == 0", "xs[n] == 0"], "puts", ENDS);
}

#[test]
fn a_format_that_the_compiler_does_not_see_must_match() {
    let twin = printing(r#"void f(int n) { const char *format = "%d"; printf(format, n); }"#);
    for format in ["%s", "%ld", "%d %d", "%f", "%"] {
        twin.fails(["%d", format], "void f", "the arguments of `printf(format, n)` match");
    }
    twin.refuses(["%d", "%n"], "void f", "`%n` in a format is not supported");
}

#[test]
fn null_pointers_have_no_order() {
    (prove("int f(void) { int *p = 0, *q = 0; return p < q; }").ends(1, "FAILED: "))
        .says("the pointers in `p < q` are valid");
}
