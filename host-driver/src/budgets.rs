//! What threads used, against what the model allows them.

use std::io::Write;
use std::time::Duration;

use tabwriter::TabWriter;

use crate::image::{Budget, Label};
use crate::output::{diagnostic, status, warning};
use crate::run::{Figures, Usage};
use crate::target::TargetName;

/// Each thread that was measured.
pub fn rows<'a>(
    label: &'a Label,
    figures: &'a Figures,
) -> impl Iterator<Item = (&'a Budget, Usage)> {
    figures.threads.iter().filter_map(|(&index, &usage)| Some((label.threads.get(index)?, usage)))
}

/// Counts the dispatches, and warns of each stack that is too small.
pub fn summarize(label: &Label, figures: &Figures) {
    let total = figures.threads.values().copied().reduce(Usage::plus);
    let Some(Usage { run, checked, rejected, .. }) = total else { return };
    status("Dispatches", format_args!("{run} run, {checked} checked, {rejected} rejected"));
    // The host's frames are of other sizes.
    for (budget, usage) in
        rows(label, figures).filter(|_| label.platform.target != TargetName::Host)
    {
        if let Some(size) = budget.stack_bytes.filter(|&size| usage.peak_stack_bytes > size) {
            let (name, peak) = (&budget.name, usage.peak_stack_bytes);
            warning(format_args!(
                "{name} used {peak} bytes of stack, and its Stack_Size is {size}"
            ));
        }
    }
}

/// Prints the table. `place` is where the times were taken.
pub fn print(label: &Label, figures: &Figures, place: &str) {
    let time = |nanos| format!("{:.1?}", Duration::from_nanos(nanos));
    let bytes = |bytes| format!("{bytes} B");
    let mut table = TabWriter::new(Vec::new());
    _ = writeln!(table, "Thread\tLongest dispatch\tCompute_Execution_Time\tPeak stack\tStack_Size");
    for (budget, usage) in rows(label, figures) {
        let time = against(usage.longest_nanos, budget.nanos, time);
        let stack = against(Some(usage.peak_stack_bytes), budget.stack_bytes, bytes);
        _ = writeln!(table, "{}\t{time}\t{stack}", budget.name);
    }
    let table = table.into_inner().expect("a vector takes every write");
    diagnostic(String::from_utf8_lossy(&table).trim_end());
    diagnostic(match place {
        "under QEMU" => {
            "The times were taken under emulation, and say nothing of hardware.".to_owned()
        }
        place => format!("The times were taken {place}."),
    });
}

/// Two columns: what was used, and what is allowed.
fn against(used: Option<u64>, allowed: Option<u64>, show: fn(u64) -> String) -> String {
    let over = if used.zip(allowed).is_some_and(|(used, allowed)| used > allowed) {
        " (over)"
    } else {
        ""
    };
    let [used, allowed] = [used, allowed].map(|figure| figure.map_or("-".to_owned(), show));
    format!("{used}{over}\t{allowed}")
}
