//! Where things are in a tree that HAMR generated.

use std::path::PathBuf;

use hyperstep_model::Language;
use miette::Result;

use crate::files;

#[derive(Clone, PartialEq, Eq)]
pub struct Tree {
    pub folder: PathBuf,
}

/// The C that HAMR links into every C thread.
#[derive(Default)]
pub struct AuxCode {
    pub sources: Vec<PathBuf>,
    pub include_folders: Vec<PathBuf>,
}

impl Tree {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub fn is_mcs(&self) -> bool {
        files::name(&self.folder).contains("_mcs")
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
        if self.crate_of(thread).join("src/component/mod.rs").is_file() {
            return Some(Language::Rust);
        }
        self.code(thread, Language::C).is_file().then_some(Language::C)
    }

    /// The threads that it has code for. HAMR's own monitors are not threads.
    pub fn threads(&self) -> Vec<String> {
        let folders = ["components", "crates"].map(|kind| files::children(&self.folder.join(kind)));
        let mut names: Vec<_> = folders.iter().flatten().map(|path| files::name(path)).collect();
        names.retain(|name| {
            let is_hamrs = name.ends_with("monitor_thread")
                || name.ends_with("_monitor")
                || name.starts_with("test_controller");
            !is_hamrs && self.language(name).is_some()
        });
        names.sort();
        names.dedup();
        names
    }

    /// One of its generated files, if it has that.
    pub fn generated(&self, path: &str) -> Result<Option<String>> {
        let file = self.folder.join(path);
        file.exists().then(|| files::read_text(&file)).transpose()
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
