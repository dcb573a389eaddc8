//! Finds the parts of a HAMR project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hyperstep_model::{FunctionId, Language, Model, Options, Owner, System, Thread};
use miette::{Result, bail};

use super::tokens::Tokens;
use super::{Code, Home, Project, rust, schedule};
use crate::files;
use crate::output::status;

const MODEL_FOLDERS: [&str; 2] = ["sysmlv2", "sysml"];

impl Project {
    /// Opens the project that `start` lies in.
    pub fn open(start: &Path, tests: Option<&Path>) -> Result<Self> {
        let start = files::canonical(start)?;
        let has_model =
            |folder: &&Path| MODEL_FOLDERS.iter().any(|name| folder.join(name).is_dir());
        let Some(root) = start.ancestors().find(has_model) else {
            bail!(
                help = "a project has its model in sysml/ or sysmlv2/, and its code in hamr/microkit*/",
                "{} is not in a HAMR project",
                start.display()
            );
        };
        let mut system = load_system(root)?;
        let tree = find_tree(root, &start)?;
        if let Some(slots) = schedule::of_tree(&tree, &system)? {
            system.schedule = slots;
        }
        let own_tests = tree.join("crates/test_controller/src/system_tests/tests.rs");
        let tests = match tests {
            Some(file) if !file.is_file() => {
                bail!("the tests file {} does not exist", file.display())
            }
            Some(file) => Some(files::canonical(file)?),
            None => own_tests.exists().then_some(own_tests),
        };

        let mut crates = BTreeMap::new();
        let threads = system.threads.iter().map(|thread| match thread.language {
            Language::Rust => rust::thread(&tree, &thread.name, &mut crates),
            Language::C => c_thread(&tree, thread),
        });
        let threads = threads.collect::<Result<_>>()?;
        let mut project = Self {
            root: root.to_owned(),
            system,
            threads,
            crates,
            executable: BTreeMap::new(),
            tests,
        };
        project.find_libraries(&tree)?;

        status(
            "System",
            format_args!(
                "{}, with code in {}",
                project.system.name,
                project.relative(&tree).display()
            ),
        );
        match &project.tests {
            Some(file) => status("Tests", project.relative(file).display()),
            None => {
                status("Tests", "the two built-in smoke tests, since the project has no tests.rs")
            }
        }
        Ok(project)
    }

    /// Finds the crates of GUMBO libraries, and the executable forms of `@spec` functions.
    fn find_libraries(&mut self, tree: &Path) -> Result<()> {
        for (index, function) in self.system.functions.iter().enumerate() {
            let (home, folder) = match &function.owner {
                &Owner::Thread(thread) => match &self.threads[thread.0] {
                    Code::Rust(code, _) => {
                        (Home::Thread(thread), code.component.with_file_name(""))
                    }
                    Code::C { .. } => continue,
                },
                Owner::Library(package) if tree.join("crates").join(package).is_dir() => {
                    let folder =
                        rust::add_crate(&tree.join("crates").join(package), &mut self.crates)?;
                    self.crates.get_mut(&folder).expect("it was just added").is_library = true;
                    (Home::Crate(folder.clone()), folder.join("src"))
                }
                _ => continue,
            };
            if function.body.is_none()
                && Tokens::under(&folder)?
                    .has(&["fn", &format!("{}__developer_gumbox", function.name)])
            {
                self.executable.insert(FunctionId(index), home);
            }
        }
        Ok(())
    }
}

fn load_system(root: &Path) -> Result<System> {
    let mut sources = Vec::new();
    for folder in MODEL_FOLDERS.map(|name| root.join(name)).iter().filter(|folder| folder.is_dir())
    {
        sources.extend(files::find(folder, "sysml")?);
    }
    let model = Model::load(&sources, &Options::default())?;
    match &model.roots()[..] {
        [root] => Ok(model.instantiate(root)?),
        [] => bail!("the model has no System with a Processor part of its own"),
        roots => bail!("the model has several root systems: {}", roots.join(", ")),
    }
}

fn find_tree(root: &Path, start: &Path) -> Result<PathBuf> {
    let is_tree = |folder: &PathBuf| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("microkit") && folder.is_dir()
    };
    let trees: Vec<_> = files::children(&root.join("hamr")).into_iter().filter(is_tree).collect();
    let named = |name: &str| trees.iter().find(|tree| tree.ends_with(name));
    let tree = trees
        .iter()
        .find(|tree| start.starts_with(tree))
        .or(named("microkit_mcs"))
        .or(named("microkit"));
    match tree.or(trees.first()) {
        Some(tree) => Ok(tree.clone()),
        None => bail!("{} has no generated tree: there is no hamr/microkit*/", root.display()),
    }
}

fn c_thread(tree: &Path, thread: &Thread) -> Result<Code> {
    let name = &thread.name;
    let source = tree.join(format!("components/{name}/src/{name}_user.c"));
    if !source.is_file() {
        bail!("the C thread {name} has no code: {} does not exist", source.display());
    }
    Ok(Code::C { sources: vec![source], include_folders: Vec::new() })
}
