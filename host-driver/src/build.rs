//! From a project to a linked image, under `target/hyperstep/`.
//!
//! ```text
//! crates/    generated Cargo workspace ── cargo ──▶ one static library for each unit
//! c/         generated C ───────────────── cc ────▶ objects
//! <target>/  each unit: ld -r, objcopy ─── ld ────▶ domains, or one executable
//! ```
//!
//! A step runs only when the contents of its inputs have changed, whatever their times say.

mod c;
mod cargo;
mod digests;
pub mod editor;
mod includes;
mod instrument;
mod link;
mod lock;
mod messages;
mod moment;
mod namespace;
mod pack;
mod profile;
mod receipt;
mod rustc;
mod stamp;
mod unit;
mod workspace;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use c::FLAGS as C_FLAGS;
use hyperstep_meta::{Glue, Sources};
use hyperstep_model::ThreadId;
use miette::{IntoDiagnostic, Report, Result, bail, miette};
use moment::Moment;
pub use profile::Checks;
pub use rustc::Rustc;
pub use unit::write_c_headers;

use crate::allow::Allowable;
use crate::cache::{Cache, Runtime};
use crate::files::{self, Texts};
use crate::image::Image;
use crate::output::Progress;
use crate::project::Project;
use crate::target::Target;

/// How often a build may start, if its inputs change under it.
const ATTEMPTS: usize = 4;

/// What every step of one build needs.
struct Build<'a> {
    project: &'a Project,
    target: &'a Target,
    cache: &'a Cache,
    glue: &'a Glue<'a>,
    checks: Checks,
    /// The unpacked sources of the target crates.
    runtime: Runtime,
    /// The target's own folder.
    folder: PathBuf,
    progress: Progress,
}

/// Builds with the checks that go with the target's kernel.
pub fn build(project: &Project, target: &Target, cache: &Cache) -> Result<Image> {
    build_with(project, target, cache, Checks::of(target.platform().config))
}

/// The image is of the project as it was on the disk at one moment.
pub fn build_with(
    project: &Project,
    target: &Target,
    cache: &Cache,
    checks: Checks,
) -> Result<Image> {
    let (started, texts) = (Instant::now(), files::take_texts());
    with_build(project, target, cache, checks, |build| {
        let mut attempt = 1;
        loop {
            let moment = Moment::now(&build.folder)?;
            build.require_unchanged(&texts)?;
            let image = build.image()?;
            let mut read = digests::take_read();
            read.retain(|file| build.is_users(file));
            let gone = || read.iter().find(|file| !file.exists()).cloned();
            let Some(file) = moment.find_change(&read)?.or_else(gone) else {
                let seconds = started.elapsed().as_secs_f64();
                build.progress.status("Finished", format_args!("the image in {seconds:.2} s"));
                return Ok(image);
            };
            if attempt == ATTEMPTS {
                return Err(keeps_changing(&file));
            }
            build.announce_change(&file);
            attempt += 1;
        }
    })
}

impl Build<'_> {
    fn image(&self) -> Result<Image> {
        // Both mostly wait for other programs, but a missing compiler must not wait for Cargo.
        let compiler = c::compiler(self.target)?;
        let (tools, libraries) = aside(|| c::Toolchain::find(compiler), || self.compile_rust());
        let (tools, libraries) = (tools?, libraries?);
        let compiled = stamp::prerequisites(&libraries.units[0].with_extension("d"));
        self.project.require_tests_built(&compiled)?;
        let (units, caveats) = self.gather_units(&tools, &libraries)?;
        self.link(&tools, &units, &libraries, [&libraries.caveats[..], &caveats].concat())
    }

    /// The model and the manifests were read before the build, which cannot read them again.
    fn require_unchanged(&self, texts: &Texts) -> Result<()> {
        let mut texts = texts.iter().filter(|(file, _)| self.is_users(file));
        match texts.find(|&(file, old)| !fs::read(file).is_ok_and(|now| blake3::hash(&now) == *old))
        {
            Some((file, _)) => bail!(
                help = "run the command again",
                "{} changed during the build",
                self.project.relative(file).display()
            ),
            None => Ok(()),
        }
    }

    /// Says why the build starts over, and gives a save of several files the time to end.
    fn announce_change(&self, file: &Path) {
        let file = self.project.relative(file).display();
        self.progress.status("Changed", format_args!("{file}, so the build starts over"));
        std::thread::sleep(Duration::from_millis(200));
    }
}

fn keeps_changing(file: &Path) -> Report {
    miette!(
        help = "run the command again when nothing writes it. A build script may write only in its OUT_DIR",
        "{} keeps changing during the build",
        file.display()
    )
}

/// Generates the Rust that editors read, and compiles nothing.
pub fn describe(project: &Project, cache: &Cache) -> Result<()> {
    with_build(project, &Target::Host, cache, Checks::All, |build| build.describe_rust())
}

/// What generated code must know of a project.
pub fn sources(project: &Project) -> Sources {
    Sources {
        root: project.root.clone(),
        executable: workspace::executable_paths(project),
        stand_ins: (0..project.threads.len())
            .filter(|&index| project.threads[index].is_stand_in())
            .map(ThreadId)
            .collect(),
        allows_invariants: project.allowed.contains(&Allowable::Invariants),
        invariant_advice: Allowable::Invariants.advice(),
    }
}

/// Does `work` while no other run builds the project.
fn with_build<T>(
    project: &Project,
    target: &Target,
    cache: &Cache,
    checks: Checks,
    work: impl FnOnce(&Build<'_>) -> Result<T>,
) -> Result<T> {
    let output = project.output();
    let folder = output.join(target.key() + if checks == Checks::None { "-unchecked" } else { "" });
    files::create_folder(&folder)?;
    files::write(&output.join(".gitignore"), "*\n")?;
    files::write(&output.join("CACHEDIR.TAG"), "Signature: 8a477f597d28d172789f06886806bc55\n")?;
    let _lock = files::lock(&output.join("lock"))?;

    let sources = sources(project);
    let glue = Glue::new(&project.system, &sources).into_diagnostic()?;
    let runtime = cache.runtime()?;
    let build = Build {
        project,
        target,
        cache,
        glue: &glue,
        checks,
        runtime,
        folder,
        progress: Progress::start("building"),
    };

    digests::keeping(&build.folder.join("digests.json"), || work(&build))
}

/// Does `first` on a thread of its own, meanwhile.
fn aside<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let (first, second) = (scope.spawn(first), second());
        (first.join().expect("it does not panic"), second)
    })
}
