//! Runs the user's own build, and tells `--watch` what it reads and makes.

use std::path::{Path, PathBuf};
use std::process::Command;

use hyperstep_image::Kernel;
use hyperstep_project::ProjectDir;
use hyperstep_project::manifest::Microkit;
use hyperstep_support::{Printer, files, lock, tool};
use miette::{Result, WrapErr, bail};

/// The extensions of the files that a build is likely to read.
const SOURCES: [&str; 14] =
    ["c", "h", "cc", "cpp", "hpp", "s", "S", "ld", "rs", "zig", "toml", "py", "mk", "system"];
const RECIPES: [&str; 3] = ["Makefile", "makefile", "CMakeLists.txt"];

/// The command with these words, for the project in `root`, with Microkit's usual variables.
pub fn command(program: &str, arguments: &[String], root: &Path, kernel: &Kernel) -> Command {
    let mut command =
        Command::new(if program.contains('/') { root.join(program) } else { program.into() });
    command.args(arguments).current_dir(root);
    command.env("MICROKIT_SDK", &kernel.sdk.folder).env("MICROKIT_BOARD", kernel.board.name);
    command.env("MICROKIT_CONFIG", kernel.config.to_string());
    command
}

/// Runs the manifest's `build`, if it has one. Returns a lock that keeps other runs from building
/// until the caller has read the products.
pub fn run(
    dir: &ProjectDir,
    table: &Microkit,
    kernel: &Kernel,
    printer: &Printer,
) -> Result<Option<std::fs::File>> {
    let Some(build) = &table.build else { return Ok(None) };
    let place = dir.manifest.place(build);
    let [program, arguments @ ..] = &build.get_ref()[..] else {
        bail!("{place}: `build` is a command with its arguments, and is empty");
    };
    hyperstep_image::create_output_folder(&dir.output())?;
    let lock = lock::exclusive(&dir.output().join("build.lock"), printer)?;
    let outputs = Vec::from_iter(
        table.search_path.iter().map(|it| dir.root.join(it)).filter(|it| *it != dir.root),
    );
    let is_product = |file: &PathBuf| {
        outputs.iter().any(|folder| file.starts_with(folder))
            || table.system.iter().any(|it| *file == dir.root.join(it.get_ref()))
    };
    sources(dir)
        .iter()
        .filter(|file| !is_product(file))
        .for_each(|file| dir.inputs.note_file(file));

    let words = shell_words::join(build.get_ref());
    printer.status("Running", &words);
    let printed =
        tool::run(&mut command(program, arguments, &dir.root, kernel), &format!("`{words}`"));
    sources(dir)
        .iter()
        .filter(|file| is_product(file))
        .for_each(|file| dir.inputs.note_product(file));
    let printed = printed.wrap_err_with(|| format!("{place}: the `build` command failed"))?;
    if !printed.stderr.is_empty() {
        printer.diagnostic(printed.stderr.trim_end());
    }
    Ok(Some(lock))
}

/// The project's sources, if `--watch` wants them.
fn sources(dir: &ProjectDir) -> Vec<PathBuf> {
    let is_source = |file: &PathBuf| {
        file.extension().is_some_and(|end| SOURCES.iter().any(|known| end == *known))
            || RECIPES.iter().any(|name| file.ends_with(name))
    };
    let all =
        dir.inputs.is_watched().then(|| files::walk(&dir.root).flatten()).into_iter().flatten();
    all.map(|entry| entry.into_path()).filter(is_source).collect()
}
