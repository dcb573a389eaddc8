//! Checks that each of Cargo's products was made from the sources that are now on the disk.
//!
//! Cargo goes by modification times, so it may keep a product whose sources have changed. It also
//! cannot tell that a source changed while the compiler read it. So each product of the user's gets
//! a *receipt* when it is made: its own hash, with those of its inputs. A product that Cargo calls
//! fresh counts only if it still has that receipt.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use cargo_metadata::{Artifact, BuildScript, PackageId};
use hyperstep_support::files;
use miette::{Result, bail};
use walkdir::{DirEntry, WalkDir};

use crate::builder::Builder;
use crate::includes::has_assembler_include;
use crate::moment::Moment;
use crate::stamp::{self, Stamp};

/// What one run of Cargo made or kept.
#[derive(Default)]
pub struct Products {
    pub artifacts: Vec<Artifact>,
    pub scripts: Vec<BuildScript>,
    /// Whether Cargo succeeded.
    pub is_complete: bool,
}

/// The result of checking one run's receipts.
#[derive(Default)]
pub struct Audit {
    /// The packages that must be compiled again.
    pub stale: Vec<PackageId>,
    /// An input that changed while Cargo ran.
    pub changed: Option<PathBuf>,
    /// The hash of each file on the receipts of the packages that are not stale.
    pub files: HashMap<PathBuf, String>,
    /// The manifests of the user's own packages, and what their build scripts may read.
    pub package_files: Vec<PathBuf>,
    /// Whether a crate may have read a file that no receipt lists.
    pub has_hidden_input: bool,
}

/// The run of Cargo that is audited.
pub struct Run<'a> {
    pub started: Moment,
    /// All that decides the compiler's flags.
    pub recipe: &'a str,
    /// A random number for this build. It goes on the receipt of a crate with an input that cannot
    /// be listed, so that the next build compiles that crate again.
    pub build_id: u64,
    pub workspace: &'a Path,
    /// Cargo's target folder, where it puts the units' libraries.
    pub output: &'a Path,
}

/// Writes the receipts of new products, and checks those of old ones.
pub fn audit(build: &Builder<'_>, run: &Run<'_>, products: &Products) -> Result<Audit> {
    let mut audit = Audit::default();
    // Nobody edits a crate from a registry or from Git, or Hyperstep's own.
    let editable = products.artifacts.iter().filter(|artifact| {
        artifact.package_id.repr.starts_with("path+")
            && !artifact.manifest_path.starts_with(&**build.runtime)
    });
    for artifact in editable {
        let made = artifact.filenames.iter().map(|file| file.clone().into_std_path_buf());
        let made = Vec::from_iter(made);
        let is_unit = made[0].starts_with(run.output);
        // Cargo lists a unit's inputs only after a successful build. Skipping the unit is safe,
        // since no other crate depends on it.
        if is_unit && !products.is_complete {
            continue;
        }
        let rule = rule(artifact, &made[0], is_unit)?;
        let inputs = stamp::prerequisites(&rule).into_iter();
        let mut inputs = Vec::from_iter(inputs.map(|file| run.workspace.join(file)));
        let mut rust = inputs.iter().filter(|it| it.extension().is_some_and(|end| end == "rs"));
        let recipe =
            match rust.any(|it| fs::read(it).is_ok_and(|text| has_assembler_include(&text))) {
                true => format!("{} {}", run.recipe, run.build_id),
                false => run.recipe.to_owned(),
            };
        audit.has_hidden_input |= recipe != run.recipe;
        if artifact.target.is_custom_build() {
            inputs.extend(script_inputs(artifact, &products.scripts)?);
            audit.package_files.extend(inputs.iter().cloned());
        }
        audit.package_files.push(artifact.manifest_path.clone().into());

        // Hash before checking the change times, so that an edit between the two is still caught.
        let mut receipt = Stamp::of(&recipe);
        receipt.add(inputs.iter().cloned().chain(made), &build.digests);
        inputs.retain(|it| !it.starts_with(run.workspace) && !it.starts_with(build.cache.folder()));
        let (changed, path) = (run.started.find_change(&inputs)?, rule.with_extension("receipt"));
        if changed.is_some() || artifact.fresh && Stamp::load(&path) != receipt {
            _ = fs::remove_file(&path);
            audit.stale.push(artifact.package_id.clone());
            audit.changed = audit.changed.or(changed);
            continue;
        }
        if !artifact.fresh {
            receipt.store(&path)?;
        }
        audit.files.extend(receipt.files);
    }
    audit.package_files.retain(|file| build.is_users(file));
    Ok(audit)
}

/// The path of the Makefile rule that lists what the compiler read for `product`. A unit's rule
/// also lists the sources of all its local dependencies.
fn rule(artifact: &Artifact, product: &Path, is_unit: bool) -> Result<PathBuf> {
    let (rule, folder) = (product.with_extension("d"), product.with_file_name(""));
    let rule = if is_unit {
        Some(rule)
    } else if artifact.target.is_custom_build() {
        files::children(&folder).into_iter().find(|it| it.extension().is_some_and(|end| end == "d"))
    } else {
        files::name(&rule).strip_prefix("lib").map(|name| folder.join(name))
    };
    match rule.filter(|rule| rule.is_file()) {
        Some(rule) => Ok(rule),
        None => bail!("Cargo did not list the sources of {}", product.display()),
    }
}

/// The files that a build script may read as it runs, and the libraries that it asks to link.
///
/// These go on the script's own receipt, since Cargo runs a script again if it has compiled it again.
fn script_inputs(script: &Artifact, runs: &[BuildScript]) -> Result<Vec<PathBuf>> {
    let folder = script.manifest_path.as_std_path().with_file_name("");
    let mut inputs = Vec::from_iter(files::walk(&folder).flatten().map(DirEntry::into_path));
    for run in runs.iter().filter(|run| run.package_id == script.package_id) {
        let printed = files::read(&run.out_dir.as_std_path().with_file_name("output"))?;
        for line in String::from_utf8_lossy(&printed).lines() {
            let line = line.trim().strip_prefix("cargo:").map(|it| it.trim_start_matches(':'));
            let named = line.and_then(|it| it.strip_prefix("rerun-if-changed="));
            inputs.extend(named.into_iter().flat_map(|it| all_under(&folder.join(it))));
        }
        for entry in &run.linked_paths {
            let kinds = ["native=", "all=", "crate=", "dependency="];
            let path = kinds.iter().find_map(|kind| entry.as_str().strip_prefix(kind));
            let path = folder.join(path.unwrap_or(entry.as_str()));
            // Files in `OUT_DIR` were made by the script, from inputs that are listed already.
            if !path.starts_with(&run.out_dir) {
                inputs.extend(files::children(&path));
            }
        }
    }
    inputs.retain(|path| path.is_file());
    Ok(inputs)
}

/// A path and all that is under it, hidden or not, apart from build output and Git's own folder.
fn all_under(path: &Path) -> Vec<PathBuf> {
    let is_wanted = |entry: &DirEntry| {
        entry.depth() == 0 || !(entry.file_name() == ".git" || files::is_build_output(entry))
    };
    let entries = WalkDir::new(path).follow_links(true).into_iter().filter_entry(is_wanted);
    entries.flatten().map(DirEntry::into_path).collect()
}
