//! `cargo xtask test`: everything that CI checks.

mod summary;

use std::env;

use anyhow::{Context, Error, Result, ensure};
use hyperstep_test_record::{Entry, FILE_VARIABLE};
use xshell::{Shell, cmd};

use self::summary::Summary;
use crate::{lint, packages, sdk};

/// Ends with one line, which is the error if the run fails.
pub fn run(sh: &Shell) -> Result<()> {
    if let Err(error) = prepare(sh).and_then(|()| lint::run(sh)) {
        return Err(Error::msg(format!("{error:#}; no test ran, so seL4 was not booted")));
    }
    let summary = run_tests(sh, &["--workspace"])?;
    ensure!(summary.is_ok(), "{summary}");
    println!("OK: {summary}");
    Ok(())
}

fn prepare(sh: &Shell) -> Result<()> {
    packages::ensure(sh, packages::ALL)?;
    packages::ensure(
        sh,
        &[packages::MAKE, packages::XMLLINT, packages::GENHTML, packages::U_BOOT],
    )?;
    // Ubuntu has it only as a snap, which a container cannot run. Its test then records a skip.
    if let Err(error) = packages::ensure(sh, &[packages::CHROMIUM]) {
        eprintln!("warning: {error:#}");
    }
    // `cargo run` would build the driver a second time, since the tests add features to its crates.
    cmd!(sh, "cargo test --workspace --no-run").run()?;
    let driver = env::current_exe()?.with_file_name("hyperstep");
    Ok(cmd!(sh, "{driver} setup").run()?)
}

/// Runs the tests of the packages that Cargo's flags in `selection` choose.
fn run_tests(sh: &Shell, selection: &[&str]) -> Result<Summary> {
    let folder = sh.create_temp_dir()?;
    let record = folder.path().join("record");
    sh.write_file(&record, "")?;
    let tests = cmd!(sh, "cargo test {selection...} --no-fail-fast").env(FILE_VARIABLE, &record);
    let tests_passed = tests.run().inspect_err(|error| eprintln!("{error}")).is_ok();

    let entries: Result<Vec<Entry>, _> = sh.read_file(&record)?.lines().map(str::parse).collect();
    let mut entries = entries.map_err(Error::msg)?;
    let list = cmd!(sh, "cargo test --quiet {selection...} -- --list --ignored --format terse");
    match list.quiet().read() {
        Ok(listing) => entries.extend(ignored(&listing)),
        // Tests that do not compile cannot be listed, and have failed the run already.
        Err(_) if !tests_passed => {}
        Err(error) => return Err(error).context("cannot list the ignored tests"),
    }
    if !cfg!(target_os = "linux") {
        let test = "those marked #[cfg(target_os = \"linux\")]".to_owned();
        entries.push(Entry::Skip { test, reason: "this is not Linux".to_owned() });
    }
    Ok(Summary::new(tests_passed, sdk::find().is_some(), entries))
}

/// A skip for each test in the harness's listing of ignored tests.
fn ignored(listing: &str) -> impl Iterator<Item = Entry> {
    let tests = listing.lines().filter_map(|line| line.strip_suffix(": test"));
    tests.map(|test| Entry::Skip { test: test.to_owned(), reason: "marked `ignore`".to_owned() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ignored_tests_and_examples_are_skips() {
        let listing = "a::slow: test\nsrc/lib.rs - f (line 3): test\nall doctests ran in 0.1s\n";
        let lines = Vec::from_iter(ignored(listing).map(|entry| entry.to_string()));
        let expected = ["a::slow", "src/lib.rs - f (line 3)"];
        assert_eq!(lines, expected.map(|test| format!("SKIPPED {test}: marked `ignore`")));
    }
}
