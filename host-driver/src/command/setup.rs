//! `hyperstep setup`.

use std::fs;
use std::path::Path;
use std::process::Command;

use miette::Result;

use crate::build::Rustc;
use crate::cache::{self, Cache};
use crate::cli::SetupArgs;
use crate::files::{self, About};
use crate::output::status;
use crate::sdk::Sdk;
use crate::target::AARCH64;
use crate::tool::{self, PYTHON, SDFGEN_VERSION};

pub fn run(args: &SetupArgs) -> Result<()> {
    let cache = Cache::open()?;
    let _lock = files::lock(&cache.folder().join("setup.lock"))?;
    if let Some(folder) = &args.sdk {
        store(&Sdk::open(folder)?, &cache)?;
    }
    install_rust_target(&cache)?;
    install_sdfgen(&cache)
}

fn store(sdk: &Sdk, cache: &Cache) -> Result<()> {
    let (home, fresh) = (cache.sdk(), cache.folder().join("sdk.new"));
    _ = fs::remove_dir_all(&fresh);
    cache::install(&fresh, |draft| copy_folder(&sdk.folder, draft))?;
    if home.exists() {
        fs::remove_dir_all(&home).about("replace", &home)?;
    }
    fs::rename(&fresh, &home).about("create", &home)?;
    status("Stored", format_args!("Microkit {} in {}", sdk.version, home.display()));
    Ok(())
}

fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    for entry in walkdir::WalkDir::new(from).follow_links(true) {
        let entry = entry.about("read", from)?;
        let copy = to.join(entry.path().strip_prefix(from).expect("the walk stays inside"));
        if entry.file_type().is_dir() {
            files::create_folder(&copy)?;
        } else {
            fs::copy(entry.path(), &copy).about("copy", entry.path())?;
        }
    }
    Ok(())
}

fn install_rust_target(cache: &Cache) -> Result<()> {
    if !Rustc::find(cache)?.has_target(AARCH64) {
        status("Installing", format_args!("the Rust target {AARCH64}"));
        let mut rustup = Command::new("rustup");
        tool::run(
            rustup.args(["target", "add", AARCH64]).current_dir(cache.folder()),
            "adding the Rust target",
        )?;
    }
    status("Ready", format_args!("the Rust target {AARCH64}"));
    Ok(())
}

fn install_sdfgen(cache: &Cache) -> Result<()> {
    let python = || Command::new(cache.python().join("bin/python"));
    let has_it = format!(
        "from importlib.metadata import version; assert version('sdfgen') == '{SDFGEN_VERSION}'"
    );
    if tool::run(python().args(["-c", &has_it]), "looking for sdfgen").is_err() {
        status("Installing", format_args!("sdfgen {SDFGEN_VERSION}"));
        tool::run(
            PYTHON.command()?.args(["-m", "venv", "--clear"]).arg(cache.python()),
            "making a Python environment",
        )?;
        tool::run(
            python().args(["-m", "pip", "install", &format!("sdfgen=={SDFGEN_VERSION}")]),
            "installing sdfgen",
        )?;
    }
    status("Ready", format_args!("sdfgen {SDFGEN_VERSION}"));
    Ok(())
}
