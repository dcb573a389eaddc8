//! Which tree, model and root are meant, where a project has several.
//!
//! A copy matches its contemporaries better than the original does once that is edited. So a good
//! fit never speaks for a folder that may be a copy, and drift never decides among models or roots.

use hyperstep_model::System;
use miette::{Result, bail};

use super::Design;
use crate::dir::{ModelFiles, ProjectDir};
use crate::standing::Standing;
use crate::tree::Tree;

/// What speaks against a tree for a system, the weightiest first. Drift comes next.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Misfit {
    /// Smoke tests must never run in place of the user's own, even if those cannot be built.
    lacks_tests: bool,
    threads_without_code: usize,
    /// Those of them that the tree has in the other language.
    threads_in_other_language: usize,
}

impl Misfit {
    pub fn of(dir: &ProjectDir, system: &System, tree: &Tree) -> Self {
        let mut misfit = Self { lacks_tests: !tree.tests().exists(), ..Self::default() };
        for thread in system.threads.iter().filter(|it| dir.manifest.thread(&it.name).needs_tree())
        {
            let found = tree.language(dir.manifest.code_name(&thread.name));
            misfit.threads_without_code += usize::from(found != Some(thread.language));
            misfit.threads_in_other_language +=
                usize::from(found.is_some_and(|found| found != thread.language));
        }
        misfit
    }
}

/// The tree that suits a system best, and one that leaves that in doubt.
pub fn tree<'a>(
    dir: &ProjectDir,
    system: &System,
    trees: &'a [Tree],
    has_drifted: impl Fn(&Tree) -> bool,
) -> Option<(&'a Tree, Option<&'a Tree>)> {
    let (skeletons, full): (Vec<_>, Vec<_>) = trees.iter().partition(|tree| tree.is_skeleton());
    let trees = if full.is_empty() { skeletons } else { full };
    let (copies, usual): (Vec<_>, Vec<_>) =
        trees.into_iter().partition(|it| it.standing() == Standing::Doubtful);
    let misfit = |tree: &Tree| Misfit::of(dir, system, tree);
    let mut best = least(usual, |tree| misfit(tree));
    best = least(best, |tree| has_drifted(tree));
    best = least(best, |tree| !tree.is_mcs());
    let Some(&first) = best.first() else {
        return Some((copies.first()?, copies.get(1).copied()));
    };
    let rank = |tree: &Tree| (misfit(tree), !tree.is_mcs());
    let as_good = || copies.into_iter().find(|copy| rank(copy) <= rank(first));
    Some((first, best.get(1).copied().or_else(as_good)))
}

/// Whether a model is taken for a copy of another of `all`.
pub fn is_copy(model: &ModelFiles, all: &[ModelFiles]) -> bool {
    model.standing == Standing::Doubtful && all.iter().any(|it| it.standing == Standing::Usual)
}

/// The models that a run may be of. Their trees can tell only a twin from another model.
pub fn models(all: &[ModelFiles]) -> Result<Vec<ModelFiles>> {
    let open = Vec::from_iter(all.iter().filter(|model| !is_copy(model, all)));
    let with = |standing| open.iter().filter(|model| model.standing == standing).count();
    match open[..] {
        [first, second, ..] if with(Standing::Usual) > 1 || with(Standing::Doubtful) > 0 => {
            two_models(first, second)
        }
        _ => Ok(open.into_iter().cloned().collect()),
    }
}

fn two_models<T>(first: &ModelFiles, second: &ModelFiles) -> Result<T> {
    bail!(help = "name one with --model", "the model may be {} or {}", first.name, second.name)
}

/// The one design that is meant, among those of the [`models`].
pub fn design(dir: &ProjectDir, designs: Vec<Design>) -> Result<Design> {
    let owners = own_their_trees(&Vec::from_iter(&designs));
    let designs = designs.into_iter().zip(owners).filter(|it| it.1).map(|it| it.0);
    let mut designs = least(designs.collect(), |design| design.model.standing);
    if let Some(other) = designs.iter().find(|other| other.model.name != designs[0].model.name) {
        return two_models(&designs[0].model, &other.model);
    }
    designs = least(designs, |design| design.misfit);
    let best = designs.remove(0);
    if !designs.is_empty() {
        let others: Vec<_> = designs.iter().map(|other| other.root.as_str()).collect();
        let (first, others) = (&best.root, others.join(" or "));
        bail!(help = "name one with --system", "the root system may be {first} or {others}");
    }
    if let (Some(first), Some(second)) = (&best.tree, &best.rival) {
        let [first, second] = [first, second].map(|tree| dir.relative(&tree.folder).display());
        bail!(help = "name one with --tree", "the tree may be {first} or {second}");
    }
    Ok(best)
}

/// For each design, whether its tree may have been generated from it, and not from another of
/// them. At least one design is left.
pub fn own_their_trees(designs: &[&Design]) -> Vec<bool> {
    // Among the roots of one model, it is the root with the tree's threads.
    let is_best_root = |design: &Design| {
        let unmatched = |it: &Design| it.misfit.threads_without_code + it.surplus_threads;
        let mut siblings = designs.iter().filter(|other| other.model.name == design.model.name);
        siblings.all(|other| unmatched(design) <= unmatched(other))
    };
    let roots = Vec::from_iter(designs.iter().filter(|design| is_best_root(design)));
    // A twin takes a tree from the usual model only by having all its threads in their languages,
    // where that model has not. If any better fit counted, every edit would hand the tree over.
    let rank = |it: &Design| match it.model.standing {
        Standing::Usual => (it.misfit.threads_in_other_language > 0, Standing::Usual),
        other => (it.misfit.threads_without_code > 0, other),
    };
    let owns = |design: &&Design| {
        let mut rivals = roots.iter().filter(|other| other.tree == design.tree);
        is_best_root(design) && rivals.all(|other| rank(design) <= rank(other))
    };
    designs.iter().map(owns).collect()
}

/// Those with the least key. The key of a lone item is not computed.
fn least<T, K: Ord>(items: Vec<T>, key: impl Fn(&T) -> K) -> Vec<T> {
    if items.len() < 2 {
        return items;
    }
    let keys = Vec::from_iter(items.iter().map(key));
    let least = keys.iter().min();
    items.into_iter().zip(&keys).filter(|&(_, key)| Some(key) == least).map(|it| it.0).collect()
}
