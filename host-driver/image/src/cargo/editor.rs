//! Describes the generated workspace to rust-analyzer.
//!
//! The workspace's `Cargo.toml` is not enough: rust-analyzer reads no module outside a package's
//! own folder, and the user's files are outside it.

use std::collections::BTreeMap;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs};

use cargo_metadata::{Metadata, TargetKind};
use hyperstep_support::files::{self, FileContext};
use hyperstep_support::{Printer, tool};
use miette::{IntoDiagnostic, Report, Result};
use serde_json::{Value, json};

use super::workspace::Workspace;
use crate::rustc::Rustc;
use crate::stamp::Stamp;

/// The file that rust-analyzer looks for. It is a link into `target/`, because the description has
/// absolute paths that suit only this machine.
const LINK: &str = "rust-project.json";
const DESCRIPTION: &str = "target/hyperstep/rust-project.json";

fn is_linked(root: &Path) -> bool {
    fs::read_link(root.join(LINK)).is_ok_and(|to| to == Path::new(DESCRIPTION))
}

/// Creates the link in the project, after which every build keeps the description up to date.
pub fn link(root: &Path, printer: &Printer) -> Result<()> {
    let link = root.join(LINK);
    if link.symlink_metadata().is_err() {
        symlink(DESCRIPTION, &link).about("create", &link)?;
        printer.status(
            "Created",
            format_args!("{LINK}, which rust-analyzer takes before any Cargo.toml"),
        );
    } else if !is_linked(root) {
        printer
            .status("Kept", format_args!("your {LINK}, so editors will not complete `inspect::`"));
    }
    Ok(())
}

/// Keeps the description fresh, if the project has the link. `folders` are those of the user's
/// code. A failure costs only completions, so it is a warning.
pub fn update(workspace: &Workspace<'_>, rustc: Result<&Rustc, &Report>, folders: &[PathBuf]) {
    let build = workspace.build;
    if !is_linked(build.plan.root) {
        return;
    }
    let failure = match rustc {
        Ok(rustc) => write_description(workspace, rustc, folders).err().map(|it| it.to_string()),
        Err(error) => Some(error.to_string()),
    };
    if let Some(why) = failure {
        build.progress.diagnostic(&format!("warning: {LINK} is not up to date: {why}"));
    }
}

fn write_description(workspace: &Workspace<'_>, rustc: &Rustc, folders: &[PathBuf]) -> Result<()> {
    let build = workspace.build;
    let file = build.plan.root.join(DESCRIPTION);
    let sysroot = rustc.sysroot();
    let library = env::var_os("RUST_SRC_PATH")
        .map_or_else(|| sysroot.join("lib/rustlib/src/rust/library"), PathBuf::from);
    let (recipe, path) = (format!("{library:?} {folders:?}"), file.with_extension("stamp"));
    if Stamp::load(&path).is_current(&recipe, &build.digests) {
        return Ok(());
    }

    let mut cargo = workspace.cargo("metadata")?;
    cargo.args(["--format-version=1", "--filter-platform", rustc.host()]);
    let printed = tool::run(&mut cargo, "listing the crates")?;
    let metadata = serde_json::from_str(&printed.stdout).into_diagnostic()?;
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let source = json!({
        "include_dirs": Vec::from_iter(folders.iter().map(|folder| text(folder))),
        "exclude_dirs": [text(&build.plan.root.join(".git"))],
    });
    let description = json!({
        "sysroot": text(&sysroot),
        "sysroot_src": text(&library),
        "crates": crates(&metadata, &source),
    });
    files::write(&file, format!("{description:#}\n"))?;

    let mut stamp = Stamp::of(&recipe);
    stamp.add(workspace.manifests().cloned().chain([file, workspace.lock_file()]), &build.digests);
    stamp.store(&path)
}

/// Each library in the graph. The members share one `source`, as a crate and its modules must.
fn crates(metadata: &Metadata, source: &Value) -> Vec<Value> {
    let nodes = metadata.resolve.iter().flat_map(|resolve| &resolve.nodes);
    let libraries = Vec::from_iter(nodes.filter_map(|node| {
        let kinds = [TargetKind::Lib, TargetKind::RLib, TargetKind::StaticLib];
        let mut targets = metadata[&node.id].targets.iter();
        Some((node, targets.find(|target| target.kind.iter().any(|kind| kinds.contains(kind)))?))
    }));
    let numbers: BTreeMap<_, _> = libraries.iter().map(|(node, _)| &node.id).zip(0..).collect();
    let describe = |(node, library): &(&cargo_metadata::Node, &cargo_metadata::Target)| {
        let dependencies = node.deps.iter().filter_map(|dependency| {
            Some(json!({ "crate": numbers.get(&dependency.pkg)?, "name": dependency.name }))
        });
        let features = node.features.iter().map(|name| format!("feature=\"{name}\""));
        let is_member = metadata.workspace_members.contains(&node.id);
        json!({
            "display_name": library.name,
            "root_module": library.src_path,
            "edition": library.edition,
            "deps": Vec::from_iter(dependencies),
            "cfg": Vec::from_iter(features),
            "is_workspace_member": is_member,
            "source": is_member.then_some(source),
        })
    };
    libraries.iter().map(describe).collect()
}
