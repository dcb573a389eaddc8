//! Instruments the threads and the contracts, so that they report their coverage and their
//! comparisons to the fuzzer on `host`.

use std::path::{Path, PathBuf};

use hyperstep_support::files;
use miette::Result;

pub const C_FLAG: &str = "-fsanitize-coverage=trace-pc,trace-cmp";
/// The start of each hook's name.
pub const HOOK: &str = "__sanitizer_cov_trace_";
pub const HOOKS: &str = "fuzzer/c/hooks.c";

/// A wrapper of `rustc` that instruments only the workspace's members, since stable Cargo has no
/// flags for single packages. All other crates are then shared with ordinary builds.
///
/// Comparisons of vectors are not traced, so nothing is vectorized. With the two thresholds at 0,
/// LLVM leaves most conditions a branch of their own, which shows the fuzzer which of them failed.
/// Pruning would leave out any comparison that ends a loop.
const WRAPPER: &str = r#"#!/bin/sh
case $CARGO_PKG_NAME in
hs????????????_test_controller | hs????????????_executor | hs????????????_c_thread) exec "$@" ;;
hs????????????_guest | '') exec "$@" ;;
esac
exec "$@" -Ccodegen-units=1 -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-trace-pc -Cllvm-args=-sanitizer-coverage-trace-compares \
    -Cno-vectorize-slp -Cno-vectorize-loops -Cllvm-args=-bonus-inst-threshold=0 \
    -Cllvm-args=-two-entry-phi-node-folding-threshold=0 \
    -Cllvm-args=-sanitizer-coverage-prune-blocks=0
"#;

/// Writes the wrapper, and returns its path. Cargo notices only a change of path, so the name
/// includes a hash of the text.
pub fn rustc_wrapper(folder: &Path) -> Result<PathBuf> {
    let path = folder.join(format!("rustc-{}", &blake3::hash(WRAPPER.as_bytes()).to_hex()[..8]));
    files::write_program(&path, WRAPPER)?;
    Ok(path)
}
