//! Names the `--drive` flags that could close the gaps in a search's coverage.

use hyperstep_glue::{DrivenPorts, Glue};
use hyperstep_model::System;
use hyperstep_runner::coverage::Coverage;
use hyperstep_support::Printer;

use crate::options::Options;
use crate::ports;

/// Prints the flags, if there are any, on a line of their own.
pub fn print(
    coverage: &Coverage,
    (system, glue, edge): (&System, &Glue<'_>, &DrivenPorts),
    options: &Options,
    printer: &Printer,
) {
    // Such a search drives all the inputs of the one thread that it is about.
    if options.thread.is_some() {
        return;
    }
    let is_gap = |index: usize| coverage.clauses.get(index).is_some_and(|it| it.exercised == 0);
    let left = ports::origins(system, glue, &options.leave).unwrap_or_default();
    let mut driven = edge.ports();
    let mut flags = Vec::new();
    for port in &(&glue.origins_behind(is_gap) - &driven) - &left {
        let more = &driven | &[port].into();
        // A frame of input may have no room for it.
        if glue.edge(&more, None).is_ok() {
            flags.push(format!("--drive {}", ports::name(system, port)));
            driven = more;
        }
    }
    if !flags.is_empty() {
        printer.status("Not driven", "ports that the unexercised clauses depend on. Try adding:");
        printer.diagnostic(flags.join(" "));
    }
}
