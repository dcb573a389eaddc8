//! What one command printed, and how it ended.

use std::fmt;
use std::process::Command;

use regex::Regex;

pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }

    /// Asserts the exit status, and the start of the last line.
    #[track_caller]
    pub fn ends(self, status: i32, verdict: &str) -> Self {
        let last = self.stdout.lines().last().unwrap_or_default();
        assert!(self.status == Some(status) && last.starts_with(verdict), "{self}");
        self
    }

    /// Asserts that either stream has this text.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stdout.contains(text) || self.stderr.contains(text), "no {text:?} in {self}");
        self
    }

    /// The result lines, without their prefix and run IDs.
    pub fn results(&self) -> Vec<String> {
        let id = Regex::new(r"run=[0-9a-f]+").unwrap();
        let lines = self.stdout.lines().filter_map(|line| line.strip_prefix("TEST | "));
        lines.map(|line| id.replace(line, "run=ID").into_owned()).collect()
    }

    /// The result lines of one test, after its `BEGIN`.
    #[track_caller]
    pub fn lines_of(&self, test: &str) -> Vec<String> {
        let (results, begin) = (self.results(), format!("BEGIN {test}"));
        assert!(results.contains(&begin), "{test} did not begin in {self}");
        let rest = results.into_iter().skip_while(|line| *line != begin).skip(1);
        rest.take_while(|line| !line.starts_with("BEGIN ") && !line.starts_with("DONE ")).collect()
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "status {:?}\n--- stderr\n{}--- stdout\n{}",
            self.status, self.stderr, self.stdout
        )
    }
}
