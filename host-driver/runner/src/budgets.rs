//! What threads used, against what the model allows them.

use std::io::Write;
use std::time::Duration;

use hyperstep_image::{Allowable, Budget, Label, TargetName};
use hyperstep_protocol::Usage;
use hyperstep_support::Printer;
use hyperstep_verdict::{Caveat, CaveatKind, Verdict};
use tabwriter::TabWriter;

use crate::figures::Figures;

/// Stack frames on `host` differ in size from aarch64's. They are assumed to be at most this many
/// times as large, so only a greater excess on `host` is sure to be real.
const HOST_MARGIN: u64 = 2;

/// The budget and the usage of each thread that was measured.
pub fn rows<'a>(
    label: &'a Label,
    figures: &'a Figures,
) -> impl Iterator<Item = (&'a Budget, Usage)> {
    figures.threads.iter().filter_map(|(&index, &usage)| Some((label.threads.get(index)?, usage)))
}

/// Prints how many dispatches were run, checked and rejected.
pub fn summarize(figures: &Figures, printer: &Printer) {
    let total = figures.threads.values().copied().reduce(Usage::plus);
    let Some(Usage { run, checked, rejected, .. }) = total else { return };
    printer.status("Dispatches", format_args!("{run} run, {checked} checked, {rejected} rejected"));
}

/// A thread that used more stack than it ships with.
pub struct Excess<'a> {
    thread: &'a str,
    used: u64,
    size: u64,
}

/// The threads that used more stack than they ship with.
pub fn excesses<'a>(label: &'a Label, figures: &'a Figures) -> impl Iterator<Item = Excess<'a>> {
    rows(label, figures).filter_map(|(budget, Usage { peak_stack_bytes: used, .. })| {
        let size = budget.stack_bytes.filter(|&size| used > size)?;
        Some(Excess { thread: &budget.name, used, size })
    })
}

/// Fails a run in which a thread outgrew its stack, unless the manifest allows that.
pub fn judge_stacks(verdict: Verdict, label: &Label, figures: &Figures) -> Verdict {
    let is_host = label.platform.target == TargetName::Host;
    let (mut faults, mut caveats) = (Vec::new(), Vec::new());
    for Excess { thread, used, size } in excesses(label, figures) {
        let place = if is_host { " on host" } else { "" };
        let what = format!("{thread} used {used} bytes of stack{place}, and ships with {size}");
        if is_host && used <= HOST_MARGIN * size {
            let what = format!("{what}: frames differ on aarch64, so a run on sel4 must decide");
            caveats.push(Caveat::new(CaveatKind::Undecided, what));
        } else if label.allowed.contains(&Allowable::Stack) {
            caveats.push(Allowable::Stack.caveat(what));
        } else {
            faults.push(what);
        }
    }
    let advice = Allowable::Stack.advice();
    let cause = format!("{}: raise its Stack_Size, or, {advice}", faults.join("; "));
    verdict.with(caveats).unless((!faults.is_empty()).then_some(cause))
}

/// On hardware, adds a caveat for each budget that was allowed to be exceeded, or was not measured.
/// Any other dispatch that is over its budget has failed its test.
pub fn judge_times(verdict: Verdict, label: &Label, figures: &Figures) -> Verdict {
    let ran = rows(label, figures).filter(|(_, usage)| figures.has_real_times && usage.run > 0);
    let budgeted = ran.filter_map(|(it, usage)| Some((&it.name, it.nanos?, usage.longest_nanos)));
    verdict.with(budgeted.filter_map(|(thread, budget, longest)| match longest {
        None => {
            let what =
                format!("{thread} was not timed, so its Compute_Execution_Time is unchecked");
            Some(Caveat::new(CaveatKind::Undecided, what))
        }
        Some(longest) if longest > budget && label.allowed.contains(&Allowable::Budgets) => {
            let [longest, budget] = [longest, budget].map(Duration::from_nanos);
            Some(Allowable::Budgets.caveat(format_args!(
                "{thread} took {longest:?}, and its Compute_Execution_Time is {budget:?}"
            )))
        }
        Some(_) => None,
    }))
}

/// What a run's times are worth, in words.
pub fn worth(figures: &Figures) -> &'static str {
    match figures.has_real_times {
        true => "The times were taken on hardware.",
        false => "The times were taken under emulation or on the host, so they mean nothing.",
    }
}

/// Prints a table of each thread's time and stack against its budget.
pub fn print(label: &Label, figures: &Figures, printer: &Printer) {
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
    printer.diagnostic(String::from_utf8_lossy(&table).trim_end());
    printer.diagnostic(worth(figures));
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
