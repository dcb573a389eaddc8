//! The files that the compilers name, and which of them are the user's.

use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use hyperstep_text::paths;

use super::map::File;
use crate::compiler::Compiler;

/// Numbers the user's files, and keeps their texts.
pub struct UserFiles<'a> {
    compiler: &'a Compiler<'a>,
    /// By each name that a compiler has used.
    known: HashMap<PathBuf, Option<usize>>,
    files: Vec<File>,
}

impl<'a> UserFiles<'a> {
    pub fn new(compiler: &'a Compiler<'a>) -> Self {
        Self { compiler, known: HashMap::new(), files: Vec::new() }
    }

    /// The number of the file at an absolute path, unless it is generated, Hyperstep's or GCC's.
    pub fn number(&mut self, path: &Path) -> Option<usize> {
        if !self.known.contains_key(path) {
            let number = self.add(path);
            self.known.insert(path.to_owned(), number);
        }
        self.known[path]
    }

    fn add(&mut self, named: &Path) -> Option<usize> {
        let Compiler { build, tools, .. } = self.compiler;
        // C's `#line` may name a file that is not there. Its lines still count.
        let real = fs::canonicalize(named).unwrap_or_else(|_| named.to_owned());
        let is_plain = named.components().all(|part| part != Component::ParentDir);
        let file = if is_plain && named.starts_with(build.plan.root) { named } else { &real };
        if !build.is_users(file) || is_plain && !build.is_users(named) {
            return None;
        }
        if named.starts_with(&tools.headers) {
            return None;
        }
        let path = paths::portable(file, build.plan.root).to_string_lossy().into_owned();
        self.files.iter().position(|it| it.path == path).or_else(|| {
            let text = String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned();
            self.files.push(File { path, text });
            Some(self.files.len() - 1)
        })
    }

    pub fn text(&self, number: usize) -> &str {
        &self.files[number].text
    }

    pub fn into_files(self) -> Vec<File> {
        self.files
    }
}
