//! `hyperstep check`.

use hyperstep_glue::{Glue, Sources};
use hyperstep_hamr::{Design, Outline};
use hyperstep_image::{Target, TargetRequest};
use hyperstep_project::{Choice, ProjectDir};
use hyperstep_support::cache::Cache;
use hyperstep_support::{Context, Printer};
use hyperstep_text::counted;
use hyperstep_verdict::Verdict;
use miette::{IntoDiagnostic, Result, bail};

pub fn run(choice: &Choice, cx: &Context) -> Result<()> {
    let (dir, printer) = (ProjectDir::find(choice, &cx.inputs)?, &cx.printer);
    if dir.is_microkit() {
        let design = hyperstep_microkit::Design::open(&dir, usual_target()?.kernel(), printer)?;
        printer.result(&design);
        printer
            .verdict(&Verdict::passed(&format!("checked {}", design.name)).with(design.caveats()));
        return Ok(());
    }
    let designs = Design::all(&dir)?;
    let total = designs.len();
    let (mut names, mut caveats, mut errors) = (Vec::new(), Vec::new(), Vec::new());
    for design in designs {
        match design.and_then(|design| show(&dir, design, total > 1, printer)) {
            Ok(design) => {
                names.push(design.root);
                caveats.extend(design.caveats);
            }
            Err(error) => errors.push(error),
        }
    }
    if total == 1
        && let Some(error) = errors.pop()
    {
        return Err(error);
    }
    if !errors.is_empty() {
        errors.iter().for_each(|error| printer.diagnostic(format_args!("{error:?}")));
        bail!("{} of {} did not check", errors.len(), counted(total, "root system"));
    }
    printer.verdict(&Verdict::passed(&format!("checked {}", names.join(", "))).with(caveats));
    Ok(())
}

/// The target of a run with no flags: `sel4` if there is an SDK.
pub fn usual_target() -> Result<Target> {
    Target::choose(TargetRequest::default(), &Cache::open()?)
}

/// Checks one design against its tree, and shows it.
fn show(
    dir: &ProjectDir,
    mut design: Design,
    has_others: bool,
    printer: &Printer,
) -> Result<Design> {
    design.announce(dir, printer);
    // Among several designs, do not apply the manifest to one that has no tree, since the manifest
    // may describe another.
    if !has_others || design.tree.is_some() {
        design.apply(dir)?;
    }
    design.announce_schedule(printer);
    Glue::new(&design.system, &Sources::default()).into_diagnostic()?;
    printer.result(Outline { system: &design.system, root: &dir.root });
    Ok(design)
}
