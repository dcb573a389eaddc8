//! The user's Rust crates, without what only HAMR's glue needs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hyperstep_meta::RustThread;
use miette::{Result, bail};
use serde::Deserialize;
use toml::{Table, Value};

use super::Code;
use super::tokens::Tokens;
use crate::files;

/// Only HAMR's glue uses these.
const GLUE: [&str; 3] = ["sel4", "sel4-logging", "linux-raw-sys"];

#[derive(Clone)]
pub struct Crate {
    /// The name that other crates use.
    pub name: String,
    pub root: PathBuf,
    pub edition: String,
    pub dependencies: BTreeMap<String, Dependency>,
    pub features: BTreeMap<String, Vec<String>>,
    /// Whether its root has `#![feature]`s, as HAMR's do.
    pub wants_nightly: bool,
    /// Whether it is a GUMBO library, which tests can reach.
    pub is_library: bool,
}

#[derive(Clone)]
pub enum Dependency {
    /// The model's types, which are always Hyperstep's own.
    Data,
    /// `vstd` or one of its parts. One build can hold only one version of them.
    Verus,
    /// Another of the user's crates, with the rest of its entry.
    Local(PathBuf, Table),
    /// An entry to keep as it is.
    Remote(Table),
}

#[derive(Deserialize)]
struct Manifest {
    package: Package,
    #[serde(default)]
    lib: Lib,
    #[serde(default)]
    dependencies: Table,
    #[serde(default)]
    features: BTreeMap<String, Vec<String>>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    edition: Option<String>,
}

#[derive(Default, Deserialize)]
struct Lib {
    name: Option<String>,
    path: Option<PathBuf>,
}

pub fn thread(tree: &Path, name: &str, crates: &mut BTreeMap<PathBuf, Crate>) -> Result<Code> {
    let folder = tree.join("crates").join(name);
    let component = folder.join("src/component/mod.rs");
    if !component.is_file() {
        bail!("the Rust thread {name} has no code: {} does not exist", component.display());
    }
    let tokens = Tokens::under(&folder.join("src/component"))?;
    let gumbox = format!("{name}_GUMBOX");
    let code = RustThread {
        name: name.to_owned(),
        component,
        gumbox: tokens.has(&[&gumbox]).then(|| folder.join(format!("src/bridge/{gumbox}.rs"))),
        has_allocator: tokens.has(&["global_allocator"]),
    };
    Ok(Code::Rust(code, read_crate(&folder, crates)?))
}

/// Reads a crate and those that it depends on, unless they are known, and returns its key.
pub fn add_crate(folder: &Path, crates: &mut BTreeMap<PathBuf, Crate>) -> Result<PathBuf> {
    let folder = files::canonical(folder)?;
    if !crates.contains_key(&folder) {
        let mut found = read_crate(&folder, crates)?;
        found.wants_nightly = Tokens::of(&found.root)?.has(&["feature", "proc_macro_hygiene"]);
        crates.insert(folder.clone(), found);
    }
    Ok(folder)
}

fn read_crate(folder: &Path, crates: &mut BTreeMap<PathBuf, Crate>) -> Result<Crate> {
    let manifest: Manifest = files::read_toml(&folder.join("Cargo.toml"))?;
    let mut dependencies = BTreeMap::new();
    for (name, entry) in manifest.dependencies {
        let mut entry = match entry {
            Value::Table(entry) => entry,
            version => Table::from_iter([("version".to_owned(), version)]),
        };
        let dependency = match (name.as_str(), entry.remove("path")) {
            (name, _) if GLUE.contains(&name) => continue,
            ("data", _) => Dependency::Data,
            (
                "vstd" | "verus_builtin" | "verus_builtin_macros" | "builtin" | "builtin_macros",
                _,
            ) => Dependency::Verus,
            (_, Some(Value::String(path))) => {
                Dependency::Local(add_crate(&folder.join(path), crates)?, entry)
            }
            _ => Dependency::Remote(entry),
        };
        dependencies.insert(name, dependency);
    }
    let mut features = manifest.features;
    for enabled in features.values_mut() {
        enabled.retain(|item| {
            let name = item.trim_start_matches("dep:").split(['/', '?']).next().unwrap_or(item);
            !GLUE.contains(&name)
        });
    }
    Ok(Crate {
        name: manifest.lib.name.unwrap_or_else(|| manifest.package.name.replace('-', "_")),
        root: folder.join(manifest.lib.path.unwrap_or_else(|| "src/lib.rs".into())),
        edition: manifest.package.edition.unwrap_or_else(|| "2015".to_owned()),
        dependencies,
        features,
        wants_nightly: false,
        is_library: false,
    })
}
