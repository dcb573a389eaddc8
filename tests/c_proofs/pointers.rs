//! What an address alone does not show: a pointer's type, its row, its struct, and `const`.

use super::{Twin, edited, place, prove};

const MISTAKEN: &str = "is not proved to lead to an object of its type";
const POINTERS: &str = "are not proved to be of their type";
const ROW: &str = "is not proved to stay in one row";
const DIFFERENT: &str = "a conversion between pointers to different types";

/// Code that is proved with no caveat.
#[track_caller]
fn clean(code: &str) -> Twin {
    let code = format!("#include <string.h>\n{code}");
    let run = prove(&code).ends(0, "OK: ");
    assert!(!run.stdout.contains("caveat"), "{run}");
    Twin(code)
}

impl Twin {
    /// Asserts that an edit gives a counted caveat, for the line that has the new text.
    #[track_caller]
    fn doubts(&self, [old, new]: [&str; 2], what: &str) {
        let code = edited(&self.0, old, new);
        let (run, place) = (prove(&code).ends(0, "OK: "), format!("({})", place(&code, new)));
        let is_it = |it: &str| it.starts_with("caveat") && it.contains(&place) && it.contains(what);
        assert!(run.stdout.lines().any(is_it), "no {place} {what} in {run}");
        assert!(run.stdout.lines().last().unwrap().contains("caveat"), "{run}");
    }
}

#[test]
fn long_long_is_not_long() {
    let twin = clean(
        "typedef long long wide;
        void bump(wide *p) [[cst::require(`data_at p Tlong 1`)]] [[cst::ensure(`data_at p Tlong 2`)]]
        { *p += 1L; }
        long f(void) {
            wide a = 1; long b = 0; unsigned long c = 0;
            bump(&a);
            void *v = &a;
            return *(wide *)v + (wide)b + c; }",
    );
    for cast in ["*(long *)&a", "*(wide *)&b", "*(unsigned long long *)&c"] {
        twin.refuses(["*(wide *)v", cast], "return", DIFFERENT);
    }
    twin.doubts(["*(wide *)v", "*(long *)v"], MISTAKEN);
    clean("long f(long long a) { long b; memcpy(&b, &a, sizeof b); return b; }");
}

#[test]
fn enums_and_structs_that_look_alike_are_not_one_type() {
    let twin = clean(
        "typedef enum { RED } colour; typedef enum { UP } way;
        typedef struct { int x; } metres; typedef struct { int x; } feet;
        colour same(unsigned c);
        unsigned same(colour c) { return c; }
        int f(void) {
            colour c = RED; metres m = {1}, *p = &m; unsigned *u = &c;
            return same(*u) + p->x; }",
    );
    twin.refuses(["(*u)", "(*(way *)&c)"], "return same", DIFFERENT);
    twin.doubts(["(*u)", "(*(way *)u)"], MISTAKEN);
    twin.doubts(["(*u)", "(*(way *)(void *)&c)"], MISTAKEN);
    twin.doubts(["p->x", "((feet *)p)->x"], MISTAKEN);
    twin.doubts(["p->x", "((feet *)(void *)p)->x"], MISTAKEN);
}

#[test]
fn a_pointer_into_a_row_is_a_caveat() {
    let twin = clean(
        "static int corner(int (*rows)[3]) { return rows[1][2]; }
        static int second(int (*whole)[3]) { int *p = *whole; return p[1]; }
        int f(void) {
            int m[2][3], n[2][3], line[3] = {0}; struct { int m[2][3]; } s = {0};
            memset(m, 0, sizeof m); memcpy(&n, &m, sizeof m);
            int cell = m[1][1];
            return corner(n) + second(&line) + cell + s.m[1][0]; }",
    );
    for walk in [
        "*(m[0] + 4)",
        "(&m[0][0])[4]",
        "*&m[0][3]",
        "(*m + 1)[3]",
        "((int *)m)[4]",
        "((int *)&s.m)[4]",
        "((int *)(void *)&m)[4]",
        "(*(int (*)[6])m)[4]",
        "((int *)memset(m, 0, sizeof m))[4]",
    ] {
        twin.doubts(["m[1][1]", walk], ROW);
    }
    twin.doubts(["rows[1][2]", "*(rows[0] + 5)"], ROW);
    twin.fails(["m[1][1]", "m[0][4]"], "int cell", "`m[0][4]` is in bounds");
}

#[test]
fn a_pointer_that_outlives_its_variable_is_a_caveat() {
    let twin = clean(
        "static int *pick(int *given, int copy) { int own = 1, *near = &own; return given; }
        int f(void) {
            int outer = 0, *kept = &outer, *many[2] = {0};
            { int inner = 0, *p = &inner; kept = &outer; many[1] = kept; }
            return pick(kept, 1) != 0 && many[1]; }",
    );
    for edit in [
        ["return given", "return &own"],
        ["return given", "return copy ? near : given"],
        ["return given", "return &copy"],
        ["kept = &outer; many", "kept = p; many"],
        ["many[1] = kept", "many[1] = p"],
    ] {
        twin.doubts(edit, "outlives it");
    }
}

#[test]
fn ndebug_drops_an_assertion_with_its_effects() {
    let code = "#include <assert.h>
        int f(void) [[cst::ensure(`fact(__return == 1)`)]] { int x = 0; assert(++x); return x; }";
    let without =
        ["#include <assert.h>", "#include <assert.h>\n#define NDEBUG\n#include <assert.h>"];
    prove(code).ends(0, "OK: ");
    prove(&edited(code, without[0], without[1])).ends(1, "FAILED: ");
}

#[test]
fn what_lies_past_the_end_has_no_members() {
    let twin = clean(
        "struct pair { int a; int b[2]; };
        void f(unsigned n) {
            struct pair all[2], one, *p = all, *end = all + 2;
            int *q = &p[n % 2].a; }
        int *g(struct pair *p) [[cst::require(`undef_data_at (field_addr p Tpair Fa) Tint`)]]
            [[cst::ensure(`undef_data_at (field_addr p Tpair Fa) Tint`)]]
        { return p->b; }",
    );
    for past in ["&p[n % 3].a", "&end->a", "end->b", "&(&all[2])->a", "&(&one + 1)->b[0]"] {
        twin.fails(["&p[n % 2].a", past], "int *q", &format!("`{past}` is in bounds"));
    }
    twin.fails(["p->b", "p[1].b"], "return", "`p[1].b` is in bounds");
}

#[test]
fn a_const_local_is_never_written() {
    let twin = Twin::new(
        "#include <string.h>
        void f(int parameter) {
            int local = 1, list[2] = {1, 2}, *p;
            const int fixed = 1, table[2] = {1, 2}, *from = &local;
            void *v = &from;
            **(int **)v = 2;
            from = &parameter; memcpy(&p, &from, sizeof p);
            *p = 3; }",
    );
    for constant in ["&fixed", "&table[1]"] {
        twin.fails(
            ["&local", constant],
            "**(int **)v",
            "`**(int **)v = 2` writes nothing constant",
        );
    }
    twin.fails(["int parameter", "const int parameter"], "*p = 3", "`*p = 3` writes nothing");
}

#[test]
fn a_const_local_can_be_lent_but_not_freed_of_its_const() {
    let twin = clean(
        "int get(const int *p) [[cst::require(`data_at p Tint 1`)]] [[cst::ensure(`data_at p Tint 1`)]]
        { return *p; }
        static int last(const int list[]) { list++; return *list; }
        void f(void) {
            const int fixed = 1, two[2] = {1, 2}, *from = &fixed; int *p = 0;
            for (int k = 0; k < 2; k++) { const int each = k; last(two); }
            get(from); }",
    );
    twin.doubts(["get(from)", "memcpy(&p, &from, sizeof p)"], POINTERS);
}

#[test]
fn a_const_member_is_never_written() {
    let twin = clean(
        "struct inner { int k; };
        struct outer { struct inner all[2]; };
        void f(void) { struct outer a = {0}, b = a;
            memset(&a, 0, sizeof a); }
        void g(void) { struct outer a = {0}, b = a;
            memcpy(&a, &b, sizeof a); }",
    );
    for call in ["memset(&a, 0, sizeof a)", "memcpy(&a, &b, sizeof a)"] {
        twin.fails(["int k", "const int k"], call, &format!("`{call}` writes nothing constant"));
    }
    let lent = clean(
        "struct s { int k; }; void f(struct s *p) [[cst::require(`undef_data_at (field_addr p Ts Fk) Tint`)]] \
         [[cst::ensure(`data_at (field_addr p Ts Fk) Tint 0`)]] { memset(p, 0, sizeof *p); }",
    );
    lent.doubts(["int k", "const int k"], "no `const` member");
}
