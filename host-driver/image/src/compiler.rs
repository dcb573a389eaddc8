//! Compiles C: the user's threads, their glue, the scheduler and the platform.

use std::path::{Path, PathBuf};

use hyperstep_board::boards::VIRT;
use hyperstep_support::files;
use miette::Result;

use crate::builder::{Builder, Checks};
use crate::includes::Includes;
use crate::instrument;
use crate::step::Step;
use crate::target::Target;
use crate::toolchain::Toolchain;

/// No target has a C library, so neither has `host`: a thread that builds there builds on seL4.
pub const C_FLAGS: &[&str] = &[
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

/// One file to compile.
pub struct Source<'a> {
    /// The `.c` file.
    pub file: &'a Path,
    /// The folder of its object, under the target's.
    pub group: &'a str,
    /// The folders of its headers, in the order of the search.
    pub include_folders: &'a [PathBuf],
    /// Whether it is Hyperstep's own, and so is held to more warnings.
    pub is_own: bool,
}

/// Compiles the C of one image.
pub struct Compiler<'a> {
    pub(crate) build: &'a Builder<'a>,
    pub(crate) tools: Toolchain,
    /// The macros that Hyperstep's own files get.
    defines: Vec<(String, String)>,
}

impl<'a> Compiler<'a> {
    /// The compiler for an image with this many units.
    pub fn new(build: &'a Builder<'a>, tools: Toolchain, unit_count: usize) -> Self {
        let board = build.plan.target.platform().board().unwrap_or(VIRT);
        Self { build, tools, defines: hyperstep_meta::c_defines(board, unit_count) }
    }

    /// Returns the path of the file's object.
    pub fn compile(&self, source: Source<'_>) -> Result<PathBuf> {
        let Self { build, tools, defines } = self;
        let Source { file, group, include_folders, is_own } = source;
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        // Two of a thread's sources may share a name.
        let place = &blake3::hash(file.as_os_str().as_encoded_bytes()).to_hex()[..8];
        let output = build.folder.join(group).join(format!("{name}.{place}.o"));
        let rule = output.with_extension("d");
        files::create_folder(&build.folder.join(group))?;

        let mut command = tools.driver();
        command.arg("-Wall").args(C_FLAGS).arg("-isystem").arg(&tools.headers);
        if !build.plan.target.is_host() {
            command.args(["-mstrict-align", "-mno-outline-atomics"]);
        }
        if is_own {
            command
                .arg("-Wextra")
                .args(defines.iter().map(|(name, value)| format!("-D{name}={value}")));
        } else {
            command.args(THREAD_FLAGS);
            // HAMR builds with `-O3`.
            command.args(if build.plan.checks == Checks::None { &["-O3"] } else { CHECK_FLAGS });
            command.args(build.plan.is_instrumented.then_some(instrument::C_FLAG));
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
        let mut installed = vec![build.runtime.to_path_buf(), tools.headers.clone()];
        if let Target::Sel4(kernel) = build.plan.target {
            installed.push(kernel.folder.clone());
        }
        let (what, inputs) = (name.into_owned(), vec![file.to_owned()]);
        Step {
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
        }
        .run(build)
    }

    /// Compiles a part of the platform.
    pub(crate) fn compile_platform(&self, file: &Path) -> Result<PathBuf> {
        let build = self.build;
        let mut include_folders = vec![build.runtime.join("scheduler/c")];
        if let Target::Sel4(kernel) = build.plan.target {
            include_folders.push(kernel.folder.join("include"));
        }
        self.compile(Source {
            file,
            group: "platform",
            include_folders: &include_folders,
            is_own: true,
        })
    }
}
