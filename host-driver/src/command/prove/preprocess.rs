//! Has the target's compiler read C for the prover.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

use hyperstep_prover_c::{Refusal, STACK_BYTES, Source};
use miette::{Result, bail};

use crate::build::C_FLAGS;
use crate::cache::{Cache, Runtime};
use crate::files::{self, About};
use crate::tool::{self, CROSS_CC};

/// The prover tracks no `const`, and reads no C that a compiler would only put up with.
const STRICT: [&str; 10] = [
    "-Wsystem-headers",
    "-Werror=incompatible-pointer-types",
    "-Werror=cast-qual",
    "-Werror=discarded-qualifiers",
    "-Werror=discarded-array-qualifiers",
    "-Werror=int-conversion",
    "-Werror=override-init",
    "-Werror=implicit-int",
    "-Werror=format",
    // C evaluates them and then ignores them.
    "-Wno-format-extra-args",
];

pub struct Preprocessor {
    compiler: PathBuf,
    /// The folders of the compiler's own headers, and of a thread's library.
    headers: [PathBuf; 2],
    pub scratch: tempfile::TempDir,
    _runtime: Runtime,
}

impl Preprocessor {
    pub fn find() -> Result<Self> {
        let compiler = CROSS_CC.find()?;
        let own = tool::run(
            Command::new(&compiler).arg("-print-file-name=include"),
            "running the C compiler",
        )?;
        let runtime = Cache::open()?.runtime()?;
        let headers = [own.stdout.trim_end().into(), runtime.join("ports/c/include")];
        let scratch = tempfile::tempdir().about("write in", &std::env::temp_dir())?;
        Ok(Self { compiler, headers, scratch, _runtime: runtime })
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.compiler);
        command.args(C_FLAGS).arg("-fno-working-directory").env("LC_ALL", "C");
        command
    }

    /// An error means that it does not compile. Files are named relative to `root`.
    pub fn read(
        &self,
        file: &Path,
        flags: &[OsString],
        root: &Path,
    ) -> Result<Result<Source, Refusal>> {
        let mut command = self.command();
        command.args(["-E", "-ftrack-macro-expansion=0", "-DHYPERSTEP_PROOF"]).args(flags);
        command.arg("-isystem").arg(&self.headers[0]).arg("-I").arg(&self.headers[1]);
        let text = tool::run(command.args(["-x", "c"]).arg(file), "preprocessing")?.stdout;
        let shorten = |name: &str| {
            let homes = [root, self.scratch.path(), &self.headers[0], &self.headers[1]];
            let short = homes.iter().filter_map(|it| Path::new(name).strip_prefix(it).ok());
            short
                .map(|it| it.to_string_lossy().into_owned())
                .min_by_key(String::len)
                .unwrap_or(name.to_owned())
        };
        let source = match Source::new(&text, shorten) {
            Ok(source) => source,
            refused => return Ok(refused),
        };
        let plain = self.scratch.path().join("plain.i");
        files::write(&plain, source.plain())?;
        let check = |flags: &[&str]| {
            tool::run(self.command().arg("-fsyntax-only").args(flags).arg(&plain), "compiling")
        };
        let Err(complaint) = check(&STRICT) else { return Ok(Ok(source)) };
        check(&[])?;
        let complaint = complaint.to_string();
        let first = complaint.lines().find_map(|line| line.split_once(": error: "));
        let Some(((name, line), why)) =
            first.and_then(|(place, why)| Some((place.rsplit_once(':')?.0.rsplit_once(':')?, why)))
        else {
            bail!("{complaint}");
        };
        let place = hyperstep_prover_c::Place {
            file: shorten(name).into(),
            line: line.parse().unwrap_or(0),
        };
        Ok(Err(Refusal { place, why: why.to_owned(), is_annotation: false }))
    }
}

/// Does `work` with as much stack as the prover needs.
pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        worker
            .expect("a thread can be started")
            .join()
            .unwrap_or_else(|it| std::panic::resume_unwind(it))
    })
}
