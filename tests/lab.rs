//! A lab's boards, reached through pseudo-terminals: real U-Boot under QEMU, and a mock that fails.

mod budgets;
mod description;
mod failures;
mod mock;
pub mod rig;
mod stock;
mod u_boot;

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Fixture, Outcome, Project, emulated_target};

/// Two of the example's tests.
const TWO: [&str; 2] = ["twenty_strained_strokes", "a_clear_discards"];
const TWO_PASSED: &str = "OK: 2 of 2 tests passed";

/// The example's image, built once.
fn image() -> &'static Path {
    static IMAGE: Fixture<PathBuf> = Fixture::new(|| {
        let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("lab.img");
        let args = ["build", "--target", emulated_target(), "-o", file.to_str().unwrap()];
        Project::example().run(&args).ends(0, "");
        file
    });
    &IMAGE
}

/// A project that has only these tables.
fn lab(tables: &str) -> Project {
    let project = Project::empty();
    project.write("hyperstep.toml", format!("version = 1\n{tables}"));
    project
}

/// The table of a board whose port and switch a [`rig::Rig`] of the same name provides.
pub fn table(name: &str, rest: &str) -> String {
    let mut table: toml::Table = toml::from_str(&format!(
        r#"kind = "qemu_virt_aarch64"
        serial = "{name}.tty"
        power-on = ["sh", "-c", "echo on >> {name}.switch"]
        power-off = ["sh", "-c", "echo off >> {name}.switch"]
        off-ms = 100
        pace-ms = 0
        load = {{ by = "tftp", folder = "." }}"#
    ))
    .unwrap();
    table.extend(toml::from_str::<toml::Table>(rest).unwrap());
    if table.contains_key("tcp") {
        table.remove("serial");
    }
    format!("boards.{name} = {}\n", toml::Value::Table(table))
}

/// `hyperstep`, with the user's files in the project's `config` folder.
fn hyperstep(project: &Project, args: &[&str]) -> Command {
    let mut command = project.command(args);
    command.env("XDG_CONFIG_HOME", project.root().join("config"));
    command
}

fn test_command(project: &Project, boards: &str) -> Command {
    hyperstep(project, &["test", "--board", boards, "--image", image().to_str().unwrap()])
}

fn test_two(project: &Project, boards: &str) -> Outcome {
    Outcome::of(test_command(project, boards).args(TWO))
}
