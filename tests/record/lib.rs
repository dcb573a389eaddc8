//! Records what Hyperstep's own tests skipped, and whether they booted seL4.
//!
//! Rust's harness counts a test that returns early as a pass. So a test that leaves anything out
//! calls [`skip`], and `cargo xtask test` reads the record for its closing line. Only tests and
//! `xtask` use this crate, and it uses no other.

#![forbid(unsafe_code)]

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Write};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::{LazyLock, OnceLock};
use std::{env, fmt, thread};

/// The environment variable that names the record's file. If it is not set, no record is kept.
pub const FILE_VARIABLE: &str = "HYPERSTEP_TEST_RECORD";

/// The reason for every skip that a Microkit SDK would have prevented.
pub const NO_SDK: &str = "there is no Microkit SDK";

/// One line of the record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    /// A test, or a part of it, did not run.
    Skip {
        /// The test's package and name.
        test: String,
        /// What was missing.
        reason: String,
    },
    /// A test saw the kernel's own boot message in the serial log of a run.
    Sel4Booted,
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Skip { test, reason } => {
                write!(f, "SKIPPED {test}: {}", reason.replace('\n', " "))
            }
            Self::Sel4Booted => f.write_str("BOOTED seL4"),
        }
    }
}

impl FromStr for Entry {
    type Err = String;

    fn from_str(line: &str) -> Result<Self, String> {
        match line.strip_prefix("SKIPPED ").and_then(|rest| rest.split_once(": ")) {
            Some((test, reason)) => Ok(Self::Skip { test: test.into(), reason: reason.into() }),
            None if line == Self::Sel4Booted.to_string() => Ok(Self::Sel4Booted),
            None => Err(format!("{line:?} is not a line of the tests' record")),
        }
    }
}

thread_local! {
    /// The reasons that this thread has given so far. Each test has a thread of its own.
    static REASONS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// Records that the running test, or a part of it, cannot run, and says so on standard error.
///
/// Call this from the test's own thread, whose name is the test's.
pub fn skip(reason: &str) {
    let is_repeat = REASONS.with_borrow_mut(|reasons| {
        let is_repeat = reasons.iter().any(|earlier| earlier == reason);
        reasons.push(reason.to_owned());
        is_repeat
    });
    if is_repeat {
        return;
    }
    let name = thread::current().name().unwrap_or("(a helper thread)").to_owned();
    let test = match env::var("CARGO_PKG_NAME") {
        Ok(package) => format!("{package}/{name}"),
        Err(_) => name,
    };
    let entry = Entry::Skip { test, reason: reason.to_owned() };
    // The harness would capture `eprintln!`, and drop it when the test passes.
    io::stderr().write_all(format!("{entry}\n").as_bytes()).expect("standard error is open");
    append(&entry);
}

/// Records that the running test saw seL4 boot.
pub fn sel4_booted() {
    append(&Entry::Sel4Booted);
}

fn append(entry: &Entry) {
    let Some(path) = env::var_os(FILE_VARIABLE) else { return };
    // One write for each line, so that the lines of parallel tests do not mix.
    (File::options().append(true).open(path))
        .and_then(|mut file| file.write_all(format!("{entry}\n").as_bytes()))
        .expect("the tests' record can be written");
}

/// A path in the folder `shared` beside the checkout. If it is not there, records a skip.
pub fn shared_path(name: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(name);
    let is_there = path.exists();
    if !is_there {
        skip(&format!("there is no ../shared/{name}"));
    }
    is_there.then_some(path)
}

/// A value that several tests share, made by the first that uses it.
///
/// It is a [`LazyLock`], except that whatever was skipped in making the value is recorded for
/// every test that uses it, and not only for the first.
pub struct Fixture<T> {
    value: LazyLock<T>,
    reasons: OnceLock<Vec<String>>,
}

impl<T> Fixture<T> {
    /// One that `make` makes on its first use.
    pub const fn new(make: fn() -> T) -> Self {
        Self { value: LazyLock::new(make), reasons: OnceLock::new() }
    }
}

impl<T> Deref for Fixture<T> {
    type Target = T;

    fn deref(&self) -> &T {
        let reasons = self.reasons.get_or_init(|| {
            let before = REASONS.with_borrow(Vec::len);
            LazyLock::force(&self.value);
            REASONS.with_borrow(|reasons| reasons[before..].to_vec())
        });
        reasons.iter().for_each(|reason| skip(reason));
        &self.value
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn an_entry_is_read_back_and_any_other_line_is_refused() {
        let skip = Entry::Skip { test: "a/b::c".into(), reason: "port 69: denied".into() };
        for entry in [skip, Entry::Sel4Booted] {
            assert_eq!(entry.to_string().parse(), Ok(entry));
        }
        for line in ["", "SKIPPED a", "BOOTED", "BOOTED seL4SKIPPED a: b"] {
            assert!(line.parse::<Entry>().is_err(), "{line}");
        }
    }

    /// Acts as three tests, the first two of which share a fixture.
    fn act_as_tests() {
        static INNER: Fixture<()> = Fixture::new(|| skip("no\ninner"));
        static OUTER: Fixture<()> = Fixture::new(|| *INNER);
        let run = |name: &str, body: fn()| {
            thread::Builder::new().name(name.into()).spawn(body).unwrap().join().unwrap();
        };
        run("first", || {
            skip("its own");
            *INNER;
            *OUTER
        });
        run("second", || *OUTER);
        run("third", || assert_eq!(shared_path("absent"), None));
        sel4_booted();
    }

    #[test]
    fn each_test_that_skips_is_recorded_once_for_each_reason() {
        // The skips happen in a copy of this process, which keeps them out of the real record.
        const IS_COPY: &str = "HYPERSTEP_TEST_RECORD_COPY";
        if env::var_os(IS_COPY).is_some() {
            return act_as_tests();
        }
        let record = tempfile::NamedTempFile::new().unwrap();
        let mut copy = Command::new(env::current_exe().unwrap());
        copy.arg("each_test_that_skips").env(IS_COPY, "1").env("CARGO_PKG_NAME", "p");
        let output = copy.env(FILE_VARIABLE, record.path()).output().unwrap();
        assert!(output.status.success(), "{output:?}");

        let skips = "SKIPPED p/first: its own\nSKIPPED p/first: no inner\n\
            SKIPPED p/second: no inner\nSKIPPED p/third: there is no ../shared/absent\n";
        assert_eq!(String::from_utf8(output.stderr).unwrap(), skips);
        let recorded = std::fs::read_to_string(record.path()).unwrap();
        assert_eq!(recorded, format!("{skips}BOOTED seL4\n"));
    }
}
