//! Packs the user's own ELFs, unchanged, with the controller and the supervisor.

use std::path::{Path, PathBuf};

use hyperstep_board::map;
use hyperstep_meta::Layout;
use hyperstep_support::files;
use miette::{Result, miette};
use regex::{Captures, Regex};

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

/// A system description: each line, with its place in the user's own file if it has one.
pub type Description = Vec<(String, Option<String>)>;

/// The user's side of an image.
pub struct System<'a> {
    /// Each real domain's ELF, in the order of the controller's plan.
    pub programs: Vec<Program>,
    /// The name of the file that has each one's symbols.
    pub symbols: Vec<String>,
    /// The name and the contents of each file that the description needs, but Hyperstep's own.
    pub files: Vec<(String, &'a [u8])>,
    /// The name of the user's description.
    pub name: &'a str,
    /// That description, which must be one that Microkit's tool takes.
    pub original: Description,
    /// Writes the image's description, given the controller's own memory.
    pub describe: &'a dyn Fn(&Layout) -> Description,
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
    let [
        start,
        string,
        tick,
        machine,
        turns,
        console,
        calls,
        supervisor,
        access,
        pl011,
        agent,
        stub,
    ] = &linker.compile_runtime(&[
        "board/sel4/unit.c",
        "board/sel4/string.c",
        "board/sel4/tick.c",
        "scheduler/c/machine.c",
        "supervisor/c/turns.c",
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
    let controller = link(
        2,
        &linker.elf(unit),
        &[start, machine, turns, console, calls, string, &unit.object, label],
    )?;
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
    let pack = |description: &Description, file: &str, inputs: &[PathBuf], image| {
        let file = build.folder.join(file);
        files::write(&file, String::from_iter(description.iter().map(|it| format!("{}\n", it.0))))?;
        pack::pack_domains(build, kernel, file.clone(), inputs, image).map_err(|error| {
            let text = with_users_places(&error.to_string(), &file, description);
            miette!("Microkit refuses the system of {}: {text}", system.name)
        })
    };
    // The first inputs are the controller and the supervisor, which change with the tests.
    pack(&system.original, "original.system", &inputs[2..], "original.img")?;
    let image = pack(&(system.describe)(&layout), "test.system", &inputs, pack::IMAGE)?;
    Image::built(build, &image, &executables, parts.topology)
}

/// An error of Microkit's tool, with its places in a description turned into those in the user's.
fn with_users_places(error: &str, file: &Path, description: &Description) -> String {
    let file = regex::escape(&file.to_string_lossy());
    let places = Regex::new(&format!(r"{file}:(\d+):\d+")).expect("the path is escaped");
    let replace = |found: &Captures<'_>| {
        let index = found[1].parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        index.and_then(|it| description.get(it)?.1.clone()).unwrap_or(found[0].to_owned())
    };
    places.replace_all(error, replace).into_owned()
}
