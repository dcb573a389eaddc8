//! `hyperstep setup`.

use std::process::Command;

use hyperstep_image::{AARCH64, Rustc};
use hyperstep_support::cache::Cache;
use hyperstep_support::sdk::{self, Sdk};
use hyperstep_support::tool::{self, PYTHON, SDFGEN_VERSION, Z3_VERSION};
use hyperstep_support::{Printer, lock};
use miette::Result;

use crate::cli::SetupArgs;

pub fn run(args: &SetupArgs, printer: &Printer) -> Result<()> {
    let cache = Cache::open()?;
    let _lock = lock::exclusive(&cache.folder().join("setup.lock"), printer)?;
    if let Some(folder) = &args.sdk {
        sdk::store_copy(&Sdk::open(folder)?, &cache, printer)?;
    }
    if let Some(version) = &args.download_sdk {
        sdk::download(version, args.mirror.as_deref(), args.sha256.as_deref(), &cache, printer)?;
    }
    install_rust_target(&cache, printer)?;
    install_sdfgen(&cache, printer)?;
    install_z3(&cache, printer)
}

fn install_rust_target(cache: &Cache, printer: &Printer) -> Result<()> {
    if !Rustc::find(cache)?.has_target(AARCH64) {
        printer.status("Installing", format_args!("the Rust target {AARCH64}"));
        let mut rustup = Command::new("rustup");
        tool::run(
            rustup.args(["target", "add", AARCH64]).current_dir(cache.folder()),
            "adding the Rust target",
        )?;
    }
    printer.status("Ready", format_args!("the Rust target {AARCH64}"));
    Ok(())
}

fn install_sdfgen(cache: &Cache, printer: &Printer) -> Result<()> {
    let python = cache.python().join("bin/python");
    if !tool::has_sdfgen(&python) {
        printer.status("Installing", format_args!("sdfgen {SDFGEN_VERSION}"));
        tool::run(
            PYTHON.command()?.args(["-m", "venv", "--clear"]).arg(cache.python()),
            "making a Python environment",
        )?;
        tool::run(
            Command::new(python).args([
                "-m",
                "pip",
                "install",
                &format!("sdfgen=={SDFGEN_VERSION}"),
            ]),
            "installing sdfgen",
        )?;
    }
    printer.status("Ready", format_args!("sdfgen {SDFGEN_VERSION}"));
    Ok(())
}

/// Installs the tested version of Z3 into sdfgen's Python environment. A Z3 on the `PATH` is not
/// enough, since another version may fail to decide the same conditions.
fn install_z3(cache: &Cache, printer: &Printer) -> Result<()> {
    if !tool::z3_version(&cache.z3()).is_ok_and(|it| tool::is_tested_z3(&it)) {
        printer.status("Installing", format_args!("z3-solver {Z3_VERSION}"));
        let mut pip = Command::new(cache.python().join("bin/python"));
        // Building it from source would take most of an hour.
        pip.args(["-m", "pip", "install", "--force-reinstall", "--only-binary", ":all:"]);
        tool::run(pip.arg(format!("z3-solver=={Z3_VERSION}")), "installing Z3")?;
    }
    printer.status("Ready", format_args!("Z3, at {}", cache.z3().display()));
    Ok(())
}
