//! Reset, containment, time limits and shrinking, mostly on `projects/faults`.

mod attributes;
mod containment;
mod isolation;
mod limits;
mod logs;
mod order;
mod reset;
mod seeds;
mod shrinking;
mod stacks;
mod state;
mod undefined;

use std::fs;

use crate::support::{Fixture, Outcome, Project, checkout, targets};

const RUST: &str = "hamr/microkit_mcs/crates/rust_worker/src/component/rust_worker_app.rs";
const C: &str = "hamr/microkit_mcs/components/c_worker/src/c_worker_user.c";
const CONTROLLER: &str = "hamr/microkit_mcs/crates/test_controller/";

const CRASHED: &str = "INFO  also failed: hstep failed: a thread panicked or crashed (flags 0x10)";
const OVERRAN: &str =
    "a thread overran its slot's watchdog, or is still running after one (flags 0x8)";

/// What the fixture did on one target. The tests share these, since a build costs more than a boot.
struct Runs {
    target: &'static str,
    /// Every suite that needs no flag, in one boot.
    plain: Outcome,
    with_timeout: Outcome,
    without_reset: Outcome,
    without_capture: Outcome,
    ignored: Outcome,
    killed: Outcome,
    /// Only on `host` can a test stop the target's clock.
    silent: Option<Outcome>,
}

static RUNS: Fixture<Vec<Runs>> = Fixture::new(|| {
    let project = Project::fixture("faults");
    on_each_target(|target| {
        let test = |args: &str| project.test(target, &Vec::from_iter(args.split(' ')));
        Runs {
            target,
            plain: test("fault_ attribute:: logging:: shrink:: restores:: keeps::"),
            with_timeout: test("--timeout 1 limit::"),
            without_reset: test("--no-reset in_order::"),
            without_capture: test("--no-capture logging::passes logging::fails"),
            ignored: test("--ignored"),
            killed: limits::kill_in_mid_test(&project, target),
            silent: (target == "host").then(|| test("lost::before lost::silent lost::after")),
        }
    })
});

/// Side by side, since much of the time goes in waiting for a watchdog.
fn on_each_target<T: Send>(action: impl Fn(&'static str) -> T + Sync) -> Vec<T> {
    let action = &action;
    std::thread::scope(|scope| {
        let threads = targets().into_iter().map(|target| scope.spawn(move || action(target)));
        Vec::from_iter(threads).into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

/// `file:line` of the one line of a fixture's file that has `text`.
#[track_caller]
fn place(file: &str, text: &str) -> String {
    let source = fs::read_to_string(checkout().join("tests/projects/faults").join(file)).unwrap();
    let lines = Vec::from_iter((1..).zip(source.lines()).filter(|(_, line)| line.contains(text)));
    assert_eq!(lines.len(), 1, "lines of {file} with {text:?}");
    format!("{file}:{}", lines[0].0)
}

/// A place in a file of tests, from the project's root, as a resolved address has it.
#[track_caller]
fn place_in_tests(file: &str, text: &str) -> String {
    place(&format!("{CONTROLLER}src/system_tests/tests/{file}"), text)
}

/// The same from the tests' crate, as a panic or an assertion has it.
#[track_caller]
fn short_place(file: &str, text: &str) -> String {
    place_in_tests(file, text).replace(CONTROLLER, "")
}

fn rust_panic(level: i32) -> String {
    let place = place(RUST, "is too high");
    format!("FAIL  thread rust_worker panicked at {place}: level {level} is too high")
}

fn c_null_write() -> String {
    let place = place(C, "*nowhere = ");
    format!("FAIL  thread c_worker crashed on a bad memory access at 0x0 in obey ({place})")
}

fn c_overrun() -> String {
    let place = place(C, "void spin");
    format!("FAIL  thread c_worker overran its slot's watchdog in spin ({place})")
}

fn overran_note(channel: u32) -> String {
    format!(
        "INFO  channel {channel} overran its slot; saved pre-states dropped, \
         system assertions suspended until the next frame"
    )
}

/// Asserts all of a test's result lines. A `*` in one stands for any text.
#[track_caller]
fn prints(run: &Outcome, test: &str, expected: &[&str]) {
    let lines = run.lines_of(test);
    let matches = |(line, pattern): (&String, &&str)| match pattern.split_once('*') {
        Some((start, end)) => line.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => line == pattern,
    };
    let is_same = lines.len() == expected.len() && lines.iter().zip(expected).all(matches);
    assert!(is_same, "{test} printed {lines:#?}, not {expected:#?}, with\n{}", run.stderr);
}

/// Asserts a test's last result line.
#[track_caller]
fn concludes(run: &Outcome, test: &str, expected: &str) {
    let lines = run.lines_of(test);
    assert_eq!(lines.last().unwrap(), expected, "{lines:#?}, with\n{}", run.stderr);
}

#[track_caller]
fn passes(run: &Outcome, test: &str) {
    concludes(run, test, &format!("PASS  {test}"));
}

/// The exit status and the last line.
fn verdict(run: &Outcome) -> (i32, &str) {
    (run.status.unwrap(), run.stdout.lines().last().unwrap())
}

/// The tests that began, in order.
fn begun(run: &Outcome) -> Vec<String> {
    run.results().iter().filter_map(|line| Some(line.strip_prefix("BEGIN ")?.to_owned())).collect()
}
