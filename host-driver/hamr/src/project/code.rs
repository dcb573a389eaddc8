//! Finds each thread's code, and the executable forms of `@spec` functions.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hyperstep_model::{FunctionId, Language, Owner, Thread};
use hyperstep_project::manifest::FILE;
use hyperstep_project::{ProjectDir, TestFiles};
use hyperstep_text::suggest;
use hyperstep_verdict::{Caveat, CaveatKind};
use miette::{Result, bail};

use super::{CThread, Code, Project, SpecCrate, unbuilt};
use crate::crates::{self, Crates};
use crate::design::Design;
use crate::tokens::Tokens;
use crate::tree::Tree;

pub fn gather(dir: &ProjectDir, design: Design, tests: Option<PathBuf>) -> Result<Project> {
    let (Design { system, tree, mut caveats, .. }, mut crates) = (design, Crates::default());
    let threads = system.threads.iter().map(|one| thread(dir, tree.as_ref(), one, &mut crates));
    let threads: Vec<Code> = threads.collect::<Result<_>>()?;
    let stand_ins = system.threads.iter().zip(&threads).filter(|(_, code)| code.is_stand_in());
    caveats.extend(stand_ins.map(|(Thread { name, .. }, _)| {
        Caveat::new(CaveatKind::StandIn, format_args!("{name} is a stand-in: its code did not run"))
    }));
    if let Some(tree) = &tree {
        caveats.extend(system.threads.iter().filter_map(|one| replaced_code(dir, tree, one)));
    }
    let allowed = dir.manifest.allow.clone();
    let (root, executable) = (dir.root.clone(), BTreeMap::new());
    let mut project = Project {
        root,
        system,
        threads,
        tree: tree.clone(),
        crates,
        executable,
        tests,
        test_files: TestFiles::default(),
        is_for_fuzzing: false,
        allowed,
        unbuilt: Vec::new(),
        caveats,
    };
    find_libraries(&mut project, dir, tree.as_ref())?;
    project.caveats.extend(project.crates.replaced.iter().map(|name| {
        let what = format!("the crate {name} in {FILE} replaces the one that ships");
        Caveat::new(CaveatKind::NotAsShipped, what)
    }));
    project.unbuilt = tree.map(|tree| unbuilt::find(&project, &tree)).unwrap_or_default();
    Ok(project)
}

/// A caveat if the manifest gives a thread other code than the tree ships.
fn replaced_code(dir: &ProjectDir, tree: &Tree, thread: &Thread) -> Option<Caveat> {
    let (named, name) = (&dir.manifest.thread(&thread.name).code, &thread.name);
    let code_name = dir.manifest.code_name(name);
    let shipped = tree.code(code_name, tree.language(code_name)?).canonicalize().ok()?;
    (!named.is_empty() && !named.iter().any(|code| code.starts_with(&shipped))).then(|| {
        let shipped = dir.relative(&shipped).display();
        let what = format!("the code of {name} in {FILE} replaces {shipped}, which ships");
        Caveat::new(CaveatKind::NotAsShipped, what)
    })
}

impl Design {
    /// Finds the code of one C thread. Other threads' code need not exist.
    pub fn c_thread(&self, dir: &ProjectDir, of: &Thread) -> Result<CThread> {
        match thread(dir, self.tree.as_ref(), of, &mut Crates::default())? {
            Code::C(code) => Ok(code),
            Code::Rust(..) => unreachable!("code is of the model's language"),
        }
    }
}

fn thread(
    dir: &ProjectDir,
    tree: Option<&Tree>,
    thread: &Thread,
    crates: &mut Crates,
) -> Result<Code> {
    let entry = dir.manifest.thread(&thread.name);
    let name = dir.manifest.code_name(&thread.name).to_owned();
    let (mut sources, mut include_folders) = (entry.code.clone(), entry.include.clone());
    if entry.stand_in {
        return Ok(Code::C(CThread { name, sources, include_folders }));
    }
    if sources.is_empty() {
        let tree = tree_with(dir, tree, thread, &name)?;
        let aux = tree.aux_code()?;
        sources.push(tree.code(&name, thread.language));
        sources.extend(aux.sources.into_iter().filter(|_| thread.language == Language::C));
        include_folders.push(tree.component(&name).join("include"));
        include_folders.extend(aux.include_folders);
    }
    let is = |end: &str, path: &PathBuf| path.extension().is_some_and(|found| found == end);
    let rust = |(thread, own)| Code::Rust(thread, own);
    match (thread.language, &sources[..]) {
        (Language::Rust, [folder]) if folder.is_dir() => {
            crates.thread(dir, folder, &name).map(rust)
        }
        (Language::Rust, [file]) if is("rs", file) => crates::lone_thread(file, &name).map(rust),
        (Language::C, files) if files.iter().all(|file| is("c", file)) => {
            Ok(Code::C(CThread { name, sources, include_folders }))
        }
        (Language::Rust, _) => {
            bail!("{} is Rust in the model, so its `code` is a crate or one .rs file", thread.name)
        }
        (Language::C, _) => bail!("{} is C in the model, so its `code` is .c files", thread.name),
    }
}

/// The tree, if it has this thread's code.
fn tree_with<'a>(
    dir: &ProjectDir,
    tree: Option<&'a Tree>,
    thread: &Thread,
    name: &str,
) -> Result<&'a Tree> {
    let (model_name, language) = (&thread.name, thread.language);
    let table = format!("under `[threads.{model_name}]` in {FILE}");
    let Some(tree) = tree else {
        bail!(
            help =
                format!("name the generated tree with --tree, or set `code` or `stand-in` {table}"),
            "the thread {model_name} has no code: there is no hamr/microkit*/"
        );
    };
    match tree.language(name) {
        Some(found) if found == language => Ok(tree),
        Some(found) => bail!(
            help = "generate the tree again, or name another with --tree",
            "the thread {model_name} is {language:?} in the model, but {found:?} in the tree"
        ),
        None => {
            let threads = tree.threads();
            let near = match threads.iter().find(|found| found.ends_with(name)) {
                Some(found) => format!("did you mean `{found}`?"),
                None => suggest(name, threads.iter().map(String::as_str), ""),
            };
            bail!(
                help = format!("{near} Set `name`, `code` or `stand-in` {table}")
                    .trim_start()
                    .to_owned(),
                "the {language:?} thread {model_name} has no code in {}",
                dir.relative(&tree.code(name, language)).display()
            )
        }
    }
}

fn find_libraries(project: &mut Project, dir: &ProjectDir, tree: Option<&Tree>) -> Result<()> {
    let (functions, libraries) = (&project.system.functions, &dir.manifest.libraries);
    let has_package =
        |key: &String| functions.iter().any(|f| f.owner == Owner::Library(key.clone()));
    if let Some(package) = libraries.keys().find(|key| !has_package(key)) {
        bail!("{FILE} names the library {package}, and the model has none in such a package");
    }
    for (index, function) in functions.iter().enumerate() {
        let (owner, sources) = match &function.owner {
            &Owner::Thread(thread) => match &project.threads[thread.0] {
                Code::Rust(_, found) => (SpecCrate::Thread(thread), found.root.clone()),
                Code::C(_) => continue,
            },
            Owner::Library(package) => {
                let folder = libraries.get(package).cloned().or(tree.map(|t| t.crate_of(package)));
                let Some(folder) = folder.filter(|folder| folder.exists()) else { continue };
                let folder = dir.inputs.canonical(&folder)?;
                project.crates.add(dir, &folder)?.is_library = true;
                (SpecCrate::Crate(folder.clone()), folder.join("src"))
            }
            Owner::Definition(_) => continue,
        };
        let form = format!("{}__developer_gumbox", function.name);
        if function.body.is_none() && Tokens::under(&sources, &dir.inputs)?.has(&["fn", &form]) {
            project.executable.insert(FunctionId(index), owner);
        }
    }
    Ok(())
}
