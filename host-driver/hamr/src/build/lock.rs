//! Builds the versions that the threads' own `Cargo.lock` files name, or says where it could not.
//!
//! The threads are built together, so two that lock one crate at compatible versions cannot both
//! have theirs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use cargo_metadata::semver::Version;
use hyperstep_image::cargo::Workspace;
use hyperstep_model::ThreadId;
use hyperstep_support::{Inputs, files, tool};
use hyperstep_verdict::{Caveat, CaveatKind};
use miette::Result;
use serde::Deserialize;

use super::{BuildContext, members};
use crate::crates::{Crate, Origin};
use crate::project::Code;

const FILE: &str = "Cargo.lock";

#[derive(Debug, Deserialize)]
struct Lock {
    #[serde(default)]
    package: Vec<Package>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
struct Package {
    name: String,
    version: Version,
    /// Where it comes from. `None` for a crate in a folder. A Git source ends in `#` and a commit.
    source: Option<String>,
    /// Each is a name, then a version if the name is not enough, and then a source in brackets.
    #[serde(default)]
    dependencies: Vec<String>,
}

/// One thread's own lock file.
#[derive(Debug)]
pub struct ThreadLock {
    thread: ThreadId,
    file: PathBuf,
    lock: Lock,
}

impl Package {
    /// The crate's name as the user's code spells it, without the prefixes that the generated
    /// workspace adds.
    fn crate_name(&self) -> String {
        members::original_name(&self.name).unwrap_or(&self.name).replace('-', "_")
    }

    fn commit(&self) -> Option<&str> {
        Some(self.source.as_ref()?.split_once('#')?.1)
    }

    /// The version's range of semver compatibility. Cargo builds only one version from each.
    fn series(&self) -> (u64, u64, u64) {
        match self.version {
            Version { major: 0, minor: 0, patch, .. } => (0, 0, patch),
            Version { major: 0, minor, .. } => (0, minor, 0),
            Version { major, .. } => (major, 0, 0),
        }
    }

    fn is_same(&self, other: &Self) -> bool {
        self.source == other.source && (self.source.is_none() || self.version == other.version)
    }

    fn describe(&self) -> String {
        match (&self.source, self.commit()) {
            (None, _) => "a local copy".to_owned(),
            (_, Some(commit)) => format!("{} at commit {commit:.8}", self.version),
            (_, None) => self.version.to_string(),
        }
    }
}

impl Lock {
    /// The packages that an entry of `dependencies` may mean.
    fn named<'a>(&'a self, entry: &'a str) -> impl Iterator<Item = &'a Package> {
        let mut words = entry.split(' ');
        let (name, version) = (words.next(), words.next());
        self.package.iter().filter(move |package| {
            name == Some(&package.name)
                && version.is_none_or(|it| package.version.to_string() == it)
        })
    }

    /// The packages that `member` depends on, directly or not. It leaves out Hyperstep's crates,
    /// the `data` crate, and the dependencies of Verus's crates.
    fn needs<'a>(&'a self, member: &'a str, data: &str) -> BTreeSet<&'a Package> {
        let (mut found, mut next) = (BTreeSet::new(), Vec::from_iter(self.named(member)));
        while let Some(package) = next.pop() {
            let is_own = package.name == data || package.name.starts_with("hyperstep-");
            if !is_own && found.insert(package) && !Origin::is_verus(&package.name) {
                next.extend(package.dependencies.iter().flat_map(|entry| self.named(entry)));
            }
        }
        found
    }

    /// The package that this file locks in place of `built`. `None` if it locks `built` itself, or
    /// nothing of that name.
    fn in_place_of(&self, built: &Package) -> Option<&Package> {
        let name = built.crate_name();
        let locked = self.package.iter().filter(|package| package.crate_name() == name);
        if locked.clone().any(|package| package.is_same(built)) {
            return None;
        }
        locked.max_by_key(|package| (package.series() == built.series(), &package.version))
    }
}

/// The lock file of a thread's crate, or of the workspace that the crate is in.
fn find(thread: ThreadId, own: &Crate, inputs: &Inputs) -> Result<Option<ThreadLock>> {
    let Some(folder) = &own.folder else { return Ok(None) };
    inputs.note_file(&folder.join(FILE));
    let workspaces = folder.ancestors().filter(|folder| folder.join("Cargo.toml").is_file());
    for file in workspaces.map(|folder| folder.join(FILE)).filter(|file| file.is_file()) {
        let lock: Lock = inputs.read_toml(&file)?;
        let is_thread = |it: &Package| it.source.is_none() && it.crate_name() == own.name;
        if file.parent() == Some(folder) || lock.package.iter().any(is_thread) {
            return Ok(Some(ThreadLock { thread, file, lock }));
        }
    }
    Ok(None)
}

/// A crate that is built at another version than a thread has locked.
struct Difference<'a> {
    owner: &'a ThreadLock,
    built: Package,
    locked: &'a Package,
}

impl BuildContext<'_> {
    pub(super) fn thread_locks(&self) -> Result<Vec<ThreadLock>> {
        let threads = self.project.threads.iter().enumerate();
        let locks = threads.filter_map(|(index, code)| match code {
            Code::Rust(_, own) => find(ThreadId(index), own, &self.builder.cx.inputs).transpose(),
            Code::C(_) => None,
        });
        locks.collect()
    }

    fn differences<'a>(
        &self,
        workspace: &Workspace<'_>,
        locks: &'a [ThreadLock],
    ) -> Result<Vec<Difference<'a>>> {
        if locks.is_empty() {
            return Ok(Vec::new());
        }
        let resolved: Lock = self.builder.cx.inputs.read_toml(&workspace.lock_file())?;
        let mut differences = Vec::new();
        for owner in locks {
            let member = workspace.package(&members::thread_member(self.project, owner.thread));
            let needs = resolved.needs(&member, &workspace.package("data"));
            differences.extend(needs.into_iter().filter_map(|built| {
                let locked = owner.lock.in_place_of(built)?;
                Some(Difference { owner, built: built.clone(), locked })
            }));
        }
        Ok(differences)
    }

    /// Moves the workspace's lock file to the threads' versions, as far as Cargo allows.
    pub(super) fn apply_locks(
        &self,
        workspace: &Workspace<'_>,
        locks: &[ThreadLock],
    ) -> Result<()> {
        let note = workspace.folder.join("Cargo.lock.threads");
        let manifests = Vec::from_iter(workspace.manifests().map(|file| self.builder.hash(file)));
        let runtime: &Path = &self.builder.runtime;
        let wanted = match locks {
            [] => String::new(),
            _ => {
                blake3::hash(format!("{runtime:?} {manifests:?} {locks:?}").as_bytes()).to_string()
            }
        };
        if std::fs::read_to_string(&note).unwrap_or_default() == wanted {
            return Ok(());
        }
        files::write(&note, "unfinished")?;
        workspace.reset_lock()?;
        tool::run(workspace.cargo("update")?.arg("--workspace"), "choosing the crates' versions")?;

        // One crate may keep another from moving until it has moved itself. So after each success,
        // the refused ones are tried again.
        let (mut moved, mut refused) = (BTreeSet::new(), BTreeSet::new());
        while let Some(Difference { built, locked, .. }) =
            self.differences(workspace, locks)?.into_iter().find(|it| {
                let can_move = it.built.source.is_some() && it.locked.source.is_some();
                let was_tried = moved.contains(it.locked) || refused.contains(it.locked);
                can_move && !was_tried && !Origin::is_verus(&it.locked.name)
            })
        {
            self.builder
                .progress
                .status("Locking", format_args!("{} {}", locked.name, locked.describe()));
            let precise = locked.commit().map_or_else(|| locked.version.to_string(), str::to_owned);
            let mut update = workspace.cargo("update")?;
            update.arg(format!("--precise={precise}"));
            update.arg("--").arg(format!("{}@{}", built.name, built.version));
            // A crate that cannot be moved is reported later, as a caveat.
            if tool::run(&mut update, "locking a crate").is_ok() {
                moved.insert(locked);
                refused.clear();
            } else {
                refused.insert(locked);
            }
        }
        files::write(&note, wanted)
    }

    /// A caveat for each crate that was not built at the version that a thread has locked.
    pub(super) fn lock_caveats(
        &self,
        workspace: &Workspace<'_>,
        locks: &[ThreadLock],
    ) -> Result<Vec<Caveat>> {
        let caveat = |Difference { owner, built, locked }| {
            let (thread, file) = (&self.project.system[owner.thread].name, &owner.file);
            let what = format!(
                "{thread} was built with {} ({}), and {} has {}",
                locked.name,
                built.describe(),
                self.project.relative(file).display(),
                locked.describe()
            );
            Caveat::new(CaveatKind::NotAsShipped, what)
        };
        // A crate that the manifest replaces has a caveat already.
        let is_kept = |it: &Difference| !self.project.crates.replaced.contains(&it.locked.name);
        Ok(self.differences(workspace, locks)?.into_iter().filter(is_kept).map(caveat).collect())
    }
}
