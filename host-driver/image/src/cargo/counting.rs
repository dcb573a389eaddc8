//! Makes Cargo compile the user's crates with counters, and share all others with ordinary builds.
//!
//! Stable Cargo has no flags for single packages, but it has profiles for them. So each of the
//! user's packages gets an odd number of codegen units, and a script in place of `rustc` adds the
//! flags where it sees that number.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use hyperstep_support::files;
use hyperstep_support::tool::{self, RUSTC};
use miette::{Result, bail};

use super::workspace::Workspace;
use crate::rustc::Rustc;
use crate::sources::Crate;

const MARK: u32 = 251;

/// What a run of Cargo needs in order to add counters.
pub struct Setup {
    marks: Vec<String>,
    units: Vec<String>,
    script: PathBuf,
}

impl Setup {
    /// For these `units`, whose lock file an ordinary build has brought up to date. The `generated`
    /// members get no counters.
    pub fn new(
        workspace: &Workspace<'_>,
        rustc: &Rustc,
        triple: &str,
        units: &[String],
        generated: &[&str],
    ) -> Result<Self> {
        let locked = Crate::locked(&workspace.lock_file())?;
        let is_users = |Crate { name, source, .. }: &&Crate| {
            source.is_none()
                && !name.starts_with("hyperstep-")
                && generated.iter().all(|member| *name != workspace.package(member))
        };
        let marks = locked.iter().filter(is_users).map(|Crate { name, version, .. }| {
            format!("--config=profile.dev.package.\"{name}@{version}\".codegen-units={MARK}")
        });
        let units = units.iter().map(|unit| format!("--package={}", workspace.package(unit)));

        let folder = workspace.build.folder.join("rustc");
        let (script, libraries) = (folder.join("rustc"), folder.join("lib"));
        provide_profiler(workspace, rustc, triple, &libraries)?;
        files::write_program(&script, script_text(&RUSTC.find()?, &libraries))?;
        Ok(Self { marks: marks.collect(), units: units.collect(), script })
    }

    pub fn apply(&self, verb: &str, cargo: &mut Command) {
        if verb == "build" {
            cargo.args(&self.marks).args(&self.units).env("RUSTC", &self.script);
        }
    }
}

/// `-Clink-dead-code` gives counters, and so branches, to functions that nothing calls. The ordinary
/// build has shown the warnings.
fn script_text(rustc: &Path, libraries: &Path) -> String {
    let [rustc, libraries] =
        [rustc, libraries].map(|path| shell_words::quote(&path.to_string_lossy()).into_owned());
    format!(
        r#"#!/bin/sh
case " $* " in *" --target "*) set -- "$@" -L {libraries} ;; *) exec {rustc} "$@" ;; esac
case " $* " in *" codegen-units={MARK} "*) ;; *) exec {rustc} "$@" ;; esac
exec {rustc} "$@" -Cinstrument-coverage -Clink-dead-code -Ccodegen-units=1 -Awarnings
"#
    )
}

/// `-Cinstrument-coverage` insists on the crate `profiler_builtins`, which Rust does not ship for
/// bare targets. It has no items, and an image uses none of its code. So where it is missing, this
/// puts a [`stand_in`] into `folder`.
///
/// Rust does not promise to accept that, so an empty crate is compiled with it first.
fn provide_profiler(
    workspace: &Workspace<'_>,
    rustc: &Rustc,
    triple: &str,
    folder: &Path,
) -> Result<()> {
    let sysroot = rustc.sysroot();
    let shipped = |triple| {
        let libraries = files::children(&sysroot.join("lib/rustlib").join(triple).join("lib"));
        libraries.into_iter().find(|file| files::name(file).starts_with("libprofiler_builtins-"))
    };
    let library = folder.join("libprofiler_builtins.rlib");
    if shipped(triple).is_some() {
        _ = fs::remove_file(library);
        return files::create_folder(folder);
    }
    let Some(hosts) = shipped(rustc.host()) else {
        bail!("this Rust was built without code coverage, which those from rustup have");
    };
    let metadata = fs::read(hosts.with_extension("rmeta")).unwrap_or_default();
    files::write(&library, stand_in(metadata, rustc.host(), triple).unwrap_or_default())?;

    let source = folder.with_file_name("empty.rs");
    files::write(&source, "#![no_std]\n")?;
    let mut trial = RUSTC.command()?;
    trial.args(["--crate-type=rlib", "-Cinstrument-coverage", "--target", triple, "-L"]);
    trial.arg(folder).arg(&source).arg("-o").arg(source.with_extension("rlib"));
    if tool::run(trial.current_dir(workspace.build.cache.folder()), "running rustc").is_err() {
        bail!("this version of Rust cannot count code on aarch64, so use `--target host`");
    }
    Ok(())
}

/// An archive with no code, and with the host's metadata under another target's name.
fn stand_in(mut metadata: Vec<u8>, host: &str, triple: &str) -> Option<Vec<u8>> {
    let [old, new] = [host, triple].map(|it| [&[it.len() as u8], it.as_bytes()].concat());
    // The name is in the last record, so no offset leads past it.
    let start = memchr::memmem::rfind(&metadata, &old)?;
    metadata.splice(start..start + old.len(), new);
    let header = format!("!<arch>\n{:48}{:<10}`\n", "lib.rmeta/", metadata.len());
    metadata.resize(metadata.len().next_multiple_of(2), b'\n');
    Some([header.as_bytes(), &metadata].concat())
}
