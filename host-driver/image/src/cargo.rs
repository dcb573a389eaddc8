//! Compiles a generated workspace with Cargo, from exactly what is on the disk.

mod anywhere;
mod counting;
pub mod editor;
mod messages;
mod namespace;
mod profile;
mod receipt;
mod workspace;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::process::Command;

use hyperstep_support::tool;
pub use messages::CompileError;
use miette::{Result, bail};
use receipt::{Audit, Run};
pub use workspace::{CONTROLLER, Kind, Member, Root, Workspace};

use crate::builder::{ATTEMPTS, Checks, keeps_changing};
use crate::moment::Moment;
use crate::rustc::Rustc;
use crate::sources::{Crate, Role};
use crate::stamp::{Stamp, prerequisites};
use crate::target::{AARCH64, Target};

/// The static libraries of a workspace's units.
pub struct Libraries<'a> {
    workspace: &'a Workspace<'a>,
    triple: &'a str,
    /// Cargo's target folder.
    output: PathBuf,
    counting: Option<counting::Setup>,
}

fn triple<'a>(target: &Target, rustc: &'a Rustc) -> &'a str {
    if target.is_host() { rustc.host() } else { AARCH64 }
}

impl<'a> Libraries<'a> {
    /// Brings the libraries up to date. If the code does not compile, the error is a
    /// [`CompileError`].
    pub fn compile(workspace: &'a Workspace<'a>, rustc: &'a Rustc) -> Result<Self> {
        let plan = &workspace.build.plan;
        let triple = triple(plan.target, rustc);
        let output = plan.output.join(match plan.checks {
            Checks::All => "rust",
            Checks::Release => "rust-release",
            Checks::None => "rust-unchecked",
        });
        let libraries = Self { workspace, triple, output, counting: None };
        libraries.update(rustc)?;
        libraries.record_sources(rustc)?;
        Ok(libraries)
    }

    /// Compiles these `units` again, with counters in all but the `generated` members.
    pub fn with_counters(
        workspace: &'a Workspace<'a>,
        rustc: &'a Rustc,
        units: &[String],
        generated: &[&str],
    ) -> Result<Self> {
        let build = workspace.build;
        let triple = triple(build.plan.target, rustc);
        let counting = Some(counting::Setup::new(workspace, rustc, triple, units, generated)?);
        let libraries = Self { workspace, triple, output: build.folder.join("rust"), counting };
        libraries.update(rustc)?;
        Ok(libraries)
    }

    /// The library of one member.
    pub fn of(&self, member: &str) -> PathBuf {
        let library = self.workspace.library(member);
        self.output.join(self.triple).join(format!("debug/lib{library}.a"))
    }

    /// Tells the build what the libraries were made from.
    fn record_sources(&self, rustc: &Rustc) -> Result<()> {
        let (Workspace { build, folder, units, .. }, mut crates) =
            (self.workspace, Crate::locked(&self.workspace.lock_file())?);
        crates.retain(|it| it.source.is_some());
        let mut gathered = build.gathered();
        for unit in units {
            let read = prerequisites(&self.of(unit).with_extension("d")).into_iter();
            let role = if unit == CONTROLLER { Role::Tests } else { Role::Code };
            gathered.add(read.map(|it| folder.join(it)).filter(|it| build.is_users(it)), role);
        }
        gathered.tools.insert("rustc".to_owned(), rustc.fact("rustc ").to_owned());
        gathered.crates = crates;
        Ok(())
    }

    /// Runs Cargo, unless the stamp shows that nothing Cargo depends on has changed.
    fn update(&self, rustc: &Rustc) -> Result<()> {
        // Code can read any variable with `env!`, so the whole environment is part of the recipe.
        let environment = format!("{:?}", BTreeSet::from_iter(std::env::vars_os()));
        let environment = blake3::hash(environment.as_bytes());
        let recipe = format!("{:?} {} {environment}", self.cargo("build")?, rustc.version);
        let path = self.output.join(self.triple).with_added_extension("stamp");
        let (old, digests) = (Stamp::load(&path), &self.workspace.build.digests);
        if self.workspace.files.iter().all(|file| old.files.contains_key(file))
            && old.is_current(&recipe, digests)
        {
            return Ok(());
        }

        if !rustc.has_target(self.triple) {
            bail!(
                help = "run `hyperstep setup`",
                "the Rust target {} is not installed",
                self.triple
            );
        }
        let mut stamp = Stamp::of(&recipe);
        stamp.add(self.workspace.files.iter().cloned().chain(rustc.cargo_configuration()), digests);
        Stamp::default().store(&path)?;
        if let Some(files) = self.build_what_is_on_the_disk(rustc)? {
            stamp.files.extend(files);
            stamp.add([self.workspace.lock_file()], digests);
            stamp.store(&path)?;
        }
        Ok(())
    }

    /// Runs Cargo, and cleans stale packages, until every product matches its receipt.
    ///
    /// Returns the hashes of the products and their inputs, or `None` if those may be incomplete,
    /// in which case the next build must run Cargo again.
    fn build_what_is_on_the_disk(&self, rustc: &Rustc) -> Result<Option<HashMap<PathBuf, String>>> {
        let Self { workspace, output, .. } = self;
        let build = workspace.build;
        let (script, paths) =
            (profile::flags_script(build)?, anywhere::project_paths(build.plan.root));
        let (recipe, mut last_change) = (format!("{script:?} {paths}"), None);
        let build_id = fastrand::u64(..);
        for _ in 0..ATTEMPTS {
            let started = Moment::now(&build.folder)?;
            let run =
                Run { started, recipe: &recipe, build_id, workspace: &workspace.folder, output };
            let mut cargo = self.cargo("build")?;
            anywhere::apply(workspace, rustc, &mut cargo);
            let seen = messages::run_cargo(workspace, cargo)?;
            let Audit { stale, changed, files, package_files, has_hidden_input } =
                receipt::audit(build, &run, &seen.products)?;
            if stale.is_empty() {
                messages::report(build, &seen)?;
                // Only Cargo knows all that bears on a package with the user's own `Cargo.toml`.
                let has_users_package = !package_files.is_empty();
                build.gathered().add(package_files, Role::Code);
                let lacks_input = has_hidden_input || files.values().any(String::is_empty);
                return Ok((!has_users_package && !lacks_input).then_some(files));
            }
            changed.iter().for_each(|file| build.announce_change(file));
            last_change = changed;
            let mut clean = self.cargo("clean")?;
            clean.args(stale.iter().map(|package| format!("--package={package}")));
            tool::run(&mut clean, "removing what is out of date")?;
        }
        match last_change {
            Some(file) => Err(keeps_changing(&file)),
            None => bail!(help = "run `hyperstep clean`", "Cargo keeps code that is out of date"),
        }
    }

    fn cargo(&self, verb: &str) -> Result<Command> {
        let mut cargo = self.workspace.cargo(verb)?;
        cargo.args(["--target", self.triple, "--target-dir"]).arg(&self.output);
        self.counting.iter().for_each(|setup| setup.apply(verb, &mut cargo));
        Ok(cargo)
    }
}
