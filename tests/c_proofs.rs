//! `hyperstep prove FILE.c`.
//!
//! The `.cst` files are C that a formatter must leave alone. Each has a shared head, and then
//! programs that begin at `//- NAME`.

mod command;
mod logic;
mod pointers;
mod reference;
mod refusals;
mod undefined;
mod variants;

use crate::support::{Outcome, Project};

const FILE: &str = "code.c";

fn saved(code: impl AsRef<[u8]>) -> Project {
    let project = Project::empty();
    project.write(FILE, code);
    project
}

fn prove(code: &str) -> Outcome {
    saved(code).run(&["prove", FILE])
}

/// `<file>:<line>` of the one `text` in some code.
#[track_caller]
fn place(code: &str, text: &str) -> String {
    assert_eq!(code.matches(text).count(), 1, "occurrences of {text:?} in {code}");
    format!("{FILE}:{}", 1 + code[..code.find(text).unwrap()].matches('\n').count())
}

#[track_caller]
fn edited(code: &str, old: &str, new: &str) -> String {
    assert_eq!(code.matches(old).count(), 1, "occurrences of {old:?} in {code}");
    code.replace(old, new)
}

/// Code that is proved, so that an edit is all that can be wrong with it.
struct Twin(String);

impl Twin {
    #[track_caller]
    fn new(code: &str) -> Self {
        prove(code).ends(0, "OK: ");
        Self(code.to_owned())
    }

    /// One program of a `.cst` file.
    #[track_caller]
    fn named(file: &str, name: &str) -> Self {
        let mut parts = file.split("//- ");
        let head = parts.next().unwrap();
        let own = parts.find_map(|it| it.strip_prefix(name)?.strip_prefix('\n')).unwrap();
        Self::new(&format!("{head}{own}"))
    }

    /// Asserts that an edit gives a fault, on the line that has `at`, with a title that starts so.
    #[track_caller]
    fn faults(&self, word: &str, [old, new]: [&str; 2], at: &str, title: &str) -> Outcome {
        let code = edited(&self.0, old, new);
        let (run, heading) =
            (prove(&code).ends(1, "FAILED: "), format!(": {}: {title}", place(&code, at)));
        let is_it = |line: &str| line.starts_with(word) && line.contains(&heading);
        assert!(run.stdout.lines().any(is_it), "no {word}{heading} in {run}");
        run
    }

    #[track_caller]
    fn fails(&self, edit: [&str; 2], at: &str, title: &str) -> Outcome {
        self.faults("FAIL", edit, at, title)
    }

    #[track_caller]
    fn is_vacuous(&self, edit: [&str; 2], at: &str, title: &str) {
        self.faults("VACUOUS", edit, at, title);
    }

    /// Asserts that an edit is refused, on the line that has `at`.
    #[track_caller]
    fn refuses(&self, [old, new]: [&str; 2], at: &str, why: &str) {
        let code = edited(&self.0, old, new);
        let (run, place) = (prove(&code).ends(2, "FAILED: "), format!("{}: ", place(&code, at)));
        let last = run.stdout.lines().last().unwrap();
        assert!(last.contains(&place) && last.contains(why), "no {place}{why} in {run}");
    }
}
