//! The model, the root system and the tree that belong together.

mod choice;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::PathBuf;

use choice::Mismatch;
pub use choice::{design as best, is_copy};
use hyperstep_model::{Dispatch, Language, Model, Options, Slot, System, Warning};
use hyperstep_project::{ProjectDir, manifest};
use hyperstep_text::suggest;
use hyperstep_verdict::{Caveat, CaveatKind};
use miette::{Result, WrapErr, bail};

use crate::find::ModelFiles;
use crate::tree::{Description, Tree};
use crate::{drift, find, schedule};

/// One root system, with the tree that suits it best.
#[derive(Clone)]
pub struct Design {
    pub(crate) model: ModelFiles,
    /// The root, as `--system` names it.
    pub root: String,
    /// The system, instantiated from that root.
    pub system: System,
    /// The tree that has its threads' code, if there is one.
    pub tree: Option<Tree>,
    /// The name of the schedule's source, for messages.
    pub(crate) schedule: String,
    /// The caveats that apply to every run and proof of this design.
    pub caveats: Vec<Caveat>,
    mismatch: Mismatch,
    /// How many of the tree's threads the system lacks.
    surplus_threads: usize,
    /// Another tree that suits the system as well, which makes the choice ambiguous.
    rival: Option<Tree>,
}

/// One model, parsed once for each candidate length of strings. That length is an option of HAMR's,
/// which only a tree records.
struct ParsedModel {
    files: ModelFiles,
    by_length: BTreeMap<Option<usize>, Model>,
}

impl Design {
    /// Every root system of every model in the project, or the errors that it has. A design keeps
    /// its tree only if that tree may have been generated from it.
    pub fn all(dir: &ProjectDir) -> Result<Vec<Result<Self>>> {
        let models = find::models(dir)?;
        let mut all = Self::of_models(dir, &models)?;
        let (copies, designs): (Vec<_>, Vec<_>) =
            all.iter_mut().flatten().partition(|design| choice::is_copy(&design.model, &models));
        let owners = choice::own_their_trees(&Vec::from_iter(designs.iter().map(|it| &**it)));
        let others = designs.into_iter().zip(owners).filter(|it| !it.1).map(|it| it.0);
        others.chain(copies).for_each(|design| design.tree = None);
        Ok(all)
    }

    /// The designs among which a run chooses, or the errors that each has.
    pub(crate) fn candidates(dir: &ProjectDir, models: &[ModelFiles]) -> Result<Vec<Result<Self>>> {
        Self::of_models(dir, &choice::models(models)?)
    }

    fn of_models(dir: &ProjectDir, models: &[ModelFiles]) -> Result<Vec<Result<Self>>> {
        let (trees, mut designs) = (find::trees(dir)?, Vec::new());
        let mut unknown_root = None;
        for files in models {
            let parsed = match ParsedModel::load(dir, files, &trees) {
                Ok(parsed) => parsed,
                Err(errors) => {
                    designs.push(Err(errors));
                    continue;
                }
            };
            let model = parsed.any();
            let roots = dir.manifest.system.clone().map_or(model.roots(), |root| vec![root]);
            if roots.is_empty() {
                bail!(
                    help = "a root is a `System` with a `Processor` part of its own",
                    "the model in {} has no root system",
                    files.name
                );
            }
            for root in roots {
                match Self::new(dir, &parsed, &root, &trees) {
                    Err(errors) if !model.has_root(&root) => unknown_root = Some(errors),
                    design => designs.push(design),
                }
            }
        }
        match unknown_root {
            Some(errors) if designs.is_empty() => Err(errors),
            _ => Ok(designs),
        }
    }

    fn new(dir: &ProjectDir, parsed: &ParsedModel, root: &str, trees: &[Tree]) -> Result<Self> {
        let models = parsed.by_length.iter();
        let mut systems =
            BTreeMap::from_iter(models.map(|(&at, model)| (at, model.instantiate(root))));
        // The length of strings affects only whether a `Data_Size` is right. So any system that
        // instantiates will do for choosing the tree.
        let chosen = systems.values().flatten().next().and_then(|system| {
            let has_drifted = |tree: &Tree| {
                let system = string_length(dir, Some(tree)).ok().and_then(|at| systems.get(&at));
                let drift = system.and_then(|it| drift::between(dir, it.as_ref().ok()?, tree).ok());
                drift.is_none_or(|differences| !differences.is_empty())
            };
            choice::tree(dir, system, trees, has_drifted)
        });
        let (tree, rival) = chosen.unzip();
        let own = systems.remove(&string_length(dir, tree)?);
        let system = own.or_else(|| systems.into_values().next()).expect("there is a reading")?;
        let surplus = tree.map(|tree| drift::surplus_threads(&system, &dir.manifest, tree));
        Ok(Self {
            model: parsed.files.clone(),
            root: root.to_owned(),
            tree: tree.cloned(),
            schedule: "the model".to_owned(),
            caveats: unshippable_threads(&system),
            mismatch: tree.map(|tree| Mismatch::of(dir, &system, tree)).unwrap_or_default(),
            surplus_threads: surplus.transpose()?.unwrap_or(0),
            rival: rival.flatten().cloned(),
            system,
        })
    }

    /// Checks the system against the manifest and the tree, and replaces the model's schedule by
    /// the manifest's or the tree's.
    pub fn apply(&mut self, dir: &ProjectDir) -> Result<()> {
        let names = || self.system.threads.iter().map(|thread| thread.name.as_str());
        if let Some(name) = dir.manifest.threads.keys().find(|&key| names().all(|name| name != key))
        {
            let all = format!("the threads are {}", Vec::from_iter(names()).join(", "));
            let (file, root) = (manifest::FILE, &self.root);
            bail!(
                help = suggest(name, names(), &all),
                "{file} names {name}, which is no thread of {root}"
            );
        }
        let differences = match &self.tree {
            Some(tree) => drift::between(dir, &self.system, tree)?,
            None => Vec::new(),
        };
        self.caveats.extend(drift::judge(dir, &differences)?);
        let description = self.tree.as_ref().map(Tree::description).transpose()?;
        // With a generated tree, the check for drift has already compared the ports' types.
        if !description.as_ref().is_some_and(|it| it.is_generated) {
            self.caveats.extend(untyped_ports(dir, &self.system));
        }
        self.take_schedule(dir, description)
    }

    fn take_schedule(&mut self, dir: &ProjectDir, description: Option<Description>) -> Result<()> {
        let in_tree = description.and_then(|it| schedule::of_tree(it, &self.system, &dir.manifest));
        let in_manifest = dir.manifest.schedule.as_ref().map(|entries| {
            (dir.root.join(manifest::FILE), schedule::of_manifest(entries, &self.system))
        });
        if let (Some((_, Ok(ours))), Some((file, theirs))) = (&in_manifest, &in_tree) {
            let order = |slots: &[Slot]| Vec::from_iter(slots.iter().filter_map(|it| it.thread));
            if !theirs.as_ref().is_ok_and(|theirs| order(theirs) == order(ours)) {
                let (ours, theirs) = (manifest::FILE, dir.relative(file).display());
                let what = format!("the schedule in {ours} replaces that in {theirs}, which ships");
                self.caveats.push(Caveat::new(CaveatKind::NotAsShipped, what));
            }
        }
        if let Some((file, slots)) = in_manifest.or(in_tree) {
            self.schedule = dir.relative(&file).display().to_string();
            let why = || format!("the schedule in {} cannot be used", self.schedule);
            self.system.schedule = slots.wrap_err_with(why)?;
        }
        Ok(())
    }

    /// The tests in its tree, or else in the project's own folder.
    pub(crate) fn tests(&self, dir: &ProjectDir) -> Option<PathBuf> {
        let places = self.tree.iter().map(Tree::tests).chain([dir.root.join("tests.rs")]);
        places.into_iter().find(|file| file.exists())
    }
}

impl ParsedModel {
    fn load(dir: &ProjectDir, files: &ModelFiles, trees: &[Tree]) -> Result<Self> {
        let trees = trees.iter().map(Some).chain(trees.is_empty().then_some(None));
        // Record the files as inputs, so that a build can check that they have not changed. Errors
        // are ignored here, since `Model::load` reports them.
        let regular = files.files.iter().filter(|file| file.is_file());
        regular.for_each(|file| _ = dir.inputs.read_text(file));
        let mut by_length = BTreeMap::new();
        for length in trees.map(|tree| string_length(dir, tree)) {
            let length = length?;
            if let Entry::Vacant(entry) = by_length.entry(length) {
                let options =
                    length.map_or_else(Options::default, |string_length| Options { string_length });
                entry.insert(Model::load(&files.files, &options)?);
            }
        }
        Ok(Self { files: files.clone(), by_length })
    }

    fn any(&self) -> &Model {
        self.by_length.values().next().expect("a model is read at least once")
    }
}

/// The length of strings that the manifest gives, or else the tree.
fn string_length(dir: &ProjectDir, tree: Option<&Tree>) -> Result<Option<usize>> {
    match (dir.manifest.string_length, tree) {
        (None, Some(tree)) => tree.string_length(),
        (length, _) => Ok(length),
    }
}

/// A caveat for each port whose type is written in a way that HAMR does not read.
fn untyped_ports(dir: &ProjectDir, system: &System) -> Vec<Caveat> {
    let unread = system.warnings.iter().filter(|warning| warning.is_unread_type);
    Vec::from_iter(unread.map(|Warning { location, .. }| {
        let (file, line) = (dir.relative(&location.file).display(), location.line);
        let what = format!("{file}:{line}: this port has its type here, but none in HAMR");
        Caveat::new(CaveatKind::NotAsShipped, what)
    }))
}

fn unshippable_threads(system: &System) -> Vec<Caveat> {
    let threads = system.threads.iter();
    threads
        .filter(|it| it.language == Language::Rust && it.dispatch == Dispatch::Sporadic)
        .map(|thread| {
            let name = &thread.name;
            let what = format!("{name} is a sporadic Rust thread, which HAMR cannot generate");
            Caveat::new(CaveatKind::NotAsShipped, what)
        })
        .collect()
}
