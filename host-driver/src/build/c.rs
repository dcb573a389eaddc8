//! Compiles C: the user's threads, their glue, the scheduler and the platform.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use hyperstep_board::boards::VIRT;
use miette::Result;

use super::includes::Includes;
use super::stamp::Step;
use super::{Build, Checks};
use crate::files::{self, Revision};
use crate::target::Target;
use crate::tool::{self, CROSS_CC, HOST_CC};

/// No target has a C library, so neither has `host`: a thread that builds there builds on seL4.
pub const FLAGS: &[&str] = &[
    "-std=gnu11",
    "-O2",
    "-g",
    "-ffreestanding",
    "-nostdinc",
    // It keeps GCC's own <limits.h> from looking for the library's.
    "-D_LIBC_LIMITS_H_",
    // As on aarch64.
    "-funsigned-char",
    // The prover takes `long` and `long long`, for example, for one type.
    "-fno-strict-aliasing",
    "-ffunction-sections",
    "-fno-pie",
    "-fno-stack-protector",
    "-fno-omit-frame-pointer",
    "-fno-asynchronous-unwind-tables",
    // A large frame must not step over the guard below its stack.
    "-fstack-clash-protection",
    "-Werror=implicit-function-declaration",
];

/// What the user's own files get besides.
const THREAD_FLAGS: &[&str] = &[
    // A unit has one thread of control, so a thread-local is a static, which a reset restores.
    "-D_Thread_local=__attribute__((section(\".data.hyperstep.thread_local\")))",
    "-D__thread=_Thread_local",
    // It sets the sanitizer's records apart from the statics.
    "-fdata-sections",
];

/// They make undefined behaviour in the user's own files a fault. `ports/src/undefined.rs` reports it.
const CHECK_FLAGS: &[&str] = &[
    "-fsanitize=undefined,bounds-strict,float-cast-overflow",
    "-fno-sanitize-recover=all",
    // The processor catches a null pointer, and says at which address.
    "-fno-sanitize=null",
    "-fno-delete-null-pointer-checks",
    // Inlining can leave a loop with no line of its own, for a fault to be traced to.
    "-fno-inline",
];

/// The variables that add folders of headers.
const SEARCH_PATHS: [&str; 2] = ["CPATH", "C_INCLUDE_PATH"];
/// The others that change what GCC or its tools make, and do not show in its plan.
const VARIABLES: [&str; 5] =
    ["SOURCE_DATE_EPOCH", "LD_RUN_PATH", "LD_LIBRARY_PATH", "LDEMULATION", "GNUTARGET"];
const SEARCH_FLAGS: [&str; 4] = ["-I", "-iquote", "-isystem", "-idirafter"];

/// A C compiler with its binary tools.
pub struct Toolchain {
    compiler: PathBuf,
    /// The compiler's own headers.
    headers: PathBuf,
    /// The folders of headers that the environment, or a wrapper, adds.
    added_folders: Vec<PathBuf>,
    /// The hash of all that decides what the driver does, apart from its arguments.
    identity: String,
    pub ld: PathBuf,
    pub objcopy: PathBuf,
}

pub fn compiler(target: &Target) -> Result<PathBuf> {
    if target.is_host() { HOST_CC } else { CROSS_CC }.find()
}

/// A command for the compiler. `CFLAGS` and its kin are never read.
fn command(compiler: &Path) -> Command {
    let mut command = Command::new(compiler);
    // These would have GCC run other programs, or with other flags.
    command.env_remove("GCC_EXEC_PREFIX").env_remove("COMPILER_PATH");
    command
}

impl Toolchain {
    pub(super) fn find(program: PathBuf) -> Result<Self> {
        let ask = |question: &str| -> Result<PathBuf> {
            Ok(tool::run(command(&program).arg(question), "running the C compiler")?
                .stdout
                .trim_end()
                .into())
        };
        let tool = |name: &str| {
            let found = ask(&format!("-print-prog-name={name}"))?;
            which::which(&found).map_err(|_| {
                miette::miette!("the C compiler's `{name}` is missing: install its binutils")
            })
        };
        // The driver's plan names the programs and flags behind it, through any wrapper.
        let plan = || {
            let mut driver = command(&program);
            driver.env("LC_ALL", "C");
            driver.args(["-###", "-pipe", "-c", "-x", "c", "/dev/null", "-o", "/dev/null"]);
            tool::run(&mut driver, "running the C compiler")
        };
        let ((plan, headers), (ld, objcopy)) = rayon::join(
            || rayon::join(plan, || ask("-print-file-name=include")),
            || rayon::join(|| tool("ld"), || tool("objcopy")),
        );
        let (plan, ld) = (plan?.stderr, ld?);
        let commands = plan.lines().filter(|line| line.starts_with(' '));
        let commands = Vec::from_iter(commands.filter_map(|line| shell_words::split(line).ok()));
        Ok(Self {
            compiler: program,
            headers: headers?,
            added_folders: added_folders(&commands),
            identity: identity(&plan, &commands, &ld),
            ld,
            objcopy: objcopy?,
        })
    }

    pub fn driver(&self) -> Command {
        let mut driver = command(&self.compiler);
        // Nothing reads it. It makes the identity a part of the command, and so of its stamp.
        driver.env("HYPERSTEP_TOOLCHAIN", &self.identity);
        driver
    }
}

fn added_folders(commands: &[Vec<String>]) -> Vec<PathBuf> {
    let pairs = commands.iter().flat_map(|words| words.windows(2));
    let flagged = pairs.filter(|pair| SEARCH_FLAGS.contains(&&*pair[0]));
    let mut folders = Vec::from_iter(flagged.map(|pair| PathBuf::from(&pair[1])));
    for list in SEARCH_PATHS.into_iter().filter_map(env::var_os).filter(|list| !list.is_empty()) {
        folders.extend(env::split_paths(&list));
    }
    folders
}

fn identity(plan: &str, commands: &[Vec<String>], ld: &Path) -> String {
    let programs = commands.iter().filter_map(|words| which::which(words.first()?).ok());
    let programs = Vec::from_iter(programs.chain([ld.to_owned()]).map(|it| Revision::of(&it)));
    let variables = Vec::from_iter(SEARCH_PATHS.iter().chain(&VARIABLES).map(env::var_os));
    blake3::hash(format!("{plan} {programs:?} {variables:?}").as_bytes()).to_string()
}

/// One file to compile.
pub struct Source<'a> {
    pub file: &'a Path,
    /// The folder of its object, under the target's.
    pub group: &'a str,
    pub include_folders: &'a [PathBuf],
    /// Whether it is Hyperstep's own, and so is held to more warnings.
    pub is_own: bool,
}

impl Build<'_> {
    pub(super) fn compile_c(&self, tools: &Toolchain, source: Source<'_>) -> Result<PathBuf> {
        let Source { file, group, include_folders, is_own } = source;
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        // Two of a thread's sources may share a name.
        let place = &blake3::hash(file.as_os_str().as_encoded_bytes()).to_hex()[..8];
        let output = self.folder.join(group).join(format!("{name}.{place}.o"));
        let rule = output.with_extension("d");
        files::create_folder(&self.folder.join(group))?;

        let mut command = tools.driver();
        command.arg("-Wall").args(FLAGS).arg("-isystem").arg(&tools.headers);
        if !self.target.is_host() {
            command.args(["-mstrict-align", "-mno-outline-atomics"]);
        }
        if is_own {
            let board = self.target.platform().board().unwrap_or(VIRT);
            command.arg("-Wextra").args(
                self.glue.c_defines(board).iter().map(|(name, value)| format!("-D{name}={value}")),
            );
        }
        if !is_own {
            command.args(THREAD_FLAGS);
            // HAMR builds with `-O3`.
            command.args(if self.checks == Checks::None { &["-O3"] } else { CHECK_FLAGS });
            command.args(self.is_instrumented().then_some(super::instrument::C_FLAG));
        }
        for folder in include_folders {
            command.arg("-I").arg(folder);
        }
        command
            .args(["-MD", "-MT", "object", "-MF"])
            .arg(&rule)
            .arg("-c")
            .arg(file)
            .arg("-o")
            .arg(&output);
        let mut installed = vec![self.runtime.to_path_buf(), tools.headers.clone()];
        if let Target::Sel4(kernel) = self.target {
            installed.push(kernel.folder.clone());
        }
        let (what, inputs) = (name.into_owned(), vec![file.to_owned()]);
        self.make(Step {
            verb: "Compiling",
            what,
            commands: vec![command],
            inputs,
            includes: Some(Includes {
                rule,
                folders: [include_folders, &tools.added_folders].concat(),
                installed,
            }),
            output,
        })
    }

    /// Compiles a part of the platform.
    pub(super) fn compile_platform(&self, tools: &Toolchain, file: &Path) -> Result<PathBuf> {
        let mut include_folders = vec![self.runtime.join("scheduler/c")];
        if let Target::Sel4(kernel) = self.target {
            include_folders.push(kernel.folder.join("include"));
        }
        self.compile_c(
            tools,
            Source { file, group: "platform", include_folders: &include_folders, is_own: true },
        )
    }
}
