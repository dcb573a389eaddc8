//! The last link: seL4's domains, or one executable with the executor.

use std::path::{Path, PathBuf};
use std::process::Command;

use hyperstep_board::map;
use hyperstep_meta::{Footprint, META_PY};
use hyperstep_verdict::Caveat;
use miette::{IntoDiagnostic, Result, WrapErr, miette};
use object::{Object, ObjectSymbol};
use rayon::prelude::*;

use super::Build;
use super::c::Toolchain;
use super::cargo::Libraries;
use super::stamp::Step;
use crate::files::{self, About};
use crate::image::Image;
use crate::target::{Kernel, Target};
use crate::tool;

const SCHEDULER: [&str; 2] = ["scheduler/c/scheduler.c", "scheduler/c/machine.c"];
const EXECUTABLE: &str = "image.elf";

fn footprint(unit: &Path) -> Result<Footprint> {
    let bytes = files::read(unit)?;
    let file = object::File::parse(&*bytes).about("read", unit)?;
    let address = |name| {
        let symbol =
            file.symbol_by_name(name).ok_or_else(|| miette!("{} has no {name}", unit.display()));
        symbol.map(|symbol| symbol.address() as usize)
    };
    Ok(Footprint {
        statics_bytes: address("hyperstep_statics_end")? - address("hyperstep_statics_start")?,
        has_heap: file
            .symbol_by_name("hyperstep_allocate")
            .is_some_and(|symbol| symbol.is_definition()),
    })
}

impl Build<'_> {
    pub(super) fn link(
        &self,
        tools: &Toolchain,
        units: &[PathBuf],
        libraries: &Libraries,
        caveats: Vec<Caveat>,
    ) -> Result<Image> {
        let file = |name| match self.target {
            Target::Sel4(_) => format!("{name}.elf"),
            Target::Bare | Target::Host => EXECUTABLE.to_owned(),
        };
        let files = self.glue.unit_names().into_iter().map(file).collect();
        let label = self.label(tools, files, caveats)?;
        match self.target {
            Target::Sel4(kernel) => self.link_domains(tools, kernel, units, &label),
            Target::Bare | Target::Host => self.link_executable(tools, units, libraries, label),
        }
    }

    fn platform(&self, tools: &Toolchain, sources: &[&str]) -> Result<Vec<PathBuf>> {
        sources
            .par_iter()
            .map(|source| self.compile_platform(tools, &self.runtime.join(source)))
            .collect()
    }

    fn memory(&self, units: &[PathBuf]) -> Result<hyperstep_meta::Image> {
        let footprints: Vec<_> = units.iter().map(|unit| footprint(unit)).collect::<Result<_>>()?;
        self.glue.image(&footprints).into_diagnostic()
    }

    fn link_step(&self, name: &str, mut command: Command, inputs: Vec<PathBuf>) -> Result<PathBuf> {
        let output = self.folder.join(name);
        command.args(&inputs).arg("-o").arg(&output);
        self.make(Step {
            verb: "Linking",
            what: name.to_owned(),
            commands: vec![command],
            inputs,
            includes: None,
            output,
        })
    }

    fn link_executable(
        &self,
        tools: &Toolchain,
        units: &[PathBuf],
        libraries: &Libraries,
        label: PathBuf,
    ) -> Result<Image> {
        let tables = self.folder.join("tables.c");
        files::write(&tables, self.memory(units)?.executor_tables())?;
        let mut inputs = self.platform(tools, &SCHEDULER)?;
        if self.is_instrumented() {
            inputs.extend(self.platform(tools, &[super::instrument::HOOKS])?);
        }
        inputs.push(label);
        inputs.push(self.compile_platform(tools, &tables)?);
        inputs.extend(units.iter().chain([&libraries.executor]).cloned());

        let mut command;
        if self.target.is_host() {
            command = tools.driver();
            command.args(["-no-pie", "-Wl,--gc-sections,--no-as-needed", "-lm"]);
        } else {
            command = Command::new(&tools.ld);
            command
                .args(["--gc-sections", "-u", "_start", "-z", "noexecstack", "-T"])
                .arg(self.runtime.join("board/link/bare.ld"));
        }
        let executable = self.link_step(EXECUTABLE, command, inputs)?;
        let image = if self.target.is_host() {
            executable.clone()
        } else {
            self.flatten(tools, &executable)?
        };
        self.hold(&image, &[executable])
    }

    fn link_domains(
        &self,
        tools: &Toolchain,
        kernel: &Kernel,
        units: &[PathBuf],
        label: &PathBuf,
    ) -> Result<Image> {
        let library = kernel.folder.join("lib");
        let link = |index: usize, name: &str, objects: &[&PathBuf]| {
            let mut ld = Command::new(&tools.ld);
            ld.arg(format!("-Ttext={:#x}", map::domain_code(index)));
            ld.args([
                "-z",
                "noexecstack",
                "-u",
                "_start",
                "--defsym=hyperstep_statics_start=__init_array_start",
            ]);
            // The script is among the inputs, so that its contents count. `-T` takes the first.
            ld.args(["--defsym=hyperstep_statics_end=_bss_end", "-T"]);
            let inputs =
                [library.join("microkit.ld")].into_iter().chain(objects.iter().copied().cloned());
            self.link_step(
                &format!("{name}.elf"),
                ld,
                inputs.chain([library.join("libmicrokit.a")]).collect(),
            )
        };
        let own = ["parent", "tick", "unit", "controller", "thread", "string"];
        let own = own.map(|name| format!("board/sel4/{name}.c"));
        let sources = Vec::from_iter(SCHEDULER.into_iter().chain(own.iter().map(String::as_str)));
        let [scheduler, machine, parent, tick, start, controller, thread, string] =
            &self.platform(tools, &sources)?[..]
        else {
            unreachable!("each source has its object")
        };
        let names = self.glue.unit_names();
        let domains =
            names.into_par_iter().zip(units).enumerate().map(
                |(number, (name, unit))| match number {
                    0 => link(2, &name, &[start, controller, machine, string, unit, label]),
                    _ => link(2 + number, &name, &[start, thread, unit]),
                },
            );
        let mut domains: Vec<_> = domains.collect::<Result<_>>()?;
        let description = self.describe(kernel, &domains)?;
        domains.extend([
            link(0, "scheduler", &[scheduler, machine, parent, string])?,
            link(1, "tick", &[tick])?,
        ]);
        self.hold(&self.pack_domains(kernel, description, &domains)?, &domains)
    }

    /// Makes Microkit's system description.
    fn describe(&self, kernel: &Kernel, domains: &[PathBuf]) -> Result<PathBuf> {
        let [program, layout, output] =
            ["meta.py", "layout.json", "test.system"].map(|name| self.folder.join(name));
        files::write(&program, META_PY)?;
        files::write(&layout, self.memory(domains)?.json(kernel.board))?;
        let mut python = Command::new(tool::python(self.cache)?);
        python.arg(&program).arg(&layout).arg(&output);
        let what = "the system to Microkit".to_owned();
        self.make(Step {
            verb: "Describing",
            what,
            commands: vec![python],
            inputs: vec![program, layout],
            includes: None,
            output,
        })
        .wrap_err("sdfgen did not describe the system; `hyperstep setup` installs it")
    }
}
