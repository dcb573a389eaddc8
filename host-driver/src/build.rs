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
mod namespace;
mod pack;
mod rustc;
mod stamp;
mod unit;
mod workspace;

use std::path::PathBuf;
use std::time::Instant;

pub use c::FLAGS as C_FLAGS;
use hyperstep_meta::{Glue, Sources};
use hyperstep_model::ThreadId;
use miette::{IntoDiagnostic, Result};
pub use rustc::Rustc;
pub use unit::write_c_headers;

use crate::allow::Allowable;
use crate::cache::{Cache, Runtime};
use crate::files;
use crate::image::Image;
use crate::output::Progress;
use crate::project::Project;
use crate::target::Target;

/// What every step of one build needs.
struct Build<'a> {
    project: &'a Project,
    target: &'a Target,
    cache: &'a Cache,
    glue: &'a Glue<'a>,
    /// The unpacked sources of the target crates.
    runtime: Runtime,
    /// The target's own folder.
    folder: PathBuf,
    progress: Progress,
}

pub fn build(project: &Project, target: &Target, cache: &Cache) -> Result<Image> {
    let started = Instant::now();
    with_build(project, target, cache, |build| {
        // Both mostly wait for other programs, but a missing compiler must not wait for Cargo.
        let compiler = c::compiler(target)?;
        let (tools, libraries) =
            aside(|| c::Toolchain::find(build, compiler), || build.compile_rust());
        let (tools, libraries) = (tools?, libraries?);
        let compiled = stamp::prerequisites(&libraries.units[0].with_extension("d"));
        project.require_tests_built(&compiled)?;
        let units = build.gather_units(&tools, &libraries)?;
        let image = build.link(&tools, &units, &libraries)?;
        build.progress.status(
            "Finished",
            format_args!("the image in {:.2} s", started.elapsed().as_secs_f64()),
        );
        Ok(image)
    })
}

/// Generates the Rust that editors read, and compiles nothing.
pub fn describe(project: &Project, cache: &Cache) -> Result<()> {
    with_build(project, &Target::Host, cache, |build| build.describe_rust())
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
    work: impl FnOnce(&Build<'_>) -> Result<T>,
) -> Result<T> {
    let output = project.output();
    let folder = output.join(target.key());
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
