//! Which checks code is compiled with. No variable and no Cargo configuration has a say in that.
//!
//! A configuration can override a profile for one package, and nothing overrides that in turn. So
//! Cargo runs `rustc` through a script, which has the last word on its command line.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use hyperstep_verdict::{Caveat, CaveatKind};
use miette::Result;
use toml::{Table, toml};

use super::Build;
use crate::files::{self, About};
use crate::project::Code;
use crate::target::Config;
use crate::tool::RUSTC;

/// What the threads' own code is checked for as it runs. Tests and contracts always have every check.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Checks {
    All,
    /// All but Rust's debug assertions, which HAMR's build leaves out and which can have effects.
    Release,
    /// Only to measure a stack: checks take room there, and keep the optimizer from saving some.
    None,
}

impl Checks {
    /// Those that go with a configuration of the kernel.
    pub fn of(config: Option<Config>) -> Self {
        if config == Some(Config::Release) { Self::Release } else { Self::All }
    }
}

/// Cargo keeps the crates of a registry apart by these settings, so the script must agree with them.
pub fn profiles() -> Table {
    toml! {
        [dev]
        opt-level = 2
        debug = "limited"
        panic = "abort"

        [dev.package."*"]
        debug-assertions = false
        overflow-checks = true
        incremental = false

        [dev.build-override]
        debug = false
    }
}

fn script(runtime: &Path, checks: Checks) -> String {
    let runtime = runtime.to_string_lossy();
    let runtime = shell_words::quote(&runtime);
    let threads = match checks {
        Checks::All => "overflow=on assertions=on",
        Checks::Release => "overflow=on assertions=off",
        Checks::None => "level=3 overflow=off assertions=off",
    };
    format!(
        r#"#!/bin/sh
# Cargo is only asking a question.
case " $* " in *" --emit=dep-info"*) ;; *) exec "$@" ;; esac
# A build script or a macro.
case " $* " in *" --target "*) ;; *) exec "$@" -Coverflow-checks=on ;; esac

level=2 {threads}
case $CARGO_PKG_NAME in
hs????????????_test_controller | hs????????????_observers | hs????????????_specs_*)
    level=2 overflow=on assertions=on ;;
esac
# A crate from a registry or from Git.
case " $* " in *" --cap-lints "*) level=2 overflow=on assertions=off ;; esac
case $CARGO_MANIFEST_DIR in {runtime}/*) level=2 overflow=off assertions=off ;; esac
exec "$@" -Copt-level=$level -Coverflow-checks=$overflow -Cdebug-assertions=$assertions \
    -Cdebuginfo=limited -Csplit-debuginfo=off
"#
    )
}

impl Build<'_> {
    /// The script. Its path has its hash.
    pub(super) fn flags_script(&self) -> Result<PathBuf> {
        let text = script(&self.runtime, self.checks);
        let hash = blake3::hash(text.as_bytes()).to_hex();
        let folder = self.cache.cargo().join("scripts").join(&hash[..16]);
        if !folder.is_dir() {
            crate::cache::install(&folder, |draft| {
                let file = draft.join("flags");
                files::write(&file, text)?;
                fs::set_permissions(&file, PermissionsExt::from_mode(0o755)).about("write", &file)
            })?;
        }
        Ok(folder.join("flags"))
    }

    /// Takes every way to compile other code from the user's settings. A variable overrides a
    /// configuration file. Mirrors, proxies and credentials stay as they are.
    pub(super) fn fix_flags(&self, cargo: &mut Command) -> Result<()> {
        for (name, _) in env::vars_os() {
            if name.as_encoded_bytes().starts_with(b"CARGO_PROFILE_") {
                cargo.env_remove(name);
            }
        }
        let members = if self.is_instrumented() { self.rustc_wrapper()? } else { PathBuf::new() };
        cargo
            .env("RUSTC", RUSTC.find()?)
            .env("RUSTC_WRAPPER", self.flags_script()?)
            .env("RUSTC_WORKSPACE_WRAPPER", members)
            // Frame records lead from a fault to the user's line.
            .env(
                "CARGO_ENCODED_RUSTFLAGS",
                "-Cforce-frame-pointers=yes\x1f-Crelocation-model=static",
            )
            .env("CARGO_PROFILE_DEV_PANIC", "abort")
            .env("CARGO_PROFILE_DEV_LTO", "false")
            // With these, Cargo keeps a build with other checks beside this one.
            .env("CARGO_PROFILE_DEV_DEBUG_ASSERTIONS", (self.checks == Checks::All).to_string())
            .env("CARGO_PROFILE_DEV_OVERFLOW_CHECKS", (self.checks != Checks::None).to_string());
        Ok(())
    }

    /// Names each Cargo configuration in the project that would change a thread's own build.
    pub(super) fn unused_settings(&self) -> Result<Vec<Caveat>> {
        let crates = self.project.threads.iter().filter_map(|code| match code {
            Code::Rust(_, found) => Some(&found.root),
            Code::C(_) => None,
        });
        let folders = crates.flat_map(|root| root.ancestors().skip(1));
        let mut files = Vec::from_iter(
            (folders.filter(|folder| folder.starts_with(&self.project.root)))
                .flat_map(|it| [".cargo/config.toml", ".cargo/config"].map(|name| it.join(name)))
                .filter(|file| file.is_file()),
        );
        files.sort();
        files.dedup();
        let mut caveats = Vec::new();
        for file in files {
            let settings: Table = files::read_toml(&file)?;
            let targets = settings.get("target").and_then(|it| it.as_table()).into_iter().flatten();
            let mut tables = targets.map(|(_, table)| table).chain(settings.get("build"));
            let has_flags = tables.any(|table| table.get("rustflags").is_some());
            let others = ["env", "patch", "paths"].into_iter();
            let others = others.filter(|&key| settings.contains_key(key));
            for key in has_flags.then_some("rustflags").into_iter().chain(others) {
                let file = self.project.relative(&file).display();
                let what = format!("the threads were built without the {key} of {file}");
                caveats.push(Caveat::new(CaveatKind::NotAsShipped, what));
            }
        }
        Ok(caveats)
    }
}
