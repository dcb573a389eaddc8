//! C that is wrong, or may be, is refuted or refused, and never assumed.

use super::{CODE, assumed, proved, refuted, step, thread};
use crate::support::Project;

const WRONG: &str = "the C is wrong";

/// The body is on line 4.
fn project(before: &str, body: &str) -> Project {
    thread(&["x in Data int", "y out Data int"], "", &step(before, body))
}

#[test]
fn what_c_leaves_undefined_is_refuted_with_its_line() {
    for (before, body) in [
        ("", "int a[2], k = 0; a[k] = k++;"),
        ("static void two(int a, int b) {}", "int k = 0; two(++k, ++k);"),
        ("", "short small; get_x(&small);"),
        ("", "int32_t v = 1; put_y(v);"),
        ("#include <stdio.h>", r#"printf("%s", 5);"#),
        ("", "int a[2] = {1, 2, 3};"),
        ("static int none() { return 0; }", "none(1);"),
        (
            "struct s { int a[2]; }; struct s make(void) { return (struct s){0}; }",
            "make().a[0] = 1;",
        ),
        // What is not supported does not hide it.
        ("#pragma pack(1)", "int k = 0; k = ++k + k++;"),
        ("", "float f = 1; const int c = 0; int *p = (int *)&c, k = 0; k = k--;"),
    ] {
        refuted(&project(before, body), &format!("t.c:4: {WRONG}"));
    }
    refuted(&project("static int big = 2147483647 + 1;", "big = 0;"), WRONG);
}

#[test]
fn a_wrong_library_fails_the_proof_unless_that_stops_elsewhere() {
    let project = project("int twice(int *p);", "int k = 0; twice(&k);");
    project
        .write("lib.c", "int twice(int *p) { return 2 * *p; }\nvoid spare(int n) { n = n++; }\n");
    project.edit("hyperstep.toml", "\"t.c\"", "\"t.c\", \"lib.c\"");
    refuted(&project, &format!("lib.c:2: {WRONG}"));
    project.edit(CODE, "int k = 0;", "int k = 0.5;");
    assumed(&project, "floating point is not supported. Beyond that, lib.c:2: ");
}

#[test]
fn what_may_be_undefined_or_would_not_link_is_refused() {
    let refused = |project: Project, why| {
        project.run(&["prove"]).ends(2, "FAILED: cannot prove p_t").says(why);
    };
    refused(project("", "int k = 0, *p = &k; *p = k++;"), "may be undefined");
    refused(project("", "int a[2] = {0}, i = 0, j = 0; a[i] = a[j]++;"), "may be undefined");
    refused(project("", "int a[2] = {a[1], 1};"), "reads the variable which it initializes");
    refused(thread(&[], "", "void p_t_initialize(void) {}"), "`p_t_timeTriggered`");
    for (other, why) in [("long n; ", "second type"), ("int f(void) { return 2; }", "second def")] {
        let project = project("extern int n; int f(void) { return 1; }", "n = f();");
        project.write("u.c", other);
        project.edit("hyperstep.toml", "\"t.c\"", "\"t.c\", \"u.c\"");
        refused(project, why);
    }
}

#[test]
fn an_order_that_is_only_left_open_is_a_limit_of_the_prover() {
    let why = "order of evaluation, is not supported";
    assumed(
        &project(
            "static unsigned n, next(void); unsigned next(void) { return n++; }",
            "next() - next();",
        ),
        why,
    );
    assumed(
        &project("static struct { unsigned char at; int a[256]; } q;", "q.a[q.at++] = 1;"),
        why,
    );
}

#[test]
fn a_fault_on_the_way_to_unsupported_code_is_refuted() {
    let odd = "static void odd(void) { goto end; end:; }";
    let divides = project(odd, "int32_t v; get_x(&v); v = 5 / v; odd();");
    refuted(&divides, "no division by zero").says("x = 0");
    divides.edit(CODE, "5 / v", "v / 5");
    assumed(&divides, "goto");

    let unqualified = "const int c = 0; int *p = (int *)&c; int32_t v; get_x(&v); v = v / *p;";
    refuted(&project("", unqualified), "no division by zero");

    let helper = "static void odd(void) [[cst::ensure(`emp`)]] { goto end; end:; }";
    refuted(&project(helper, "int32_t v; get_x(&v); v++; odd();"), "no signed overflow");
}

#[test]
fn a_loop_that_changes_nothing_never_ends() {
    let project = project("", "int32_t v; get_x(&v); while (v == 3) {}");
    refuted(&project, "t.c:4: the loop ends").says("x = 3");
    project.edit(CODE, "3) {}", "3) { v++; }");
    proved(&project);
}

#[test]
fn code_that_only_the_prover_sees_is_a_caveat() {
    let strictly =
        |before| project(before, "int32_t v = LEVEL; put_y(&v);").run(&["prove", "--strict"]);
    (strictly("#ifdef HYPERSTEP_PROOF\n#define LEVEL 1\n#else\n#define LEVEL 1 / 0\n#endif"))
        .ends(1, "FAILED: ")
        .says("caveat: in p_t, t.c has other code without HYPERSTEP_PROOF");
    let annotated = "#include <assert.h>
        #ifdef HYPERSTEP_PROOF
        static int one(void) [[cst::ensure(`fact(__return == 1)`)]];
        #define CLAIM [[cst::assert(`fact(true)`)]];
        #else
        #define CLAIM
        #endif
        static int one(void) { CLAIM assert(1); return 1; }
        #define LEVEL one()";
    strictly(annotated).ends(0, "OK: ");
}
