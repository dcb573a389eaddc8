//! `cargo xtask lint`: the formatters and linters of every language in the repository.

use anyhow::{Context, Result, ensure};
use xshell::{Cmd, Shell, cmd};

use crate::layers;
use crate::toolchain::{self, TARGET};
use crate::venv::Venv;

/// The crates that run on the target, where other code is compiled in than on the host.
const TARGET_CRATES: &[&str] = &[
    "hyperstep-board",
    "hyperstep-controller",
    "hyperstep-executor",
    "hyperstep-fuzzer",
    "hyperstep-clients",
    "hyperstep-observers",
    "hyperstep-ports",
    "hyperstep-protocol",
    "hyperstep-scheduler",
    "hyperstep-sel4",
    "hyperstep-sel4-logging",
    "hyperstep-shipped",
    "hyperstep-supervisor",
];

/// Runs every check even after one fails, so that one run shows all there is to fix.
pub fn run(sh: &Shell) -> Result<()> {
    toolchain::ensure(sh)?;
    let venv = Venv::ensure(sh)?;

    let mut failed = Vec::new();
    for (name, command) in checks(sh, &venv)? {
        eprintln!("lint: {name}");
        if let Err(error) = command.quiet().run() {
            eprintln!("{error}");
            failed.push(name);
        }
    }
    eprintln!("lint: layers");
    if let Err(error) = layers::check(&sh.current_dir()) {
        eprintln!("{error}");
        failed.push("layers");
    }
    ensure!(failed.is_empty(), "lints failed: {}", failed.join(", "));
    Ok(())
}

fn checks<'a>(sh: &'a Shell, venv: &Venv) -> Result<Vec<(&'static str, Cmd<'a>)>> {
    let [ruff, mypy, clang_format] = ["ruff", "mypy", "clang-format"].map(|name| venv.tool(name));
    let target_crates = TARGET_CRATES.iter().flat_map(|name| ["--package", name]);

    // Projects are outside the workspace, and in the edition that HAMR generates.
    let projects = &tracked(
        sh,
        &["examples/*.rs", "tests/projects/*.rs", "xtask/bench/*.rs", "xtask/mutants/*.rs"],
    )?;
    let python = &tracked(sh, &["*.py", "*.pyi"])?;
    let c = &tracked(sh, &["*.c", "*.h"])?;

    Ok(vec![
        ("rustfmt", cmd!(sh, "cargo fmt --all --check")),
        ("rustfmt on projects", cmd!(sh, "rustfmt --check --edition 2021 {projects...}")),
        ("clang-format", cmd!(sh, "{clang_format} --dry-run --Werror {c...}")),
        ("ruff format", cmd!(sh, "{ruff} format --check {python...}")),
        ("ruff check", cmd!(sh, "{ruff} check {python...}")),
        ("mypy", cmd!(sh, "{mypy} --strict meta/meta.py")),
        ("clippy", cmd!(sh, "cargo clippy --workspace --all-targets -- -D warnings")),
        (
            "clippy on the target",
            cmd!(sh, "cargo clippy --target {TARGET} {target_crates...} -- -D warnings"),
        ),
        (
            "rustdoc",
            cmd!(sh, "cargo doc --workspace --no-deps --keep-going")
                .env("RUSTDOCFLAGS", "-D warnings"),
        ),
    ])
}

/// The tracked files that match any of `patterns`, in which `*` also matches `/`.
fn tracked(sh: &Shell, patterns: &[&str]) -> Result<Vec<String>> {
    let listing = cmd!(sh, "git ls-files -z -- {patterns...}")
        .read()
        .context("cannot list the files to lint")?;
    Ok(listing
        .split_terminator('\0')
        // Git lists a deleted file until the deletion is staged.
        .filter(|path| sh.path_exists(path))
        .map(String::from)
        .collect())
}
