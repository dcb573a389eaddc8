//! The generated Cargo workspace, which joins the user's Rust to Hyperstep's target crates.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use hyperstep_support::files;
use hyperstep_support::tool::CARGO;
use miette::Result;
use toml::{Table, Value, toml};

use super::namespace::Namespace;
use super::profile;
use crate::builder::Builder;

/// The member that has the tests. It is compiled with every check.
pub const CONTROLLER: &str = "test_controller";
/// The name of a root file that is generated.
const ROOT: &str = "lib.rs";

/// A crate's root file.
pub enum Root<'a> {
    /// A file to write, with this text.
    Generated(String),
    /// One of the user's files, where it lies.
    Own(&'a Path),
}

/// What a crate is compiled to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A static library that is linked by itself.
    Unit,
    /// A library that other members use.
    Library,
    /// Procedural macros.
    Macros,
}

/// One crate of the workspace.
pub struct Member<'a> {
    /// Its folder, and its package's name after the workspace's prefix.
    pub name: String,
    /// Its source.
    pub root: Root<'a>,
    /// What it is compiled to.
    pub kind: Kind,
    /// Its `[dependencies]`.
    pub dependencies: Table,
    /// Further dependencies, by the `[target]` that they are for.
    pub platforms: BTreeMap<String, Table>,
    /// Its `[features]`.
    pub features: BTreeMap<String, Vec<String>>,
    /// Its edition of Rust.
    pub edition: &'a str,
    /// The name of its library, if its root sets one with `#![crate_name]`.
    pub library_name: Option<&'a str>,
}

impl<'a> Member<'a> {
    /// A member with no features, in the edition of generated code.
    pub fn new(name: &str, root: Root<'a>, kind: Kind, dependencies: Table) -> Self {
        let (name, (platforms, features)) = (name.to_owned(), Default::default());
        Self {
            name,
            root,
            kind,
            dependencies,
            platforms,
            features,
            edition: "2021",
            library_name: None,
        }
    }
}

/// The workspace of one build. A front end adds members, and then calls [`finish`](Self::finish).
pub struct Workspace<'a> {
    /// The build that the workspace belongs to.
    pub build: &'a Builder<'a>,
    /// The workspace's root folder.
    pub folder: PathBuf,
    /// The user's file of tests, for messages.
    pub(super) tests: Option<PathBuf>,
    /// Every file that was written.
    pub(super) files: Vec<PathBuf>,
    prefix: String,
    /// The members that are units. Only these are listed in the manifest, so the others are built
    /// as dependencies, without default features that no unit asks for.
    pub(super) units: Vec<String>,
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

impl<'a> Workspace<'a> {
    /// Starts a workspace with no members.
    pub fn open(build: &'a Builder<'a>, tests: Option<PathBuf>) -> Result<Self> {
        let output = &build.plan.output;
        let Namespace { prefix } = Namespace::open(&output.join("namespace"), build.cache)?;
        let folder = output.join("crates");
        Ok(Self { build, folder, tests, files: Vec::new(), prefix, units: Vec::new() })
    }

    /// The name of a member's package. Its prefix makes it unique among the projects in the cache.
    pub fn package(&self, member: &str) -> String {
        format!("{}_{member}", self.prefix)
    }

    /// The name that Cargo gives a member's library. The compiler sees it without the namespace.
    pub(super) fn library(&self, member: &str) -> String {
        format!("{member}_{}", self.prefix)
    }

    /// The `Cargo.toml` files that were written.
    pub fn manifests(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().filter(|file| file.ends_with("Cargo.toml"))
    }

    /// Writes a file into the workspace, and returns its full path.
    pub fn write_file(&mut self, path: impl AsRef<Path>, contents: &str) -> Result<PathBuf> {
        let path = self.folder.join(path);
        files::write(&path, contents)?;
        self.files.push(path.clone());
        Ok(path)
    }

    /// The entry by which one member depends on another.
    pub fn member_dependency(&self, member: &str) -> Table {
        let (package, path) = (self.package(member), format!("../{member}"));
        toml! { package = package path = path }
    }

    /// The entry by which a member depends on the target crate in this folder.
    pub fn runtime_crate(&self, folder: &str) -> (String, Table) {
        let name = folder.rsplit('/').next().unwrap_or(folder);
        let path = text(&self.build.runtime.join(folder));
        (format!("hyperstep-{name}"), toml! { path = path })
    }

    /// Dependencies on these members, and on the target crates in these folders.
    pub fn dependencies(&self, members: &[&str], runtime: &[&str]) -> Table {
        let members =
            members.iter().map(|&member| (member.to_owned(), self.member_dependency(member)));
        let runtime = runtime.iter().map(|folder| self.runtime_crate(folder));
        members.chain(runtime).map(|(name, entry)| (name, Value::Table(entry))).collect()
    }

    /// The root file that an earlier build generated for a member.
    pub fn last_root(&self, member: &str) -> Option<String> {
        fs::read_to_string(self.folder.join(member).join(ROOT)).ok()
    }

    /// Writes a member's files.
    pub fn add(&mut self, member: Member<'_>) -> Result<()> {
        let Member { name, root, kind, dependencies, platforms, features, edition, library_name } =
            member;
        let path = match root {
            Root::Generated(source) => text(&self.write_file(format!("{name}/{ROOT}"), &source)?),
            Root::Own(path) => text(path),
        };
        let package = self.package(&name);
        let library = library_name.map_or_else(|| self.library(&name), str::to_owned);
        let mut lib = toml! { name = library path = path };
        lib.extend(match kind {
            Kind::Unit => toml! { crate-type = ["staticlib"] },
            Kind::Library => toml! { crate-type = ["rlib"] },
            Kind::Macros => toml! { proc-macro = true },
        });
        let platforms =
            platforms.into_iter().map(|(cfg, only)| (cfg, toml! { dependencies = only }));
        let platforms = BTreeMap::from_iter(platforms);
        let manifest = toml! {
            dependencies = dependencies
            target = platforms
            features = features
            package = { name = package, edition = edition, build = false }
            lib = lib
            lints = { rust = { non_snake_case = "allow", unexpected_cfgs = "allow" } }
        };
        self.write_file(format!("{name}/Cargo.toml"), &manifest.to_string())?;
        self.units.extend((kind == Kind::Unit).then_some(name));
        Ok(())
    }

    /// Writes the workspace's own manifest, with these `[patch]` tables, and its lock file.
    pub fn finish(&mut self, patches: BTreeMap<String, Table>) -> Result<()> {
        let units = self.units.clone();
        let manifest = toml! {
            workspace = { resolver = "3", members = (units.clone()), default-members = units }
            patch = patches
            profile = (profile::profiles())
        };
        self.write_file("Cargo.toml", &manifest.to_string())?;

        // Cargo adds the project's own crates to the lock file. So the file is kept, and reset only
        // when the runtime changes.
        let (origin, runtime) = (self.folder.join("Cargo.lock.origin"), text(&self.build.runtime));
        if !self.lock_file().exists() || !files::read_text(&origin).is_ok_and(|it| it == runtime) {
            self.reset_lock()?;
            files::write(&origin, runtime)?;
        }
        Ok(())
    }

    /// The path of the workspace's `Cargo.lock`.
    pub fn lock_file(&self) -> PathBuf {
        self.folder.join("Cargo.lock")
    }

    /// Replaces the lock file by Hyperstep's own, which has the versions that it is tested with.
    pub fn reset_lock(&self) -> Result<()> {
        files::write(&self.lock_file(), files::read(&self.build.runtime.join("Cargo.lock"))?)
    }

    /// A Cargo command for this workspace, with flags that the user's settings cannot change.
    pub fn cargo(&self, verb: &str) -> Result<Command> {
        let (cache, manifest) = (self.build.cache, self.folder.join("Cargo.toml"));
        let mut cargo = CARGO.command()?;
        cargo
            .args([verb, "--color=never", "--manifest-path"])
            .arg(&manifest)
            .env("CARGO_BUILD_BUILD_DIR", cache.cargo())
            // Cargo shortens paths below this base. A file has nothing below it, so all stay
            // absolute.
            .env("CARGO_BUILD_DEP_INFO_BASEDIR", &manifest)
            // With its cache on, Cargo would miss a compiler that changed behind the same wrapper.
            .env("CARGO_CACHE_RUSTC_INFO", "0")
            .current_dir(cache.folder());
        profile::fix_flags(self.build, &mut cargo)?;
        Ok(cargo)
    }
}
