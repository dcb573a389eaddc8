//! Makes Cargo compile the user's crates with counters, and share all others with ordinary builds.
//!
//! Stable Cargo has no flags for single packages, but it has profiles for them. So each of the
//! user's packages gets an odd number of codegen units, and a script in place of `rustc` adds the
//! flags where it sees that number.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use hyperstep_support::files::{self, FileContext};
use hyperstep_support::tool::RUSTC;
use miette::{Result, bail};
use serde::Deserialize;

use super::workspace::Workspace;
use crate::rustc::Rustc;

const MARK: u32 = 251;

/// What a run of Cargo needs in order to add counters.
pub struct Setup {
    marks: Vec<String>,
    units: Vec<String>,
    script: PathBuf,
}

#[derive(Deserialize)]
struct Lock {
    package: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    source: Option<String>,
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
        let lock = workspace.lock_file();
        let lock: Lock = toml::from_str(&files::read_text(&lock)?).about("read", &lock)?;
        let is_users = |Package { name, source, .. }: &&Package| {
            source.is_none()
                && !name.starts_with("hyperstep-")
                && generated.iter().all(|member| *name != workspace.package(member))
        };
        let marks =
            lock.package.iter().filter(is_users).map(|Package { name, version, .. }| {
                format!("--config=profile.dev.package.\"{name}@{version}\".codegen-units={MARK}")
            });
        let units = units.iter().map(|unit| format!("--package={}", workspace.package(unit)));

        let folder = workspace.build.folder.join("rustc");
        let (script, libraries) = (folder.join("rustc"), folder.join("lib"));
        provide_profiler(rustc, triple, &libraries)?;
        files::write(&script, script_text(&RUSTC.find()?, &libraries))?;
        fs::set_permissions(&script, PermissionsExt::from_mode(0o755)).about("write", &script)?;
        Ok(Self { marks: marks.collect(), units: units.collect(), script })
    }

    pub fn apply(&self, verb: &str, cargo: &mut Command) {
        if verb == "build" {
            cargo.args(&self.marks).args(&self.units).env("RUSTC", &self.script);
        }
    }
}

/// `-Clink-dead-code` gives counters, and so branches, to functions that nothing calls. The map must
/// name files by their real paths, and the ordinary build has shown the warnings.
fn script_text(rustc: &Path, libraries: &Path) -> String {
    let [rustc, libraries] =
        [rustc, libraries].map(|path| shell_words::quote(&path.to_string_lossy()).into_owned());
    format!(
        r#"#!/bin/sh
case " $* " in *" --target "*) set -- "$@" -L {libraries} ;; *) exec {rustc} "$@" ;; esac
case " $* " in *" codegen-units={MARK} "*) ;; *) exec {rustc} "$@" ;; esac
exec {rustc} "$@" -Cinstrument-coverage -Clink-dead-code -Ccodegen-units=1 \
    --remap-path-prefix=/=/ -Awarnings
"#
    )
}

/// `-Cinstrument-coverage` insists on the crate `profiler_builtins`, which Rust does not ship for
/// bare targets. An image uses nothing of it, and it has no items. So this writes a library with no
/// code, whose metadata is the host's with the other target's name.
fn provide_profiler(rustc: &Rustc, triple: &str, folder: &Path) -> Result<()> {
    let sysroot = rustc.sysroot();
    let metadata = |triple| {
        let libraries = files::children(&sysroot.join("lib/rustlib").join(triple).join("lib"));
        let is_profiler = |file: &PathBuf| files::name(file).starts_with("libprofiler_builtins-");
        libraries.into_iter().find(is_profiler).map(|file| file.with_extension("rmeta"))
    };
    files::create_folder(folder)?;
    let library = folder.join("libprofiler_builtins.rlib");
    if metadata(triple).is_some() {
        _ = fs::remove_file(library);
        return Ok(());
    }
    let Some(hosts) = metadata(rustc.host()) else {
        bail!(help = "use a toolchain from rustup", "this Rust was built without code coverage");
    };
    let mut bytes = files::read(&hosts)?;
    let [old, new] = [rustc.host(), triple].map(|it| [&[it.len() as u8], it.as_bytes()].concat());
    let Some(start) = memchr::memmem::rfind(&bytes, &old) else {
        bail!(help = "use `--target host`", "this Rust cannot count code on {triple}");
    };
    bytes.splice(start..start + old.len(), new);
    let header = format!("!<arch>\n{:48}{:<10}`\n", "lib.rmeta/", bytes.len());
    bytes.resize(bytes.len().next_multiple_of(2), b'\n');
    files::write(&library, [header.as_bytes(), &bytes].concat())
}
