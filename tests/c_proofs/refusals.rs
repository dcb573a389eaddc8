//! What is not taken is named, with its line.

use super::variants::LISTS;
use super::{FILE, Twin, prove};

#[test]
fn c_that_is_not_supported() {
    let cases = [
        ("float x = n;", "floating point"),
        ("union { int a; char b; } x; x.a = n;", "union"),
        ("struct { int a : 3; } x; x.a = n;", "bit-field"),
        ("int x[n]; x[0] = 0;", "no constant"),
        ("volatile int x = n;", "volatile"),
        ("int *restrict x = p;", "restrict"),
        ("_Atomic int x = n;", "_Atomic"),
        ("n = _Generic(n, int: 1);", "_Generic"),
        ("__asm__(\"nop\");", "asm"),
        ("goto end; end:;", "goto"),
        ("int log_it(int, ...); log_it(n, n);", "variadic"),
        ("void (*x)(void) = 0; x();", "function"),
        ("int x __attribute__((aligned(64))) = n;", "aligned"),
        ("long x = (long)p;", "pointer"),
        ("char *x = (char *)p;", "pointer"),
        ("n = (*p)++ + p[n];", "order of evaluation"),
        ("int x[70000]; x[0] = n;", "65536"),
        ("int unknown(void); unknown();", "neither a body nor a contract"),
        ("for (;;) ;", "has no invariant"),
    ];
    let each = cases.iter().enumerate();
    let code = each.map(|(index, it)| format!("void f{index}(int n, int *p) {{ {} }}\n", it.0));
    let run = prove(&(String::from_iter(code) + "void fine(void) {}"));
    assert_eq!(run.status, Some(2), "{run}");
    for (index, (_, name)) in cases.iter().enumerate() {
        let start = format!("cannot prove f{index}: {FILE}:{}: ", index + 1);
        let is_it = |line: &str| line.split_once(&start).is_some_and(|it| it.1.contains(name));
        assert!(run.stderr.lines().any(is_it), "no {start}{name} in {run}");
    }
    run.says("ok   fine");
}

#[test]
fn loops_over_memory_of_no_fixed_size_need_invariants() {
    let head = LISTS.split("//- ").next().unwrap();
    let walk = Twin::new(&format!(
        "{head}void walk(struct node *p) [[cst::require(`list p [1; 2]`)]]
        [[cst::ensure(`exists l. list p l`)]] {{
        while (p) p = p->next; }}"
    ));
    walk.refuses(["list p [1; 2]", "exists m. list p m"], "while (p)", "has no invariant");
    let fill = Twin::new(
        "void fill(int *a, int n) [[cst::require(`undef_array_at a Tint n ** fact(n < 9)`)]]
        [[cst::ensure(`undef_array_at a Tint n`)]] {
        for (int i = 0; i < n; i++) a[i] = 0; }",
    );
    fill.refuses([" ** fact(n < 9)", ""], "for (", "has no invariant");
}

#[test]
fn annotations_that_are_wrong() {
    let twin = Twin::new(
        "int g;
        int same(int n)
        [[cst::require(`fact(n > 0)`)]]
        [[cst::ensure(`fact(__return == n)`)]]
        {
            return n;
        }",
    );
    for (new, why) in [
        ("fact(m > 0)", "`m` is not defined"),
        ("fact(g > 0)", "a contract reads `g` through `data_at g__addr`"),
        ("fact(__return > 0)", "only the `ensure`"),
        ("fact(0 < n < 9)", "join them with `&&`"),
        ("fact(n = 0)", "`=` means nothing here"),
        ("fact(n > 0", "expected `)`"),
        ("fact(n == [])", "where a list is needed"),
        ("n > 0", "A condition goes in `fact(...)`"),
        ("data_at n Tfloat 0", "`Tfloat` is no type"),
        ("data_at n__addr Tint 0", "a parameter has no address"),
        ("", "expected an assertion"),
    ] {
        twin.refuses(["fact(n > 0)", new], "cst::require", why);
    }
    twin.refuses(["cst::ensure", "cst::ensures"], "ensures", "there is no `cst::ensures`");
    twin.refuses(["cst::ensure", "cts::ensure"], "cts", "is not of the form");
    twin.refuses(["cst::ensure", "cst::require"], "__return", "a second `require`");
    twin.refuses(["cst::ensure", "cst::invariant"], "__return", "between a loop's head");
    twin.refuses(
        ["return n;", "[[cst::ensure(`emp`)]] return n;"],
        "`emp`",
        "after the parameters",
    );
    twin.refuses(["int g;", "[[cst::assert(`emp`)]] int g;"], "`emp`", "where a statement can");
}
