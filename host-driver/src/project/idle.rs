//! Finds what looks like a test and would never run.

use std::path::PathBuf;

use miette::Result;

use super::Project;
use super::tokens::Tokens;
use crate::files;

impl Project {
    /// Warnings about the tests' files, of which those in `compiled` are in the image.
    pub fn idle_tests(&self, compiled: &[PathBuf]) -> Result<Vec<String>> {
        let Some(root) = &self.tests else { return self.unfound_tests() };
        let (mut files, folder) = (vec![root.clone()], root.with_extension(""));
        if folder.is_dir() {
            files.extend(files::find(&folder, "rs")?);
        }
        let mut warnings = Vec::new();
        for file in files {
            let (tokens, name) = (Tokens::of(&file)?, self.relative(&file).display());
            if !compiled.contains(&file) && tokens.has(&["system_tests"]) {
                warnings.push(format!(
                    "warning: the tests in {name} do not run: `system_test_files!` does not name it"
                ));
            } else if tokens.has(&["#[test]"]) || tokens.has(&["#[cfg(test)]"]) {
                warnings.push(format!(
                    "warning: what {name} marks `#[test]` or `#[cfg(test)]` does not run: \
                     system tests are the functions in `system_tests!`"
                ));
            }
        }
        Ok(warnings)
    }

    /// The same when the smoke tests run, for the files in Cargo's usual folder.
    fn unfound_tests(&self) -> Result<Vec<String>> {
        let (folder, mut warnings) = (self.root.join("tests"), Vec::new());
        for file in if folder.is_dir() { files::find(&folder, "rs")? } else { Vec::new() } {
            if Tokens::of(&file)?.has(&["system_tests"]) {
                let name = self.relative(&file).display();
                warnings.push(format!(
                    "warning: the tests in {name} do not run: name them with --tests"
                ));
            }
        }
        Ok(warnings)
    }
}
