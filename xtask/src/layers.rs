//! Checks the rules of "Layers" in `docs/architecture.md`.

mod modules;

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

/// The driver's crates. Each may use only those on the lines below its own.
const DRIVER: &[&[&str]] = &[
    &["console", "fuzz", "prove"],
    &["hamr"],
    &["microkit"],
    &["project"],
    &["lab", "report"],
    &["runner"],
    &["image"],
    &["support"],
    &["verdict"],
];
/// The crates that know a model. Those of the driver from this line down may use none of them.
const MODEL: (usize, [&str; 4]) = (2, ["model", "glue", "prover", "prover-c"]);
const MAX_LINES: usize = 8000;

pub fn check(root: &Path) -> Result<()> {
    let driver = root.join("host-driver");
    let mut faults = check_sources(&driver)?;
    for folder in ["controller", "controller/shipped"] {
        faults.extend(check_sources(&root.join(folder))?);
    }
    for entry in fs::read_dir(&driver)? {
        let folder = entry?.path();
        if let Ok(manifest) = fs::read_to_string(folder.join("Cargo.toml")) {
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            faults.extend(check_dependencies(&name, &manifest.parse()?));
            faults.extend(check_sources(&folder)?);
        }
    }
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(())
}

fn check_dependencies(name: &str, manifest: &toml::Table) -> Vec<String> {
    let line = |name: &str| DRIVER.iter().position(|line| line.contains(&name));
    let Some(own) = line(name) else {
        return vec![format!("the crate {name} has no layer: give it one in {}", file!())];
    };
    let is_forbidden = |used: &&String| match used.strip_prefix("hyperstep-") {
        Some(used) if MODEL.1.contains(&used) => own >= MODEL.0,
        Some(used) => line(used).is_some_and(|other| other <= own),
        None => used.starts_with("clap"),
    };
    let used = manifest.get("dependencies").and_then(toml::Value::as_table);
    let forbidden = used.into_iter().flat_map(toml::Table::keys).filter(is_forbidden);
    forbidden.map(|used| format!("the crate {name} may not use {used}")).collect()
}

/// Checks the size of the crate in a folder, and that its modules form no circle.
fn check_sources(folder: &Path) -> Result<Vec<String>> {
    let (source, mut files) = (folder.join("src"), Vec::new());
    for entry in walkdir::WalkDir::new(&source) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|end| end == "rs") {
            files.push((path.strip_prefix(&source)?.to_owned(), fs::read_to_string(&path)?));
        }
    }
    let lines: usize = files.iter().map(|(_, text)| text.lines().count()).sum();
    let size = (lines > MAX_LINES).then(|| format!("has {lines} lines, and may have {MAX_LINES}"));
    let circle = modules::find_circle(&files)?;
    let circle = circle.map(|names| format!("has a circle of modules: {}", names.join(" -> ")));
    Ok(size.into_iter().chain(circle).map(|it| format!("{} {it}", source.display())).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crate_uses_only_those_below_it() {
        let is_allowed = |name, used| {
            let manifest = format!("dependencies = {{ {used} = '1' }}");
            check_dependencies(name, &manifest.parse().unwrap()).is_empty()
        };
        assert!(is_allowed("lab", "hyperstep-runner") && is_allowed("hamr", "hyperstep-model"));
        for used in ["hyperstep-hamr", "hyperstep-report", "hyperstep-model", "clap"] {
            assert!(!is_allowed("lab", used), "{used}");
        }
        assert!(!is_allowed("newcomer", "toml"));
    }
}
