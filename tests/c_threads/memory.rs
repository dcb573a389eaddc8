//! What lasts from one dispatch to the next.

use super::{CODE, MODEL, assumed, proved, refuted, replayed, step, thread};

const OUT: &str = "y out Data int";

#[test]
fn a_state_variable_is_what_was_last_published() {
    let code = "static int32_t n;
        void p_t_initialize(void) { n = 1; put_sv_n(&n); }
        void p_t_timeTriggered(void) { if (get_x() && n < 100) { n += 1; put_sv_n(&n); } }";
    let contract = "state n: Base_Types::Integer_32;
        initialize guarantee one: n == 1;
        compute guarantee counts: n == In(n) + (if (HasEvent(x) and In(n) < 100) ? 1 else 0);";
    let make = |old, new| {
        let project = thread(&["x in Event"], contract, code);
        project.edit(CODE, old, new);
        project
    };
    proved(&make("n += 1", "n++"));
    replayed(&make("n += 1; put_sv_n(&n);", "put_sv_n(&n); n += 1;"), "counts");
    refuted(&make("n = 1;", "n = 2;"), "one").says("counterexample: initialization");
    assumed(&make("n = 1; put_sv_n(&n);", "n = 1;"), "does not always call `put_sv_n`");
}

#[test]
fn a_variable_that_modifies_leaves_out_is_unchanged() {
    let code = "void p_t_initialize(void) { put_sv_a(&(int32_t){0}); put_sv_b(&(int32_t){0}); }
        void p_t_timeTriggered(void) { put_sv_a(&(int32_t){1}); }";
    let contract =
        "state a: Base_Types::Integer_32; b: Base_Types::Integer_32; compute modifies a;";
    let project = thread(&[], contract, code);
    proved(&project);
    project.edit(MODEL, "modifies a", "modifies b");
    refuted(&project, "leaves out a");
}

#[test]
fn bounds_of_statics_are_inferred_and_a_late_bug_is_found() {
    let code = step("", "static int32_t n; n = n == 5 ? 0 : n + 1; put_y(&n);");
    let project = thread(&[OUT], "compute guarantee small: 0 <= y and y <= 5;", &code);
    proved(&project);
    project.edit(CODE, "n == 5", "n == 6");
    let run = replayed(&project, "small").says("dispatch 6:");
    assert!(!run.stdout.contains("dispatch 7:"), "{run}");
}

#[test]
fn a_bug_that_is_out_of_reach_is_unproved() {
    let code = step("static int32_t n;", "n = n == 1000 ? 0 : n + 1; put_y(&n);");
    (thread(&[OUT], "compute guarantee small: y < 1000;", &code).run(&["prove"]))
        .ends(1, "FAILED: 1 of ")
        .says("C conditions unproved")
        .says("no run of 24 dispatches or fewer")
        .says("p_t: not proved");
}

#[test]
fn a_stated_invariant_is_used_and_is_proved() {
    let body = "if (a < 50) { a += 1; b += 2; } int32_t v = b - 2 * a; put_y(&v);";
    let code = step("static int32_t a, b; /**/", body);
    let project = thread(&[OUT], "compute guarantee level: y == 0;", &code);
    project.run(&["prove"]).ends(1, "FAILED: ").says("UNPROVED p_t: ");
    let stated = "[[cst::static_invariant(\"fact(0 <= a && a <= 50 && b == 2 * a)\")]];";
    project.edit(CODE, "/**/", stated);
    proved(&project).says("ok   C threads: ");
    project.edit(CODE, "a <= 50", "a <= 3");
    broken(&project, "dispatch 4:");
    project.edit(CODE, "0 <= a", "1 <= a");
    broken(&project, "counterexample: initialization");
}

#[track_caller]
fn broken(project: &crate::support::Project, run: &str) {
    refuted(project, "the static invariant holds").says(run);
}

#[test]
fn a_static_pointer_that_changes_may_lead_anywhere() {
    let code = step("static int32_t a, b, *p = &a;", "put_y(&(int32_t){p == &b}); p = &b;");
    let project = thread(&[OUT], "compute guarantee zero: y == 0;", &code);
    refuted(&project, "zero").says("dispatch 2:");
    project.edit(CODE, "put_y(&(int32_t){p == &b});", "put_y(&b); *p = 1;");
    project.run(&["prove"]).ends(1, "FAILED: ").says("ownership of the cell that `*p = 1` writes");
}

#[test]
fn a_static_can_bound_a_loop() {
    let code =
        step("static int32_t n;", "for (int32_t i = 0; i < n; i++) put_y(&i); n = (n + 1) % 4;");
    let project = thread(&[OUT], "integration guarantee small: y < 3;", &code);
    proved(&project);
    project.edit(CODE, "% 4", "% 5");
    refuted(&project, "small").says("dispatch 5:");
}

#[test]
fn a_pointer_to_a_local_does_not_outlive_its_dispatch() {
    let code = step("static int32_t *p;", "int32_t v = 0; if (!p) p = &v; put_y(p);");
    refuted(&thread(&[OUT], "compute guarantee zero: y == 0;", &code), "ownership");
}

#[test]
fn what_a_helper_changes_once_an_inferred_invariant_lets_it_is_not_missed() {
    let before = "static int32_t a[2], i, seen;
        static void set(int32_t *p)
            [[cst::require(`exists v. data_at p Tint v`)]] [[cst::ensure(`data_at p Tint 1`)]]
        { *p = 1; }";
    let code = step(before, "put_y(&seen); set(&a[i]); seen = a[1]; i = 1;");
    let run = thread(&[OUT], "compute guarantee zero: y == 0;", &code).run(&["prove"]);
    run.ends(1, "FAILED: ").says("the guarantee zero");
}
