//! Finds what HAMR's build has left, and refuses what is older than its sources.

use std::fs;
use std::path::{Path, PathBuf};

use hyperstep_image::prerequisites;
use hyperstep_microkit::Setup;
use hyperstep_model::ThreadId;
use hyperstep_project::ProjectDir;
use hyperstep_project::manifest::{FILE, Microkit};
use hyperstep_support::files;
use miette::{Result, bail};

use crate::project::{Code, Project};
use crate::tree::Tree;

/// What goes into a crate's library, and into every ELF of a tree.
const CRATE_PARTS: [&str; 6] =
    ["src", "Cargo.toml", "Cargo.lock", "build.rs", "Makefile", "rust-toolchain.toml"];
const TREE_PARTS: [&str; 4] = ["types", "util", "Makefile", "system.mk"];
/// The ends of the names of files that lie among sources, and are none.
const LEFTOVERS: [&str; 5] = [".md", "~", "#", ".bak", ".orig"];

/// The description and the folders that the manifest names, or else those of the tree's `build/`.
pub fn find<'a>(dir: &ProjectDir, tree: Option<&Tree>, table: &'a Microkit) -> Result<Setup<'a>> {
    let mut setup = match (&table.system, tree) {
        (Some(_), _) => Setup::of(dir, table)?,
        (None, Some(tree)) => {
            let folders = Vec::from_iter(table.search_path.iter().map(|it| dir.root.join(it)));
            let folder = folders.first().cloned().unwrap_or_else(|| tree.folder.join("build"));
            Setup { table, description: description(dir, tree, &folder)?, folders, stepping: None }
        }
        (None, None) => bail!(
            "the project has no tree, so name its `system` and `search-path` under [microkit] in {FILE}"
        ),
    };
    let beside = [setup.description.with_file_name("")].into_iter();
    let usual = beside
        .chain(tree.map(|it| it.folder.join("build")))
        .filter(|_| table.search_path.is_empty());
    setup.folders.extend(usual);
    if let Some(tree) = tree {
        let own = tree.description()?;
        if setup.description.parent() != Some(&tree.folder) {
            require_newer(
                dir,
                &setup.description,
                own.schedule.map(|it| it.0).into_iter().chain([own.file]),
            )?;
        }
    }
    Ok(setup)
}

/// The description of the system whose ELFs are in a folder.
fn description(dir: &ProjectDir, tree: &Tree, folder: &Path) -> Result<PathBuf> {
    dir.inputs.note_folder(folder);
    let (own, built) = (tree.description()?.file, files::children(folder));
    let with = |end: &'static str| {
        built.iter().filter(move |it| it.extension().is_some_and(|it| it == end))
    };
    let [shown, tree_shown] = [folder, &tree.folder].map(|it| dir.relative(it).display());
    if with("elf").next().is_none() {
        bail!(
            help = format!(
                "run `make` in {tree_shown}, with MICROKIT_SDK, MICROKIT_BOARD and MICROKIT_CONFIG set. \
                 If the build is elsewhere, name its `search-path` under [microkit] in {FILE}"
            ),
            "--shipped runs the ELFs of HAMR's own build, and {shown} has none"
        );
    }
    // A tree with domain scheduling has its description, and its build may make a copy with the includes.
    if own.extension().is_none_or(|end| end != "py") {
        let merged = folder.join(files::name(&own) + ".merged");
        return Ok(if merged.exists() { merged } else { own });
    }
    match Vec::from_iter(with("system"))[..] {
        [only] => Ok(only.clone()),
        ref all => bail!(
            help = format!(
                "finish the build, or name the one that ships as `system` under [microkit] in {FILE}"
            ),
            "{shown} has {} system descriptions",
            all.len()
        ),
    }
}

/// Fails if a thread's ELF, at this path from the project's folder, is older than any of its sources.
pub fn require_fresh(
    dir: &ProjectDir,
    project: &Project,
    thread: ThreadId,
    elf: &Path,
) -> Result<()> {
    let name = dir.manifest.code_name(&project.system[thread].name);
    let mut roots = match &project.threads[thread.0] {
        Code::C(code) => [&code.sources[..], &code.include_folders].concat(),
        Code::Rust(_, own) => {
            let crates =
                project.crates.needed_by(own).into_iter().filter_map(|it| it.folder.clone());
            let crates = crates.chain(project.tree.as_ref().map(|tree| tree.crate_of("data")));
            let parts = crates.flat_map(|folder| CRATE_PARTS.map(|it| folder.join(it)));
            parts.chain([own.root.clone()]).collect()
        }
    };
    if let Some(tree) = &project.tree {
        roots.extend(
            TREE_PARTS.map(|it| tree.folder.join(it)).into_iter().chain([tree.component(name)]),
        );
        // These name whatever else the compilers have read, if the build has left them.
        let lists = [
            format!("crates/{name}/target/aarch64-unknown-none/release/lib{name}.d"),
            format!("build/{name}.d"),
            format!("build/{name}_user.d"),
        ];
        let read = lists.iter().flat_map(|list| prerequisites(&tree.folder.join(list)));
        roots.extend(read.filter(|file| file.starts_with(&dir.root)));
    }
    let is_source = |file: &PathBuf| {
        let own_name = files::name(file);
        let is_code = file.is_file() && !LEFTOVERS.iter().any(|end| own_name.ends_with(end));
        // A crate's unit tests are in no ELF, and nor is the code of the thread's `_MON`.
        let is_test =
            file.ancestors().any(|it| it.ends_with("src/test")) || file.ends_with("src/tests.rs");
        is_code
            && !is_test
            && !own_name.starts_with('.')
            && !own_name.starts_with(&format!("{name}_MON"))
    };
    let all =
        roots.iter().flat_map(|root| files::walk(root).flatten()).map(|entry| entry.into_path());
    require_newer(dir, &dir.root.join(elf), all.filter(is_source))
}

fn require_newer(
    dir: &ProjectDir,
    product: &Path,
    sources: impl Iterator<Item = PathBuf>,
) -> Result<()> {
    let modified = |file: &Path| fs::metadata(file).and_then(|it| it.modified()).ok();
    let sources = sources.inspect(|file| dir.inputs.note_file(file));
    match sources.map(|file| (modified(&file), file)).max() {
        Some((time, source)) if time > modified(product) => bail!(
            help = "build it again, after `make clean` if `make` finds nothing to do",
            "{} is older than its source {}",
            dir.relative(product).display(),
            dir.relative(&source).display()
        ),
        _ => Ok(()),
    }
}
