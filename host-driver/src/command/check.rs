//! `hyperstep check`.

use hyperstep_meta::{Glue, Sources};
use hyperstep_verdict::Verdict;
use miette::{IntoDiagnostic, Result, bail};

use crate::cli::ProjectArgs;
use crate::outline::Outline;
use crate::output::{self, counted};
use crate::project::{Design, Site};

pub fn run(args: &ProjectArgs) -> Result<()> {
    let site = Site::find(args)?;
    let designs = Design::all(&site)?;
    let total = designs.len();
    let (mut names, mut caveats, mut errors) = (Vec::new(), Vec::new(), Vec::new());
    for design in designs {
        match design.and_then(|design| show(&site, design, total > 1)) {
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
        errors.iter().for_each(|error| output::diagnostic(format_args!("{error:?}")));
        bail!("{} of {} did not check", errors.len(), counted(total, "root system"));
    }
    output::verdict(&Verdict::passed(&format!("checked {}", names.join(", "))).with(caveats));
    Ok(())
}

/// Checks one design against its tree, and shows it.
fn show(site: &Site, mut design: Design, has_others: bool) -> Result<Design> {
    // With no tree of its own, the manifest may be about one of the others.
    if !has_others || design.tree.is_some() {
        design.apply(site)?;
    }
    design.announce(site);
    Glue::new(&design.system, &Sources::default()).into_diagnostic()?;
    output::result(Outline { system: &design.system, root: &site.root });
    Ok(design)
}
