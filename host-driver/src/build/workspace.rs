//! Writes the Cargo workspace in which the user's Rust meets the generated glue.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use hyperstep_meta::{Glue, UnitKind};
use hyperstep_model::{FunctionId, ThreadId};
use miette::Result;
use toml::{Table, Value, toml};

use super::Build;
use crate::files;
use crate::project::{Code, Crate, Dependency, Home, Origin, Project};

const GUEST: &str = include_str!("guest.rs.in");
/// Crate types. A unit is linked by itself.
const UNIT: &str = "staticlib";
const LIBRARY: &str = "rlib";
const MACROS: &str = "proc-macro";
const SMOKE_TESTS: &str = include_str!("smoke_tests.rs.in");
/// Cargo takes the `vstd` of the lock file, which erases both the older and the newer syntax of
/// Verus, unless a crate from a registry or from Git needs another.
const ANY_VERUS: &str = ">=0.0.0-0, <=0.0.0";

pub const CONTROLLER: &str = "test_controller";
pub const C_THREAD: &str = "c_thread";
pub const EXECUTOR: &str = "executor";

pub fn thread_member(project: &Project, thread: ThreadId) -> String {
    format!("thread_{}", project.system[thread].name)
}

/// The name of the member that has a home's code, and by which the observers call it.
fn home_member(project: &Project, home: &Home) -> String {
    match home {
        &Home::Thread(thread) => format!("specs_{}", project.system[thread].name),
        Home::Crate(folder) => {
            let index = project
                .crates
                .local
                .keys()
                .position(|known| known == folder)
                .expect("a home is a known crate");
            format!("crate{index}_{}", project.crates.local[folder].name)
        }
    }
}

/// The name of the user's crate that a package of the workspace stands for, if it does.
pub fn original_name(package: &str) -> Option<&str> {
    let (_, member) = package.strip_prefix("hs")?.split_once('_')?;
    Some(member.strip_prefix("crate")?.split_once('_')?.1)
}

pub fn executable_paths(project: &Project) -> BTreeMap<FunctionId, Vec<String>> {
    let path = |id: FunctionId, home: &Home| {
        let mut path = vec![home_member(project, home)];
        if let &Home::Thread(thread) = home
            && let Code::Rust(code, _) = &project.threads[thread.0]
        {
            path.extend(["component".to_owned(), format!("{}_app", code.name)]);
        }
        path.push(format!("{}__developer_gumbox", project.system[id].name));
        path
    };
    project.executable.iter().map(|(&id, home)| (id, path(id, home))).collect()
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// A crate's root file.
enum Root<'a> {
    Generated(String),
    Own(&'a Path),
}

/// One crate of the workspace.
struct Member<'a> {
    name: String,
    root: Root<'a>,
    kind: &'static str,
    dependencies: Table,
    /// The user's crate that it stands for.
    original: Option<&'a Crate>,
}

pub struct Workspace<'a> {
    build: &'a Build<'a>,
    pub prefix: &'a str,
    pub folder: PathBuf,
    /// Every file that was written.
    pub files: Vec<PathBuf>,
    /// The other members are built as these need them, and not with their default features.
    units: Vec<String>,
}

impl<'a> Workspace<'a> {
    pub fn write(build: &'a Build<'a>, prefix: &'a str) -> Result<Self> {
        let folder = build.project.output().join("crates");
        let mut workspace = Self { build, prefix, folder, files: Vec::new(), units: Vec::new() };
        workspace.add_glue()?;
        workspace.add_users_code()?;
        workspace.add_controller()?;
        workspace.add_manifest()?;
        Ok(workspace)
    }

    pub fn package(&self, member: &str) -> String {
        format!("{}_{member}", self.prefix)
    }

    fn put(&mut self, path: impl AsRef<Path>, contents: &str) -> Result<PathBuf> {
        let path = self.folder.join(path);
        files::write(&path, contents)?;
        self.files.push(path.clone());
        Ok(path)
    }

    fn sibling(&self, member: &str) -> Table {
        let (package, path) = (self.package(member), format!("../{member}"));
        toml! { package = package path = path }
    }

    /// Dependencies on these members, and on the target crates in these folders.
    fn needs(&self, members: &[&str], runtime: &[&str]) -> Table {
        let members = members.iter().map(|&member| (member.to_owned(), self.sibling(member)));
        let runtime = runtime.iter().map(|folder| {
            let name = folder.rsplit('/').next().unwrap_or(folder);
            let path = text(&self.build.runtime.join(folder));
            (format!("hyperstep-{name}"), toml! { path = path })
        });
        members.chain(runtime).map(|(name, entry)| (name, Value::Table(entry))).collect()
    }

    fn add_generated(
        &mut self,
        name: &str,
        root: String,
        kind: &'static str,
        dependencies: Table,
    ) -> Result<()> {
        self.add(Member {
            name: name.to_owned(),
            root: Root::Generated(root),
            kind,
            dependencies,
            original: None,
        })
    }

    fn add_glue(&mut self) -> Result<()> {
        let Build { glue, project, .. } = *self.build;
        self.add_generated("data", glue.data_crate(), LIBRARY, self.needs(&[], &["ports"]))?;
        let homes: BTreeSet<_> =
            project.executable.values().map(|home| home_member(project, home)).collect();
        let members: Vec<_> = homes.iter().map(String::as_str).chain(["data"]).collect();
        self.add_generated(
            "observers",
            glue.observers_crate(),
            LIBRARY,
            self.needs(&members, &["observers", "ports"]),
        )?;
        self.add_generated(C_THREAD, Glue::c_thread_crate(), UNIT, self.needs(&[], &["ports"]))?;
        self.add_generated(
            EXECUTOR,
            Glue::executor_crate(),
            UNIT,
            self.needs(&[], &["board/executor"]),
        )
    }

    fn add_users_code(&mut self) -> Result<()> {
        let Build { glue, project, .. } = *self.build;
        for (index, code) in project.threads.iter().enumerate() {
            let (id, Code::Rust(code, original)) = (ThreadId(index), code) else {
                continue;
            };
            let mut uses = vec![(thread_member(project, id), UnitKind::Thread)];
            if project.executable.values().any(|home| *home == Home::Thread(id)) {
                uses.push((home_member(project, &Home::Thread(id)), UnitKind::Library));
            }
            for (name, kind) in uses {
                let mut root = glue.thread_crate(id, code, kind);
                let mut dependencies = self.needs(&["data"], &["ports"]);
                if kind == UnitKind::Library && code.has_allocator {
                    root.push_str("#[macro_use]\nextern crate guest;\n");
                    dependencies.extend(self.add_guest()?);
                }
                dependencies.insert("log".to_owned(), "0.4".into());
                self.add(Member {
                    name,
                    root: Root::Generated(root),
                    kind: if kind == UnitKind::Thread { UNIT } else { LIBRARY },
                    dependencies,
                    original: Some(original),
                })?;
            }
        }
        for (folder, original) in &project.crates.local {
            let root = match original.wants_nightly {
                true => Root::Generated(Glue::wrapper_crate(&original.root)),
                false => Root::Own(&original.root),
            };
            let name = home_member(project, &Home::Crate(folder.clone()));
            self.add(Member {
                name,
                root,
                kind: LIBRARY,
                dependencies: Table::new(),
                original: Some(original),
            })?;
        }
        Ok(())
    }

    /// Adds the crate that lets a thread's code be the controller's guest, and depends on it.
    fn add_guest(&mut self) -> Result<Table> {
        self.add_generated("guest", GUEST.to_owned(), MACROS, Table::new())?;
        Ok(self.needs(&["guest"], &[]))
    }

    fn add_controller(&mut self) -> Result<()> {
        let Build { glue, project, .. } = *self.build;
        let tests = match &project.tests {
            Some(file) => file.clone(),
            None => self.put("test_controller/src/system_tests/tests.rs", SMOKE_TESTS)?,
        };
        let mut dependencies =
            self.needs(&["data", "observers"], &["controller", "observers", "ports"]);
        if project.is_searched {
            dependencies.extend(self.needs(&[], &["fuzzer"]));
        }
        dependencies.extend(toml! {
            log = "0.4"
            proptest = { version = "1.12", default-features = false, features = ["alloc", "no_std"] }
        });
        for (folder, library) in
            project.crates.local.iter().filter(|(_, library)| library.is_library)
        {
            let member = home_member(project, &Home::Crate(folder.clone()));
            dependencies.insert(library.name.clone(), self.sibling(&member).into());
        }
        self.add_generated(CONTROLLER, glue.controller_crate(&tests), UNIT, dependencies)
    }

    fn add(&mut self, member: Member<'_>) -> Result<()> {
        let Member { name, root, kind, mut dependencies, original } = member;
        let path = match root {
            Root::Generated(source) => text(&self.put(format!("{name}/lib.rs"), &source)?),
            Root::Own(path) => text(path),
        };
        let mut platforms: BTreeMap<&str, BTreeMap<&str, Table>> = BTreeMap::new();
        for dependency in original.iter().flat_map(|original| &original.dependencies) {
            let table = match &dependency.platform {
                Some(cfg) => platforms.entry(cfg).or_default().entry("dependencies").or_default(),
                None => &mut dependencies,
            };
            let (name, entry) = self.entry(dependency);
            table.insert(name, entry.into());
        }
        let features = original.map(|original| original.features.clone()).unwrap_or_default();
        let (package, edition) =
            (self.package(&name), original.map_or("2021", |original| &original.edition));

        let library =
            original.filter(|one| one.names_itself).map_or(&package, |one| &one.name).clone();
        let mut lib = toml! { name = library path = path };
        lib.extend(match kind {
            MACROS => toml! { proc-macro = true },
            _ => toml! { crate-type = [kind] },
        });
        let manifest = toml! {
            dependencies = dependencies
            target = platforms
            features = features
            package = { name = package, edition = edition, build = false }
            lib = lib
            lints = { rust = { non_snake_case = "allow", unexpected_cfgs = "allow" } }
        };
        self.put(format!("{name}/Cargo.toml"), &manifest.to_string())?;
        self.units.extend((kind == UNIT).then_some(name));
        Ok(())
    }

    /// A dependency's name and entry in this workspace.
    fn entry(&self, Dependency { name, origin, entry, .. }: &Dependency) -> (String, Table) {
        let (mut name, mut entry) = (name.clone(), entry.clone());
        match origin {
            Origin::Data => entry.extend(self.sibling("data")),
            Origin::Verus if name == "vstd" => {
                entry.extend(toml! { version = ANY_VERUS default-features = false });
            }
            Origin::Verus => {
                let package = format!("verus_{}", name.trim_start_matches("verus_"));
                entry.extend(toml! { package = package version = ANY_VERUS });
            }
            Origin::Sel4(original) => {
                let path = text(&self.build.runtime.join("ports").join(original));
                let package = format!("hyperstep-{original}");
                entry.extend(toml! { package = package path = path });
            }
            Origin::Local(folder) => {
                // Code knows a crate that is not renamed by its library's name.
                let project = self.build.project;
                let library = &project.crates.local[folder].name;
                if !entry.contains_key("package") && name.replace('-', "_") != *library {
                    name.clone_from(library);
                }
                entry.extend(self.sibling(&home_member(project, &Home::Crate(folder.clone()))));
            }
            Origin::AsWritten => {}
        }
        (name, entry)
    }

    fn add_manifest(&mut self) -> Result<()> {
        let (units, patches) = (self.units.clone(), self.build.project.crates.patches.clone());
        let manifest = toml! {
            workspace = { resolver = "3", members = (units.clone()), default-members = units }
            patch = patches
            profile = (super::profile::profiles())
        };
        self.put("Cargo.toml", &manifest.to_string())?;

        // Cargo adds the project's own crates to the lock file, so it is replaced only with the runtime.
        let origin = self.folder.join("Cargo.lock.origin");
        if !self.folder.join("Cargo.lock").exists()
            || files::read_text(&origin).ok() != Some(text(&self.build.runtime))
        {
            self.reset_lock()?;
            files::write(&origin, text(&self.build.runtime))?;
        }
        Ok(())
    }

    /// Returns to the versions that Hyperstep is tested with.
    pub fn reset_lock(&self) -> Result<()> {
        let tested = files::read(&self.build.runtime.join("Cargo.lock"))?;
        files::write(&self.folder.join("Cargo.lock"), tested)
    }
}
