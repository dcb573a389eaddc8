//! The port API, and what is owed of the values that are put.

use super::{CODE, MODEL, proved, refuted, replayed, step, thread};

const OUT: &str = "y out Data int";

#[test]
fn a_queue_gives_its_oldest_event_first() {
    let body = "int32_t v = 0; get_x(&v); put_y(&v);";
    let contract = "compute guarantee first: HasEvent(x) implies y == x;";
    let project = thread(&["x in EventData int 3", OUT], contract, &step("", body));
    proved(&project);
    project.edit(CODE, "get_x(&v);", "while (get_x(&v)) {}");
    replayed(&project, "first").says(", then ");
}

#[test]
fn only_a_full_queue_has_dropped_events() {
    let body = "sb_event_counter_t lost = 0, more = 0; int32_t v;
        get_x_poll(&lost, &v);
        bool is_full = get_x_poll(&more, &v);
        assert(x_is_empty());
        v = more > 0 || (lost > 0 && !is_full);
        put_y(&v);";
    let contract = "compute guarantee none: y == 0;";
    let project = thread(&["x in EventData int 2", OUT], contract, &step("", body));
    proved(&project);
    project.edit(CODE, "lost > 0 && !is_full", "lost == 3");
    replayed(&project, "none").says("after 3 dropped");
}

#[test]
fn a_get_that_finds_no_event_writes_nothing() {
    let code = step("", "int32_t v; get_x(&v); v /= 2; put_y(&v);");
    let project = thread(&["x in EventData int", OUT], "", &code);
    refuted(&project, "is initialized").says("x = no event");
}

#[test]
fn an_unread_event_is_not_refuted_for_vanishing() {
    let body =
        "if (saw) { assert(!x_is_empty()); get_x(); saw = false; } else saw = !x_is_empty();";
    let project = thread(&["x in Event"], "", &step("static bool saw;", body));
    project.run(&["prove"]).ends(1, "FAILED: 1 of ").says("UNPROVED p_t: t.c:");
    project.edit(CODE, "assert(!x_is_empty())", "assert(x_is_empty())");
    refuted(&project, "holds").says("dispatch 2:\n    x = an event");
}

#[test]
fn a_sporadic_thread_runs_a_handler_for_each_port_with_an_event() {
    let code = "void p_t_initialize(void) {}
        void handle_a(void) { int32_t v; get_a(&v); put_z(&v); }
        void handle_b(void) { get_b(); put_done(); }";
    let contract = "compute guarantee some: HasEvent(z) or HasEvent(done);
        handle a: guarantee echo: MustSend(z, a);
        handle b: guarantee told: MustSend(done);";
    let ports = ["a in EventData int", "b in Event", "z out EventData int", "done out Event"];
    let project = thread(&ports, contract, code);
    project.edit(MODEL, "Periodic", "Sporadic");
    proved(&project);
    // The second handler is then not called.
    project.edit(CODE, "put_z(&v);", "put_z(&v); get_b();");
    replayed(&project, "told");
}

#[test]
fn handlers_run_in_the_order_of_their_senders_in_a_proof_and_in_a_test() {
    let code = "void p_t_initialize(void) {}
        void handle_a(void) { get_a(); put_y(&(int32_t){1}); }
        void handle_b(void) { get_b(); put_y(&(int32_t){2}); }";
    let contract = "compute guarantee last: HasEvent(b) implies y == 2;";
    let project = thread(&["a in Event", "b in Event", OUT], contract, code);
    project.edit(MODEL, "Periodic", "Sporadic");
    proved(&project);

    // HAMR reaches `b` from an earlier thread, and the unconnected `a` only afterwards.
    let wired = "package Wired { private import HAMR::*;
        part def Caller :> Thread { attribute :>> Dispatch_Protocol = Periodic; out port b : EventPort; }
        part def Wired :> One::Site {
            part q : Process { attribute :>> Domain = 3; part t : Caller; }
            connect q.t.b to p.t.b;
        } }";
    project.write("Wired.sysml", wired);
    let manifest =
        "version = 1\nsystem = 'Wired'\nthreads.p_t.code = 't.c'\nthreads.q_t.stand-in = true";
    project.write("hyperstep.toml", manifest);
    replayed(&project, "last").says("HAMR calls the handlers of p_t in the order `b`, `a`");
}

#[test]
fn an_implication_guards_its_consequence_only_if_it_short_circuits() {
    let contract = "compute guarantee echo: '-->:'(HasEvent(x), y == x);";
    let code = step("", "int32_t v; if (get_x(&v)) put_y(&v);");
    let project = thread(&["x in EventData int", OUT], contract, &code);
    proved(&project);
    project.edit(MODEL, "'-->:'", "'->:'");
    replayed(&project, "echo");
}

#[test]
fn a_data_port_gives_its_value_fresh_or_not() {
    let (ports, contract) = (["x in Data int", OUT], "compute guarantee same: y == x;");
    let project = thread(&ports, contract, &step("", "int32_t v; if (get_x(&v)) put_y(&v);"));
    proved(&project);
    project.edit(CODE, "put_y(&v);", "put_y(&v); else put_y(&(int32_t){0});");
    refuted(&project, "same").says(", not fresh");
}

#[test]
fn a_data_port_is_fresh_only_once() {
    let code = step("", "int32_t v; get_x(&v); v = get_x(&v); put_y(&v);");
    let contract = "compute guarantee stale: y == 0;";
    let project = thread(&["x in Data int", OUT], contract, &code);
    proved(&project);
    project.edit(CODE, "get_x(&v); v =", "v =");
    refuted(&project, "stale");
}

#[test]
fn a_data_output_is_held_and_an_event_is_not() {
    let code = "void p_t_initialize(void) { put_y(&(int32_t){7}); put_e(); }
        void p_t_timeTriggered(void) { if (get_x()) put_y(&(int32_t){8}); }";
    let contract = "initialize guarantee sent: MustSend(e);
        compute guarantee held: y >= 7; guarantee quiet: NoSend(e);";
    let project = thread(&["x in Event", OUT, "e out Event"], contract, code);
    proved(&project);
    project.edit(MODEL, "y >= 7", "HasEvent(x) or y == 7");
    replayed(&project, "held").says("dispatch 2:");
}

#[test]
fn every_put_and_the_default_owe_the_integration_guarantee() {
    let code = "void p_t_initialize(void) { put_y(&(int32_t){1}); }
        void p_t_timeTriggered(void) { put_y(&(int32_t){2}); put_y(&(int32_t){3}); }";
    let make = || thread(&[OUT], "integration guarantee positive: y > 0;", code);
    proved(&make());
    for (old, new) in [("{2}", "{0}"), ("put_y(&(int32_t){1});", "")] {
        let project = make();
        project.edit(CODE, old, new);
        replayed(&project, "positive");
    }
}

#[test]
fn an_integration_assumption_covers_each_queued_event() {
    let code = step("", "int32_t v; while (get_x(&v)) { v++; put_y(&v); }");
    let project = thread(&["x in EventData int 3", OUT], "integration assume small: x < 9;", &code);
    proved(&project);
    project.edit(MODEL, "x < 9", "x > 9");
    refuted(&project, "no signed overflow");
}

#[test]
fn what_is_put_is_a_value_of_its_type() {
    for (ty, good, bad) in [
        ("Gear", "One_Gear v = High;", "One_Gear v = High + 1;"),
        ("Gear", "One_Gear v = Low;", "One_Gear v;"),
        ("Base_Types::Boolean", "bool v = 2;", "bool v;"),
        ("Span", "One_Span v = {1, 1};", "One_Span v = {2, 1};"),
        ("Span", "One_Span v = {.high = 1};", "One_Span v; v.high = 1;"),
    ] {
        let port = format!("y out EventData {ty}");
        let project = thread(&[&port], "", &step("", &format!("{good} put_y(&v);")));
        proved(&project);
        project.edit(CODE, good, bad);
        refuted(&project, "each value of y is of its type");
    }
    let code = step("", "int32_t v; put_y(&v);");
    refuted(&thread(&[OUT], "compute guarantee zero: y == 0;", &code), "zero");
}

#[test]
fn a_clause_that_is_undefined_does_not_hold() {
    let code = step("", "int32_t v; get_x(&v); v = v ? -7 / v + -7 % v : 0; put_y(&v);");
    let contract = "compute guarantee ratio: x == 0 or y == -7 / x + -7 % x;";
    let project = thread(&["x in Data int", OUT], contract, &code);
    proved(&project);
    project.edit(MODEL, "x == 0 or ", "");
    refuted(&project, "ratio").says("x = 0");
    let code = step("", "");
    refuted(&thread(&["z out EventData int"], "compute guarantee sent: z == 0;", &code), "sent");
}

#[test]
fn contradictory_assumptions_prove_nothing() {
    let contract =
        "integration assume low: x < 0; compute assume high: x > 0; guarantee no: y == 1;";
    (thread(&["x in Data int", OUT], contract, &step("", "")).run(&["prove"]))
        .ends(1, "FAILED: 1 of ")
        .says("VACUOUS p_t: ")
        .says("p_t: not proved");
}

#[test]
fn the_code_cannot_give_a_port_function_another_meaning() {
    for own in ["bool put_e(void) [[cst::ensure(`emp`)]];", "bool put_e(void) { return true; }"] {
        let code = step(own, "put_e();");
        let project = thread(&["e out Event"], "compute guarantee quiet: NoSend(e);", &code);
        project.run(&["prove"]).ends(2, "FAILED: cannot prove p_t").says("`put_e`");
    }
}

#[test]
fn a_thread_that_nothing_dispatches_owes_only_its_initialization() {
    let code = "void p_t_initialize(void) { put_y(&(int32_t){1}); }";
    let project = thread(&["x in Data int", OUT], "initialize guarantee one: y == 1;", code);
    project.edit(MODEL, "Periodic", "Sporadic");
    proved(&project);
    project.edit(CODE, "{1}", "{2}");
    replayed(&project, "one");
}
