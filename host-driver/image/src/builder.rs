//! The state that the steps of one build share, and the loop that repeats a build whose inputs
//! changed while it ran.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use hyperstep_support::cache::{Cache, Runtime};
use hyperstep_support::{Context, Progress, Texts, files, lock};
use miette::{Report, Result, bail, miette};

use crate::digests::Digests;
use crate::moment::Moment;
use crate::sources::Gathered;
use crate::target::{Config, Target};

/// How often a build may start, if its inputs change under it.
pub const ATTEMPTS: usize = 4;

/// What the threads' own code is checked for as it runs. Tests and contracts always have every check.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Checks {
    /// Overflow, debug assertions and C's undefined behaviour.
    All,
    /// All but Rust's debug assertions, which HAMR's build leaves out and which can have effects.
    Release,
    /// No checks. This is only for measuring stacks, since checks make frames larger than they
    /// ship.
    None,
}

impl Checks {
    /// The checks that go with a configuration of the kernel.
    pub fn of(config: Option<Config>) -> Self {
        if config == Some(Config::Release) { Self::Release } else { Self::All }
    }
}

/// Where and how to build.
#[derive(Clone)]
pub struct Plan<'a> {
    /// The project's folder.
    pub root: &'a Path,
    /// The folder that takes all that is generated and built.
    pub output: PathBuf,
    /// Where the image is to run.
    pub target: &'a Target,
    /// What the threads' code is checked for.
    pub checks: Checks,
    /// Whether the threads and the contracts report their coverage to the fuzzer. Only for `host`.
    pub is_instrumented: bool,
}

/// One build. While it lasts, no other run builds in the same folder.
#[derive(Clone)]
pub struct Builder<'a> {
    /// What was asked for.
    pub plan: Plan<'a>,
    /// The context of the command that is building.
    pub cx: &'a Context,
    /// The unpacked sources of the target crates.
    pub runtime: Arc<Runtime>,
    /// Shows the steps.
    pub progress: Arc<Progress>,
    pub(crate) cache: &'a Cache,
    /// The folder for this target's objects, executables and stamps.
    pub(crate) folder: PathBuf,
    pub(crate) digests: Arc<Digests>,
    /// Whether the threads get counters, for code coverage.
    pub(crate) has_counters: bool,
    gathered: Arc<Mutex<Gathered>>,
    started: Instant,
    _lock: Arc<File>,
}

const DIGESTS: &str = "digests.json";

impl<'a> Builder<'a> {
    /// Creates the output folder and locks it, which waits for any other build there.
    pub fn open(plan: Plan<'a>, cache: &'a Cache, cx: &'a Context) -> Result<Self> {
        let (started, output) = (Instant::now(), &plan.output);
        let suffix = if plan.checks == Checks::None { "-unchecked" } else { "" };
        let folder = output.join(plan.target.key() + suffix);
        create_output_folder(output)?;
        files::create_folder(&folder)?;
        let _lock = lock::exclusive(&output.join("lock"), &cx.printer)?.into();
        let runtime = cache.runtime(&cx.printer)?.into();
        let digests = Digests::load(&folder.join(DIGESTS), cx.inputs.clone()).into();
        let progress = cx.printer.progress("building").into();
        let has_counters = false;
        Ok(Self {
            plan,
            cx,
            runtime,
            progress,
            cache,
            folder,
            digests,
            has_counters,
            gathered: Arc::default(),
            started,
            _lock,
        })
    }

    /// Builds the counting image as a part of this build, in a folder of its own.
    pub fn with_counters<T>(&self, build: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let folder = self.plan.output.join(self.plan.target.key() + "-counting");
        files::create_folder(&folder)?;
        build(&Self { folder, has_counters: true, ..self.clone() })
    }

    /// Calls `build` until no file that it read has changed meanwhile, so that the image is of the
    /// project as it was on the disk at one moment.
    pub fn repeat_until_unchanged<T>(&self, build: impl Fn() -> Result<T>) -> Result<T> {
        let (texts, mut attempt) = (self.cx.inputs.take_texts(), 1);
        loop {
            let moment = Moment::now(&self.folder)?;
            self.require_unchanged(&texts)?;
            *self.gathered() = Gathered::default();
            let image = build()?;
            let mut read = self.digests.take_read();
            read.retain(|file| self.is_users(file));
            let gone = || read.iter().find(|file| !file.exists()).cloned();
            let Some(file) = moment.find_change(&read)?.or_else(gone) else {
                self.digests.store(&self.folder.join(DIGESTS))?;
                let seconds = self.started.elapsed().as_secs_f64();
                self.progress.status("Finished", format_args!("the image in {seconds:.2} s"));
                return Ok(image);
            };
            if attempt == ATTEMPTS {
                return Err(keeps_changing(&file));
            }
            self.announce_change(&file);
            attempt += 1;
        }
    }

    /// What the build has been made from so far.
    pub(crate) fn gathered(&self) -> MutexGuard<'_, Gathered> {
        self.gathered.lock().expect("nothing panics while it is held")
    }

    /// A file's hash, which is empty if the file cannot be read. The file counts as an input.
    pub fn hash(&self, file: &Path) -> String {
        self.digests.hash(file)
    }

    /// A path as it is shown to the user.
    pub fn relative<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(self.plan.root).unwrap_or(path)
    }

    /// Whether a file is the user's, and not generated or in the cache.
    pub(crate) fn is_users(&self, file: &Path) -> bool {
        file.is_absolute()
            && !file.starts_with(&self.plan.output)
            && !file.starts_with(self.cache.folder())
    }

    /// Fails if the model or a manifest has changed. They were read before the build began, so
    /// starting the build over would not pick up the change.
    fn require_unchanged(&self, texts: &Texts) -> Result<()> {
        let mut texts = texts.iter().filter(|(file, _)| self.is_users(file));
        match texts.find(|&(file, old)| !fs::read(file).is_ok_and(|now| blake3::hash(&now) == *old))
        {
            Some((file, _)) => bail!(
                help = "run the command again",
                "{} changed during the build",
                self.relative(file).display()
            ),
            None => Ok(()),
        }
    }

    /// Says why the build starts over, and pauses so that an editor can finish saving several
    /// files.
    pub(crate) fn announce_change(&self, file: &Path) {
        let file = self.relative(file).display();
        self.progress.status("Changed", format_args!("{file}, so the build starts over"));
        std::thread::sleep(Duration::from_millis(200));
    }
}

/// Creates a project's output folder, with the marks that keep it out of Git and of backups.
pub fn create_output_folder(output: &Path) -> Result<()> {
    files::write(&output.join(".gitignore"), "*\n")?;
    files::write(&output.join("CACHEDIR.TAG"), "Signature: 8a477f597d28d172789f06886806bc55\n")
}

/// The error for a file that changed during each of the build's attempts.
pub fn keeps_changing(file: &Path) -> Report {
    miette!(
        help = "run the command again when nothing writes it. A build script may write only in its OUT_DIR",
        "{} keeps changing during the build",
        file.display()
    )
}

/// Runs `first` on a new thread while `second` runs on this one, and returns both results.
pub fn in_parallel<A: Send, B>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B,
) -> (A, B) {
    std::thread::scope(|scope| {
        let (first, second) = (scope.spawn(first), second());
        (first.join().expect("it does not panic"), second)
    })
}
