//! The last link: seL4's domains, or one executable with the executor.

mod pack;
pub mod shipped;

use std::path::{Path, PathBuf};
use std::process::Command;

use hyperstep_board::map;
use hyperstep_meta::{Domain, Layout};
use hyperstep_support::files::{self, FileContext};
use hyperstep_verdict::Caveat;
use miette::{IntoDiagnostic, Result, miette};
use object::{Object, ObjectSymbol};
use rayon::prelude::*;

use crate::allow::Allowable;
use crate::builder::Builder;
use crate::compiler::Compiler;
use crate::image::Image;
use crate::instrument;
use crate::label::{Budget, LABEL_VERSION, Label, Program};
use crate::seed::SavedSeeds;
use crate::step::Step;
use crate::target::{Kernel, Target};
use crate::topology::Topology;

const SCHEDULER: [&str; 2] = ["scheduler/c/scheduler.c", "scheduler/c/machine.c"];
const EXECUTABLE: &str = "image.elf";

/// The controller or a thread, ready to be linked.
pub struct Unit {
    /// The name of its domain and of its files.
    pub name: String,
    /// Its [sealed](crate::seal) object.
    pub object: PathBuf,
    /// The size of its stack.
    pub stack_bytes: usize,
    /// The size of its heap, if it uses one.
    pub heap_bytes: usize,
}

/// All that a front end puts into an image.
pub struct Parts {
    /// The system.
    pub topology: Topology,
    /// The controller, and then each thread.
    pub units: Vec<Unit>,
    /// The faults that the project's manifest lets pass.
    pub allowed: Vec<Allowable>,
    /// The caveats that apply to every run of the image.
    pub caveats: Vec<Caveat>,
    /// The seeds that are committed beside its tests.
    pub seeds: SavedSeeds,
}

/// Links and packs an image. `executor` is the library that runs the units where there is no kernel.
pub fn link(compiler: &Compiler<'_>, parts: Parts, executor: PathBuf) -> Result<Image> {
    let linker = Linker { build: compiler.build, compiler, parts: &parts };
    let label = linker.label(Vec::new(), Vec::new())?;
    let (image, executables) = match compiler.build.plan.target {
        Target::Sel4(kernel) => linker.link_domains(kernel, &label)?,
        Target::Bare | Target::Host => linker.link_executable(label, executor)?,
    };
    Image::built(compiler.build, &image, &executables, parts.topology)
}

struct Linker<'a> {
    build: &'a Builder<'a>,
    compiler: &'a Compiler<'a>,
    parts: &'a Parts,
}

impl Linker<'_> {
    /// The name of the executable that holds a unit.
    fn elf(&self, unit: &Unit) -> String {
        match self.build.plan.target {
            Target::Sel4(_) => format!("{}.elf", unit.name),
            Target::Bare | Target::Host => EXECUTABLE.to_owned(),
        }
    }

    /// Compiles the parameter area with the label in it, and returns the object. The `programs`
    /// have their symbols in the files with these `names`.
    fn label(&self, programs: Vec<Program>, names: Vec<String>) -> Result<PathBuf> {
        let Self { build, parts, .. } = self;
        let budgets = parts.topology.domains.iter().map(|domain| Budget {
            name: domain.name.clone(),
            nanos: domain.budget_nanos,
            stack_bytes: domain.stack_bytes,
        });
        let label = Label {
            version: LABEL_VERSION,
            platform: build.plan.target.platform(),
            units: parts.units.iter().map(|unit| self.elf(unit)).chain(names).collect(),
            threads: budgets.collect(),
            allowed: parts.allowed.clone(),
            caveats: parts.caveats.clone(),
            seeds: parts.seeds.clone(),
            programs,
        };
        self.compile_generated("parameters.c", label.source()?)
    }

    fn compile_generated(&self, name: &str, text: String) -> Result<PathBuf> {
        let source = self.build.folder.join(name);
        files::write(&source, text)?;
        self.compiler.compile_platform(&source)
    }

    fn compile_runtime(&self, sources: &[&str]) -> Result<Vec<PathBuf>> {
        let compile = |source| self.compiler.compile_platform(&self.build.runtime.join(source));
        sources.par_iter().map(compile).collect()
    }

    /// Lays out the units' memory. The sizes of their statics are read from the `linked` files.
    fn layout(&self, linked: &[PathBuf]) -> Result<Layout> {
        let domains =
            self.parts.units.iter().zip(linked).map(|(unit, file)| self.domain(unit, file));
        Layout::new(&domains.collect::<Result<Vec<_>>>()?, &self.parts.topology.regions)
            .into_diagnostic()
    }

    fn domain(&self, unit: &Unit, linked: &Path) -> Result<Domain> {
        let bytes = files::read(linked)?;
        let file = object::File::parse(&*bytes).about("read", linked)?;
        let address = |name| {
            let symbol = file.symbol_by_name(name);
            let symbol = symbol.ok_or_else(|| miette!("{} has no {name}", linked.display()));
            symbol.map(|symbol| symbol.address() as usize)
        };
        Ok(Domain {
            name: unit.name.clone(),
            elf: self.elf(unit),
            entry: file.entry(),
            stack_bytes: unit.stack_bytes,
            heap_bytes: unit.heap_bytes,
            has_heap: file
                .symbol_by_name("hyperstep_allocate")
                .is_some_and(|it| it.is_definition()),
            statics_bytes: address("hyperstep_statics_end")? - address("hyperstep_statics_start")?,
        })
    }

    fn run(&self, name: &str, mut command: Command, inputs: Vec<PathBuf>) -> Result<PathBuf> {
        let (what, output) = (name.to_owned(), self.build.folder.join(name));
        command.args(&inputs).arg("-o").arg(&output);
        let commands = vec![command];
        Step { verb: "Linking", what, commands, inputs, includes: None, output }.run(self.build)
    }

    /// Returns the file that boots, and the executable in it.
    fn link_executable(
        &self,
        label: PathBuf,
        executor: PathBuf,
    ) -> Result<(PathBuf, Vec<PathBuf>)> {
        let (build, tools) = (self.build, &self.compiler.tools);
        let objects = Vec::from_iter(self.parts.units.iter().map(|unit| unit.object.clone()));
        let tables = self.layout(&objects)?.executor_tables();
        let mut inputs = self.compile_runtime(&SCHEDULER)?;
        if build.plan.is_instrumented {
            inputs.extend(self.compile_runtime(&[instrument::HOOKS])?);
        }
        inputs.extend([label, self.compile_generated("tables.c", tables)?]);
        inputs.extend(objects.into_iter().chain([executor]));

        if build.plan.target.is_host() {
            let mut driver = tools.driver();
            driver.args(["-no-pie", "-Wl,--gc-sections,--no-as-needed,--build-id=none", "-lm"]);
            let executable = self.run(EXECUTABLE, driver, inputs)?;
            return Ok((pack::strip(build, tools, &executable)?, vec![executable]));
        }
        let mut ld = Command::new(&tools.ld);
        ld.args(["--gc-sections", "-u", "_start", "-z", "noexecstack", "-T"]);
        ld.arg(build.runtime.join("board/link/bare.ld"));
        let executable = self.run(EXECUTABLE, ld, inputs)?;
        Ok((pack::flatten(build, tools, &executable, pack::IMAGE)?, vec![executable]))
    }

    /// Links one of Hyperstep's own domains, with its code at this address or at Microkit's usual one.
    fn link_domain(
        &self,
        kernel: &Kernel,
        code: Option<usize>,
        elf: &str,
        objects: &[&PathBuf],
    ) -> Result<PathBuf> {
        let library = kernel.folder.join("lib");
        let mut ld = Command::new(&self.compiler.tools.ld);
        ld.args(code.map(|address| format!("-Ttext={address:#x}")));
        ld.args(["-z", "noexecstack", "-u", "_start"]);
        ld.arg("--defsym=hyperstep_statics_start=__init_array_start");
        // The linker script is the first input, and so follows `-T`. As an input, it is hashed.
        ld.args(["--defsym=hyperstep_statics_end=_bss_end", "-T"]);
        let inputs =
            [library.join("microkit.ld")].into_iter().chain(objects.iter().copied().cloned());
        self.run(elf, ld, inputs.chain([library.join("libmicrokit.a")]).collect())
    }

    /// Returns the file that boots, and the executables in it.
    fn link_domains(&self, kernel: &Kernel, label: &PathBuf) -> Result<(PathBuf, Vec<PathBuf>)> {
        let link = |index, elf: &str, objects: &[&PathBuf]| {
            self.link_domain(kernel, Some(map::domain_code(index)), elf, objects)
        };
        let own = ["parent", "tick", "unit", "controller", "thread", "string"];
        let own = own.map(|name| format!("board/sel4/{name}.c"));
        let sources = Vec::from_iter(SCHEDULER.into_iter().chain(own.iter().map(String::as_str)));
        let [scheduler, machine, parent, tick, start, controller, thread, string] =
            &self.compile_runtime(&sources)?[..]
        else {
            unreachable!("each source has its object")
        };
        let executables = self.parts.units.par_iter().enumerate().map(|(number, unit)| {
            let (elf, object) = (self.elf(unit), &unit.object);
            match number {
                0 => link(2, &elf, &[start, controller, machine, string, object, label]),
                _ => link(2 + number, &elf, &[start, thread, object]),
            }
        });
        let mut executables: Vec<_> = executables.collect::<Result<_>>()?;
        let layout = self.layout(&executables)?;
        let description = pack::describe(self.build, kernel, &layout)?;
        let starts = &self.compile_generated("starts.c", layout.start_table())?;
        executables.extend([
            link(0, "scheduler.elf", &[scheduler, machine, parent, string, starts])?,
            link(1, "tick.elf", &[tick])?,
        ]);
        Ok((
            pack::pack_domains(self.build, kernel, description, &executables, pack::IMAGE)?,
            executables,
        ))
    }
}
