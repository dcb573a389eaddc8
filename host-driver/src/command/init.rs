//! `hyperstep init`. It only ever creates files.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use hyperstep_hamr::{Project, build};
use hyperstep_image::cargo::editor;
use hyperstep_microkit::Starter;
use hyperstep_project::{Choice, ProjectDir, manifest};
use hyperstep_support::cache::Cache;
use hyperstep_support::files::{self, FileContext};
use hyperstep_support::sdk::HOW_TO_GET_ONE;
use hyperstep_support::{Context, Printer};
use miette::{Result, bail};

use super::check::usual_target;

macro_rules! starter {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../examples/starter/", $name)))),*]
    };
}

/// The starter project's files. The manifest is written last, so that the folder counts as a
/// project only once it is complete.
const STARTER: [(&str, &str); 5] =
    starter!("sysml/CarPark.sysml", "src/counter.rs", "src/sign.c", "tests.rs", "hyperstep.toml");
const TESTS: &str = "tests.rs";
const FIRST_TESTS: &str = include_str!("first_tests.rs.in");

pub fn run(choice: &Choice, cx: &Context) -> Result<()> {
    let printer = &cx.printer;
    let here = files::canonical(Path::new("."))?;
    let mut entries = files::children(&here);
    entries.retain(|entry| !files::name(entry).starts_with('.'));
    let names_a_part = !choice.model.is_empty() || choice.tree.is_some() || choice.system.is_some();
    if !names_a_part && (entries.is_empty() || !ProjectDir::find(choice, &cx.inputs)?.is_project())
    {
        match Starter::description_in(&here)? {
            Some(description) => start_beside(&here, &description, printer)?,
            None => start(&here, &entries, printer)?,
        }
    }

    let dir = ProjectDir::find(choice, &cx.inputs)?;
    if dir.is_microkit() {
        return finish_microkit(&dir, cx);
    }
    let mut project = Project::open(&dir, None, printer)?;
    if project.tests.is_none() {
        project.tests = Some(create(&dir.root, Path::new(TESTS), FIRST_TESTS, printer)?);
    }
    editor::link(&project.root, printer)?;
    build::describe(&project, &Cache::open()?, cx)?;
    printer.status("Ready", "for `run-tests`");
    Ok(())
}

/// Writes the manifest for a system description, and a first test unless there are tests.
fn start_beside(folder: &Path, description: &Path, printer: &Printer) -> Result<()> {
    let Starter { manifest, tests } = Starter::new(description, usual_target()?.kernel(), printer)?;
    if !folder.join(TESTS).exists() {
        create(folder, Path::new(TESTS), &tests, printer)?;
    }
    create(folder, Path::new(manifest::FILE), &manifest, printer).map(drop)
}

fn finish_microkit(dir: &ProjectDir, cx: &Context) -> Result<()> {
    let (target, printer) = (usual_target()?, &cx.printer);
    let Some(kernel) = target.kernel() else {
        printer.status("Next", format_args!("tests need a Microkit SDK: {HOW_TO_GET_ONE}"));
        return Ok(());
    };
    let mut project = hyperstep_microkit::Project::open(dir, None, kernel, printer)?;
    if project.tests.is_none() {
        project.tests = Some(create(&dir.root, Path::new(TESTS), &project.first_tests(), printer)?);
    }
    editor::link(&dir.root, printer)?;
    project.describe(&Cache::open()?, cx)?;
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
            help = "run `hyperstep init` in an empty folder, in a HAMR project or beside a .system file",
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
