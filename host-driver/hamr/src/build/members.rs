//! The members of the Cargo workspace: the generated glue, the user's crates and the controller.

use std::collections::{BTreeMap, BTreeSet};

use hyperstep_glue::{Glue, UnitKind};
use hyperstep_image::cargo::{CONTROLLER, Kind, Member, Root, Workspace};
use hyperstep_model::{FunctionId, ThreadId};
use miette::Result;
use toml::{Table, toml};

use super::BuildContext;
use crate::crates::{Crate, Dependency, Origin};
use crate::project::{Code, Project, SpecCrate};
use crate::shipped::Shipped;

const GUEST: &str = include_str!("guest.rs.in");
const SMOKE_TESTS: &str = include_str!("smoke_tests.rs.in");
/// The requirement that matches every release of `vstd`. Cargo then keeps the version in
/// Hyperstep's lock file, which accepts both the older and the newer syntax of Verus, unless a
/// crate from a registry or from Git needs another.
const ANY_VERUS: &str = ">=0.0.0-0, <=0.0.0";

pub const C_THREAD: &str = "c_thread";
pub const EXECUTOR: &str = "executor";

pub fn thread_member(project: &Project, thread: ThreadId) -> String {
    format!("thread_{}", project.system[thread].name)
}

/// The name of the member that holds the code of `owner`. The observers use that name to call it.
fn spec_member(project: &Project, owner: &SpecCrate) -> String {
    match owner {
        &SpecCrate::Thread(thread) => format!("specs_{}", project.system[thread].name),
        SpecCrate::Crate(folder) => {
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

/// The Rust path of each `@spec` function's executable form.
pub fn executable_paths(project: &Project) -> BTreeMap<FunctionId, Vec<String>> {
    let path = |id: FunctionId, owner: &SpecCrate| {
        let mut path = vec![spec_member(project, owner)];
        if let &SpecCrate::Thread(thread) = owner
            && let Code::Rust(code, _) = &project.threads[thread.0]
        {
            path.extend(["component".to_owned(), format!("{}_app", code.name)]);
        }
        path.push(format!("{}__developer_gumbox", project.system[id].name));
        path
    };
    project.executable.iter().map(|(&id, owner)| (id, path(id, owner))).collect()
}

/// Writes the project's workspace.
pub fn write<'a>(build: &BuildContext<'a>) -> Result<Workspace<'a>> {
    let BuildContext { project, shipped, glue, builder, .. } = *build;
    let workspace = Workspace::open(builder, project.tests.clone())?;
    let mut writer = Writer { project, shipped, glue, workspace };
    writer.add_glue()?;
    writer.add_users_code()?;
    writer.add_controller()?;
    writer.workspace.finish(project.crates.patches.clone())?;
    Ok(writer.workspace)
}

struct Writer<'a> {
    project: &'a Project,
    shipped: Option<&'a Shipped>,
    glue: &'a Glue<'a>,
    workspace: Workspace<'a>,
}

impl Writer<'_> {
    fn add_generated(&mut self, name: &str, root: String, kind: Kind, needs: Table) -> Result<()> {
        self.workspace.add(Member::new(name, Root::Generated(root), kind, needs))
    }

    fn add_glue(&mut self) -> Result<()> {
        let Self { glue, project, .. } = *self;
        self.add_generated(
            "data",
            glue.data_crate(),
            Kind::Library,
            self.workspace.dependencies(&[], &["ports"]),
        )?;
        let owners: BTreeSet<_> =
            project.executable.values().map(|owner| spec_member(project, owner)).collect();
        let members: Vec<_> = owners.iter().map(String::as_str).chain(["data"]).collect();
        self.add_generated(
            "observers",
            glue.observers_crate(self.workspace.last_root("observers")),
            Kind::Library,
            self.workspace.dependencies(&members, &["observers", "ports"]),
        )?;
        if self.shipped.is_some() {
            return Ok(());
        }
        self.add_generated(
            C_THREAD,
            Glue::c_thread_crate(),
            Kind::Unit,
            self.workspace.dependencies(&[], &["ports"]),
        )?;
        self.add_generated(
            EXECUTOR,
            Glue::executor_crate(),
            Kind::Unit,
            self.workspace.dependencies(&[], &["board/executor"]),
        )
    }

    fn add_users_code(&mut self) -> Result<()> {
        let Self { glue, project, .. } = *self;
        for (index, code) in project.threads.iter().enumerate() {
            let (id, Code::Rust(code, original)) = (ThreadId(index), code) else {
                continue;
            };
            let unit =
                self.shipped.is_none().then(|| (thread_member(project, id), UnitKind::Thread));
            let mut uses = Vec::from_iter(unit);
            if project.executable.values().any(|owner| *owner == SpecCrate::Thread(id)) {
                uses.push((spec_member(project, &SpecCrate::Thread(id)), UnitKind::Library));
            }
            for (name, kind) in uses {
                let mut root = glue.thread_crate(id, code, kind);
                let mut dependencies = self.workspace.dependencies(&["data"], &["ports"]);
                if kind == UnitKind::Library && code.has_allocator {
                    root.push_str("#[macro_use]\nextern crate guest;\n");
                    dependencies.extend(self.add_guest()?);
                }
                dependencies.insert("log".to_owned(), "0.4".into());
                let kind = if kind == UnitKind::Thread { Kind::Unit } else { Kind::Library };
                self.add_for(
                    original,
                    Member::new(&name, Root::Generated(root), kind, dependencies),
                )?;
            }
        }
        for (folder, original) in &project.crates.local {
            let root = match original.wants_nightly {
                true => Root::Generated(Glue::wrapper_crate(&original.root)),
                false => Root::Own(&original.root),
            };
            let name = spec_member(project, &SpecCrate::Crate(folder.clone()));
            self.add_for(original, Member::new(&name, root, Kind::Library, Table::new()))?;
        }
        Ok(())
    }

    /// Adds the crate that disables `#[global_allocator]` in a thread's code when that is compiled
    /// into the controller. Returns the dependency on it.
    fn add_guest(&mut self) -> Result<Table> {
        self.add_generated("guest", GUEST.to_owned(), Kind::Macros, Table::new())?;
        Ok(self.workspace.dependencies(&["guest"], &[]))
    }

    fn add_controller(&mut self) -> Result<()> {
        let Self { glue, project, .. } = *self;
        let tests = match &project.tests {
            Some(file) => file.clone(),
            None => self
                .workspace
                .write_file("test_controller/src/system_tests/tests.rs", SMOKE_TESTS)?,
        };
        let mut dependencies = self
            .workspace
            .dependencies(&["data", "observers"], &["controller", "observers", "ports"]);
        if project.is_for_fuzzing {
            dependencies.extend(self.workspace.dependencies(&[], &["fuzzer"]));
        }
        dependencies.extend(toml! {
            log = "0.4"
            proptest = { version = "1.12", default-features = false, features = ["alloc", "no_std"] }
        });
        for (folder, library) in
            project.crates.local.iter().filter(|(_, library)| library.is_library)
        {
            let member = spec_member(project, &SpecCrate::Crate(folder.clone()));
            dependencies
                .insert(library.name.clone(), self.workspace.member_dependency(&member).into());
        }
        let root = match self.shipped {
            None => glue.controller_crate(&tests),
            Some(shipped) => {
                dependencies.extend(self.workspace.dependencies(&[], &["controller/shipped"]));
                glue.controller_crate_with(&tests, shipped.start(&project.system, glue))
            }
        };
        self.add_generated(CONTROLLER, root, Kind::Unit, dependencies)
    }

    /// Adds a member that stands for one of the user's crates, with that crate's dependencies,
    /// features and edition.
    fn add_for<'m>(&mut self, original: &'m Crate, mut member: Member<'m>) -> Result<()> {
        for dependency in &original.dependencies {
            let table = match &dependency.platform {
                Some(cfg) => member.platforms.entry(cfg.clone()).or_default(),
                None => &mut member.dependencies,
            };
            let (name, entry) = self.entry(dependency);
            table.insert(name, entry.into());
        }
        self.workspace.add(Member {
            features: original.features.clone(),
            edition: &original.edition,
            library_name: original.names_itself.then_some(&original.name),
            ..member
        })
    }

    /// A dependency's name and entry in this workspace.
    fn entry(&self, Dependency { name, origin, entry, .. }: &Dependency) -> (String, Table) {
        let (mut name, mut entry) = (name.clone(), entry.clone());
        match origin {
            Origin::Data => entry.extend(self.workspace.member_dependency("data")),
            Origin::Verus if name == "vstd" => {
                entry.extend(toml! { version = ANY_VERUS default-features = false });
            }
            Origin::Verus => {
                let package = format!("verus_{}", name.trim_start_matches("verus_"));
                entry.extend(toml! { package = package version = ANY_VERUS });
            }
            Origin::Sel4(original) => {
                let (package, own) = self.workspace.runtime_crate(&format!("ports/{original}"));
                entry.extend(own.into_iter().chain(toml! { package = package }));
            }
            Origin::Local(folder) => {
                // Unless a dependency is renamed, code refers to it by its library's name.
                let project = self.project;
                let library = &project.crates.local[folder].name;
                if !entry.contains_key("package") && name.replace('-', "_") != *library {
                    name.clone_from(library);
                }
                entry.extend(
                    self.workspace.member_dependency(&spec_member(
                        project,
                        &SpecCrate::Crate(folder.clone()),
                    )),
                );
            }
            Origin::AsWritten => {}
        }
        (name, entry)
    }
}
