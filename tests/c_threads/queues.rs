//! Where a clause and a get see an input differently: unread events, deep queues and invalid values.

use super::{CODE, MODEL, assumed, proved, refuted, replayed, step, thread};

const OUT: &str = "y out Data int";
const ECHO: &str = "z out EventData int";

#[test]
fn a_get_can_find_an_event_that_the_contract_saw_earlier() {
    let contract = "compute guarantee quiet: HasEvent(x) or NoSend(z);";
    let code = step("", "int32_t v, on; get_on(&on); if (get_x(&v) && on) put_z(&v);");
    let project = thread(&["x in EventData int", "on in Data int", ECHO], contract, &code);
    proved(&project);
    project.edit(CODE, "get_x(&v) && on", "on && get_x(&v)");
    replayed(&project, "quiet").says("left unread, so the contract sees no event");
}

#[test]
fn an_unread_event_still_meets_an_assumption_on_it_alone() {
    let code = step("", "int32_t v, on; get_on(&on); if (on && get_x(&v)) { v++; put_z(&v); }");
    let contract = "compute assume small: HasEvent(x) implies x < 9;";
    let project = thread(&["x in EventData int", "on in Data int", ECHO], contract, &code);
    proved(&project);
    // The event may have come while `on` was 0.
    project.edit(MODEL, "x < 9", "(x < 9 or on == 0)");
    refuted(&project, "no signed overflow").says("dispatch 2:");
}

#[test]
fn an_unread_event_dispatches_a_sporadic_thread_with_no_event_in_its_contract() {
    let code = "void p_t_initialize(void) {}\nvoid handle_a(void) { get_a(); put_done(); }";
    let contract = "compute guarantee asked: HasEvent(done) implies HasEvent(a);";
    let project = thread(&["a in Event", "done out Event"], contract, code);
    project.edit(MODEL, "Periodic", "Sporadic");
    proved(&project);
    project.edit(CODE, "get_a(); ", "");
    replayed(&project, "asked");
}

#[test]
fn an_event_that_initialization_takes_is_not_proved_to_be_there() {
    let code = "void p_t_initialize(void) { get_x(); }
        void p_t_timeTriggered(void) { if (get_x()) put_e(); }";
    let contract = "compute guarantee echo: HasEvent(x) implies HasEvent(e);";
    assumed(&thread(&["x in Event", "e out Event"], contract, code), "takes an event from x");
}

#[test]
fn a_clause_on_a_deep_input_alone_covers_each_event() {
    let code = step("", "int32_t v, on; get_on(&on); while (get_x(&v)) { v++; put_y(&v); }");
    let contract = "compute assume small: HasEvent(x) implies x < 9; \
                    guarantee modest: HasEvent(x) implies x < 10;";
    let make = || thread(&["x in EventData int 3", "on in Data int", OUT], contract, &code);
    proved(&make());
    let project = make();
    project.edit(MODEL, "x < 9", "(x < 9 and on == on)");
    refuted(&project, "no signed overflow");
    replayed(&project, "modest");
}

#[test]
fn a_guarantee_on_an_output_alone_covers_each_put_to_a_deep_queue() {
    let code = step("", "put_z(&(int32_t){99}); put_z(&(int32_t){1});");
    let project = thread(&[ECHO], "compute guarantee small: HasEvent(z) implies z < 9;", &code);
    let reader = "part def Reader :> Thread {
            attribute :>> Dispatch_Protocol = Periodic;
            port z : EventDataPort { in :>> type : Base_Types::Integer_32; attribute :>> Queue_Size = 1; }
        }
        part def Home";
    project.edit(MODEL, "part def Home", reader);
    let parts = "part q : Process { attribute :>> Domain = 3; part t : Reader; }
        connect p.t.z to q.t.z;
        part cpu";
    project.edit(MODEL, "part cpu", parts);
    project.edit(
        "hyperstep.toml",
        "[threads.p_t]",
        "[threads.q_t]\nstand-in = true\n[threads.p_t]",
    );
    proved(&project);
    project.edit(MODEL, "Queue_Size = 1", "Queue_Size = 2");
    replayed(&project, "small").says("z = 99");
}

#[test]
fn a_get_can_drop_an_event_whose_type_has_invalid_values() {
    let code = "void p_t_initialize(void) {}
        void handle_x(void) { One_Gear v; if (get_x(&v)) put_y(&(int32_t){v}); }";
    let contract = "compute handle x: guarantee told: (y == 1) == (x == Gear.High);";
    let project = thread(&["x in EventData Gear", OUT], contract, code);
    project.edit(MODEL, "Periodic", "Sporadic");
    proved(&project);
    project.edit(CODE, "if (get_x(&v))", "get_x(&v);");
    refuted(&project, "is initialized").says("x = an invalid value");
}

#[test]
fn the_count_of_invalid_values_grows_with_each_that_a_get_drops() {
    let body = "uintmax_t before = get_x_num_invalid();
        One_Gear v;
        bool is_new = get_x(&v);
        assert(get_x_num_invalid() - before <= !is_new);
        assert(get_n_num_invalid() == 0);";
    let project = thread(&["x in Data Gear", "n in EventData int"], "", &step("", body));
    proved(&project);
    project.edit(CODE, "- before <= !is_new", "< 2");
    refuted(&project, "holds").says("dispatch 2:\n    x = an invalid value");
}

#[test]
fn a_string_that_is_put_needs_a_nul_and_one_that_is_got_has_one() {
    let ports = ["x in Data Base_Types::String", "y out EventData Base_Types::String"];
    let project = thread(&ports, "", &step("", "Base_Types_String v; get_x(&v); put_y(&v);"));
    proved(&project);
    project.edit(CODE, "put_y", "v[100] = 1; put_y");
    refuted(&project, "each string in a value of y has a NUL");
}

#[test]
fn an_allowed_invariant_is_neither_owed_nor_assumed() {
    let code = step(
        "",
        "One_Span v; get_x(&v); assert(v.low <= v.high); v.high = v.low - 1LL; put_y(&v);",
    );
    let project = thread(&["x in Data Span", "y out EventData Span"], "", &code);
    refuted(&project, "meets its invariants").says("HAMR's checks leave out").says("allow = [");
    project.edit("hyperstep.toml", "version = 1", "version = 1\nallow = [\"invariants\"]");
    refuted(&project, "holds");
    project.edit(CODE, "assert(v.low <= v.high); v.high = v.low - 1LL;", "v.low = 1; v.high = 0;");
    proved(&project)
        .says("caveat: the invariant ordered of One::Span is neither assumed nor proved");
}
