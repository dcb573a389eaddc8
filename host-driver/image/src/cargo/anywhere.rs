//! Makes Rust compile to the same bytes in any folder.
//!
//! Two things would tie it to one. Panics hold their files' paths, and symbols hold a hash of each
//! crate's place and its namespace, which then decides the order of the code. Debug information and
//! the compiler's messages keep the real paths.

use std::path::Path;
use std::process::Command;

use hyperstep_text::paths::ways_up;

use super::workspace::Workspace;
use crate::rustc::Rustc;

/// The flag that keeps real paths everywhere but in the code.
pub const SCOPE: &str = "--remap-path-scope=macro";

/// The part of `rustc`'s wrapper that does it, for a crate that `$is_shared` among projects or not.
///
/// A crate's files keep the namespace in their names, so that projects stay apart in the cache. Its
/// incremental state keeps the name by which `cargo clean` finds it. The controller takes a path that
/// starts with `/` for a library's.
pub const SCRIPT: &str = r#"crate=${CARGO_CRATE_NAME%_hs????????????} folder=${CARGO_MANIFEST_DIR##*/}
id=${CARGO_PKG_NAME#hs????????????_}-$CARGO_PKG_VERSION${is_shared:+-$folder}
for argument; do
    shift
    case $argument in
    "$CARGO_CRATE_NAME") argument=$crate ;;
    extra-filename=*) argument=extra-filename=${CARGO_CRATE_NAME#"$crate"}${argument#*=} ;;
    metadata=*) variant=${argument#*=} argument=metadata=$id ;;
    incremental=*) argument=$argument/$CARGO_CRATE_NAME-$variant ;;
    esac
    set -- "$@" "$argument"
done
paths="$HYPERSTEP_PROJECT_PATHS
$folder=/crates/$folder"
[ "$crate" = test_controller ] && paths="$paths
$CARGO_MANIFEST_DIR=
$HYPERSTEP_TESTS_PATH"
[ -n "$is_shared" ] && paths=$CARGO_MANIFEST_DIR=/crates/$folder
paths="$paths
$HYPERSTEP_LIBRARY_PATH
${OUT_DIR:+$OUT_DIR=/crates/$id/out}"
set -f
IFS='
'
for path in $paths; do set -- "$@" "--remap-path-prefix=$path"; done
"#;

/// What the project's own paths start with, and what takes its place, as `FROM=TO` lines. The last
/// line that matches counts. They give what [`portable`](hyperstep_text::paths::portable) does.
pub fn project_paths(root: &Path) -> String {
    let lines =
        ways_up(root).map(|(folder, way)| format!("{}={}", folder.display(), way.display()));
    let mut lines = Vec::from_iter(lines);
    lines.reverse();
    lines.join("\n")
}

/// Tells the wrapper the paths.
pub fn apply(workspace: &Workspace<'_>, rustc: &Rustc, cargo: &mut Command) {
    let root = workspace.build.plan.root;
    // HAMR prints a test's file from its crate, as `src/system_tests/tests.rs`.
    let folder = workspace.tests.as_deref().and_then(Path::parent);
    let home = folder.and_then(|folder| match folder.ends_with("src/system_tests") {
        true => folder.ancestors().nth(2),
        false => (!folder.starts_with(root)).then_some(folder),
    });
    // With `rust-src` installed, the standard library's paths would be those of that.
    let library = rustc.sysroot().join("lib/rustlib/src/rust");
    cargo
        .env("HYPERSTEP_PROJECT_PATHS", project_paths(root))
        .env(
            "HYPERSTEP_TESTS_PATH",
            home.map(|it| format!("{}=", it.display())).unwrap_or_default(),
        )
        .env("HYPERSTEP_LIBRARY_PATH", format!("{}=/rustc/{}", library.display(), rustc.commit()));
}
