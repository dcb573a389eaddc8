//! Runs the commands that make one file, unless nothing that they read has changed.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use hyperstep_support::files::Revision;
use hyperstep_support::tool;
use miette::Result;

use crate::builder::Builder;
use crate::includes::{Dependencies, Includes};
use crate::moment::Moment;
use crate::stamp::Stamp;

/// Commands that make one file.
pub struct Step {
    /// With `what`, it names the step in its progress line and in its error.
    pub verb: &'static str,
    pub what: String,
    pub commands: Vec<Command>,
    pub inputs: Vec<PathBuf>,
    pub includes: Option<Includes>,
    pub output: PathBuf,
}

impl Step {
    /// Runs the commands, unless the output and all inputs are unchanged. Returns the output's
    /// path.
    pub fn run(mut self, build: &Builder<'_>) -> Result<PathBuf> {
        let (digests, inputs) = (&build.digests, &build.cx.inputs);
        // A program is identified by its revision, since it is too large to hash on every run.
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
        // A run may hold a hard link to the old output, so remove it rather than write over it.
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
            let Dependencies { present, absent, listed, is_complete } = includes.dependencies();
            stamp.add(present.clone(), digests);
            // Record each header as read, even if it has since been deleted and so has no hash.
            present.iter().for_each(|file| digests.note(file));
            is_settled = is_complete && present.iter().all(|file| !stamp.files[file].is_empty());
            read.extend(present);
            listed.into_iter().for_each(|folder| stamp.add_folder(folder));
            absent.iter().for_each(|file| inputs.note_file(file));
            stamp.files.extend(absent.into_iter().map(|file| (file, String::new())));
        }
        // An input that was edited during the step could later be changed back to match its hash.
        // So the stamp then gets no recipe, and the step runs again.
        read.retain(|file| !file.starts_with(&build.plan.output));
        if is_settled && started.find_change(&read)?.is_none() {
            stamp.recipe = recipe;
        }
        stamp.store(&path)?;
        Ok(self.output)
    }
}
