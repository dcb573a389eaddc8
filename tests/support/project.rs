//! A throwaway copy of a project.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::{Outcome, SEED, checkout};

const SEL4_BOOTED: &[u8] = b"\nBooting all finished, dropped to user space";

pub struct Project {
    folder: TempDir,
}

impl Project {
    /// A copy of `examples/infusion`.
    pub fn example() -> Self {
        Self::copy(&checkout().join("examples/infusion"))
    }

    /// A copy of `examples/starter`.
    pub fn starter() -> Self {
        Self::copy(&checkout().join("examples/starter"))
    }

    /// A copy of a folder of `tests/projects`.
    pub fn fixture(name: &str) -> Self {
        Self::copy(&checkout().join("tests/projects").join(name))
    }

    pub fn empty() -> Self {
        // Every test has a space in its paths.
        Self { folder: tempfile::Builder::new().prefix("a project").tempdir().unwrap() }
    }

    /// An empty folder for a `static`, which is never dropped: each run replaces the last one's.
    pub fn shared(name: &str) -> Self {
        let (parent, folder) = (Path::new(env!("CARGO_TARGET_TMPDIR")), format!("shared {name}"));
        _ = fs::remove_dir_all(parent.join(&folder));
        let folder = tempfile::Builder::new().prefix(&folder).rand_bytes(0).tempdir_in(parent);
        Self { folder: folder.unwrap() }
    }

    pub fn shared_fixture(name: &str) -> Self {
        Self::shared(name).filled_from(&checkout().join("tests/projects").join(name))
    }

    pub fn copy(original: &Path) -> Self {
        Self::empty().filled_from(original)
    }

    pub fn filled_from(self, original: &Path) -> Self {
        let walk = walkdir::WalkDir::new(original).into_iter();
        for entry in walk.filter_entry(|it| it.file_name() != "target" && it.file_name() != "build")
        {
            let path = entry.unwrap().into_path();
            if path.is_file() {
                self.write(path.strip_prefix(original).unwrap(), fs::read(&path).unwrap());
            }
        }
        self
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    /// The one source file whose path ends in `end`.
    pub fn file(&self, end: &str) -> PathBuf {
        let walk = walkdir::WalkDir::new(self.root()).into_iter();
        let sources = walk.filter_entry(|entry| entry.file_name() != "target");
        let paths = sources.map(|entry| entry.unwrap().into_path());
        let mut found: Vec<_> = paths.filter(|path| path.ends_with(end)).collect();
        assert_eq!(found.len(), 1, "files that end in {end}: {found:?}");
        found.remove(0)
    }

    /// `<path>:<line>` of the one `text` in a [file](Self::file).
    pub fn place(&self, file: &str, text: &str) -> String {
        let path = self.file(file);
        let whole = fs::read_to_string(&path).unwrap();
        assert_eq!(whole.matches(text).count(), 1, "occurrences of {text:?} in {file}");
        let line = 1 + whole[..whole.find(text).unwrap()].matches('\n').count();
        format!("{}:{line}", path.strip_prefix(self.root()).unwrap().display())
    }

    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// Writes a shell script into `bin/`, for the [`path`](Self::path).
    pub fn script(&self, name: &str, body: &str) -> PathBuf {
        let file = self.root().join("bin").join(name);
        self.write(&file, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(&file, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        file
    }

    /// A `PATH` that starts with the project's scripts.
    pub fn path(&self) -> String {
        format!("{}/bin:{}", self.root().display(), std::env::var("PATH").unwrap())
    }

    /// Replaces the one `old` in a [file](Self::file).
    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let path = self.file(file);
        let text = fs::read_to_string(&path).unwrap();
        assert_eq!(text.matches(old).count(), 1, "occurrences of {old:?} in {file}");
        fs::write(path, text.replace(old, new)).unwrap();
    }

    /// `hyperstep` in this project, with a fixed seed and every check on.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hyperstep"));
        command.args(args).current_dir(self.root()).env("PROPTEST_SEED", SEED);
        command.env_remove("GUMBO_CHECKS").env_remove("SYSVERIF_CHECKS");
        command
    }

    pub fn run(&self, args: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(args))
    }

    /// Runs `hyperstep test` on a target, and records a boot of seL4 if there was one.
    pub fn test(&self, target: &str, args: &[&str]) -> Outcome {
        let outcome = Outcome::of(self.command(&["test", "--target", target]).args(args));
        if target == "sel4" && self.has_booted_sel4() {
            hyperstep_test_record::sel4_booted();
        }
        outcome
    }

    /// Whether one of the project's serial logs has the line with which seL4 ends its boot.
    pub fn has_booted_sel4(&self) -> bool {
        let logs = fs::read_dir(self.root().join("target/hyperstep/logs")).into_iter().flatten();
        // Another test's run in a shared project may remove an old log meanwhile.
        let mut logs = logs.filter_map(|log| fs::read(log.ok()?.path()).ok());
        logs.any(|log| memchr::memmem::find(&log, SEL4_BOOTED).is_some())
    }
}
