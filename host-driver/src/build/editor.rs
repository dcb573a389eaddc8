//! Describes the generated workspace to rust-analyzer.
//!
//! Its Cargo manifest would not do: rust-analyzer reads no module outside a package's own folder,
//! which is where the user's files are.

use std::collections::BTreeMap;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs};

use cargo_metadata::{Metadata, TargetKind};
use miette::{IntoDiagnostic, Result};
use serde_json::{Value, json};

use super::stamp::Stamp;
use super::workspace::Workspace;
use super::{Build, Rustc};
use crate::files::{self, About};
use crate::output::status;
use crate::project::{Code, Project};
use crate::tool;

/// Where rust-analyzer looks. It is a link, because the description has one machine's paths.
const LINK: &str = "rust-project.json";
const DESCRIPTION: &str = "target/hyperstep/rust-project.json";

fn is_linked(project: &Project) -> bool {
    fs::read_link(project.root.join(LINK)).is_ok_and(|to| to == Path::new(DESCRIPTION))
}

/// Asks every later build to keep the description fresh.
pub fn link(project: &Project) -> Result<()> {
    let link = project.root.join(LINK);
    if link.symlink_metadata().is_err() {
        symlink(DESCRIPTION, &link).about("create", &link)?;
        status("Created", format_args!("{LINK}, which rust-analyzer takes before any Cargo.toml"));
    } else if !is_linked(project) {
        status("Kept", format_args!("your {LINK}, so editors will not complete `inspect::`"));
    }
    Ok(())
}

impl Build<'_> {
    pub(super) fn describe_rust(&self) -> Result<()> {
        let namespace = self.namespace()?;
        let workspace = Workspace::write(self, &namespace.prefix)?;
        match Rustc::find(self.cache) {
            Ok(rustc) => self.update_editor(&workspace, &rustc),
            Err(error) => self.warn_of_editor(&error),
        }
        Ok(())
    }

    /// A failure costs only completions, so it does not stop the tests.
    pub(super) fn update_editor(&self, workspace: &Workspace<'_>, rustc: &Rustc) {
        if is_linked(self.project)
            && !self.project.is_searched
            && let Err(error) = self.write_description(workspace, rustc)
        {
            self.warn_of_editor(&error);
        }
    }

    fn warn_of_editor(&self, error: &miette::Report) {
        self.progress.diagnostic(&format!("warning: {LINK} is not up to date: {error}"));
    }

    fn write_description(&self, workspace: &Workspace<'_>, rustc: &Rustc) -> Result<()> {
        let file = self.project.root.join(DESCRIPTION);
        let sysroot = rustc.sysroot();
        let library = env::var_os("RUST_SRC_PATH")
            .map_or_else(|| sysroot.join("lib/rustlib/src/rust/library"), PathBuf::from);
        let folders = self.source_folders();
        let (recipe, path) = (format!("{library:?} {folders:?}"), file.with_extension("stamp"));
        let old = Stamp::load(&path);
        if old.recipe == recipe && old.changed().next().is_none() {
            return Ok(());
        }

        let mut cargo = self.cargo("metadata", workspace)?;
        cargo.args(["--format-version=1", "--filter-platform", rustc.host()]);
        let printed = tool::run(&mut cargo, "listing the crates")?;
        let metadata = serde_json::from_str(&printed.stdout).into_diagnostic()?;
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let source = json!({
            "include_dirs": Vec::from_iter(folders.iter().map(|folder| text(folder))),
            "exclude_dirs": [text(&self.project.root.join(".git"))],
        });
        let description = json!({
            "sysroot": text(&sysroot),
            "sysroot_src": text(&library),
            "crates": crates(&metadata, &source),
        });
        files::write(&file, format!("{description:#}\n"))?;

        let manifests = workspace.files.iter().filter(|file| file.ends_with("Cargo.toml"));
        let mut stamp = Stamp::default();
        stamp.add(manifests.cloned().chain([file, workspace.folder.join("Cargo.lock")]));
        stamp.recipe = recipe;
        stamp.store(&path)
    }

    /// The project's folder, and those outside it that hold its tests or threads.
    fn source_folders(&self) -> Vec<PathBuf> {
        let project = self.project;
        let threads = project.threads.iter().filter_map(|code| match code {
            Code::Rust(_, found) => Some(&found.root),
            Code::C(_) => None,
        });
        let libraries = project.crates.local.values().map(|found| &found.root);
        let folders =
            threads.chain(libraries).chain(&project.tests).filter_map(|file| file.parent());
        let outside = folders.filter(|folder| !folder.starts_with(&project.root));
        outside.chain([&*project.root]).map(Path::to_owned).collect()
    }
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
