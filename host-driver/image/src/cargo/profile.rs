//! Fixes the checks that Rust code is compiled with, whatever the environment or Cargo's
//! configuration says.
//!
//! A configuration can override a profile for one package, and no setting can undo that. So Cargo
//! runs `rustc` through a script that appends our flags, and the last flag wins.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use hyperstep_support::cache;
use hyperstep_support::files;
use hyperstep_support::tool::RUSTC;
use miette::Result;
use toml::{Table, toml};

use super::anywhere::{SCOPE, SCRIPT};
use crate::builder::{Builder, Checks};
use crate::instrument;

/// The workspace's `[profile]` table. Cargo caches registry crates by these settings, so the script
/// must agree with them.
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
is_shared=
case " $* " in *" --cap-lints "*) level=2 overflow=on assertions=off is_shared=1 ;; esac
case $CARGO_MANIFEST_DIR in {runtime}/*) level=2 overflow=off assertions=off is_shared=1 ;; esac
{SCRIPT}exec "$@" -Copt-level=$level -Coverflow-checks=$overflow -Cdebug-assertions=$assertions \
    -Cdebuginfo=limited -Csplit-debuginfo=off
"#
    )
}

/// Installs the script in the cache, and returns its path. The path includes a hash of the text, so
/// that receipts notice a different script.
pub fn flags_script(build: &Builder<'_>) -> Result<PathBuf> {
    let text = script(&build.runtime, build.plan.checks);
    let hash = blake3::hash(text.as_bytes()).to_hex();
    let folder = build.cache.cargo().join("scripts").join(&hash[..16]);
    if !folder.is_dir() {
        cache::install(&folder, |draft| files::write_program(&draft.join("flags"), text))?;
    }
    Ok(folder.join("flags"))
}

/// Overrides each of the user's settings that could change the compiled code. It sets variables,
/// since they take precedence over configuration files. Mirrors, proxies and credentials stay as
/// they are.
pub fn fix_flags(build: &Builder<'_>, cargo: &mut Command) -> Result<()> {
    for (name, _) in env::vars_os() {
        if name.as_encoded_bytes().starts_with(b"CARGO_PROFILE_") {
            cargo.env_remove(name);
        }
    }
    let members = if build.plan.is_instrumented {
        instrument::rustc_wrapper(&build.folder)?
    } else {
        PathBuf::new()
    };
    cargo
        .env("RUSTC", RUSTC.find()?)
        .env("RUSTC_WRAPPER", flags_script(build)?)
        .env("RUSTC_WORKSPACE_WRAPPER", members)
        // Frame pointers let a fault be traced back to the user's line.
        .env(
            "CARGO_ENCODED_RUSTFLAGS",
            format!("-Cforce-frame-pointers=yes\x1f-Crelocation-model=static\x1f{SCOPE}"),
        )
        .env("CARGO_PROFILE_DEV_PANIC", "abort")
        .env("CARGO_PROFILE_DEV_LTO", "false")
        // With these, Cargo keeps a build with other checks beside this one.
        .env("CARGO_PROFILE_DEV_DEBUG_ASSERTIONS", (build.plan.checks == Checks::All).to_string())
        .env("CARGO_PROFILE_DEV_OVERFLOW_CHECKS", (build.plan.checks != Checks::None).to_string());
    Ok(())
}
