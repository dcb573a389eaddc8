//! Builds a project's image: generates its glue, and hands that and the user's code to `image`.

mod counting;
mod lock;
mod members;
mod settings;
mod shipped;
mod topology;
mod units;

use std::path::{Path, PathBuf};

pub use counting::with_counting;
use hyperstep_glue::{Glue, Sources};
use hyperstep_image::cargo::{CONTROLLER, CompileError, Libraries, editor};
use hyperstep_image::topology::Topology;
use hyperstep_image::{
    Allowable, Builder, Checks, Compiler, Image, Parts, Plan, Rustc, Target, Toolchain, Unit,
    in_parallel, link, prerequisites, seed,
};
use hyperstep_model::ThreadId;
use hyperstep_support::Context;
use hyperstep_support::cache::Cache;
use hyperstep_verdict::Caveat;
use members::{C_THREAD, EXECUTOR, thread_member};
use miette::{IntoDiagnostic, Report, Result, miette};
pub use topology::topology;
pub use units::write_c_headers;

use crate::project::{Code, Project};
use crate::shipped::Shipped;

/// What every step of one build needs.
struct BuildContext<'a> {
    project: &'a Project,
    /// The ELFs that run, unless the threads are built with Hyperstep's glue.
    shipped: Option<&'a Shipped>,
    glue: &'a Glue<'a>,
    builder: &'a Builder<'a>,
    cache: &'a Cache,
}

/// The project's Rust, as static libraries.
struct CompiledRust {
    /// Each unit's library, by unit number. All C threads share one.
    units: Vec<PathBuf>,
    executor: PathBuf,
    /// The ways in which these libraries differ from what the threads' own builds would make.
    caveats: Vec<Caveat>,
}

/// Builds a project's image, with the checks that go with the target's kernel.
pub fn image(project: &Project, target: &Target, cache: &Cache, cx: &Context) -> Result<Image> {
    image_with(project, target, Checks::of(target.platform().config), cache, cx)
}

/// Builds a project's image with these checks. The image is of the project as it was on the disk at
/// one moment.
pub fn image_with(
    project: &Project,
    target: &Target,
    checks: Checks,
    cache: &Cache,
    cx: &Context,
) -> Result<Image> {
    with_context(project, None, target, checks, cache, cx, |build| {
        let topology = topology(&project.system, &project.root, build.glue)?;
        build.builder.repeat_until_unchanged(|| build.image(topology.clone()))
    })
}

/// Builds the image of a project's tests and contracts, around its shipped ELFs.
pub fn shipped_image(
    project: &Project,
    shipped: &Shipped,
    target: &Target,
    cache: &Cache,
    cx: &Context,
) -> Result<Image> {
    with_context(project, Some(shipped), target, Checks::All, cache, cx, |build| {
        let topology = topology(&project.system, &project.root, build.glue)?;
        build.builder.repeat_until_unchanged(|| build.shipped_image(shipped, topology.clone()))
    })
}

/// Generates the Rust that editors read, and compiles nothing.
pub fn describe(project: &Project, cache: &Cache, cx: &Context) -> Result<()> {
    with_context(project, None, &Target::Host, Checks::All, cache, cx, |build| {
        editor::update(
            &members::write(build)?,
            Rustc::find(cache).as_ref(),
            &source_folders(project),
        );
        Ok(())
    })
}

/// What generated code must know of a project.
pub fn sources(project: &Project) -> Sources {
    Sources {
        root: project.root.clone(),
        executable: members::executable_paths(project),
        stand_ins: (0..project.threads.len())
            .filter(|&index| project.threads[index].is_stand_in())
            .map(ThreadId)
            .collect(),
        unreachable: Default::default(),
        allows_invariants: project.allowed.contains(&Allowable::Invariants),
        invariant_advice: Allowable::Invariants.advice(),
    }
}

/// Generates the glue and runs `work`, while holding the lock on the project's output folder.
fn with_context<T>(
    project: &Project,
    shipped: Option<&Shipped>,
    target: &Target,
    checks: Checks,
    cache: &Cache,
    cx: &Context,
    work: impl FnOnce(&BuildContext<'_>) -> Result<T>,
) -> Result<T> {
    let unreachable = shipped.map(|it| it.unreachable.clone()).unwrap_or_default();
    let sources = Sources { unreachable, ..sources(project) };
    let glue = &Glue::new(&project.system, &sources).into_diagnostic()?;
    let is_instrumented = project.is_for_fuzzing && target.is_host();
    let output = project.output().join(shipped.map_or("", |_| "shipped")).components().collect();
    let plan = Plan { root: &project.root, output, target, checks, is_instrumented };
    work(&BuildContext { project, shipped, glue, builder: &Builder::open(plan, cache, cx)?, cache })
}

impl BuildContext<'_> {
    fn image(&self, topology: Topology) -> Result<Image> {
        let Self { project, builder, .. } = *self;
        // Find the compiler first, so that a missing one is reported without waiting for Cargo. The
        // next two steps mostly wait for other programs, so they run in parallel.
        let program = builder.plan.target.c_compiler()?;
        let (tools, rust) = in_parallel(|| Toolchain::find(program), || self.compile_rust());
        let (tools, rust) = (tools?, rust?);
        project.test_files.require_built(&prerequisites(&rust.units[0].with_extension("d")))?;
        let compiler = Compiler::new(builder, tools, rust.units.len());
        let (units, caveats) = self.seal_units(&compiler, &rust.units)?;
        link(
            &compiler,
            self.parts(topology, units, [rust.caveats, caveats].concat())?,
            rust.executor,
        )
    }

    /// `caveats` are those beside the project's own.
    fn parts(&self, topology: Topology, units: Vec<Unit>, caveats: Vec<Caveat>) -> Result<Parts> {
        let seeds = self.project.tests.as_deref().map(seed::file_beside);
        let seeds = seeds.map(|file| seed::read(&file, &self.builder.cx.inputs)).transpose()?;
        Ok(Parts {
            topology,
            units,
            allowed: self.project.allowed.clone(),
            caveats: [self.project.caveats.clone(), caveats].concat(),
            seeds: seeds.unwrap_or_default(),
        })
    }

    fn compile_rust(&self) -> Result<CompiledRust> {
        let project = self.project;
        let (rustc, workspace) = in_parallel(|| Rustc::find(self.cache), || members::write(self));
        let (rustc, workspace) = (rustc?, workspace?);
        let locks = self.thread_locks()?;
        self.apply_locks(&workspace, &locks)?;
        if !project.is_for_fuzzing {
            editor::update(&workspace, Ok(&rustc), &source_folders(project));
        }
        self.note_rust_sources();
        let libraries = Libraries::compile(&workspace, &rustc).map_err(name_thread)?;
        let threads = project.threads.iter().enumerate().map(|(index, code)| match code {
            Code::Rust(..) => libraries.of(&thread_member(project, ThreadId(index))),
            Code::C(_) => libraries.of(C_THREAD),
        });
        let unused = settings::unused(project, &self.builder.cx.inputs)?;
        Ok(CompiledRust {
            units: [libraries.of(CONTROLLER)].into_iter().chain(threads).collect(),
            executor: libraries.of(EXECUTOR),
            caveats: [self.lock_caveats(&workspace, &locks)?, unused].concat(),
        })
    }

    /// Tells `--watch` of the Rust sources, since a build that fails lists few of its inputs.
    fn note_rust_sources(&self) {
        let (project, inputs) = (self.project, &self.builder.cx.inputs);
        let crates = project.crates.local.values().map(|found| found.root.with_file_name(""));
        let tests = project.tests.iter().inspect(|file| inputs.note_file(file));
        let folders = crates.chain(tests.map(|file| file.with_extension("")));
        folders.for_each(|folder| inputs.note_folder(&folder));
    }
}

/// Says which thread does not compile, if the error is about a thread's crate.
fn name_thread(error: Report) -> Report {
    let member = error.downcast_ref::<CompileError>().and_then(|it| it.member.as_deref());
    match member.and_then(|member| member.strip_prefix("thread_")) {
        Some(thread) => miette!(
            help = "an error in generated code means that the thread lacks an entry point or a \
                    `pub` state variable that the model gives it",
            "the thread {thread} does not compile"
        ),
        None => error,
    }
}

/// The project's folder, and those outside it that hold its tests or threads.
fn source_folders(project: &Project) -> Vec<PathBuf> {
    let libraries = project.crates.local.values();
    let roots = project.thread_crates().chain(libraries).map(|found| &found.root);
    let folders = roots.chain(&project.tests).filter_map(|file| file.parent());
    let outside = folders.filter(|folder| !folder.starts_with(&project.root));
    outside.chain([&*project.root]).map(Path::to_owned).collect()
}
