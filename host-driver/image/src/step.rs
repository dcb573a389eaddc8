//! Runs the commands that make one file, unless nothing that they read has changed.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use hyperstep_support::files::Revision;
use hyperstep_support::tool;
use miette::Result;

use crate::builder::Builder;
use crate::includes::{Includes, Reach};
use crate::moment::Moment;
use crate::stamp::Stamp;

/// Commands that make one file.
pub struct Step {
    /// What is shown when it runs, and what fails if it does.
    pub verb: &'static str,
    pub what: String,
    pub commands: Vec<Command>,
    pub inputs: Vec<PathBuf>,
    pub includes: Option<Includes>,
    pub output: PathBuf,
}

impl Step {
    /// Runs it, unless its output is as it left it and nothing that it read has changed.
    pub fn run(mut self, build: &Builder<'_>) -> Result<PathBuf> {
        let (digests, inputs) = (&build.digests, &build.cx.inputs);
        // A program is too large to hash on every run.
        let identity = |command: &Command| {
            format!("{command:?} {:?}\n", Revision::of(command.get_program().as_ref()))
        };
        let recipe: String = self.commands.iter().map(identity).collect();
        let path = self.output.with_added_extension("stamp");
        let old = Stamp::load(&path);
        let knows_inputs = self.inputs.iter().all(|file| old.files.contains_key(file));
        if knows_inputs && old.is_current(&recipe, digests) {
            return Ok(self.output);
        }

        build.progress.status(self.verb, &self.what);
        // A run may hold a link to the old output, so it is not written over.
        _ = fs::remove_file(&self.output);
        let (mut stamp, started) = (Stamp::default(), Moment::now(&build.folder)?);
        stamp.add(self.inputs.clone(), digests);
        for command in &mut self.commands {
            let printed =
                tool::run(command, &format!("{} {}", self.verb.to_lowercase(), self.what))
                    .inspect_err(|_| {
                        self.includes.iter().for_each(|it| it.watch(&self.inputs, inputs))
                    })?;
            if !printed.stderr.is_empty() {
                build.progress.diagnostic(&printed.stderr);
            }
        }
        stamp.add([self.output.clone()], digests);
        let (mut read, mut is_settled) = (self.inputs, true);
        if let Some(includes) = &self.includes {
            let Reach { present, absent, listed, is_whole } = includes.reach();
            stamp.add(present.clone(), digests);
            // A header that the compiler read may be gone again.
            present.iter().for_each(|file| digests.note(file));
            is_settled = is_whole && present.iter().all(|file| !stamp.files[file].is_empty());
            read.extend(present);
            listed.into_iter().for_each(|folder| stamp.add_folder(folder));
            absent.iter().for_each(|file| inputs.note_file(file));
            stamp.files.extend(absent.into_iter().map(|file| (file, String::new())));
        }
        // An input that was edited meanwhile may be put back as it was hashed.
        read.retain(|file| !file.starts_with(&build.plan.output));
        if is_settled && started.find_change(&read)?.is_none() {
            stamp.recipe = recipe;
        }
        stamp.store(&path)?;
        Ok(self.output)
    }
}
