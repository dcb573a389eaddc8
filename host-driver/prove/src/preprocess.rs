//! Runs the target's compiler to preprocess and check C for the prover.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

use hyperstep_image::C_FLAGS;
use hyperstep_image::sources::Role;
use hyperstep_prover_c::{Cause, Gap, Place, Refusal, STACK_BYTES, Source};
use hyperstep_support::cache::{Cache, Runtime};
use hyperstep_support::files::{self, FileContext};
use hyperstep_support::tool::{self, CROSS_CC};
use miette::{IntoDiagnostic, Result, bail};

use crate::job::Job;

/// Compiler flags that find code which compiles, although C does not allow it or leaves it
/// undefined.
const WRONG: [&str; 10] = [
    "-Wsystem-headers",
    "-Werror=sequence-point",
    "-Werror=incompatible-pointer-types",
    "-Werror=int-conversion",
    "-Werror=implicit-int",
    "-Werror=implicit-function-declaration",
    "-Werror=format",
    // C evaluates them and then ignores them.
    "-Wno-format-extra-args",
    "-Wno-format-zero-length",
    "-Wno-format-contains-nul",
];

/// Compiler flags that find code which may be right, but which the prover does not support. It
/// tracks no `const`.
const UNSUPPORTED: [&str; 5] = [
    "-Wsystem-headers",
    "-Werror=cast-qual",
    "-Werror=discarded-qualifiers",
    "-Werror=discarded-array-qualifiers",
    "-Werror=override-init",
];

/// A file that compiles.
pub struct Unit {
    pub source: Source,
    /// The worst that the compiler finds in it, if that rules out a proof.
    pub complaint: Option<Refusal>,
    /// A caveat, if a build would compile other code.
    pub gap: Option<Gap>,
}

pub struct Preprocessor<'a> {
    job: &'a Job,
    compiler: PathBuf,
    /// The folders of the compiler's own headers, of those for proofs, and of a thread's library.
    headers: [PathBuf; 3],
    pub scratch: tempfile::TempDir,
    _runtime: Runtime,
}

impl<'a> Preprocessor<'a> {
    pub fn find(job: &'a Job) -> Result<Self> {
        let compiler = CROSS_CC.find()?;
        let ask = |question| {
            tool::run(
                Command::new(&compiler).env("LC_ALL", "C").arg(question),
                "running the C compiler",
            )
        };
        let own = ask("-print-file-name=include")?;
        let about = ask("-v")?.stderr;
        let version = about.lines().find(|line| line.contains(" version ")).unwrap_or_default();
        job.sources().tools.insert("cc".to_owned(), version.trim().to_owned());
        let runtime = Cache::open()?.runtime(&job.cx.printer)?;
        let headers = [
            own.stdout.trim_end().into(),
            runtime.join("ports/c/proof"),
            runtime.join("ports/c/include"),
        ];
        let scratch = tempfile::tempdir().about("write in", &std::env::temp_dir())?;
        Ok(Self { job, compiler, headers, scratch, _runtime: runtime })
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.compiler);
        command.args(C_FLAGS).arg("-fno-working-directory").env("LC_ALL", "C");
        command
    }

    /// Preprocesses and checks a file. It is an error if the file does not compile or has a wrong
    /// annotation. Files are named relative to `root`.
    pub fn read(&self, file: &Path, flags: &[OsString], root: &Path) -> Result<Unit> {
        let shorten = |name: &str| {
            let homes = [root, self.scratch.path()].into_iter();
            let short = homes
                .chain(self.headers.iter().map(PathBuf::as_path))
                .filter_map(|it| Path::new(name).strip_prefix(it).ok());
            short
                .map(|it| it.to_string_lossy().into_owned())
                .min_by_key(String::len)
                .unwrap_or(name.to_owned())
        };
        let text = self.preprocess(file, &[&["-DHYPERSTEP_PROOF".into()], flags].concat())?;
        let source = self.source(&text, Role::Annotations, shorten)?;
        let complaint = self.complaint(&source, shorten)?;
        let built = self
            .preprocess(file, flags)
            .ok()
            .and_then(|it| self.source(&it, Role::Code, shorten).ok());
        let gap = built.is_none_or(|it| it.code_tokens() != source.code_tokens()).then(|| {
            let name = shorten(&file.to_string_lossy());
            Gap::Assumed(format!(
                "{name} has other code without HYPERSTEP_PROOF, which is not proved"
            ))
        });
        Ok(Unit { source, complaint, gap })
    }

    /// Parses preprocessed text, and records the user's files that went into it.
    fn source(&self, text: &str, role: Role, shorten: impl Fn(&str) -> String) -> Result<Source> {
        let names = RefCell::new(BTreeSet::new());
        let source = Source::new(text, |name| {
            names.borrow_mut().insert(PathBuf::from(name));
            shorten(name)
        });
        let is_users = |file: &PathBuf| {
            !file.starts_with(self.scratch.path())
                && !self.headers.iter().any(|it| file.starts_with(it))
        };
        // GCC also names what is no file, such as `<built-in>`.
        let read = names.take().into_iter().filter(is_users).filter(|it| it.is_file());
        let read = read.map(|file| files::canonical(&file)).collect::<Result<_>>()?;
        self.job.sources().add(read, role, &self.job.cx.inputs)?;
        source.into_diagnostic()
    }

    fn preprocess(&self, file: &Path, flags: &[OsString]) -> Result<String> {
        let mut command = self.command();
        command.args(["-E", "-ftrack-macro-expansion=0"]).args(flags);
        let [own, proof, library] = &self.headers;
        command.arg("-isystem").arg(own).arg("-I").arg(proof).arg("-I").arg(library);
        Ok(tool::run(command.args(["-x", "c"]).arg(file), "preprocessing")?.stdout)
    }

    /// The worst that the compiler finds in text that it would compile.
    fn complaint(
        &self,
        source: &Source,
        shorten: impl Fn(&str) -> String,
    ) -> Result<Option<Refusal>> {
        let plain = self.scratch.path().join("plain.i");
        files::write(&plain, source.plain())?;
        let check = |flags: &[&str]| {
            tool::run(self.command().arg("-fsyntax-only").args(flags).arg(&plain), "compiling")
        };
        let Err(any) = check(&[&WRONG[..], &UNSUPPORTED].concat()) else { return Ok(None) };
        check(&[])?;
        let (cause, complaint) = match check(&WRONG) {
            Err(wrong) => (Cause::Wrong, wrong.to_string()),
            Ok(_) => (Cause::Unsupported, any.to_string()),
        };
        let first = complaint.lines().find_map(|line| line.split_once(": error: "));
        let Some(((name, line), why)) =
            first.and_then(|(place, why)| Some((place.rsplit_once(':')?.0.rsplit_once(':')?, why)))
        else {
            bail!("{complaint}");
        };
        let place = Place { file: shorten(name).into(), line: line.parse().unwrap_or(0) };
        Ok(Some(Refusal { place, why: why.to_owned(), cause }))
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
