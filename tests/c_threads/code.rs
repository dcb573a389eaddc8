//! Loops, files and helpers, and the code that is only assumed.

use super::{CODE, MODEL, assumed, proved, refuted, replayed, step, thread};

const OUT: &str = "y out Data int";

#[test]
fn a_loop_over_an_array_is_unrolled() {
    let body = "One_Row in, out = {0}; get_x(&in);
        for (int i = 0; i < One_Row_DIM_0; i++) out[i] = in[3 - i];
        put_y(&out);";
    let contract = "compute guarantee reversed: (0 .. 3) -> forAll { in i; y#(i) == x#(3 - i) };";
    let project = thread(&["x in Data Row", "y out Data Row"], contract, &step("", body));
    proved(&project);
    project.edit(CODE, "i = 0", "i = 1");
    replayed(&project, "reversed");
    project.edit(CODE, "i < One", "i <= One");
    refuted(&project, "is in bounds");
}

#[test]
fn each_source_file_has_its_own_statics() {
    let code = step(
        "static int32_t n = 1; int32_t other(void);",
        "int32_t v = other(); v += n; put_y(&v);",
    );
    let project = thread(&[OUT], "compute guarantee sum: y == 3;", &code);
    project.write("u.c", "static int n = 2;\nint other(void) { return n; }\n");
    assumed(&project, "`other` has neither a body nor a contract");
    project.edit("hyperstep.toml", "\"t.c\"", "\"t.c\", \"u.c\"");
    proved(&project);
    project.edit("u.c", "return n;", "return n--;");
    refuted(&project, "sum").says("dispatch 2:");
}

#[test]
fn a_helper_is_called_by_its_contract_and_proved_against_it() {
    let helper = "static int twice(int n)
        [[cst::require(`fact(0 <= n && n <= 100000)`)]] [[cst::ensure(`fact(__return == 2 * n)`)]]
    {
        int sum = 0;
        for (int k = 0; k < n; k++)
            [[cst::invariant(`fact(0 <= k && k <= n && n <= 100000 && sum == 2 * k)`)]]
        { sum += 2; }
        return sum;
    }";
    let code = step(helper, "int32_t v; get_x(&v); v = twice(v); put_y(&v);");
    let contract = "compute assume small: 0 <= x and x <= 100000; guarantee doubled: y == x + x;";
    let make = || thread(&["x in Data int", OUT], contract, &code);
    proved(&make()).says("caveat: in p_t, the loop at t.c:6 is not proved to end");
    let project = make();
    project.edit(CODE, "return sum;", "return sum + 1;");
    refuted(&project, "the postcondition holds");
    let project = make();
    project.edit(MODEL, "0 <= x and ", "");
    refuted(&project, "meets the precondition of twice");
}

#[test]
fn a_thread_can_read_its_name() {
    let code = step("", "put_y(&(int32_t){microkit_name[2]});");
    let project = thread(&[OUT], "compute guarantee named: y == 116;", &code);
    proved(&project);
    project.edit(CODE, "[2]", "[4]");
    refuted(&project, "microkit_name[4]");
}

const EARLY: &str = "static void f(void) {}
    __attribute__((section(\".init_array\"), used)) static void (*early)(void) = f;";

#[test]
fn what_is_outside_the_supported_c_is_assumed_with_its_reason() {
    for (before, body, why) in [
        ("", "goto end; end:;", "goto"),
        ("static volatile int v;", "v = 1;", "volatile"),
        ("extern int v;", "v = 1;", "does not define `v`"),
        ("static void f(void) { f(); }", "f();", "`f` is recursive"),
        ("", "for (int k = 0; k < 5000; k++) {}", "has no invariant"),
        ("", &format!("int n = 1{};", " + 1".repeat(3000)), "operators deep"),
        ("__attribute__((constructor)) static void f(void) {}", "", "constructor"),
        (EARLY, "", "section"),
        ("void *memcpy(void *a, const void *b, size_t n) { return a; }", "", "replaces `memcpy`"),
        ("", "while (get_x()) [[cst::invariant(`emp`)]] {}", "inside a loop with an invariant"),
    ] {
        assumed(&thread(&["x in Event"], "", &step(before, body)), why);
    }
    let contract = "functions @spec def fine(n: Base_Types::Integer_32): Base_Types::Boolean;
        compute guarantee good: fine(y);";
    assumed(&thread(&[OUT], contract, &step("", "")), "`@spec`");
}

#[test]
fn a_mistake_in_the_code_or_an_annotation_stops_the_proof() {
    for code in [step("", "nonsense;"), step("[[cst::static_invariant(`fact(no == 1)`)]];", "")] {
        (thread(&[], "", &code).run(&["prove"]))
            .ends(2, "FAILED: cannot prove p_t, which `--assume p_t` would leave out");
    }
}
