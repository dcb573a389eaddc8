//! Which tree, model and root are meant, where a project has several.
//!
//! Once the user edits a model, an old copy of it matches an old tree better than the original
//! does. So a folder that may be a copy is never chosen for fitting well, and drift never decides
//! among models or roots.

use hyperstep_model::System;
use hyperstep_project::ProjectDir;
use miette::{Result, bail};

use super::Design;
use crate::find::ModelFiles;
use crate::folder_kind::FolderKind;
use crate::tree::Tree;

/// How badly a tree fits a system. The fields are compared in order, and the least mismatch wins.
/// Drift only breaks ties.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mismatch {
    /// This comes first so that smoke tests never run in place of the user's own, even if those
    /// cannot be built.
    lacks_tests: bool,
    threads_without_code: usize,
    /// How many of the threads without code are in the tree, but in the other language.
    threads_in_other_language: usize,
}

impl Mismatch {
    pub fn of(dir: &ProjectDir, system: &System, tree: &Tree) -> Self {
        let mut mismatch = Self { lacks_tests: !tree.tests().exists(), ..Self::default() };
        for thread in system.threads.iter().filter(|it| dir.manifest.thread(&it.name).needs_tree())
        {
            let found = tree.language(dir.manifest.code_name(&thread.name));
            mismatch.threads_without_code += usize::from(found != Some(thread.language));
            mismatch.threads_in_other_language +=
                usize::from(found.is_some_and(|found| found != thread.language));
        }
        mismatch
    }
}

/// The tree that suits a system best, and any other that suits it as well.
pub fn tree<'a>(
    dir: &ProjectDir,
    system: &System,
    trees: &'a [Tree],
    has_drifted: impl Fn(&Tree) -> bool,
) -> Option<(&'a Tree, Option<&'a Tree>)> {
    let (skeletons, full): (Vec<_>, Vec<_>) = trees.iter().partition(|tree| tree.is_skeleton());
    let trees = if full.is_empty() { skeletons } else { full };
    let (copies, usual): (Vec<_>, Vec<_>) =
        trees.into_iter().partition(|it| it.kind() == FolderKind::PossibleCopy);
    let mismatch = |tree: &Tree| Mismatch::of(dir, system, tree);
    let mut best = least(usual, |tree| mismatch(tree));
    best = least(best, |tree| has_drifted(tree));
    best = least(best, |tree| !tree.is_mcs());
    let Some(&first) = best.first() else {
        return Some((copies.first()?, copies.get(1).copied()));
    };
    let rank = |tree: &Tree| (mismatch(tree), !tree.is_mcs());
    let as_good = || copies.into_iter().find(|copy| rank(copy) <= rank(first));
    Some((first, best.get(1).copied().or_else(as_good)))
}

/// Whether a model is taken for a copy of another of `all`.
pub fn is_copy(model: &ModelFiles, all: &[ModelFiles]) -> bool {
    model.kind == FolderKind::PossibleCopy && all.iter().any(|it| it.kind == FolderKind::Usual)
}

/// The models among which a run chooses. It fails if the choice is ambiguous: trees can later
/// decide between a model and its variant, but not between any others.
pub fn models(all: &[ModelFiles]) -> Result<Vec<ModelFiles>> {
    let open = Vec::from_iter(all.iter().filter(|model| !is_copy(model, all)));
    let with = |kind| open.iter().filter(|model| model.kind == kind).count();
    match open[..] {
        [first, second, ..]
            if with(FolderKind::Usual) > 1 || with(FolderKind::PossibleCopy) > 0 =>
        {
            two_models(first, second)
        }
        _ => Ok(open.into_iter().cloned().collect()),
    }
}

fn two_models<T>(first: &ModelFiles, second: &ModelFiles) -> Result<T> {
    bail!(help = "name one with --model", "the model may be {} or {}", first.name, second.name)
}

/// Chooses one among the designs of the [`models`], or fails if the choice is ambiguous.
pub fn design(dir: &ProjectDir, designs: Vec<Design>) -> Result<Design> {
    let owners = own_their_trees(&Vec::from_iter(&designs));
    let designs = designs.into_iter().zip(owners).filter(|it| it.1).map(|it| it.0);
    let mut designs = least(designs.collect(), |design| design.model.kind);
    if let Some(other) = designs.iter().find(|other| other.model.name != designs[0].model.name) {
        return two_models(&designs[0].model, &other.model);
    }
    designs = least(designs, |design| design.mismatch);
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
    // Among the roots of one model, the tree belongs to the one whose threads match it best.
    let is_best_root = |design: &Design| {
        let unmatched = |it: &Design| it.mismatch.threads_without_code + it.surplus_threads;
        let mut siblings = designs.iter().filter(|other| other.model.name == design.model.name);
        siblings.all(|other| unmatched(design) <= unmatched(other))
    };
    let roots = Vec::from_iter(designs.iter().filter(|design| is_best_root(design)));
    // A variant gets the tree only if the tree has all the variant's threads in the right languages, and
    // has one of the usual model's in the wrong language. If any better fit counted, each edit of
    // the usual model would hand its tree to the variant.
    let rank = |it: &Design| match it.model.kind {
        FolderKind::Usual => (it.mismatch.threads_in_other_language > 0, FolderKind::Usual),
        other => (it.mismatch.threads_without_code > 0, other),
    };
    let owns = |design: &&Design| {
        let mut rivals = roots.iter().filter(|other| other.tree == design.tree);
        is_best_root(design) && rivals.all(|other| rank(design) <= rank(other))
    };
    designs.iter().map(owns).collect()
}

/// The items with the least key. The key of a lone item is not computed.
fn least<T, K: Ord>(items: Vec<T>, key: impl Fn(&T) -> K) -> Vec<T> {
    if items.len() < 2 {
        return items;
    }
    let keys = Vec::from_iter(items.iter().map(key));
    let least = keys.iter().min();
    items.into_iter().zip(&keys).filter(|&(_, key)| Some(key) == least).map(|it| it.0).collect()
}
