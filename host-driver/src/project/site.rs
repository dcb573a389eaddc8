//! A project's folder, and the models and trees that are there to choose from.

use std::path::{Path, PathBuf};

use miette::{Result, bail};

use super::manifest::{self, Manifest};
use super::tree::Tree;
use crate::cli::ProjectArgs;
use crate::files;

pub struct Site {
    pub root: PathBuf,
    /// Where the user stands.
    start: PathBuf,
    /// With the flags applied.
    pub manifest: Manifest,
}

/// The files of one model.
#[derive(Clone)]
pub struct ModelFiles {
    /// Its folder, or whatever else it was named by.
    pub name: String,
    pub files: Vec<PathBuf>,
    pub standing: Standing,
}

/// What the name of a model's or a tree's folder says of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// It has the usual name, or the user has picked it.
    Usual,
    /// It is a variant, as `sysml_rust` is of `sysml`.
    Twin,
    /// It has any other name, such as `sysml_old`, and so may be a copy.
    Doubtful,
}

impl Standing {
    /// That of a folder whose usual name is followed by `ending`.
    pub fn of(ending: &str) -> Self {
        match ending {
            "" => Self::Usual,
            "_c" | "_rust" | "_sysml" => Self::Twin,
            _ => Self::Doubtful,
        }
    }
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

impl Site {
    /// The project that the working folder lies in, or else that folder itself, with nothing read.
    pub fn locate() -> Result<Self> {
        let start = files::canonical(Path::new("."))?;
        let root = start.ancestors().find(|folder| is_root(folder)).unwrap_or(&start).to_owned();
        Ok(Self { root, start, manifest: Manifest::default() })
    }

    /// The same, with its manifest.
    pub fn find(args: &ProjectArgs) -> Result<Self> {
        let Self { root, start, .. } = Self::locate()?;
        let mut manifest = Manifest::of(&root)?;
        if !args.model.is_empty() {
            let paths = args.model.iter().map(|path| files::canonical_input(path));
            manifest.model = paths.collect::<Result<_>>()?;
        }
        if let Some(tree) = &args.tree {
            manifest.tree = Some(files::canonical_input(tree)?);
        }
        manifest.system = args.system.clone().or(manifest.system);
        Ok(Self { root, start, manifest })
    }

    /// Whether it has a manifest or a tree.
    pub fn is_project(&self) -> bool {
        is_root(&self.root)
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

    /// All of `folders`, or just the one that the user stands in.
    fn narrow(&self, folders: Vec<PathBuf>) -> Vec<PathBuf> {
        match folders.iter().find(|folder| self.start.starts_with(folder)) {
            Some(folder) => vec![folder.clone()],
            None => folders,
        }
    }

    /// At least one model.
    pub fn models(&self) -> Result<Vec<ModelFiles>> {
        if !self.manifest.model.is_empty() {
            return Ok(vec![self.named_model(&self.manifest.model)?]);
        }
        let mut models = Vec::new();
        for folder in self.narrow(folders(&self.root, "sysml")) {
            let (name, files) = (files::name(&folder), files::find(&folder, "sysml")?);
            let standing = match self.start.starts_with(&folder) {
                true => Standing::Usual,
                false => {
                    Standing::of(name.strip_prefix("sysmlv2").unwrap_or(&name["sysml".len()..]))
                }
            };
            models.extend((!files.is_empty()).then_some(ModelFiles { name, files, standing }));
        }
        // The model that a lone `sysml_old` is a copy of may lie in a folder of any name.
        if let [ModelFiles { name, files: own, standing: Standing::Doubtful }] = &models[..]
            && let Some(other) =
                files::find(&self.root, "sysml")?.iter().find(|it| !own.contains(it))
        {
            let other = self.relative(other).display();
            bail!(help = "name one with --model", "the model may be {name} or that of {other}");
        }
        if models.is_empty() {
            models.push(self.named_model(std::slice::from_ref(&self.root))?);
        }
        Ok(models)
    }

    fn named_model(&self, paths: &[PathBuf]) -> Result<ModelFiles> {
        let mut files = Vec::new();
        for path in paths {
            files.extend(if path.is_dir() { self.model_in(path)? } else { vec![path.clone()] });
        }
        files.sort();
        files.dedup();
        let names: Vec<_> =
            paths.iter().map(|path| self.relative(path).to_string_lossy()).collect();
        Ok(ModelFiles { name: names.join(", "), files, standing: Standing::Usual })
    }

    fn model_in(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let found = files::find(folder, "sysml")?;
        if !found.is_empty() {
            return Ok(found);
        }
        if let Some(file) = files::find(folder, "aadl")?.first() {
            bail!(
                help = "give the SysML v2 form of the model",
                "{} is AADL, which is not supported",
                self.relative(file).display()
            );
        }
        bail!(
            help = "a HAMR project has its model in sysml/ or sysmlv2/; --model names another \
                    place, and `hyperstep init` starts a project",
            "there is no .sysml file in {}",
            folder.display()
        )
    }

    pub fn trees(&self) -> Result<Vec<Tree>> {
        match &self.manifest.tree {
            Some(folder) if !folder.is_dir() => {
                bail!("the tree {} is not a folder", folder.display())
            }
            Some(folder) => Ok(vec![Tree::new(folder.clone())]),
            None => {
                let found = self.narrow(trees_in(&self.root));
                Ok(found.into_iter().map(Tree::new).collect())
            }
        }
    }
}
