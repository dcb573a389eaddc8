//! Runs functions as the host's compiler has them, under UBSan.

use std::fs::File;
use std::process::Command;

use super::generate::{Arguments, Function};
use crate::support::{Outcome, Project};

/// Reads a function's number and its arguments from each line, and prints what it gives.
const MAIN: &str = r#"
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
static sigjmp_buf back;
static void trapped(int number) { siglongjmp(back, number); }
int main(void) {
    struct sigaction action = { .sa_handler = trapped };
    sigaction(SIGILL, &action, 0);
    sigaction(SIGTRAP, &action, 0);
    unsigned long n, a, b, c;
    while (scanf("%lu %lu %lu %lu", &n, &a, &b, &c) == 4) {
        if (sigsetjmp(back, 1)) puts("undefined");
        else printf("%lu\n", call(n, a, b, c));
    }
}
"#;

/// What each call of a function, by its number, returns. `None` is a call that trips UBSan.
pub fn run(functions: &[Function], calls: &[(usize, Arguments)]) -> Vec<Option<i128>> {
    let (project, mut source, mut cases) = (Project::empty(), String::new(), String::new());
    for (number, function) in functions.iter().enumerate() {
        source += &function.definition(&format!("f{number}"));
        cases += &format!("case {number}: return f{number}(a, b, c);\n");
    }
    source += "unsigned long call(int n, long a, long b, long c) {\n";
    project.write("run.c", format!("{source}switch (n) {{\n{cases}}}\n}}{MAIN}"));
    let line = |&(n, [a, b, c]): &(usize, Arguments)| {
        format!("{n} {} {} {}\n", a as u64, b as u64, c as u64)
    };
    project.write("calls", String::from_iter(calls.iter().map(line)));
    let flags = "-w -funsigned-char -fsanitize=undefined -fsanitize-undefined-trap-on-error";
    let mut compile = Command::new("cc");
    compile.args(flags.split(' ')).args(["run.c", "-o", "run"]).current_dir(project.root());
    Outcome::of(&mut compile).ends(0, "");
    let input = File::open(project.root().join("calls")).unwrap();
    let run = Outcome::of(Command::new(project.root().join("run")).stdin(input)).ends(0, "");
    assert_eq!(run.stdout.lines().count(), calls.len());
    let results = run.stdout.lines().zip(calls).map(|(line, call)| {
        let bits: u64 = (line != "undefined").then(|| line.parse().unwrap())?;
        Some(if functions[call.0].result.low < 0 { (bits as i64).into() } else { bits.into() })
    });
    results.collect()
}
