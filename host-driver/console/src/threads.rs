//! A console on a HAMR project.

mod command;
mod names;
mod session;

use hyperstep_glue::{Glue, Sources};
use hyperstep_hamr::{Project, Shipped, build};
use hyperstep_project::TestFiles;
use hyperstep_verdict::{CaveatKind, Verdict};
use miette::{IntoDiagnostic, Result};

use self::names::Names;
use self::session::Session;
use crate::boot::Setting;
use crate::dialogue;

pub fn run(mut setting: Setting<'_>) -> Result<Verdict> {
    let Setting { options, cx, ref dir, ref cache, ref target, .. } = setting;
    let printer = &cx.printer;
    let mut project = Project::open(dir, options.tests.as_deref(), printer)?;
    project.note_target(dir, &options.destination, target);
    // The console uses the same image as the tests, to share their build. No test runs, so caveats
    // about tests do not apply.
    project
        .caveats
        .retain(|caveat| !matches!(caveat.kind(), CaveatKind::SmokeTests | CaveatKind::UnrunTests));
    project.test_files = TestFiles::default();
    let kernel = target.kernel().filter(|_| dir.is_shipped);
    let shipped = kernel.map(|kernel| Shipped::open(dir, &project, kernel, printer)).transpose()?;
    setting.announce(&shipped.as_ref().map(Shipped::programs).unwrap_or_default());
    let image = match &shipped {
        Some(shipped) => build::shipped_image(&project, shipped, target, cache, cx)?,
        None => build::image(&project, target, cache, cx)?,
    };
    let sources = Sources::default();
    let glue = Glue::new(&project.system, &sources).into_diagnostic()?;
    let names = Names::of(&project, &glue);
    setting.boot(&image, |link| dialogue::run(Session::begin(link, &names, printer), printer))
}
