//! Conditions as Verus crates, one for each composition, in the layout of HAMR's.
//!
//! Verus's functions are total, so nothing here says that an expression is defined.

mod contracts;
mod expr;
mod names;
mod proofs;
mod vocabulary;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hyperstep_model::{Composition, System, ThreadId};
use names::{Names, ident};

use crate::{Condition, Kind, StatedClause};

/// The release of Verus's library that the crates ask for.
const VSTD: &str = "=0.0.0-2026-11-29-0413";

const HEADER: &str = "// Written by `hyperstep prove --emit verus`, which replaces it.\n";

/// The shared modules, each of which may use those before it.
const SHARED: [&str; 5] = ["system_state", "assertions", "contracts", "write_frames", "actions"];

const PROPERTY_FILES: [(&str, &[Kind]); 4] = [
    ("vc_init", &[Kind::InitState]),
    ("vc_sequential", &[Kind::PreAssert, Kind::NextAssertTask, Kind::NextAssertSkip]),
    ("vc_post_pre", &[Kind::PostPre]),
    ("vc_independence", &[Kind::NonBlocking, Kind::Preservation]),
];

struct Crate<'a> {
    system: &'a System,
    composition: &'a Composition,
    conditions: Vec<&'a Condition>,
    names: Names,
    /// Each thread's clauses, with their functions' names.
    clauses: Vec<Vec<(StatedClause, String)>>,
}

/// The text of each file, by its relative path. Only what has a condition gets a crate or a module.
pub fn files<'a>(
    system: &'a System,
    conditions: impl IntoIterator<Item = &'a Condition>,
) -> BTreeMap<PathBuf, String> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for condition in conditions {
        if let Some(index) = condition.composition {
            groups.entry(index).or_default().push(condition);
        }
    }
    let mut files = BTreeMap::new();
    for (index, conditions) in groups {
        let composition = &system.compositions[index];
        let threads = (0..system.threads.len()).map(ThreadId);
        let clauses = threads.map(|thread| contracts::named_clauses(system, thread)).collect();
        let names = Names::new(system, composition);
        let name = format!("sys_proof_{}", composition.name);
        let sources = Crate { system, composition, conditions, names, clauses }.sources();
        let root = Path::new(&name);
        files.insert(root.join("Cargo.toml"), manifest(&name));
        for (path, text) in sources {
            files.insert(root.join(format!("src/{path}.rs")), format!("{HEADER}\n{text}"));
        }
    }
    files
}

fn manifest(name: &str) -> String {
    format!(
        "[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n\
         [package.metadata.verus]\nverify = true\n\n\
         [dependencies]\nvstd = {{ version = \"{VSTD}\", default-features = false }}\n\n\
         [workspace]\n"
    )
}

/// A file of Verus, which sees all that `imports` have.
fn source(imports: &[&str], items: &str) -> String {
    let imports = String::from_iter(imports.iter().map(|name| format!("use crate::{name}::*;\n")));
    format!("use vstd::prelude::*;\n\nuse crate::data;\n{imports}\nverus! {{\n\n{items}}}\n")
}

fn modules<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().map(|name| format!("pub mod {};\n", ident(name))).collect()
}

impl Crate<'_> {
    fn sources(&self) -> Vec<(String, String)> {
        let contracts = contracts::module(self.system, &self.names, &self.clauses);
        let shared =
            [self.system_state(), self.functions(), contracts, self.write_frames(), self.actions()];
        let mut files = vec![("data".to_owned(), source(&[], &self.data()))];
        for (index, items) in shared.iter().enumerate() {
            files.push((SHARED[index].to_owned(), source(&SHARED[..index], items)));
        }
        for (name, kind) in
            [("vc_integration", Kind::Integration), ("vc_commutativity", Kind::Commutativity)]
        {
            files.push((name.to_owned(), source(&SHARED, &self.proofs(None, &[kind]))));
        }
        let mut top = Vec::from_iter(files.iter().map(|(name, _)| name.clone()));
        for (index, folder) in self.names.properties.iter().enumerate() {
            if !self.conditions.iter().any(|condition| condition.property == Some(index)) {
                continue;
            }
            let module = ident(folder);
            let (folder, own) = (module.trim_start_matches("r#"), format!("{module}::assertions"));
            let imports = [&SHARED[..], &[own.as_str()]].concat();
            files.push((
                format!("{folder}/assertions"),
                source(&SHARED[..2], &self.assertions(index)),
            ));
            for (name, kinds) in PROPERTY_FILES {
                files.push((
                    format!("{folder}/{name}"),
                    source(&imports, &self.proofs(Some(index), kinds)),
                ));
            }
            let names = ["assertions"].into_iter().chain(PROPERTY_FILES.map(|(name, _)| name));
            files.push((format!("{folder}/mod"), modules(names)));
            top.push(self.names.properties[index].clone());
        }
        let attributes = "#![no_std]\n#![allow(nonstandard_style, unused)]\n\n";
        files.push((
            "lib".to_owned(),
            attributes.to_owned() + &modules(top.iter().map(String::as_str)),
        ));
        files
    }
}
