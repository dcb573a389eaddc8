//! The options, the files and the solver.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use super::reference::SQUARE;
use super::{FILE, edited, place, prove, saved};

fn overflowing() -> String {
    edited(SQUARE, "k <= n && n <= 40000", "k <= n")
}

#[test]
fn a_state_is_shown() {
    let (project, place) = (saved(SQUARE), place(SQUARE, "total +="));
    let state = |line| project.run(&["prove", FILE, "--state", line]);
    (state(place.rsplit(':').next().unwrap()).ends(0, "OK: showed the state at line"))
        .says(&format!("square, before {place}:\n    exists k total.\n"))
        .says(&format!("square, after {place}:"))
        .says("data_at total__addr Tint (2i * k + total + 1i)");
    state("1").ends(2, "FAILED: code.c:1: this line is in no function");
    state("999").ends(2, "FAILED: code.c:999: this line is in no function");
}

#[test]
fn conditions_are_listed() {
    let code = overflowing();
    let run = (saved(&code).run(&["prove", FILE, "--list"]))
        .ends(0, "OK: listed 7 conditions, and proved none")
        .says(&format!("square: {}: the invariant is preserved", place(&code, "cst::invariant")));
    assert_eq!(run.stdout.matches("\n  |--\n").count(), 7, "{run}");
}

#[test]
fn junit_has_a_case_for_each_condition() {
    let project = saved(edited(SQUARE, "__return == n * n", "__return == n"));
    project.run(&["prove", FILE, "--junit", "out.xml"]).ends(1, "FAILED: 1 of 7 conditions");
    let text = fs::read_to_string(project.file("out.xml")).unwrap();
    let report = roxmltree::Document::parse(&text).unwrap();
    let named = |tag| Vec::from_iter(report.descendants().filter(|it| it.has_tag_name(tag)));
    let name = |it: &roxmltree::Node<'_, '_>| it.attribute("name").unwrap().to_owned();
    assert_eq!(named("testcase").iter().filter(|it| name(it).contains("code.c:")).count(), 7);
    let failed = named("failure").into_iter().map(|it| name(&it.parent().unwrap()));
    assert_eq!(failed.filter(|it| it.ends_with("the postcondition holds")).count(), 1, "{text}");
}

#[test]
fn what_is_not_proved_is_a_caveat() {
    let strictly = |code: &str| saved(code).run(&["prove", FILE, "--strict"]);
    (prove(SQUARE).ends(0, "OK: 7 of 7 conditions proved, with 1 caveat"))
        .says(&format!("caveat: the loop at {} is not proved to end", place(SQUARE, "for (")));
    strictly(SQUARE).ends(1, "FAILED: 7 of 7 conditions proved, with 1 caveat, and --strict");
    let caller = "int one(void) [[cst::ensure(`fact(__return == 1)`)]];
        int two(void) [[cst::ensure(`fact(__return == 2)`)]] { return one() + 1; }";
    (strictly(caller).ends(1, "FAILED: "))
        .says("caveat: `one` (code.c:1) is assumed to meet its contract");
    strictly(&edited(caller, "]];", "]] { return 1; }")).ends(0, "OK: ");
}

#[test]
fn headers_and_macros_are_the_compilers() {
    let project = saved("#include <next.h>\nint next(int n) { return n + 1; }\n");
    project.write(
        "my headers/next.h",
        "#ifdef HYPERSTEP_PROOF\nint next(int n) [[cst::require(`fact(n < LIMIT)`)]];\n#endif\n",
    );
    let run = |limit| project.run(&["prove", FILE, "-I", "my headers", "-D", limit]);
    run("LIMIT=2147483647").ends(0, "OK: ");
    run("LIMIT=2147483648").ends(1, "FAILED: ").says("code.c:2: no signed overflow in `n + 1`");
    run("OTHER").ends(2, "FAILED: my headers/next.h:2: in `cst::require`: `LIMIT` is not defined");
    assert_eq!(project.run(&["prove", FILE]).says("next.h: No such file").status, Some(2));
}

#[test]
fn annotations_may_be_strings() {
    let code = r#"int one(void) [[cst::ensure("fact(__return" " == 1)")]] { return 1; }"#;
    prove(code).ends(0, "OK: ");
    prove(&edited(code, "return 1", "return 2")).ends(1, "FAILED: ");
}

#[test]
fn files_are_read_as_editors_save_them() {
    let forms: [fn(&str) -> Vec<u8>; 4] = [
        |code| code.replace('\n', "\r\n").into(),
        |code| format!("\u{feff}{code}").into(),
        |code| [b"/* caf\xe9 */ ", code.as_bytes()].concat(),
        |code| code.replace("    ", "\t").trim_end().into(),
    ];
    let wrong = edited(SQUARE, "return total", "return total - 1");
    for form in forms {
        saved(form(SQUARE)).run(&["prove", FILE]).ends(0, "OK: 7 of 7 conditions proved");
        (saved(form(&wrong)).run(&["prove", FILE]).ends(1, "FAILED: "))
            .says(&format!("{}: the postcondition holds", place(&wrong, "return total")));
    }
}

#[test]
fn a_file_with_nothing_to_prove_fails() {
    prove("int declared(void);").ends(2, "FAILED: code.c defines no function and no lemma");
    saved("").run(&["prove", "other.c"]).ends(2, "FAILED: other.c is no file");
    assert_eq!(prove("int f(void) { return x; }").says("code.c:1").status, Some(2));
}

#[test]
fn the_time_limit_bounds_the_provers_own_work() {
    // Each function calls the one before it twice, so no machine gets to the end of the last.
    let levels = (1..=40)
        .map(|it| format!("static int f{it}(void) {{ return f{0}() & f{0}(); }}\n", it - 1));
    let code = format!(
        "static int f0(void) {{ int a[999] = {{1}}; return *a; }}\n{}",
        String::from_iter(levels)
    );
    (saved(code).run(&["prove", FILE, "--timeout", "1"]))
        .ends(2, "FAILED: the work on ")
        .says(" took more than 5s");
}

#[test]
fn a_broken_solver_proves_nothing() {
    let project = saved(SQUARE);
    let run = |script: &str| {
        project.write("solver", format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(project.root().join("solver"), Permissions::from_mode(0o755)).unwrap();
        project.run(&["prove", FILE, "--solver", "./solver"])
    };
    let replying = |reply: &str| {
        run(&format!(
            r#"while read -r line; do case "$line" in
                "(check-sat)") printf '{reply}\n';;
                "(echo "*) echo hyperstep-end;;
            esac; done"#
        ))
    };
    run("echo unsat; exit 9").ends(3, "FAILED: the solver stopped without an answer");
    replying(r"(error)\nunsat").ends(3, "FAILED: the solver's reply is no answer");
    replying("unknown").ends(3, "FAILED: ").says("conditions undecided");
    replying("unsat").ends(1, "FAILED: ").says("conditions vacuous");
    project.run(&["prove", FILE, "--solver", "./none"]).ends(2, "FAILED: cannot run the solver");
}
