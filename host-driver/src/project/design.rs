//! Chooses the model, the root system and the tree that belong together.

use std::path::PathBuf;

use hyperstep_model::{Model, Options, System, Warning, suggest};
use hyperstep_verdict::Caveat;
use miette::{Result, WrapErr, bail};

use super::manifest;
use super::site::{ModelFiles, Site};
use super::tree::Tree;
use super::{drift, schedule};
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
    /// Where the model and the tree differ.
    pub drift: Vec<String>,
    /// What neither a run nor a proof of it checks.
    pub caveats: Vec<Caveat>,
    misfit: Misfit,
    /// Another tree that suits it as well.
    rival: Option<Tree>,
}

/// What speaks against a choice, the weightiest first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Misfit {
    /// Smoke tests must never run in place of the user's own, even if those cannot be built.
    lacks_tests: bool,
    threads_without_code: usize,
    is_skeleton: bool,
    has_drifted: bool,
    is_not_mcs: bool,
    is_twin: bool,
}

impl Design {
    /// Each root of each model that the site leaves open, or why it does not check.
    pub fn all(site: &Site) -> Result<Vec<Result<Self>>> {
        let (trees, mut designs) = (site.trees()?, Vec::new());
        let mut unknown_root = None;
        for files in site.models()? {
            let model = match load(&files, site.manifest.string_length) {
                Ok(model) => model,
                Err(errors) => {
                    designs.push(Err(errors));
                    continue;
                }
            };
            let roots = site.manifest.system.clone().map_or(model.roots(), |root| vec![root]);
            if roots.is_empty() {
                bail!(
                    help = "a root is a `System` with a `Processor` part of its own",
                    "the model in {} has no root system",
                    files.name
                );
            }
            for root in roots {
                match model.instantiate(&root) {
                    Ok(system) => designs.push(Self::new(site, &files, root, system, &trees)),
                    Err(errors) if model.has_root(&root) => designs.push(Err(errors.into())),
                    Err(errors) => unknown_root = Some(errors),
                }
            }
        }
        match unknown_root {
            Some(errors) if designs.is_empty() => Err(errors.into()),
            _ => Ok(designs),
        }
    }

    /// The one design that is to be run. It has the schedule that the user ships.
    pub fn choose(site: &Site) -> Result<Self> {
        let all = Self::all(site)?;
        let has_several = all.len() > 1;
        // One that does not check may be the one that the user means.
        let mut designs = match all.into_iter().collect::<Result<Vec<_>>>() {
            Err(errors) if has_several => {
                status("Note", "--model and --system leave the other models and roots unchecked");
                Err(errors)
            }
            designs => designs,
        }?;
        designs.sort_by_key(|design| design.misfit);
        let mut best = designs.remove(0);
        designs.retain(|other| other.misfit == best.misfit);
        if let Some(other) = designs.iter().find(|other| other.model.name != best.model.name) {
            let (first, second) = (&best.model.name, &other.model.name);
            bail!(help = "name one with --model", "the model may be {first} or {second}");
        }
        if !designs.is_empty() {
            let others: Vec<_> = designs.iter().map(|other| other.root.as_str()).collect();
            let (first, others) = (&best.root, others.join(" or "));
            bail!(help = "name one with --system", "the root system may be {first} or {others}");
        }
        if let (Some(first), Some(second)) = (&best.tree, &best.rival) {
            let [first, second] = [first, second].map(|tree| site.relative(&tree.folder).display());
            bail!(help = "name one with --tree", "the tree may be {first} or {second}");
        }
        best.apply(site)?;
        Ok(best)
    }

    fn new(
        site: &Site,
        model: &ModelFiles,
        root: String,
        mut system: System,
        trees: &[Tree],
    ) -> Result<Self> {
        let mut fits = Vec::new();
        for tree in trees {
            let drift = drift::between(&system, tree, &site.manifest)?;
            let lacks_code = |thread: &&hyperstep_model::Thread| {
                site.manifest.thread(&thread.name).needs_tree()
                    && tree.language(site.manifest.code_name(&thread.name)) != Some(thread.language)
            };
            let misfit = Misfit {
                lacks_tests: !tree.tests().exists(),
                threads_without_code: system.threads.iter().filter(lacks_code).count(),
                is_skeleton: tree.is_skeleton(),
                has_drifted: !drift.is_empty(),
                is_not_mcs: !tree.is_mcs(),
                is_twin: model.is_twin,
            };
            fits.push((misfit, tree, drift));
        }
        fits.sort_by_key(|fit| fit.0);
        let treeless = Misfit { is_twin: model.is_twin, ..Misfit::default() };
        let (misfit, tree, drift) = match fits.first() {
            Some((misfit, tree, drift)) => (*misfit, Some((*tree).clone()), drift.clone()),
            None => (treeless, None, Vec::new()),
        };
        let rival = fits.get(1).filter(|fit| fit.0 == misfit).map(|fit| fit.1.clone());

        // A string's length is an option of HAMR's, which only the tree records.
        if let (None, Some(tree)) = (site.manifest.string_length, &tree)
            && let length @ Some(_) = drift::string_length(tree)?
        {
            system = load(model, length)?.instantiate(&root)?;
        }
        let (model, schedule) = (model.clone(), "the model".to_owned());
        Ok(Self { model, root, system, tree, schedule, drift, caveats: Vec::new(), misfit, rival })
    }

    /// Whether its tree has code for every thread.
    pub fn fits_its_tree(&self) -> bool {
        self.misfit.threads_without_code == 0
    }

    /// Checks the manifest's names against the system, and takes over the schedule that ships.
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
        let shipped = match (&site.manifest.schedule, &self.tree) {
            (Some(entries), _) => {
                Some((site.root.join(manifest::FILE), schedule::of_manifest(entries, &self.system)))
            }
            (None, Some(tree)) if self.fits_its_tree() => {
                schedule::of_tree(tree, &self.system, &site.manifest)
            }
            (None, _) => None,
        };
        if let Some((file, slots)) = shipped {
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

    /// Says what was chosen.
    pub fn announce(&self, site: &Site) {
        status("System", format_args!("{}, from {}", self.root, self.model.name));
        if let Some(tree) = &self.tree {
            status("Tree", site.relative(&tree.folder).display());
        }
        let slots = self.system.schedule.len();
        status("Schedule", format_args!("{slots} slots, from {}", self.schedule));
        for Warning { location, message } in &self.system.warnings {
            let file = site.relative(&location.file).display();
            warning(format_args!("{file}:{}: {message}", location.line));
        }
        self.drift.iter().for_each(warning);
    }
}

fn load(model: &ModelFiles, string_length: Option<usize>) -> Result<Model> {
    let options =
        string_length.map_or_else(Options::default, |string_length| Options { string_length });
    Ok(Model::load(&model.files, &options)?)
}
