//! Runs Cargo on the generated workspace.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::process::Command;

use hyperstep_model::ThreadId;
use hyperstep_verdict::Caveat;
use miette::{Result, bail};

use super::moment::Moment;
use super::namespace::Namespace;
use super::receipt::{Audit, Run};
use super::stamp::Stamp;
use super::workspace::{C_THREAD, CONTROLLER, EXECUTOR, Workspace, thread_member};
use super::{ATTEMPTS, Build, Checks, Rustc, aside, keeps_changing};
use crate::project::Code;
use crate::target::AARCH64;
use crate::tool::{self, CARGO};
use crate::watch;

/// The static libraries of one image.
pub struct Libraries {
    /// By unit number. C threads share one.
    pub units: Vec<PathBuf>,
    pub executor: PathBuf,
    /// How they differ from what the threads' own builds would make.
    pub caveats: Vec<Caveat>,
}

/// One use of Cargo.
struct Job<'a> {
    workspace: &'a Workspace<'a>,
    triple: &'a str,
    /// Cargo's target folder.
    output: PathBuf,
}

impl Build<'_> {
    pub(super) fn compile_rust(&self) -> Result<Libraries> {
        let namespace = self.namespace()?;
        let (rustc, workspace) =
            aside(|| Rustc::find(self.cache), || Workspace::write(self, &namespace.prefix));
        let (rustc, workspace) = (rustc?, workspace?);
        let triple = if self.target.is_host() { rustc.host() } else { AARCH64 };
        let output = self.project.output().join(match self.checks {
            Checks::All => "rust",
            Checks::Release => "rust-release",
            Checks::None => "rust-unchecked",
        });
        let (job, locks) = (Job { workspace: &workspace, triple, output }, self.thread_locks()?);
        self.honour(&workspace, &locks, |verb| self.cargo(verb, &workspace))?;
        self.update_editor(&workspace, &rustc);
        self.update_libraries(&job, &rustc)?;

        let library = |member: &str| {
            job.output.join(triple).join(format!("debug/lib{}.a", workspace.package(member)))
        };
        let threads = self.project.threads.iter().enumerate().map(|(index, code)| match code {
            Code::Rust(..) => library(&thread_member(self.project, ThreadId(index))),
            Code::C(_) => library(C_THREAD),
        });
        Ok(Libraries {
            units: [library(CONTROLLER)].into_iter().chain(threads).collect(),
            executor: library(EXECUTOR),
            caveats: [self.unhonoured(&workspace, &locks)?, self.unused_settings()?].concat(),
        })
    }

    pub(super) fn namespace(&self) -> Result<Namespace> {
        Namespace::open(&self.project.output().join("namespace"), self.cache)
    }

    /// Asks Cargo, unless nothing that it could go by has changed since its last build.
    fn update_libraries(&self, job: &Job<'_>, rustc: &Rustc) -> Result<()> {
        // Code can read the environment as it compiles, and only Cargo knows which does.
        let environment = format!("{:?}", BTreeSet::from_iter(std::env::vars_os()));
        let environment = blake3::hash(environment.as_bytes());
        let recipe = format!("{:?} {} {environment}", self.cargo_on("build", job)?, rustc.version);
        let path = job.output.join(job.triple).with_added_extension("stamp");
        let old = Stamp::load(&path);
        if old.recipe == recipe
            && job.workspace.files.iter().all(|file| old.files.contains_key(file))
            && old.changed().next().is_none()
        {
            return Ok(());
        }

        if !rustc.has_target(job.triple) {
            bail!(
                help = "run `hyperstep setup`",
                "the Rust target {} is not installed",
                job.triple
            );
        }
        self.watch_rust();
        let mut stamp = Stamp::of(&recipe);
        stamp.add(job.workspace.files.iter().cloned().chain(rustc.cargo_configuration()));
        Stamp::default().store(&path)?;
        if let Some(files) = self.build_what_is_on_the_disk(job)? {
            stamp.files.extend(files);
            stamp.add([job.workspace.folder.join("Cargo.lock")]);
            stamp.store(&path)?;
        }
        Ok(())
    }

    /// Builds until every product has a true receipt.
    ///
    /// Returns the hashes of the products and their inputs, if nothing else bears on them.
    fn build_what_is_on_the_disk(&self, job: &Job<'_>) -> Result<Option<HashMap<PathBuf, String>>> {
        let Job { workspace, output, .. } = job;
        let (recipe, mut last_change) = (self.flags_script()?.display().to_string(), None);
        let build_id = fastrand::u64(..);
        for _ in 0..ATTEMPTS {
            let started = Moment::now(&self.folder)?;
            let run =
                Run { started, recipe: &recipe, build_id, workspace: &workspace.folder, output };
            let seen = self.follow_cargo(self.cargo_on("build", job)?, workspace.prefix)?;
            let Audit { stale, changed, files, has_hidden_input } =
                self.audit(&run, &seen.products)?;
            if stale.is_empty() {
                self.report_cargo(&seen)?;
                // Only Cargo knows all that bears on a package with the user's own `Cargo.toml`.
                let has_users_package = seen.products.artifacts.iter().any(|built| {
                    built.package_id.repr.starts_with("path+")
                        && self.is_users(built.manifest_path.as_std_path())
                });
                let lacks_input = has_hidden_input || files.values().any(String::is_empty);
                return Ok((!has_users_package && !lacks_input).then_some(files));
            }
            changed.iter().for_each(|file| self.announce_change(file));
            last_change = changed;
            let mut clean = self.cargo_on("clean", job)?;
            clean.args(stale.iter().map(|package| format!("--package={package}")));
            tool::run(&mut clean, "removing what is out of date")?;
        }
        match last_change {
            Some(file) => Err(keeps_changing(&file)),
            None => bail!(help = "run `hyperstep clean`", "Cargo keeps code that is out of date"),
        }
    }

    /// Notes where the cure for a failed build may be saved, since that lists few of its inputs.
    fn watch_rust(&self) {
        let crates = self.project.crates.local.values().map(|found| found.root.with_file_name(""));
        let tests = self.project.tests.iter().inspect(|file| watch::note_file(file));
        let folders = crates.chain(tests.map(|file| file.with_extension("")));
        folders.for_each(|folder| watch::note_folder(&folder));
    }

    pub(super) fn cargo(&self, verb: &str, workspace: &Workspace<'_>) -> Result<Command> {
        let (mut cargo, manifest) = (CARGO.command()?, workspace.folder.join("Cargo.toml"));
        cargo
            .args([verb, "--color=never", "--manifest-path"])
            .arg(&manifest)
            .env("CARGO_BUILD_BUILD_DIR", self.cache.cargo())
            // Nothing lies below a file, so the lists of inputs have whole paths.
            .env("CARGO_BUILD_DEP_INFO_BASEDIR", &manifest)
            // Or Cargo would miss a compiler that has changed behind the same wrapper.
            .env("CARGO_CACHE_RUSTC_INFO", "0")
            .current_dir(self.cache.folder());
        self.fix_flags(&mut cargo)?;
        Ok(cargo)
    }

    fn cargo_on(&self, verb: &str, job: &Job<'_>) -> Result<Command> {
        let mut cargo = self.cargo(verb, job.workspace)?;
        cargo.args(["--target", job.triple, "--target-dir"]).arg(&job.output);
        Ok(cargo)
    }

    pub(super) fn is_users(&self, file: &Path) -> bool {
        file.is_absolute()
            && !file.starts_with(self.project.output())
            && !file.starts_with(self.cache.folder())
    }
}
