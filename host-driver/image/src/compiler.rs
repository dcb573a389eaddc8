//! Compiles C: the user's threads, their glue, the scheduler and the platform.

use std::path::{Path, PathBuf};

use hyperstep_board::boards::VIRT;
use hyperstep_support::files;
use hyperstep_text::paths;
use miette::Result;

use crate::builder::{Builder, Checks};
use crate::includes::Includes;
use crate::instrument;
use crate::sources::Role;
use crate::stamp::Stamp;
use crate::step::Step;
use crate::target::Target;
use crate::toolchain::Toolchain;

/// The flags for every C file. They leave out the C library even on `host`, so that a thread that
/// builds there also builds on seL4.
pub const C_FLAGS: &[&str] = &[
    "-std=gnu11",
    "-O2",
    "-g",
    "-ffreestanding",
    "-nostdinc",
    // Keeps GCC's own <limits.h> from including the C library's.
    "-D_LIBC_LIMITS_H_",
    // As on aarch64.
    "-funsigned-char",
    // The prover treats types of one size, such as `long` and `long long`, as the same type.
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

/// Further flags for the user's own files.
const THREAD_FLAGS: &[&str] = &[
    // A unit has one thread of control, so a thread-local is a static, which a reset restores.
    "-D_Thread_local=__attribute__((section(\".data.hyperstep.thread_local\")))",
    "-D__thread=_Thread_local",
    // Lets the linker script keep the sanitizer's records out of the statics.
    "-fdata-sections",
];

/// Flags that make undefined behaviour in the user's files a fault, which `ports/src/undefined.rs`
/// reports.
const CHECK_FLAGS: &[&str] = &[
    "-fsanitize=undefined,bounds-strict,float-cast-overflow",
    "-fno-sanitize-recover=all",
    // The processor catches a null pointer, and says at which address.
    "-fno-sanitize=null",
    "-fno-delete-null-pointer-checks",
    // After inlining, a fault in a loop may not be traceable to the loop's own line.
    "-fno-inline",
];

/// Flags that take the place of those in a counting image. The sanitizer's branches would count as
/// the user's, and so would the optimizer's changes.
const COUNTER_FLAGS: &[&str] = &[
    "-O0",
    "-fprofile-arcs",
    "-ftest-coverage",
    // Leaves out the constructor that calls `libgcov`. It needs GCC 12.
    "-fprofile-info-section",
    // A function that nothing calls must count too.
    "-fkeep-inline-functions",
    "-fno-delete-null-pointer-checks",
    // The ordinary build has shown the warnings.
    "-w",
];

/// One file to compile.
pub struct Source<'a> {
    /// The `.c` file.
    pub file: &'a Path,
    /// The subfolder of the target's build folder that takes the object.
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
        let mut gathered = build.gathered();
        gathered.tools.insert("cc".to_owned(), tools.version.clone());
        let sdk = build.plan.target.platform().sdk;
        gathered.tools.extend(sdk.map(|version| ("microkit".to_owned(), version)));
        Self { build, tools, defines: hyperstep_meta::c_defines(board, unit_count) }
    }

    /// Compiles a file, unless its object is up to date, and returns the object's path.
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
            command.args(match build.plan.checks {
                _ if build.has_counters => COUNTER_FLAGS,
                // HAMR builds with `-O3`.
                Checks::None => &["-O3"],
                Checks::All | Checks::Release => CHECK_FLAGS,
            });
            command.args(build.plan.is_instrumented.then_some(instrument::C_FLAG));
        }
        let mut installed = vec![build.runtime.to_path_buf(), tools.headers.clone()];
        installed.extend(build.plan.target.kernel().map(|kernel| kernel.folder.clone()));
        // The image must not depend on where these lie. No flag changes the paths in the sanitizer's
        // records, so the compiler is given relative ones.
        for folder in &installed {
            command.arg(format!("-fmacro-prefix-map={}=/library", folder.display()));
        }
        let root = build.plan.root;
        let shown = |path: &Path| match paths::portable(path, root) {
            _ if installed.iter().any(|folder| path.starts_with(folder)) => path.to_owned(),
            // GCC would take it for an option, or for a file of options.
            path if matches!(
                path.as_os_str().as_encoded_bytes(),
                [] | [b'-' | b'@' | b'=' | b'$', ..]
            ) =>
            {
                Path::new(".").join(path)
            }
            path => path,
        };
        for folder in include_folders {
            command.arg("-I").arg(shown(folder));
        }
        command
            .args(["-MD", "-MT", "object", "-MF"])
            .arg(&rule)
            .current_dir(root)
            .arg("-c")
            .arg(shown(file))
            .arg("-o")
            .arg(&output);
        let folders = [include_folders, &tools.added_folders].concat();
        let includes = Includes { rule, root: root.to_owned(), folders, installed };
        let (what, commands, inputs) = (name.into_owned(), vec![command], vec![file.to_owned()]);
        let step = Step {
            verb: "Compiling",
            what,
            commands,
            inputs,
            includes: Some(includes.clone()),
            output,
        };
        let object = step.run(build)?;
        let mut gathered = build.gathered();
        gathered.add(includes.sources().filter(|it| build.is_users(it)), Role::Code);
        if !is_own {
            let looked_for = Stamp::load(&object.with_added_extension("stamp")).files.into_iter();
            let absent = looked_for.filter(|(file, hash)| hash.is_empty() && build.is_users(file));
            gathered.absent.extend(absent.map(|(file, _)| file));
        }
        Ok(object)
    }

    /// Compiles one of Hyperstep's own files: the scheduler, the start-up code or a generated
    /// table.
    pub(crate) fn compile_platform(&self, file: &Path) -> Result<PathBuf> {
        let build = self.build;
        let mut include_folders =
            Vec::from(["scheduler/c", "board/sel4"].map(|it| build.runtime.join(it)));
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
