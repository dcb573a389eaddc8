//! Runs Cargo on the generated workspace.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;

use cargo_metadata::Message;
use cargo_metadata::diagnostic::DiagnosticLevel;
use hyperstep_model::ThreadId;
use miette::{IntoDiagnostic, Result, bail};

use super::namespace::Namespace;
use super::stamp::{self, Stamp};
use super::workspace::{C_THREAD, CONTROLLER, EXECUTOR, Workspace, thread_member};
use super::{Build, Rustc, aside};
use crate::files::{self, About};
use crate::project::Code;
use crate::target::AARCH64;
use crate::tool::CARGO;

/// The static libraries of one image.
pub struct Libraries {
    /// By unit number. C threads share one.
    pub units: Vec<PathBuf>,
    pub executor: PathBuf,
}

/// What Cargo's messages showed.
#[derive(Default)]
struct Seen {
    /// The first crate that had an error.
    culprit: Option<String>,
    /// Whether it built from a user's own `Cargo.toml`. Only Cargo knows all the inputs of such a
    /// package and its build script, so it is asked on every run.
    has_users_package: bool,
}

impl Build<'_> {
    pub(super) fn compile_rust(&self) -> Result<Libraries> {
        let output = self.project.output().join("rust");
        let namespace = self.namespace(&output)?;
        let (rustc, workspace) =
            aside(|| Rustc::find(self.cache), || Workspace::write(self, &namespace.prefix));
        let (rustc, workspace) = (rustc?, workspace?);
        let triple = if self.target.is_host() { rustc.host() } else { AARCH64 };
        self.update_editor(&workspace, &rustc);

        let threads = self.project.threads.iter().enumerate().map(|(index, code)| match code {
            Code::Rust(..) => thread_member(self.project, ThreadId(index)),
            Code::C(_) => C_THREAD.to_owned(),
        });
        let library = |member: &str| {
            output.join(triple).join(format!("debug/lib{}.a", workspace.package(member)))
        };
        let libraries = Libraries {
            units: [CONTROLLER.to_owned()]
                .into_iter()
                .chain(threads)
                .map(|member| library(&member))
                .collect(),
            executor: library(EXECUTOR),
        };
        let mut wanted = libraries.units.clone();
        wanted.push(libraries.executor.clone());

        let mut cargo = self.cargo(&workspace, &output, triple)?;
        // Code can read the environment as it compiles, and only Cargo knows which does.
        let environment = format!("{:?}", BTreeSet::from_iter(std::env::vars_os()));
        let (recipe, path) = (
            format!("{cargo:?} {} {}", rustc.version, blake3::hash(environment.as_bytes())),
            output.join(triple).with_added_extension("stamp"),
        );
        let old = Stamp::load(&path);
        let is_known = |file: &PathBuf| old.files.contains_key(file);
        if old.recipe == recipe
            && workspace.files.iter().chain(&wanted).all(is_known)
            && old.changed().next().is_none()
        {
            return Ok(libraries);
        }

        if !rustc.has_target(triple) {
            bail!(help = "run `hyperstep setup`", "the Rust target {triple} is not installed");
        }
        // Stored first, since a build that fails has still compiled some of these.
        let found = || {
            Vec::from_iter(
                wanted.iter().flat_map(|file| stamp::prerequisites(&file.with_extension("d"))),
            )
        };
        let mut stamp = Stamp::default();
        stamp.add(self.rust_sources()?.into_iter().chain(workspace.files.clone()).chain(found()));
        stamp.add(rustc.cargo_configuration());
        stamp.store(&path)?;
        let started = SystemTime::now();
        let seen = self.run_cargo(&mut cargo, &namespace.prefix)?;
        if stamp.add_found(found(), started) && !seen.has_users_package {
            stamp.recipe = recipe;
        }
        stamp.add(wanted.into_iter().chain([workspace.folder.join("Cargo.lock")]));
        stamp.store(&path)?;
        Ok(libraries)
    }

    /// Cargo goes by times. If a source has changed and its time would not tell Cargo so, as when
    /// a backup is moved back, the project's crates start afresh.
    pub(super) fn namespace(&self, output: &Path) -> Result<Namespace> {
        let stamps = files::children(output)
            .into_iter()
            .filter(|file| file.extension().is_some_and(|end| end == "stamp"));
        let stamps: Vec<_> = stamps.collect();
        let hides_a_change = |path: &PathBuf| {
            let stamp = Stamp::load(path);
            let sources =
                stamp.files.iter().filter(|(file, _)| !file.starts_with(self.project.output()));
            let mut older = sources.filter(|(file, _)| {
                stamp::modified(file).is_some_and(|time| Some(time) <= stamp::modified(path))
            });
            older.any(|(file, old)| stamp::hash(file) != *old)
        };
        let claim = output.with_file_name("namespace");
        if stamps.iter().any(hides_a_change) {
            std::fs::remove_dir_all(output).about("remove", output)?;
            return Namespace::renew(&claim, self.cache);
        }
        Namespace::open(&claim, self.cache)
    }

    /// The user's Rust files, as far as they can be known before a build.
    fn rust_sources(&self) -> Result<Vec<PathBuf>> {
        let project = self.project;
        let components = project.threads.iter().filter_map(|code| match code {
            Code::Rust(_, found) => Some(found.root.clone()),
            Code::C(_) => None,
        });
        let crates = project.crates.local.values().map(|found| found.root.with_file_name(""));
        let test_files = project.tests.iter().map(|file| file.with_extension(""));
        let mut sources = Vec::from_iter(project.tests.clone());
        for folder in components.chain(crates).chain(test_files).filter(|path| path.exists()) {
            sources.extend(files::find(&folder, "rs")?);
        }
        Ok(sources)
    }

    fn cargo(&self, workspace: &Workspace<'_>, output: &Path, triple: &str) -> Result<Command> {
        let mut cargo = CARGO.command()?;
        cargo
            .args(["build", "--target", triple])
            .arg("--manifest-path")
            .arg(workspace.folder.join("Cargo.toml"))
            .arg("--target-dir")
            .arg(output)
            .env("CARGO_BUILD_BUILD_DIR", self.cache.cargo())
            // Or Cargo would miss a compiler that has changed behind the same wrapper.
            .env("CARGO_CACHE_RUSTC_INFO", "0")
            // Frame records lead from a fault to the user's line.
            .env(
                "CARGO_ENCODED_RUSTFLAGS",
                "-Cforce-frame-pointers=yes\x1f-Crelocation-model=static",
            )
            .current_dir(self.cache.folder());
        if self.is_instrumented() {
            cargo.env("RUSTC_WORKSPACE_WRAPPER", self.rustc_wrapper()?);
        }
        Ok(cargo)
    }

    fn run_cargo(&self, cargo: &mut Command, prefix: &str) -> Result<Seen> {
        let colour = std::io::stderr().is_terminal();
        cargo.arg(if colour {
            "--message-format=json-diagnostic-rendered-ansi"
        } else {
            "--message-format=json"
        });
        let (reader, writer) = std::io::pipe().into_diagnostic()?;
        cargo
            .arg("--color=never")
            .stdin(Stdio::null())
            .stdout(writer.try_clone().into_diagnostic()?)
            .stderr(writer);
        let mut child = cargo.spawn().about("run", cargo.get_program().as_ref())?;
        // The pipe ends only once the command's own copies are closed too.
        cargo.stdout(Stdio::null()).stderr(Stdio::null());
        let seen = self.relay(BufReader::new(reader), &format!("{prefix}_"))?;
        if child.wait().into_diagnostic()?.success() {
            return Ok(seen);
        }
        match seen.culprit.as_deref() {
            Some(CONTROLLER) => bail!("the tests do not compile"),
            Some(member) if let Some(thread) = member.strip_prefix("thread_") => bail!(
                help = "an error in generated code means that the thread lacks an entry point or a `pub` state variable that the model gives it",
                "the thread {thread} does not compile"
            ),
            Some(member) => bail!("the crate {member} does not compile"),
            None => bail!("Cargo could not build the project's Rust"),
        }
    }

    /// Passes on Cargo's progress and diagnostics.
    fn relay(&self, output: BufReader<impl Read>, prefix: &str) -> Result<Seen> {
        let mut seen = Seen::default();
        for line in output.split(b'\n') {
            let line = String::from_utf8_lossy(&line.into_diagnostic()?).replace(prefix, "");
            match (serde_json::from_str(&line), line.trim_start().split_once(' ')) {
                (Ok(Message::CompilerMessage(found)), _) => {
                    let is_error = found.message.level == DiagnosticLevel::Error;
                    if seen.culprit.is_none()
                        && let Some(error) = self.no_tests(&found.message.message)
                    {
                        self.progress.diagnostic(&error);
                        seen.culprit = Some(found.target.name);
                        continue;
                    }
                    let places = found.message.spans.iter().map(|span| Path::new(&span.file_name));
                    let users = Vec::from_iter(places.filter(|file| self.is_users(file)));
                    // A file that has never compiled is in no list of inputs.
                    users.iter().for_each(|file| crate::watch::note_file(file));
                    if is_error || !users.is_empty() {
                        self.progress.diagnostic(&found.message.rendered.unwrap_or_default());
                    }
                    seen.culprit = seen.culprit.or(is_error.then_some(found.target.name));
                }
                (Ok(Message::CompilerArtifact(built)), _) => {
                    seen.has_users_package |= built.package_id.repr.starts_with("path+")
                        && self.is_users(built.manifest_path.as_std_path());
                }
                (Ok(_), _)
                | (_, Some(("Finished" | "Locking" | "Adding" | "Removing" | "Downgrading", _))) => {
                }
                (_, Some(("Compiling", what))) => {
                    self.progress.status("Compiling", what.split(' ').next().unwrap_or(what));
                }
                _ => self.progress.diagnostic(&line),
            }
        }
        Ok(seen)
    }

    /// The user's words for the error that a tests file gets when it has neither macro.
    fn no_tests(&self, message: &str) -> Option<String> {
        let module = message.strip_prefix("cannot find value `__TESTS` in module ")?;
        let file = self.project.relative(self.project.tests.as_deref()?).display();
        let what = match module {
            "`crate::system_tests::tests`" => file.to_string(),
            _ => format!("the module {module} of {file}"),
        };
        Some(format!(
            "error: {what} has no tests: declare them in `system_tests! {{ fn NAME() {{ }} }}`, or name their files in `system_test_files!`"
        ))
    }

    fn is_users(&self, file: &Path) -> bool {
        file.is_absolute()
            && !file.starts_with(self.project.output())
            && !file.starts_with(self.cache.folder())
    }
}
