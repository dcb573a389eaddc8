//! Opens a project step by step, and tells the user what each step chose.

use std::path::Path;

use hyperstep_image::Target;
use hyperstep_lab::Destination;
use hyperstep_model::Warning;
use hyperstep_project::{ProjectDir, TestFiles};
use hyperstep_support::Printer;
use hyperstep_text::counted;
use hyperstep_verdict::{Caveat, CaveatKind};
use miette::Result;

use crate::design::{self, Design};
use crate::find;
use crate::project::Project;

impl Design {
    /// Chooses the design to run, tells the user of the choice, and applies the schedule that
    /// ships.
    pub fn choose(dir: &ProjectDir, printer: &Printer) -> Result<Self> {
        let models = find::models(dir)?;
        for copy in models.iter().filter(|model| design::is_copy(model, &models)) {
            let name = &copy.name;
            printer.status(
                "Note",
                format_args!("{name} is left out as a copy, unless --model names it"),
            );
        }
        let all = Self::candidates(dir, &models)?;
        // An error in any candidate stops the run, since that may be the one that the user means.
        if all.len() > 1 && all.iter().any(Result::is_err) {
            printer
                .status("Note", "--model and --system leave the other models and roots unchecked");
        }
        let mut best = design::best(dir, all.into_iter().collect::<Result<_>>()?)?;
        // Announce the choice first, since it may explain an error in the next step.
        best.announce(dir, printer);
        best.apply(dir)?;
        best.announce_schedule(printer);
        Ok(best)
    }

    /// Says what was chosen, and where HAMR reads the model otherwise than SysML would.
    pub fn announce(&self, dir: &ProjectDir, printer: &Printer) {
        printer.status("System", format_args!("{}, from {}", self.root, self.model.name));
        if let Some(tree) = &self.tree {
            printer.status("Tree", dir.relative(&tree.folder).display());
        }
        for Warning { location, message, .. } in &self.system.warnings {
            let file = dir.relative(&location.file).display();
            printer.warning(format_args!("{file}:{}: {message}", location.line));
        }
    }

    /// Says where the schedule comes from.
    pub fn announce_schedule(&self, printer: &Printer) {
        let slots = counted(self.system.schedule.len(), "slot");
        printer.status("Schedule", format_args!("{slots}, from {}", self.schedule));
    }
}

impl Project {
    /// The project in a folder. `tests` replaces its own.
    pub fn open(dir: &ProjectDir, tests: Option<&Path>, printer: &Printer) -> Result<Self> {
        let design = Design::choose(dir, printer)?;
        let named = TestFiles::named(dir, tests)?;
        let (is_named, tests) = (named.is_some(), named.or_else(|| design.tests(dir)));
        match &tests {
            Some(file) => printer.status("Tests", dir.relative(file).display()),
            None => printer
                .status("Tests", "the built-in smoke tests, since the project has no tests.rs"),
        }
        Self::with_tests(dir, design, tests, is_named)
            .inspect(|it| it.announce_unbuilt(dir, printer))
    }

    /// The project of a design, for a tool that writes its own tests.
    pub fn without_tests(dir: &ProjectDir, design: Design, printer: &Printer) -> Result<Self> {
        Self::of(dir, design).inspect(|it| it.announce_unbuilt(dir, printer))
    }

    /// Adds a caveat if it is to run on `host` only for want of an SDK.
    pub fn note_target(&mut self, dir: &ProjectDir, destination: &Destination, target: &Target) {
        if target.is_host() && destination.target.or(dir.manifest.target).is_none() {
            let what = "no Microkit SDK was found, so the threads ran on `host`, without seL4";
            self.caveats.push(Caveat::new(CaveatKind::NoKernel, what));
        }
    }

    fn announce_unbuilt(&self, dir: &ProjectDir, printer: &Printer) {
        for files in &self.unbuilt {
            let mut names = Vec::from_iter(files.iter().map(|file| file.to_string_lossy()));
            // A thread's own ELF has all of its other files.
            names.retain(|name| !dir.is_shipped || name.ends_with("_MON_user.c"));
            if !names.is_empty() {
                printer
                    .status(if dir.is_shipped { "Not run" } else { "Not built" }, names.join(", "));
            }
        }
    }
}
