//! Reads the user's Rust crates, and drops or replaces the dependencies that only HAMR's own glue
//! needs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use hyperstep_glue::{Component, RustThread};
use hyperstep_project::ProjectDir;
use hyperstep_support::Inputs;
use miette::{Result, bail};
use serde::Deserialize;
use toml::{Table, Value};

use crate::tokens::Tokens;

/// These need nightly Rust and a kernel, so Hyperstep has small crates that stand for them.
const SEL4: [&str; 2] = ["sel4", "sel4-logging"];
/// A dependency that HAMR lists for its own glue. It is kept only if the user's code uses it.
const GLUE_DEPENDENCY: &str = "linux-raw-sys";
/// HAMR builds what it ships with this feature.
const SHIPPING_FEATURE: &str = "sel4";
const VERUS: [&str; 5] =
    ["vstd", "verus_builtin", "verus_builtin_macros", "builtin", "builtin_macros"];

/// One of the user's crates, as its `Cargo.toml` describes it.
#[derive(Clone, Default)]
pub struct Crate {
    /// The name that other crates use.
    pub name: String,
    /// Its root file, or for a thread the file or folder of its own code.
    pub root: PathBuf,
    /// The folder of its `Cargo.toml`. A thread that is one file has none.
    pub folder: Option<PathBuf>,
    pub edition: String,
    pub dependencies: Vec<Dependency>,
    pub features: BTreeMap<String, Vec<String>>,
    /// Whether its root has `#![feature]`s, as HAMR's do.
    pub wants_nightly: bool,
    /// Whether its root has a `#![crate_name]`.
    pub names_itself: bool,
    /// Whether it is a GUMBO library, which tests can reach.
    pub is_library: bool,
}

#[derive(Clone)]
pub struct Dependency {
    pub name: String,
    /// The `[target]` that it is for, unless it is for all.
    pub platform: Option<String>,
    pub origin: Origin,
    /// What its entry says, apart from the origin.
    pub entry: Table,
}

#[derive(Clone)]
pub enum Origin {
    /// The model's types, which are always Hyperstep's own.
    Data,
    /// `vstd` or one of its parts. One build can hold only one version of them.
    Verus,
    /// One of Hyperstep's stand-ins for seL4's crates, by the name of that crate.
    Sel4(&'static str),
    /// Another of the user's crates, by its folder.
    Local(PathBuf),
    /// Wherever the entry says.
    AsWritten,
}

impl Origin {
    /// Whether the package of this name is `vstd` or one of its parts.
    pub fn is_verus(name: &str) -> bool {
        VERUS.contains(&name)
    }
}

#[derive(Deserialize)]
struct Manifest {
    package: Package,
    #[serde(default)]
    lib: Lib,
    #[serde(default)]
    dependencies: Table,
    #[serde(default)]
    target: BTreeMap<String, Platform>,
    #[serde(default)]
    features: BTreeMap<String, Vec<String>>,
    #[serde(default)]
    patch: BTreeMap<String, Table>,
}

#[derive(Deserialize)]
struct Platform {
    #[serde(default)]
    dependencies: Table,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    edition: Option<Value>,
    build: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Lib {
    name: Option<String>,
    path: Option<PathBuf>,
    #[serde(default)]
    proc_macro: bool,
}

impl Manifest {
    fn of(folder: &Path, inputs: &Inputs) -> Result<Self> {
        inputs.read_toml(&folder.join("Cargo.toml"))
    }

    /// Names a feature of the crate that works only if Cargo builds it from its own `Cargo.toml`,
    /// and so not as a member of the generated workspace.
    fn needs_own_manifest(&self, folder: &Path) -> Option<&'static str> {
        let has_script = match &self.package.build {
            Some(build) => build.as_bool() != Some(false),
            None => folder.join("build.rs").exists(),
        };
        let mut values = self.dependencies.values().chain(&self.package.edition);
        let inherits = values.any(|value| value.get("workspace").is_some());
        let features = [
            (has_script, "a build script"),
            (inherits, "values from a workspace"),
            (self.lib.proc_macro, "procedural macros"),
        ];
        features.into_iter().find_map(|(has, what)| has.then_some(what))
    }
}

/// The crates that the threads and contracts depend on.
#[derive(Default)]
pub struct Crates {
    /// The user's own crates, by their folders.
    pub local: BTreeMap<PathBuf, Crate>,
    /// The `[patch]` tables of all the threads.
    pub patches: BTreeMap<String, Table>,
    /// The dependencies for which the project's manifest has another entry than a `Cargo.toml`.
    pub replaced: BTreeSet<String>,
}

/// A dependency's entry as a table, with any path in it made absolute.
fn full_entry(entry: &Value, folder: &Path, inputs: &Inputs) -> Result<Table> {
    let mut entry = match entry {
        Value::Table(entry) => entry.clone(),
        version => Table::from_iter([("version".to_owned(), version.clone())]),
    };
    if let Some(Value::String(path)) = entry.get_mut("path") {
        *path = inputs.canonical(&folder.join(&*path))?.to_string_lossy().into_owned();
    }
    Ok(entry)
}

/// A thread whose code is one file, which stands for `<T>_app.rs`.
pub fn lone_thread(file: &Path, name: &str) -> Result<(RustThread, Crate)> {
    let tokens = Tokens::of(file)?;
    let code = RustThread {
        name: name.to_owned(),
        component: Component::App(file.to_owned()),
        gumbox: None,
        has_allocator: tokens.has(&["global_allocator"]),
    };
    let offered = SEL4.map(|name| (name, Origin::Sel4(name))).into_iter();
    let dependencies = (offered.chain([("vstd", Origin::Verus)]))
        .filter(|(name, _)| tokens.has(&[&name.replace('-', "_")]))
        .map(|(name, origin)| Dependency {
            name: name.to_owned(),
            platform: None,
            origin,
            entry: Table::new(),
        })
        .collect();
    let (root, edition) = (file.to_owned(), "2021".to_owned());
    let mut features = BTreeMap::new();
    enable_shipping_feature(&mut features);
    Ok((code, Crate { root, edition, dependencies, features, ..Crate::default() }))
}

fn enable_shipping_feature(features: &mut BTreeMap<String, Vec<String>>) {
    features.entry(SHIPPING_FEATURE.to_owned()).or_default();
    features.entry("default".to_owned()).or_default().push(SHIPPING_FEATURE.to_owned());
}

impl Crates {
    /// A crate, and each of the user's that it depends on, directly or not.
    pub fn needed_by<'a>(&'a self, first: &'a Crate) -> Vec<&'a Crate> {
        let (mut all, mut next) = (vec![first], 0);
        while let Some(&one) = all.get(next) {
            for dependency in &one.dependencies {
                if let Origin::Local(folder) = &dependency.origin
                    && all.iter().all(|it| it.folder != self.local[folder].folder)
                {
                    all.push(&self.local[folder]);
                }
            }
            next += 1;
        }
        all
    }

    /// A thread whose code is in `src/component/` of the crate in `folder`.
    pub fn thread(
        &mut self,
        dir: &ProjectDir,
        folder: &Path,
        name: &str,
    ) -> Result<(RustThread, Crate)> {
        let root = folder.join("src/component");
        let module = root.join("mod.rs");
        if !module.is_file() {
            bail!("the Rust thread {name} has no code: {} does not exist", module.display());
        }
        let (tokens, gumbox) = (Tokens::under(&root, &dir.inputs)?, format!("{name}_GUMBOX"));
        let code = RustThread {
            name: name.to_owned(),
            component: Component::Module(module),
            gumbox: tokens.has(&[&gumbox]).then(|| folder.join(format!("src/bridge/{gumbox}.rs"))),
            has_allocator: tokens.has(&["global_allocator"]),
        };
        for (source, entries) in Manifest::of(folder, &dir.inputs)?.patch {
            for (package, entry) in entries {
                let entry = Value::Table(full_entry(&entry, folder, &dir.inputs)?);
                let known = self.patches.entry(source.clone()).or_default();
                if known.insert(package.clone(), entry.clone()).is_some_and(|old| old != entry) {
                    bail!("two threads patch {package} differently, and they are built together");
                }
            }
        }
        Ok((code, self.read(dir, folder, Some(root))?))
    }

    /// Reads a crate and those that it depends on, unless they are known.
    pub fn add(&mut self, dir: &ProjectDir, folder: &Path) -> Result<&mut Crate> {
        if !self.local.contains_key(folder) {
            // Insert a placeholder first, so that a cycle of dependencies ends here. Cargo reports
            // it.
            self.local.insert(folder.to_owned(), Crate::default());
            let mut found = self.read(dir, folder, None)?;
            let tokens = Tokens::of(&found.root)?;
            found.wants_nightly = tokens.has(&["feature", "proc_macro_hygiene"]);
            found.names_itself = tokens.has(&["crate_name"]);
            self.local.insert(folder.to_owned(), found);
        }
        Ok(self.local.get_mut(folder).expect("it was just added"))
    }

    /// Reads the crate in `folder`. For a thread's crate, `component` is the only folder that is
    /// built.
    fn read(
        &mut self,
        dir: &ProjectDir,
        folder: &Path,
        component: Option<PathBuf>,
    ) -> Result<Crate> {
        let manifest = Manifest::of(folder, &dir.inputs)?;
        if let Some(what) = manifest.needs_own_manifest(folder) {
            bail!(
                help =
                    "a crate that the thread depends on may have that, if it does not use `data`",
                "the crate {} has {what}, which is not supported",
                dir.relative(folder).display()
            );
        }
        let library = folder.join(manifest.lib.path.unwrap_or_else(|| "src/lib.rs".into()));
        let sources = component.clone().unwrap_or_else(|| library.with_file_name(""));
        let platforms = manifest.target.iter().map(|(cfg, only)| (Some(cfg), &only.dependencies));
        // `dropped` collects the dependencies that are removed or replaced by a stand-in. Features
        // must no longer refer to them.
        let (mut dependencies, mut dropped) = (Vec::new(), Vec::new());
        for (platform, entries) in [(None, &manifest.dependencies)].into_iter().chain(platforms) {
            for (name, entry) in entries {
                if name == GLUE_DEPENDENCY
                    && !Tokens::under(&sources, &dir.inputs)?
                        .has(&[&GLUE_DEPENDENCY.replace('-', "_")])
                {
                    dropped.push(name.as_str());
                    continue;
                }
                let (origin, entry) = self.origin(dir, folder, name, entry)?;
                dropped.extend(matches!(origin, Origin::Sel4(_)).then_some(name.as_str()));
                let (name, platform) = (name.clone(), platform.cloned());
                dependencies.push(Dependency { name, platform, origin, entry });
            }
        }
        let mut features = manifest.features;
        for enabled in features.values_mut() {
            enabled.retain(|item| {
                let name = item.trim_start_matches("dep:").split(['/', '?']).next();
                !dropped.contains(&name.unwrap_or(item))
            });
        }
        if features.contains_key(SHIPPING_FEATURE) || dropped.contains(&SHIPPING_FEATURE) {
            enable_shipping_feature(&mut features);
        }
        let edition = manifest.package.edition.as_ref().and_then(Value::as_str);
        Ok(Crate {
            name: manifest.lib.name.unwrap_or_else(|| manifest.package.name.replace('-', "_")),
            root: component.unwrap_or(library),
            folder: Some(folder.to_owned()),
            edition: edition.unwrap_or("2015").to_owned(),
            dependencies,
            features,
            ..Crate::default()
        })
    }

    fn origin(
        &mut self,
        dir: &ProjectDir,
        folder: &Path,
        name: &str,
        entry: &Value,
    ) -> Result<(Origin, Table)> {
        let package = entry.get("package").and_then(Value::as_str).unwrap_or(name);
        if name == "data" {
            return Ok((Origin::Data, Table::new()));
        } else if let Some(package) = SEL4.into_iter().find(|&known| known == package) {
            return Ok((Origin::Sel4(package), Table::new()));
        } else if Origin::is_verus(name) {
            // No target has `std`, so a request for any of `vstd`'s features becomes one for
            // `alloc`.
            let wants_more = entry.get("features").is_some()
                || entry.get("default-features").and_then(Value::as_bool) != Some(false);
            let features = Vec::from_iter((wants_more && name == "vstd").then_some("alloc"));
            return Ok((Origin::Verus, toml::toml! { features = features }));
        }
        let mut entry = match dir.manifest.dependencies.get(name) {
            Some(replacement) => {
                let replacement = full_entry(replacement, &dir.root, &dir.inputs)?;
                if !full_entry(entry, folder, &dir.inputs).is_ok_and(|own| own == replacement) {
                    self.replaced.insert(name.to_owned());
                }
                replacement
            }
            None => full_entry(entry, folder, &dir.inputs)?,
        };
        match entry.get("path").and_then(Value::as_str).map(PathBuf::from) {
            Some(path) if Manifest::of(&path, &dir.inputs)?.needs_own_manifest(&path).is_none() => {
                self.add(dir, &path)?;
                entry.retain(|key, _| key != "path" && key != "version");
                Ok((Origin::Local(path), entry))
            }
            _ => Ok((Origin::AsWritten, entry)),
        }
    }
}
