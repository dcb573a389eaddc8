//! Follows the tutorials: applies each `diff` block, and runs each `console` block.

use std::path::Path;
use std::process::Command;
use std::{env, fs, iter};

use regex::Regex;

use crate::support::{Outcome, Project, SEED, checkout, has_sdk};

#[test]
fn the_tutorial_shows_what_happens() {
    let mut page = include_str!("../docs/tutorial.md").to_owned();
    if !has_sdk() {
        page = page.replace("confirmed on sel4", "confirmed on host");
        page = page.replace(" tests passed\n", " tests passed, with 1 caveat\n");
    }
    follow(&page, &Project::empty());
}

#[test]
fn the_microkit_tutorial_shows_what_happens() {
    if has_sdk() {
        let project = Project::copy(&checkout().join("examples/turnstile"));
        ["hyperstep.toml", "tests.rs"]
            .iter()
            .for_each(|it| fs::remove_file(project.file(it)).unwrap());
        follow(include_str!("../docs/microkit-tutorial.md"), &project);
    }
}

fn follow(page: &str, project: &Project) {
    let blocks = Vec::from_iter(page.split("```").skip(1).step_by(2));
    assert!(!blocks.is_empty(), "the tutorial has no blocks");

    for block in blocks {
        match Vec::from_iter(block.lines()).as_slice() {
            ["diff", file, lines @ ..] => edit(project, file.strip_prefix("--- ").unwrap(), lines),
            ["console", line, shown @ ..] => run(project, line.strip_prefix("$ ").unwrap(), shown),
            _ => panic!("this block would go unchecked:\n{block}"),
        }
    }
}

fn edit(project: &Project, file: &str, diff: &[&str]) {
    let side = |sign| {
        let lines = diff.iter().filter_map(|line| line.strip_prefix([' ', sign]));
        Vec::from_iter(lines).join("\n")
    };
    project.edit(file, &side('-'), &side('+'));
}

/// Asserts that a command prints the `shown` lines in order, and ends with the last of them.
fn run(project: &Project, command: &str, shown: &[&str]) {
    let outcome = Outcome::of(&mut shell(project, command));
    let (last, earlier) = shown.split_last().expect("a command shows its last line");
    let status = i32::from(last.starts_with("FAILED"));
    assert_eq!(outcome.status, Some(status), "`{command}` gave {outcome}");

    let mut printed = outcome.stdout.lines();
    let ending = printed.next_back().unwrap_or_default();
    assert!(pattern(last).is_match(ending), "`{command}` does not end in {last:?}: {outcome}");
    for line in earlier {
        let pattern = pattern(line);
        assert!(printed.any(|it| pattern.is_match(it)), "`{command}` lacks {line:?}: {outcome}");
    }
}

/// A command as a reader types it, with both streams in one, as on a terminal.
fn shell(project: &Project, command: &str) -> Command {
    let binaries = Path::new(env!("CARGO_BIN_EXE_hyperstep")).with_file_name("");
    let path = env::var_os("PATH").unwrap();
    let path = env::join_paths(iter::once(binaries).chain(env::split_paths(&path))).unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{command} 2>&1")]).current_dir(project.root());
    shell.env("PATH", path).env("PROPTEST_SEED", SEED);
    shell.env_remove("GUMBO_CHECKS").env_remove("SYSVERIF_CHECKS");
    shell
}

/// Matches a whole line, in which `...` stands for any text.
fn pattern(line: &str) -> Regex {
    let parts = Vec::from_iter(line.split("...").map(regex::escape));
    Regex::new(&format!("^{}$", parts.join(".*"))).unwrap()
}
