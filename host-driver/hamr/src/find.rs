//! The models and trees in a project's folder that are there to choose from.

use std::path::{Path, PathBuf};

use hyperstep_project::ProjectDir;
use hyperstep_support::files;
use miette::{Result, bail};

use crate::folder_kind::FolderKind;
use crate::tree::Tree;

/// The files of one model.
#[derive(Clone)]
pub struct ModelFiles {
    /// Its folder, or whatever else it was named by.
    pub name: String,
    pub files: Vec<PathBuf>,
    pub kind: FolderKind,
}

/// The models that the user named or that the project has. It fails if there is none.
pub fn models(dir: &ProjectDir) -> Result<Vec<ModelFiles>> {
    if dir.is_microkit() {
        bail!(
            "this command needs a HAMR model, and hyperstep.toml describes a plain Microkit system"
        );
    }
    if !dir.manifest.model.is_empty() {
        return Ok(vec![named_model(dir, &dir.manifest.model)?]);
    }
    let mut models = Vec::new();
    for folder in dir.candidates(&dir.root, "sysml") {
        let (name, files) = (files::name(&folder), dir.inputs.find(&folder, "sysml")?);
        let kind = match dir.start.starts_with(&folder) {
            true => FolderKind::Usual,
            false => FolderKind::of(name.strip_prefix("sysmlv2").unwrap_or(&name["sysml".len()..])),
        };
        models.extend((!files.is_empty()).then_some(ModelFiles { name, files, kind }));
    }
    // A lone `sysml_old` may be a copy of a model that lies in a folder of another name.
    if let [ModelFiles { name, files: own, kind: FolderKind::PossibleCopy }] = &models[..]
        && let Some(other) =
            dir.inputs.find(&dir.root, "sysml")?.iter().find(|it| !own.contains(it))
    {
        let other = dir.relative(other).display();
        bail!(help = "name one with --model", "the model may be {name} or that of {other}");
    }
    if models.is_empty() {
        models.push(named_model(dir, std::slice::from_ref(&dir.root))?);
    }
    Ok(models)
}

fn named_model(dir: &ProjectDir, paths: &[PathBuf]) -> Result<ModelFiles> {
    let mut files = Vec::new();
    for path in paths {
        files.extend(if path.is_dir() { model_in(dir, path)? } else { vec![path.clone()] });
    }
    files.sort();
    files.dedup();
    let names: Vec<_> = paths.iter().map(|path| dir.relative(path).to_string_lossy()).collect();
    Ok(ModelFiles { name: names.join(", "), files, kind: FolderKind::Usual })
}

fn model_in(dir: &ProjectDir, folder: &Path) -> Result<Vec<PathBuf>> {
    let found = dir.inputs.find(folder, "sysml")?;
    if !found.is_empty() {
        return Ok(found);
    }
    if let Some(file) = dir.inputs.find(folder, "aadl")?.first() {
        bail!(
            help = "give the SysML v2 form of the model",
            "{} is AADL, which is not supported",
            dir.relative(file).display()
        );
    }
    bail!(
        help = "a HAMR project has its model in sysml/ or sysmlv2/; --model names another \
                    place, and `hyperstep init` starts a project, or one for a .system file",
        "there is no .sysml file in {}",
        folder.display()
    )
}

pub fn trees(dir: &ProjectDir) -> Result<Vec<Tree>> {
    match &dir.manifest.tree {
        Some(folder) if !folder.is_dir() => {
            bail!("the tree {} is not a folder", folder.display())
        }
        Some(folder) => Ok(vec![Tree::new(folder.clone(), &dir.inputs)]),
        None => {
            let found = dir.candidates(&dir.root.join("hamr"), "microkit");
            Ok(found.into_iter().map(|folder| Tree::new(folder, &dir.inputs)).collect())
        }
    }
}
