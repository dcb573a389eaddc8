//! The programs that Hyperstep runs: finding them, and reporting their failures.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use miette::{Result, bail, miette};

use crate::cache::Cache;
use crate::files::FileContext;

/// A program on the `PATH`.
pub struct Tool {
    /// The names under which to look for the program, in order of preference.
    pub names: &'static [&'static str],
    /// The command that installs it.
    pub install: &'static str,
}

/// The emulator.
pub const QEMU: Tool =
    Tool { names: &["qemu-system-aarch64"], install: "apt-get install qemu-system-arm" };
/// The C compiler for aarch64.
pub const CROSS_CC: Tool = Tool {
    names: &["aarch64-none-elf-gcc", "aarch64-linux-gnu-gcc", "aarch64-elf-gcc"],
    install: "apt-get install gcc-aarch64-linux-gnu",
};
/// The server through which a debugger attaches to a run on `host`.
pub const GDBSERVER: Tool = Tool { names: &["gdbserver"], install: "apt-get install gdbserver" };
/// The C compiler for this machine.
pub const HOST_CC: Tool = Tool { names: &["cc", "gcc"], install: "apt-get install gcc" };
/// The Python that creates the virtual environment for sdfgen and Z3.
pub const PYTHON: Tool = Tool { names: &["python3"], install: "apt-get install python3-venv" };
const Z3: Tool = Tool { names: &["z3"], install: "hyperstep setup" };
/// Rust's build tool.
pub const CARGO: Tool = Tool { names: &["cargo"], install: "rustup default stable" };
/// The Rust compiler.
pub const RUSTC: Tool = Tool { names: &["rustc"], install: "rustup default stable" };

/// The version of sdfgen that `meta.py` is written for.
pub const SDFGEN_VERSION: &str = "0.35.1";
/// The version of PyPI's `z3-solver` that `hyperstep setup` installs.
pub const Z3_VERSION: &str = "5.5.0.0";

impl Tool {
    /// The program's path, or an error that says how to install it.
    pub fn find(&self) -> Result<PathBuf> {
        self.names.iter().find_map(|name| which::which(name).ok()).ok_or_else(|| {
            let help = format!("install it, for example with `{}`", self.install);
            miette!(help = help, "{} is not on the PATH", self.names.join(" or "))
        })
    }

    /// A command that runs the program.
    pub fn command(&self) -> Result<Command> {
        Ok(Command::new(self.find()?))
    }
}

/// The Python of the environment that `hyperstep setup` made, or else the system's.
pub fn python(cache: &Cache) -> Result<PathBuf> {
    let own = cache.python().join("bin/python");
    if own.exists() { Ok(own) } else { PYTHON.find() }
}

/// The solver that `setup` installed, or else the system's.
pub fn z3(cache: &Cache) -> Result<PathBuf> {
    let own = cache.z3();
    if own.exists() { Ok(own) } else { Z3.find() }
}

/// The output of `z3 --version`.
pub fn z3_version(program: &Path) -> Result<String> {
    Ok(run(Command::new(program).arg("--version"), "running it")?.stdout.trim_end().to_owned())
}

/// Whether the output of [`z3_version`] names the version that Hyperstep is tested with.
/// [`Z3_VERSION`] has a fourth number, which Z3 does not print.
pub fn is_tested_z3(version: &str) -> bool {
    version.split(' ').any(|word| Z3_VERSION.rsplit_once('.').is_some_and(|it| it.0 == word))
}

/// Whether this Python has the right version of sdfgen.
pub fn has_sdfgen(python: &Path) -> bool {
    let check = format!(
        "import sdfgen, importlib.metadata as m; raise SystemExit(m.version('sdfgen') != '{SDFGEN_VERSION}')"
    );
    run(Command::new(python).args(["-c", &check]), "looking for sdfgen").is_ok()
}

/// What a program that succeeded has printed.
pub struct Printed {
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

/// Runs a program and captures its output. If it fails, the error is "`what` failed", followed by
/// that output.
pub fn run(command: &mut Command, what: &str) -> Result<Printed> {
    let output =
        command.stdin(Stdio::null()).output().about("run", command.get_program().as_ref())?;
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    if !output.status.success() {
        bail!("{what} failed ({})\n{}", output.status, (stdout + &stderr).trim_end());
    }
    Ok(Printed { stdout, stderr })
}
