//! `hyperstep prove` on the code of C threads.

mod code;
mod flags;
mod memory;
mod ports;
mod queues;
mod wrong;

use crate::support::{Outcome, Project, emulated_target};

const MODEL: &str = "one.sysml";
const CODE: &str = "t.c";

/// A project with no composition, and one periodic thread `p_t`.
///
/// A port is `NAME DIRECTION KIND [TYPE [DEPTH]]`, and the code follows the thread's header.
fn thread(ports: &[&str], contract: &str, code: &str) -> Project {
    let ports = ports.iter().map(|port| {
        let [name, direction, kind, rest @ ..] = &Vec::from_iter(port.split(' '))[..] else {
            panic!("{port} is no port")
        };
        let ty = match rest.first() {
            None => return format!("{direction} port {name} : {kind}Port;"),
            Some(&"int") => "Base_Types::Integer_32",
            Some(ty) => ty,
        };
        let depth = rest.get(1).map(|it| format!("attribute :>> Queue_Size = {it};"));
        let depth = depth.unwrap_or_default();
        format!("port {name} : {kind}Port {{ {direction} :>> type : {ty}; {depth} }}")
    });
    let model = include_str!("c_threads/one.sysml").replace("PORTS", &String::from_iter(ports));
    let project = Project::empty();
    project.write(MODEL, model.replace("CONTRACT", contract));
    project.write("hyperstep.toml", "version = 1\n[threads.p_t]\ncode = [\"t.c\"]\n");
    project.write(CODE, format!("#include \"p_t.h\"\n{code}\n"));
    project
}

/// Code that initializes nothing.
fn step(before: &str, body: &str) -> String {
    format!("{before}\nvoid p_t_initialize(void) {{}}\nvoid p_t_timeTriggered(void) {{ {body} }}")
}

#[track_caller]
fn proved(project: &Project) -> Outcome {
    project.run(&["prove"]).ends(0, "OK: ").says("p_t: proved, by ")
}

#[track_caller]
fn refuted(project: &Project, title: &str) -> Outcome {
    let run = project.run(&["prove"]).ends(1, "FAILED: ").says("p_t: refuted");
    let is_it = |line: &str| line.starts_with("FAIL ") && line.contains(title);
    assert!(run.stdout.lines().any(is_it), "{title} is not refuted in {run}");
    run
}

/// The thread is refuted at a clause, and its real run breaks that clause too.
#[track_caller]
fn replayed(project: &Project, clause: &str) -> Outcome {
    (project.run(&["prove", "--replay", "--target", "host"]))
        .ends(1, "FAILED: ")
        .says(&format!("guarantee {clause}\n"))
        .says("on host, the real code breaks the same clause on these inputs")
}

/// With nothing else to prove, a thread that is only assumed leaves no proof.
#[track_caller]
fn assumed(project: &Project, why: &str) {
    let run = project.run(&["prove"]).ends(2, "FAILED: Site has no composition");
    let is_it = |line: &str| line.starts_with("  p_t: assumed: ") && line.contains(why);
    assert!(run.stdout.lines().any(is_it), "it is not assumed for {why:?} in {run}");
}

#[test]
fn the_examples_thread_is_proved() {
    (Project::example().run(&["prove", "--deny-assumed"]))
        .ends(0, "OK: 42 of 42 conditions proved")
        .says("ok   C threads: ")
        .says("ui_display: proved, by ")
        .says("ctl_dosing: assumed: it is Rust");
}

#[test]
fn a_seeded_bug_fails_at_its_clause_and_on_the_running_system() {
    let (project, target) = (Project::example(), emulated_target());
    project.edit("ui_display_user.c", "(units + UNITS_PER_BAR - 1)", "(units + UNITS_PER_BAR)");
    let clause = project.place("Threads.sysml", "case showsDose");
    let run = (project.run(&["prove", "--replay", "--target", target]))
        .ends(1, "FAILED: 1 of ")
        .says("C conditions refuted")
        .says("ui_display: refuted")
        .says("TEST | VIOLATION CEP_Post ui_display")
        .says(&format!("on {target}, the real code breaks the same clause on these inputs"));
    run.says(&format!("FAIL ui_display: {clause}: the guarantee showsDose"));
}
