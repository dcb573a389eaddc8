//! A project's folder.

use std::path::{Path, PathBuf};

use hyperstep_image::{Target, TargetName, TargetRequest};
use hyperstep_lab::{Destination, Fleet, LabBoard};
use hyperstep_support::cache::Cache;
use hyperstep_support::{Inputs, files};
use miette::{Result, bail};

use crate::manifest::{self, Manifest};

/// What the user has chosen, in place of the manifest and of discovery.
#[derive(Clone, Default)]
pub struct Choice {
    /// The files and folders of the model.
    pub model: Vec<PathBuf>,
    /// The root system.
    pub system: Option<String>,
    /// The tree that HAMR generated.
    pub tree: Option<PathBuf>,
    /// Whether to run the ELFs of HAMR's own build.
    pub is_shipped: bool,
}

/// A project's folder, with its manifest.
pub struct ProjectDir {
    /// The folder, as an absolute path.
    pub root: PathBuf,
    /// The working folder, which may be below `root`.
    pub start: PathBuf,
    /// The manifest, with the user's [`Choice`] applied.
    pub manifest: Manifest,
    /// Whether the user has asked for the ELFs of HAMR's own build.
    pub is_shipped: bool,
    /// Records each of the project's files that is read.
    pub inputs: Inputs,
}

/// The folders in `parent` whose names start with `prefix`.
fn folders(parent: &Path, prefix: &str) -> Vec<PathBuf> {
    let is_named = |path: &PathBuf| files::name(path).starts_with(prefix) && path.is_dir();
    files::children(parent).into_iter().filter(is_named).collect()
}

/// The trees that HAMR has generated in a project's folder.
pub fn trees_in(root: &Path) -> Vec<PathBuf> {
    folders(&root.join("hamr"), "microkit")
}

/// Whether a folder is that of a project.
pub fn is_root(folder: &Path) -> bool {
    folder.join(manifest::FILE).is_file() || !trees_in(folder).is_empty()
}

impl ProjectDir {
    /// Finds the project that the working folder lies in, or else takes that folder itself. It does
    /// not read the manifest.
    pub fn locate(inputs: &Inputs) -> Result<Self> {
        let start = files::canonical(Path::new("."))?;
        let root = start.ancestors().find(|folder| is_root(folder)).unwrap_or(&start).to_owned();
        Ok(Self {
            root,
            start,
            manifest: Manifest::default(),
            is_shipped: false,
            inputs: inputs.clone(),
        })
    }

    /// Finds the project as [`locate`](Self::locate) does, reads its manifest and applies `choice`.
    pub fn find(choice: &Choice, inputs: &Inputs) -> Result<Self> {
        let Self { root, start, .. } = Self::locate(inputs)?;
        let mut manifest = Manifest::of(&root, inputs)?;
        if !choice.model.is_empty() {
            let paths = choice.model.iter().map(|path| inputs.canonical(path));
            manifest.model = paths.collect::<Result<_>>()?;
        }
        if let Some(tree) = &choice.tree {
            manifest.tree = Some(inputs.canonical(tree)?);
        }
        manifest.system = choice.system.clone().or(manifest.system);
        Ok(Self { root, start, manifest, is_shipped: choice.is_shipped, inputs: inputs.clone() })
    }

    /// Whether it has a manifest or a tree.
    pub fn is_project(&self) -> bool {
        is_root(&self.root)
    }

    /// Whether it is a Microkit system with no HAMR model.
    pub fn is_microkit(&self) -> bool {
        let Manifest { microkit, model, system, tree, threads, .. } = &self.manifest;
        let names_model =
            !model.is_empty() || system.is_some() || tree.is_some() || !threads.is_empty();
        microkit.is_some() && !names_model && trees_in(&self.root).is_empty()
    }

    /// Where builds, logs and failing seeds go.
    pub fn output(&self) -> PathBuf {
        self.root.join("target/hyperstep")
    }

    /// A path as it is shown to the user.
    pub fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        match path.strip_prefix(&self.root) {
            Ok(inside) if inside.as_os_str().is_empty() => Path::new("."),
            Ok(inside) => inside,
            Err(_) => path,
        }
    }

    /// The boards that its manifest and the user's own configuration describe.
    pub fn lab(&self) -> Result<Vec<LabBoard>> {
        hyperstep_lab::boards(&self.manifest.boards, &self.root.join(manifest::FILE), &self.inputs)
    }

    /// The boards with these names.
    pub fn fleet(&self, names: &[String]) -> Result<Fleet> {
        Fleet::choose(names, self.lab()?)
    }

    /// What to build for. A board or a kernel that the user names wins over the manifest's target.
    pub fn target(
        &self,
        destination: &Destination,
        fleet: &Fleet,
        cache: &Cache,
    ) -> Result<Target> {
        let request = destination.request(fleet);
        if self.is_microkit() || self.is_shipped {
            let named = request.target.or(self.manifest.target.filter(|_| !self.is_shipped));
            if let Some(other) = named.filter(|&it| it != TargetName::Sel4) {
                bail!(
                    "a Microkit system's own ELFs run only on the target sel4, and not on {other}"
                );
            }
            return Target::choose(
                TargetRequest { target: Some(TargetName::Sel4), ..request },
                cache,
            );
        }
        let usual =
            self.manifest.target.filter(|_| request.board.is_none() && request.config.is_none());
        Target::choose(TargetRequest { target: request.target.or(usual), ..request }, cache)
    }

    /// The folders in `parent` whose names start with `prefix`, or only the one of them that contains
    /// the working folder.
    pub fn candidates(&self, parent: &Path, prefix: &str) -> Vec<PathBuf> {
        let folders = folders(parent, prefix);
        match folders.iter().find(|folder| self.start.starts_with(folder)) {
            Some(folder) => vec![folder.clone()],
            None => folders,
        }
    }
}
