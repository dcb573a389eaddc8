//! Finds each thread's code, and the executable forms of `@spec` functions.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hyperstep_model::{FunctionId, Language, Owner, Thread, suggest};
use hyperstep_verdict::{Caveat, CaveatKind};
use miette::{Result, bail};

use super::manifest::FILE;
use super::rust::{self, Crates};
use super::tokens::Tokens;
use super::tree::Tree;
use super::{CThread, Code, Design, Home, Project, Site, unbuilt};
use crate::files;

pub fn gather(site: &Site, design: Design, tests: Option<PathBuf>) -> Result<Project> {
    let (Design { system, tree, mut caveats, .. }, mut crates) = (design, Crates::default());
    let threads = system.threads.iter().map(|one| thread(site, tree.as_ref(), one, &mut crates));
    let threads: Vec<Code> = threads.collect::<Result<_>>()?;
    let stand_ins = system.threads.iter().zip(&threads).filter(|(_, code)| code.is_stand_in());
    caveats.extend(stand_ins.map(|(Thread { name, .. }, _)| {
        Caveat::new(CaveatKind::StandIn, format_args!("{name} is a stand-in: its code did not run"))
    }));
    if let Some(tree) = &tree {
        caveats.extend(system.threads.iter().filter_map(|one| replaced_code(site, tree, one)));
    }
    let allowed = site.manifest.allow.clone();
    let (root, executable) = (site.root.clone(), BTreeMap::new());
    let mut project = Project {
        root,
        system,
        threads,
        crates,
        executable,
        tests,
        test_files: Vec::new(),
        is_searched: false,
        allowed,
        caveats,
    };
    find_libraries(&mut project, site, tree.as_ref())?;
    project.caveats.extend(project.crates.replaced.iter().map(|name| {
        let what = format!("the crate {name} in {FILE} replaces the one that ships");
        Caveat::new(CaveatKind::NotAsShipped, what)
    }));
    tree.inspect(|tree| unbuilt::announce(&project, tree));
    Ok(project)
}

/// A caveat if the manifest gives a thread other code than the tree ships.
fn replaced_code(site: &Site, tree: &Tree, thread: &Thread) -> Option<Caveat> {
    let (named, name) = (&site.manifest.thread(&thread.name).code, &thread.name);
    let code_name = site.manifest.code_name(name);
    let shipped = tree.code(code_name, tree.language(code_name)?).canonicalize().ok()?;
    (!named.is_empty() && !named.iter().any(|code| code.starts_with(&shipped))).then(|| {
        let shipped = site.relative(&shipped).display();
        let what = format!("the code of {name} in {FILE} replaces {shipped}, which ships");
        Caveat::new(CaveatKind::NotAsShipped, what)
    })
}

impl Design {
    /// The code of a thread that is C in the model, whatever is missing for the others.
    pub fn c_thread(&self, site: &Site, of: &Thread) -> Result<CThread> {
        match thread(site, self.tree.as_ref(), of, &mut Crates::default())? {
            Code::C(code) => Ok(code),
            Code::Rust(..) => unreachable!("code is of the model's language"),
        }
    }
}

fn thread(site: &Site, tree: Option<&Tree>, thread: &Thread, crates: &mut Crates) -> Result<Code> {
    let entry = site.manifest.thread(&thread.name);
    let name = site.manifest.code_name(&thread.name).to_owned();
    let (mut sources, mut include_folders) = (entry.code.clone(), entry.include.clone());
    if entry.stand_in {
        return Ok(Code::C(CThread { name, sources, include_folders }));
    }
    if sources.is_empty() {
        let tree = tree_with(site, tree, thread, &name)?;
        let aux = tree.aux_code()?;
        sources.push(tree.code(&name, thread.language));
        sources.extend(aux.sources.into_iter().filter(|_| thread.language == Language::C));
        include_folders.push(tree.component(&name).join("include"));
        include_folders.extend(aux.include_folders);
    }
    let is = |end: &str, path: &PathBuf| path.extension().is_some_and(|found| found == end);
    match (thread.language, &sources[..]) {
        (Language::Rust, [folder]) if folder.is_dir() => crates.thread(site, folder, &name),
        (Language::Rust, [file]) if is("rs", file) => rust::lone_thread(file, &name),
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
    site: &Site,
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
                site.relative(&tree.code(name, language)).display()
            )
        }
    }
}

fn find_libraries(project: &mut Project, site: &Site, tree: Option<&Tree>) -> Result<()> {
    let (functions, libraries) = (&project.system.functions, &site.manifest.libraries);
    let has_package =
        |key: &String| functions.iter().any(|f| f.owner == Owner::Library(key.clone()));
    if let Some(package) = libraries.keys().find(|key| !has_package(key)) {
        bail!("{FILE} names the library {package}, and the model has none in such a package");
    }
    for (index, function) in functions.iter().enumerate() {
        let (home, sources) = match &function.owner {
            &Owner::Thread(thread) => match &project.threads[thread.0] {
                Code::Rust(_, found) => (Home::Thread(thread), found.root.clone()),
                Code::C(_) => continue,
            },
            Owner::Library(package) => {
                let folder = libraries.get(package).cloned().or(tree.map(|t| t.crate_of(package)));
                let Some(folder) = folder.filter(|folder| folder.exists()) else { continue };
                let folder = files::canonical_input(&folder)?;
                project.crates.add(site, &folder)?.is_library = true;
                (Home::Crate(folder.clone()), folder.join("src"))
            }
            Owner::Definition(_) => continue,
        };
        let form = format!("{}__developer_gumbox", function.name);
        if function.body.is_none() && Tokens::under(&sources)?.has(&["fn", &form]) {
            project.executable.insert(FunctionId(index), home);
        }
    }
    Ok(())
}
