//! `hyperstep init`. It only ever creates files.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use hyperstep_hamr::{Project, build};
use hyperstep_image::cargo::editor;
use hyperstep_project::{Choice, ProjectDir};
use hyperstep_support::cache::Cache;
use hyperstep_support::files::{self, FileContext};
use hyperstep_support::{Context, Printer};
use miette::{Result, bail};

macro_rules! starter {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../examples/starter/", $name)))),*]
    };
}

/// The starter project's files. The manifest is written last, so that the folder counts as a
/// project only once it is complete.
const STARTER: [(&str, &str); 5] =
    starter!("sysml/CarPark.sysml", "src/counter.rs", "src/sign.c", "tests.rs", "hyperstep.toml");
const FIRST_TESTS: &str = include_str!("first_tests.rs.in");

pub fn run(choice: &Choice, cx: &Context) -> Result<()> {
    let printer = &cx.printer;
    let here = files::canonical(Path::new("."))?;
    let mut entries = files::children(&here);
    entries.retain(|entry| !files::name(entry).starts_with('.'));
    let names_a_part = !choice.model.is_empty() || choice.tree.is_some() || choice.system.is_some();
    if !names_a_part && (entries.is_empty() || !ProjectDir::find(choice, &cx.inputs)?.is_project())
    {
        start(&here, &entries, printer)?;
    }

    let dir = ProjectDir::find(choice, &cx.inputs)?;
    let mut project = Project::open(&dir, None, printer)?;
    if project.tests.is_none() {
        project.tests = Some(create(&dir.root, Path::new("tests.rs"), FIRST_TESTS, printer)?);
    }
    editor::link(&project.root, printer)?;
    build::describe(&project, &Cache::open()?, cx)?;
    printer.status("Ready", "for `run-tests`");
    Ok(())
}

/// Writes the starter project, unless any of it would mix with what is there.
fn start(folder: &Path, entries: &[PathBuf], printer: &Printer) -> Result<()> {
    let is_model = |name: &String| {
        ["sysml", "aadl"].iter().any(|kind| name.starts_with(kind) || name.ends_with(kind))
    };
    let names = || entries.iter().map(|entry| files::name(entry));
    if let Some(model) = names().find(is_model) {
        bail!(
            help = "generate the tree with HAMR, or name each thread's code in a hyperstep.toml",
            "there is a model here ({model}), but no hamr/microkit*/ and no hyperstep.toml"
        );
    }
    let is_taken =
        |name: &String| STARTER.iter().any(|(file, _)| Path::new(file).starts_with(name));
    if let Some(name) = names().find(is_taken) {
        bail!(
            help = "run `hyperstep init` in an empty folder, or in a HAMR project",
            "a new project needs the name {name}, which is taken here"
        );
    }
    STARTER
        .iter()
        .try_for_each(|(name, text)| create(folder, Path::new(name), text, printer).map(drop))
}

fn create(root: &Path, name: &Path, text: &str, printer: &Printer) -> Result<PathBuf> {
    let path = root.join(name);
    files::create_folder(path.parent().unwrap_or(root))?;
    File::create_new(&path)
        .and_then(|mut file| file.write_all(text.as_bytes()))
        .about("create", &path)?;
    printer.status("Created", name.display());
    Ok(path)
}
