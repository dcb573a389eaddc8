//! From executables to the one file that boots.

use std::path::{Path, PathBuf};
use std::process::Command;

use hyperstep_meta::{Layout, META_PY};
use hyperstep_support::{files, tool};
use miette::{Result, WrapErr};

use crate::builder::Builder;
use crate::step::Step;
use crate::target::Kernel;
use crate::toolchain::Toolchain;

/// Makes Microkit's system description.
pub fn describe(build: &Builder<'_>, kernel: &Kernel, layout: &Layout) -> Result<PathBuf> {
    let [program, json, output] =
        ["meta.py", "layout.json", "test.system"].map(|name| build.folder.join(name));
    files::write(&program, META_PY)?;
    files::write(&json, layout.json(kernel.board))?;
    let mut python = Command::new(tool::python(build.cache)?);
    python.arg(&program).arg(&json).arg(&output);
    let (what, commands) = ("the system to Microkit".to_owned(), vec![python]);
    Step { verb: "Describing", what, commands, inputs: vec![program, json], includes: None, output }
        .run(build)
        .wrap_err("sdfgen did not describe the system; `hyperstep setup` installs it")
}

/// The file that boots.
pub const IMAGE: &str = "loader.img";

fn pack(
    build: &Builder<'_>,
    mut command: Command,
    inputs: Vec<PathBuf>,
    name: &str,
) -> Result<PathBuf> {
    let output = build.folder.join(name);
    command.arg(&output);
    let (what, commands) =
        (if name == IMAGE { "the image" } else { name }.to_owned(), vec![command]);
    Step { verb: "Packing", what, commands, inputs, includes: None, output }.run(build)
}

/// Makes a flat binary with this name, such as the image of `bare` from its one executable.
pub fn flatten(
    build: &Builder<'_>,
    tools: &Toolchain,
    executable: &Path,
    name: &str,
) -> Result<PathBuf> {
    let mut objcopy = Command::new(&tools.objcopy);
    objcopy.args(["-O", "binary"]).arg(executable);
    pack(build, objcopy, vec![executable.to_owned()], name)
}

/// Makes the image of `host`: its executable without the debug information, which names folders.
pub fn strip(build: &Builder<'_>, tools: &Toolchain, executable: &Path) -> Result<PathBuf> {
    let mut objcopy = Command::new(&tools.objcopy);
    objcopy.arg("--strip-all").arg(executable);
    pack(build, objcopy, vec![executable.to_owned()], IMAGE)
}

/// Packs an image of `sel4` with this name, with Microkit's tool.
pub fn pack_domains(
    build: &Builder<'_>,
    kernel: &Kernel,
    description: PathBuf,
    domains: &[PathBuf],
    name: &str,
) -> Result<PathBuf> {
    let mut microkit = Command::new(kernel.sdk.tool());
    microkit.env("MICROKIT_SDK", &kernel.sdk.folder).current_dir(&build.folder).arg(&description);
    microkit.args(["--board", kernel.board.name, "--config", &kernel.config.to_string(), "-o"]);
    let mut inputs =
        [domains, &[description], &files::children(&kernel.folder.join("elf"))].concat();
    inputs.extend(build.cx.inputs.find(&kernel.folder, "json")?);
    pack(build, microkit, inputs, name)
}
