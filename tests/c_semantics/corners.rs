//! Corners of C, each of which is given its meaning or refused by name.

use crate::support::{Outcome, Project};

/// `stop` returns only if its argument is not 0.
const PRELUDE: &str = "#define GIVES(value) [[cst::ensure(`fact(__return == value)`)]]
typedef int T; struct p { int x, y; }; struct q { struct p a; int z[2]; };
[[cst::ensure(`fact(x__pre != 0 && __return == 0)`)]] int stop(int x);
void *memcpy(void *, const void *, unsigned long), *memset(void *, int, unsigned long);
";

/// What comes before a function that returns a `long`, its body, and its result.
const RESULTS: &[(&str, &str, i64)] = &[
    ("", "long T; return sizeof(T);", 8),
    ("", "int T = 3; return (T)-1;", 2),
    ("", "enum { T = 8 }; return (T) + 0;", 8),
    ("", "int a[3]; return sizeof (a)[0] + sizeof a;", 16),
    ("", "int x = 1, y = 2; return x+++y;", 3),
    ("", "return 010 + 0x10LLU + 0b1 + '\\377';", 280),
    ("", "return 10 - 3 - 7 ? 4 : 1 ? 5 : 6;", 5),
    ("", "if (1) if (0) return 0; else return 1; return 2;", 1),
    (
        "",
        "int x = 1; switch (x) { case 1: __attribute__((fallthrough)); case 2: x++; } return x;",
        2,
    ),
    ("", "struct q v = { 1, 2, .z[1] = 4 }; return v.a.y + v.z[0] + v.z[1];", 6),
    ("", "struct q v = { .a.y = 1, 2, .a.x = 4 }; return v.z[0] + v.a.x;", 6),
    ("", "char s[][3] = { \"abc\", \"d\" }; return sizeof s + s[1][1];", 6),
    ("", "struct p s = { 1, 2 }; s = (struct p){ s.y, s.x }; return s.x * 10 + s.y;", 21),
    ("", "int a[2][3] = { 0 }, *p = &a[1][1], (*r)[3] = a; return p - &r[1][0];", 1),
    ("", "short a[2], b[2]; memset(a, 255, 4); memcpy(b, a, sizeof a); return b[1];", -1),
    ("", "struct p s; int x; return (void *)&s == (void *)&x;", 0),
    ("", "return sizeof __func__ - sizeof \"result00\";", 0),
    ("int id(int x) { return x; }", "return id(1) + id(id(2) * id(3)) + 3;", 10),
    ("typedef const int Fixed; Fixed k = 3;", "return k;", 3),
    ("enum { A = 1 }; void h(enum { A = 5 } x);", "return A;", 1),
    ("struct __attribute__((packed)) unused { char a; int b; };", "return 1;", 1),
    ("static struct q g(void) { return (struct q){ .z = { 5, 6 } }; }", "return g().z[1];", 6),
];

/// A line of C that is not proved, and what is said of it.
const FAULTS: &[(&str, &str)] = &[
    (
        "GIVES(2) int f(struct p s) { s.y = 2; struct q v = { .a = s, .a.x = 1 }; return v.a.y; }",
        "twice",
    ),
    ("const int b = 3, a = b + 1; GIVES(1) int f(void) { return a; }", "reads a variable"),
    ("GIVES(1) int f(void) { int n = 1; int (*p)[n++]; return n; }", "no constant"),
    ("GIVES(1) int f(void) { int n = 1; typedef int A[n++]; return n; }", "no constant"),
    ("GIVES(1) int f(void) { int n = 1; typeof(int[n++]) *p; return n; }", "`typeof`"),
    ("int f(int n, int (*p)[1 / n]) { return 0; }", "no constant"),
    ("enum { N = 3 }; GIVES(12) int f(int N, int (*p)[N]) { return sizeof *p; }", "no constant"),
    ("enum { A }; GIVES(0) int f(enum { A = 1 } x) { return A; }", "among parameters"),
    (
        "enum { A }; GIVES(0) int f(void) { while (sizeof(enum { A = 1 })) return A; }",
        "defined in an expression",
    ),
    (
        "enum { A }; GIVES(0) int f(void) { _Static_assert(sizeof(enum { A = 1 }), \"\"); return A; }",
        "defined in an expression",
    ),
    (
        "struct __attribute__((packed)) s { char a; int b; }; int f(void) { return sizeof(struct s); }",
        "`packed`",
    ),
    ("enum __attribute__((packed)) e { A }; int f(void) { return sizeof(enum e); }", "`packed`"),
    (
        "void f(void) { const int c = 1; int *p; const int **q = &p; *q = &c; *p = 2; }",
        "incompatible",
    ),
    (
        "struct q g(void) { return (struct q){ 0 }; } int f(void) { int *p; if ((p = g().z)) return *p; return 0; }",
        "only a value",
    ),
    ("void f(void) { int (*a)[4] = 0, *p = &(*a)[2]; }", "&(*a)[2]"),
    ("unsigned f(unsigned char x) { return stop(x) + 10 / x; }", "10 / x"),
    ("unsigned f(unsigned char x) { return 10 / x + stop(x); }", "10 / x"),
    ("unsigned f(unsigned char x) { return stop(x) + (x ? 0 : 10 / x); }", "10 / x"),
    ("void f(unsigned char x) { int a[11]; a[10 / x] = stop(x); }", "10 / x"),
    ("int f(void) { int x = 0; return x++ + x; }", "may be undefined"),
    ("int f(void) { int *p; { int x = 1; p = &x; } return *p; }", "*p"),
    ("int f(int x) { switch (x) { int y = 1; case 1: return y; } return 0; }", "`y`"),
    ("int f(void) { struct p s, t; s.x = 1; t = s; return t.y; }", "t.y"),
    ("void f(void) { char *s = \"a\"; *s = 0; }", "*s = 0"),
    ("void f(void) { int a[3] = { 0 }; memcpy(a, a + 1, 8); }", "memcpy"),
];

fn prove(code: &str) -> Outcome {
    let project = Project::empty();
    project.write("corner.c", format!("{PRELUDE}{code}\n"));
    project.run(&["prove", "corner.c"])
}

#[test]
fn each_has_the_result_that_c_gives_it() {
    let functions = RESULTS.iter().enumerate().map(|(number, (before, body, result))| {
        format!("{before} GIVES({result}) long result{number}(void) {{ {body} }}\n")
    });
    prove(&String::from_iter(functions)).ends(0, "OK");
}

#[test]
fn each_fault_is_named_with_its_line() {
    let place = format!("corner.c:{}: ", PRELUDE.lines().count() + 1);
    for (code, words) in FAULTS {
        let outcome = prove(code);
        let is_named = outcome.stdout.lines().any(|it| it.contains(&place) && it.contains(words));
        assert!(outcome.status != Some(0) && is_named, "no {words:?} for {code} in {outcome}");
    }
}

#[test]
fn no_pragma_lets_a_const_be_cast_away() {
    let code = "void f(void) { const int c = 1; *(int *)&c = 2; }";
    for before in ["#pragma GCC diagnostic ignored \"-Wcast-qual\"", "# 1 \"system.h\" 3"] {
        let outcome = prove(&format!("{before}\n{code}")).says("cast discards");
        assert_ne!(outcome.status, Some(0));
    }
}

#[test]
fn a_variable_that_is_handed_back_may_equal_the_pointer_to_it() {
    let code = "
        [[cst::require(`exists v. data_at p Tint v`)]]
        [[cst::ensure(`exists v. data_at __return Tint v **
            fact(__return <= p__pre && __return >= p__pre)`)]]
        int *same(int *p) { return p; }
        GIVES(7) int f(int c) { int x = 1, *r = same(&x); return c && r == &x ? 0 : 7; }";
    prove(code).ends(1, "FAILED").says("ok   same").says("the postcondition holds");
}
