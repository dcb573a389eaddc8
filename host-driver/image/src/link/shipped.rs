//! Packs the user's own ELFs, unchanged, with the controller and the supervisor.

use std::path::PathBuf;

use hyperstep_board::map;
use hyperstep_meta::Layout;
use hyperstep_support::files;
use miette::{Report, Result};

use super::{Linker, Parts, pack};
use crate::compiler::Compiler;
use crate::image::Image;
use crate::label::Program;
use crate::target::Kernel;

/// The names by which a description finds Hyperstep's own files. The controller's is that of its unit.
pub const SUPERVISOR: &str = "supervisor.elf";
/// The watchdog's clock.
pub const TICK: &str = "tick.elf";
/// Every agent.
pub const AGENT: &str = "agent.elf";
/// The stub's page.
pub const STUB: &str = "stub.bin";
/// The description itself, as Microkit's errors name it.
pub const DESCRIPTION: &str = "test.system";

/// The user's side of an image.
pub struct System<'a> {
    /// Each real domain's ELF, in the order of the controller's plan.
    pub programs: Vec<Program>,
    /// The name of the file that has each one's symbols.
    pub symbols: Vec<String>,
    /// The name and the contents of each file that the description needs, but Hyperstep's own.
    pub files: Vec<(String, &'a [u8])>,
    /// Writes the description, given the controller's own memory.
    pub describe: &'a dyn Fn(&Layout) -> String,
    /// Rewords the error with which Microkit's tool refuses that description.
    pub explain: &'a dyn Fn(Report, &Layout) -> Report,
}

/// Links and packs an image. The only unit among the `parts` is the controller.
pub fn link(
    compiler: &Compiler<'_>,
    kernel: &Kernel,
    parts: Parts,
    system: System<'_>,
) -> Result<Image> {
    let (build, unit) = (compiler.build, &parts.units[0]);
    let linker = Linker { build, compiler, parts: &parts };
    let label = &linker.label(system.programs, system.symbols.clone())?;
    let [start, string, tick, console, calls, supervisor, access, pl011, agent, stub] = &linker
        .compile_runtime(&[
            "board/sel4/unit.c",
            "board/sel4/string.c",
            "board/sel4/tick.c",
            "supervisor/c/controller.c",
            "supervisor/c/kernel.c",
            "supervisor/c/supervisor.c",
            "supervisor/c/access.c",
            "supervisor/c/pl011.c",
            "supervisor/c/agent.c",
            "supervisor/c/stub.S",
        ])?[..]
    else {
        unreachable!("each source has its object")
    };
    let link = |index, elf: &str, objects: &[&PathBuf]| {
        linker.link_domain(kernel, Some(map::domain_code(index)), elf, objects)
    };
    let controller =
        link(2, &linker.elf(unit), &[start, console, calls, string, &unit.object, label])?;
    let layout = linker.layout(std::slice::from_ref(&controller))?;
    let starts = &linker.compile_generated("starts.c", layout.start_table())?;
    let mut executables =
        vec![controller, link(0, SUPERVISOR, &[supervisor, access, pl011, string, starts])?];

    let mut inputs = executables.clone();
    inputs.push(link(1, TICK, &[tick])?);
    // An agent may take the place of a child, which its parent restarts at the usual address.
    inputs.push(linker.link_domain(kernel, None, AGENT, &[agent])?);
    inputs.push(pack::flatten(build, &compiler.tools, stub, STUB)?);
    // These are copies of what was hashed, so no later change to the user's files can get in.
    for (name, contents) in &system.files {
        files::write(&build.folder.join(name), contents)?;
        inputs.push(build.folder.join(name));
    }
    executables.extend(system.symbols.iter().map(|name| build.folder.join(name)));
    let description = build.folder.join(DESCRIPTION);
    files::write(&description, (system.describe)(&layout))?;
    let image = pack::pack_domains(build, kernel, description, &inputs);
    let image = image.map_err(|error| (system.explain)(error, &layout))?;
    Image::built(&image, pack::keep_for_run(build, &executables)?, parts.topology)
}
