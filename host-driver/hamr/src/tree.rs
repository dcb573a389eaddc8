//! Where things are in a tree that HAMR generated.

mod description;
mod glue;
mod meta;
mod python;
mod xml;

use std::path::{Path, PathBuf};

pub use description::{Description, Map, ProtectionDomain, Timeslice};
pub use glue::{Facts, ThreadGlue, describe_dispatch, describe_port};
use hyperstep_model::Language;
use hyperstep_support::{Inputs, files};
use miette::Result;

use crate::folder_kind::FolderKind;

#[derive(Clone)]
pub struct Tree {
    pub folder: PathBuf,
    inputs: Inputs,
}

impl PartialEq for Tree {
    fn eq(&self, other: &Self) -> bool {
        self.folder == other.folder
    }
}

/// A line of one of a tree's files.
#[derive(Clone, Debug)]
pub struct Place {
    pub file: PathBuf,
    pub line: usize,
}

impl Place {
    pub fn new(file: &Path, line: usize) -> Self {
        Self { file: file.to_owned(), line }
    }
}

/// Whether a protection domain or a crate with this name is one that HAMR adds to the model's.
pub fn is_hamrs_own(name: &str) -> bool {
    name.ends_with("monitor_thread")
        || name.ends_with("_monitor")
        || name.starts_with("test_controller")
}

/// The C that HAMR links into every C thread.
#[derive(Default)]
pub struct AuxCode {
    pub sources: Vec<PathBuf>,
    pub include_folders: Vec<PathBuf>,
}

impl Tree {
    pub fn new(folder: PathBuf, inputs: &Inputs) -> Self {
        Self { folder, inputs: inputs.clone() }
    }

    pub fn is_mcs(&self) -> bool {
        files::name(&self.folder).contains("_mcs")
    }

    pub fn kind(&self) -> FolderKind {
        FolderKind::of(
            &files::name(&self.folder).replacen("microkit", "", 1).replacen("_mcs", "", 1),
        )
    }

    /// Whether it holds the empty threads that HAMR began with.
    pub fn is_skeleton(&self) -> bool {
        files::name(&self.folder).ends_with("-initial")
    }

    /// Where its tests are, or would be.
    pub fn tests(&self) -> PathBuf {
        self.folder.join("crates/test_controller/src/system_tests/tests.rs")
    }

    pub fn crate_of(&self, name: &str) -> PathBuf {
        self.folder.join("crates").join(name)
    }

    pub fn component(&self, thread: &str) -> PathBuf {
        self.folder.join("components").join(thread)
    }

    /// A thread's Rust crate or C file, whether it is there or not.
    pub fn code(&self, thread: &str, language: Language) -> PathBuf {
        match language {
            Language::Rust => self.crate_of(thread),
            Language::C => self.component(thread).join(format!("src/{thread}_user.c")),
        }
    }

    /// The language in which it has a thread. A Rust thread has an empty C file too.
    pub fn language(&self, thread: &str) -> Option<Language> {
        let is_rust = self.main_file(thread)?.extension().is_some_and(|end| end == "rs");
        Some(if is_rust { Language::Rust } else { Language::C })
    }

    /// The file that a thread's code starts in, if it has one.
    pub fn main_file(&self, thread: &str) -> Option<PathBuf> {
        let rust = self.crate_of(thread).join("src/component/mod.rs");
        [rust, self.code(thread, Language::C)].into_iter().find(|file| file.is_file())
    }

    /// The threads that it has code for. HAMR's own monitors are not threads.
    pub fn threads(&self) -> Vec<String> {
        let folders = ["components", "crates"].map(|kind| files::children(&self.folder.join(kind)));
        let mut names: Vec<_> = folders.iter().flatten().map(|path| files::name(path)).collect();
        // A name such as `pump.bak` is a leftover, since no thread can have it.
        let is_word = |name: &str| name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
        names.retain(|name| is_word(name) && !is_hamrs_own(name) && self.language(name).is_some());
        names.sort();
        names.dedup();
        names
    }

    /// One of its generated files, if it has that.
    pub fn generated(&self, path: &str) -> Result<Option<String>> {
        let file = self.folder.join(path);
        file.exists().then(|| self.inputs.read_text(&file)).transpose()
    }

    /// The files and folders under `aux_code` that `system.mk` names.
    pub fn aux_code(&self) -> Result<AuxCode> {
        let (makefile, mut aux) =
            (self.generated("system.mk")?.unwrap_or_default(), AuxCode::default());
        let code = makefile.lines().map(|line| line.split('#').next().unwrap_or(line));
        for word in code.flat_map(str::split_whitespace) {
            let (list, path) = match word.split_once("$(TOP_DIR)/aux_code") {
                Some(("-I", path)) => (&mut aux.include_folders, path),
                Some(("", path)) if path.ends_with(".c") => (&mut aux.sources, path),
                _ => continue,
            };
            let path = self.folder.join(format!("aux_code{path}"));
            if !list.contains(&path) {
                list.push(path);
            }
        }
        Ok(aux)
    }
}
