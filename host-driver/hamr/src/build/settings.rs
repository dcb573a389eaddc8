//! The project's own Cargo configuration, which no test image is built with.

use hyperstep_support::Inputs;
use hyperstep_verdict::{Caveat, CaveatKind};
use miette::Result;
use toml::Table;

use crate::project::Project;

/// A caveat for each setting in the project's `.cargo/` that would change a thread's own build.
pub fn unused(project: &Project, inputs: &Inputs) -> Result<Vec<Caveat>> {
    let folders = project.thread_crates().flat_map(|found| found.root.ancestors().skip(1));
    let mut files = Vec::from_iter(
        (folders.filter(|folder| folder.starts_with(&project.root)))
            .flat_map(|it| [".cargo/config.toml", ".cargo/config"].map(|name| it.join(name)))
            .filter(|file| file.is_file()),
    );
    files.sort();
    files.dedup();
    let mut caveats = Vec::new();
    for file in files {
        let settings: Table = inputs.read_toml(&file)?;
        let targets = settings.get("target").and_then(|it| it.as_table()).into_iter().flatten();
        let mut tables = targets.map(|(_, table)| table).chain(settings.get("build"));
        let has_flags = tables.any(|table| table.get("rustflags").is_some());
        let others = ["env", "patch", "paths"].into_iter();
        let others = others.filter(|&key| settings.contains_key(key));
        for key in has_flags.then_some("rustflags").into_iter().chain(others) {
            let file = project.relative(&file).display();
            let what = format!("the threads were built without the {key} of {file}");
            caveats.push(Caveat::new(CaveatKind::NotAsShipped, what));
        }
    }
    Ok(caveats)
}
