//! The model, the root system and the tree that belong together.

mod choice;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::PathBuf;

use choice::Misfit;
use hyperstep_model::{Dispatch, Language, Model, Options, Slot, System, Warning, suggest};
use hyperstep_verdict::{Caveat, CaveatKind};
use miette::{Result, WrapErr, bail};

use super::site::{ModelFiles, Site};
use super::tree::{Description, Tree};
use super::{drift, manifest, schedule};
use crate::output::{status, warning};

/// One root system, with the tree that suits it best.
pub struct Design {
    pub model: ModelFiles,
    /// The root, as `--system` names it.
    pub root: String,
    pub system: System,
    pub tree: Option<Tree>,
    /// Where the schedule comes from.
    pub schedule: String,
    /// What neither a run nor a proof of it checks.
    pub caveats: Vec<Caveat>,
    misfit: Misfit,
    /// How many threads its tree has that it has not.
    surplus_threads: usize,
    /// Another tree that may be the one that is meant.
    rival: Option<Tree>,
}

/// One model, parsed for each length of strings that is in question. That length is an option of
/// HAMR's, which only a tree records.
struct Readings {
    files: ModelFiles,
    by_length: BTreeMap<Option<usize>, Model>,
}

impl Design {
    /// Each root of each model that the site leaves open, or why it does not check. Only those
    /// that a tree was generated from have that tree.
    pub fn all(site: &Site) -> Result<Vec<Result<Self>>> {
        let models = site.models()?;
        let mut all = Self::of_models(site, &models)?;
        let (copies, designs): (Vec<_>, Vec<_>) =
            all.iter_mut().flatten().partition(|design| choice::is_copy(&design.model, &models));
        let owners = choice::own_their_trees(&Vec::from_iter(designs.iter().map(|it| &**it)));
        let others = designs.into_iter().zip(owners).filter(|it| !it.1).map(|it| it.0);
        others.chain(copies).for_each(|design| design.tree = None);
        Ok(all)
    }

    /// The one design that is to be run. It has the schedule that the user ships.
    pub fn choose(site: &Site) -> Result<Self> {
        let all = Self::of_models(site, &choice::models(&site.models()?)?)?;
        let has_several = all.len() > 1;
        // One that does not check may be the one that the user means.
        let designs = match all.into_iter().collect::<Result<Vec<_>>>() {
            Err(errors) if has_several => {
                status("Note", "--model and --system leave the other models and roots unchecked");
                Err(errors)
            }
            designs => designs,
        }?;
        let mut best = choice::design(site, designs)?;
        best.apply(site)?;
        Ok(best)
    }

    fn of_models(site: &Site, models: &[ModelFiles]) -> Result<Vec<Result<Self>>> {
        let (trees, mut designs) = (site.trees()?, Vec::new());
        let mut unknown_root = None;
        for files in models {
            let readings = match Readings::load(site, files, &trees) {
                Ok(readings) => readings,
                Err(errors) => {
                    designs.push(Err(errors));
                    continue;
                }
            };
            let model = readings.any();
            let roots = site.manifest.system.clone().map_or(model.roots(), |root| vec![root]);
            if roots.is_empty() {
                bail!(
                    help = "a root is a `System` with a `Processor` part of its own",
                    "the model in {} has no root system",
                    files.name
                );
            }
            for root in roots {
                match Self::new(site, &readings, &root, &trees) {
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

    fn new(site: &Site, readings: &Readings, root: &str, trees: &[Tree]) -> Result<Self> {
        let models = readings.by_length.iter();
        let mut systems =
            BTreeMap::from_iter(models.map(|(&at, model)| (at, model.instantiate(root))));
        // Only a `Data_Size` can be right for one length and wrong for another.
        let chosen = systems.values().flatten().next().and_then(|system| {
            let has_drifted = |tree: &Tree| {
                let system = string_length(site, Some(tree)).ok().and_then(|at| systems.get(&at));
                let drift =
                    system.and_then(|it| drift::between(site, it.as_ref().ok()?, tree).ok());
                drift.is_none_or(|differences| !differences.is_empty())
            };
            choice::tree(site, system, trees, has_drifted)
        });
        let (tree, rival) = chosen.unzip();
        let own = systems.remove(&string_length(site, tree)?);
        let system = own.or_else(|| systems.into_values().next()).expect("there is a reading")?;
        let surplus = tree.map(|tree| drift::surplus_threads(&system, &site.manifest, tree));
        Ok(Self {
            model: readings.files.clone(),
            root: root.to_owned(),
            tree: tree.cloned(),
            schedule: "the model".to_owned(),
            caveats: unshippable_threads(&system),
            misfit: tree.map(|tree| Misfit::of(site, &system, tree)).unwrap_or_default(),
            surplus_threads: surplus.transpose()?.unwrap_or(0),
            rival: rival.flatten().cloned(),
            system,
        })
    }

    /// Checks the system against the manifest and the tree, and takes over the schedule that ships.
    pub fn apply(&mut self, site: &Site) -> Result<()> {
        let names = || self.system.threads.iter().map(|thread| thread.name.as_str());
        if let Some(name) =
            site.manifest.threads.keys().find(|&key| names().all(|name| name != key))
        {
            let all = format!("the threads are {}", Vec::from_iter(names()).join(", "));
            let (file, root) = (manifest::FILE, &self.root);
            bail!(
                help = suggest(name, names(), &all),
                "{file} names {name}, which is no thread of {root}"
            );
        }
        let differences = match &self.tree {
            Some(tree) => drift::between(site, &self.system, tree)?,
            None => Vec::new(),
        };
        // What was chosen, and how HAMR reads it, may be the cause of the drift.
        let allowed = drift::judge(site, &differences).inspect_err(|_| self.introduce(site))?;
        self.caveats.extend(allowed);
        let description = self.tree.as_ref().map(Tree::description).transpose()?;
        // A generated tree's glue shows which types ship, and drift has compared those.
        if !description.as_ref().is_some_and(|it| it.is_generated) {
            self.caveats.extend(untyped_ports(site, &self.system));
        }
        self.take_schedule(site, description)
    }

    fn take_schedule(&mut self, site: &Site, description: Option<Description>) -> Result<()> {
        let in_tree =
            description.and_then(|it| schedule::of_tree(it, &self.system, &site.manifest));
        let in_manifest = site.manifest.schedule.as_ref().map(|entries| {
            (site.root.join(manifest::FILE), schedule::of_manifest(entries, &self.system))
        });
        if let (Some((_, Ok(ours))), Some((file, theirs))) = (&in_manifest, &in_tree) {
            let order = |slots: &[Slot]| Vec::from_iter(slots.iter().filter_map(|it| it.thread));
            if !theirs.as_ref().is_ok_and(|theirs| order(theirs) == order(ours)) {
                let (ours, theirs) = (manifest::FILE, site.relative(file).display());
                let what = format!("the schedule in {ours} replaces that in {theirs}, which ships");
                self.caveats.push(Caveat::new(CaveatKind::NotAsShipped, what));
            }
        }
        if let Some((file, slots)) = in_manifest.or(in_tree) {
            self.schedule = site.relative(&file).display().to_string();
            let why = || format!("the schedule in {} cannot be used", self.schedule);
            self.system.schedule = slots.wrap_err_with(why)?;
        }
        Ok(())
    }

    /// The tests in its tree, or else in the project's own folder.
    pub fn tests(&self, site: &Site) -> Option<PathBuf> {
        let places = self.tree.iter().map(Tree::tests).chain([site.root.join("tests.rs")]);
        places.into_iter().find(|file| file.exists())
    }

    /// Says what was chosen, and where HAMR reads the model otherwise than SysML would.
    pub fn announce(&self, site: &Site) {
        self.introduce(site);
        let slots = self.system.schedule.len();
        status("Schedule", format_args!("{slots} slots, from {}", self.schedule));
    }

    /// As much of the announcement as is known before the schedule is.
    fn introduce(&self, site: &Site) {
        status("System", format_args!("{}, from {}", self.root, self.model.name));
        if let Some(tree) = &self.tree {
            status("Tree", site.relative(&tree.folder).display());
        }
        for Warning { location, message, .. } in &self.system.warnings {
            let file = site.relative(&location.file).display();
            warning(format_args!("{file}:{}: {message}", location.line));
        }
    }
}

impl Readings {
    fn load(site: &Site, files: &ModelFiles, trees: &[Tree]) -> Result<Self> {
        let trees = trees.iter().map(Some).chain(trees.is_empty().then_some(None));
        // A build checks that what was read this way is still on the disk. `Model` reports any error.
        let regular = files.files.iter().filter(|file| file.is_file());
        regular.for_each(|file| _ = crate::files::read_text(file));
        let mut by_length = BTreeMap::new();
        for length in trees.map(|tree| string_length(site, tree)) {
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
fn string_length(site: &Site, tree: Option<&Tree>) -> Result<Option<usize>> {
    match (site.manifest.string_length, tree) {
        (None, Some(tree)) => tree.string_length(),
        (length, _) => Ok(length),
    }
}

fn untyped_ports(site: &Site, system: &System) -> Vec<Caveat> {
    let unread = system.warnings.iter().filter(|warning| warning.is_unread_type);
    Vec::from_iter(unread.map(|Warning { location, .. }| {
        let (file, line) = (site.relative(&location.file).display(), location.line);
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
