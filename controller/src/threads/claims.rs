//! Which clauses a test has exercised, and whether those are the ones that it claims to verify.

use hyperstep_observers::coverage::Counter;
use hyperstep_observers::table::{Named, System};
use hyperstep_protocol::Data;
use hyperstep_protocol::coverage::{CLAIMED, EXERCISED, Line, UNUSED};

use super::Ledger;
use crate::printer::Printer;

/// How many counters one line covers.
const PER_LINE: usize = 200;

/// Marks the counts that a test begins with.
pub fn begin(system: &System) {
    (0..system.counters).map(Counter).for_each(Counter::mark);
}

fn claimed<'a>(system: &'a System, claims: &'a [&str]) -> impl Iterator<Item = &'a Named> {
    system.named.iter().filter(|clause| claims.iter().any(|claim| clause.answers_to(claim)))
}

/// Whether a part of a claimed clause was exercised and held. Every test starts from the one
/// initialization, so that counts for each of them.
fn is_met(clause: &Named, part: Counter) -> bool {
    let [exercised, broken] = match clause.is_initial {
        true => [part.exercised(), part.broken()],
        false => part.since_mark(),
    };
    exercised > broken
}

/// Fails the test for each clause that it claims and has not exercised.
pub fn judge(system: &System, claims: &[&str], ledger: &mut Ledger) {
    for clause in claimed(system, claims) {
        if !clause.counters.clone().any(|part| is_met(clause, Counter(part))) {
            let Named { owner, name, place, .. } = clause;
            let is_broken = clause.counters.clone().any(|it| Counter(it).since_mark()[1] > 0);
            let how = if is_broken { "only broke it" } else { "never exercised it" };
            ledger.fail(format_args!(
                "the test claims to verify {name} of {owner} ({place}), and {how}"
            ));
        }
    }
}

/// Prints what the test has exercised and claimed.
pub fn print(system: &System, claims: &[&str], printer: &Printer) {
    for first in (0..system.counters).step_by(PER_LINE) {
        let parts = first..system.counters.min(first + PER_LINE);
        let mark = |part| if Counter(part).since_mark()[0] > 0 { EXERCISED } else { UNUSED };
        let mut marks = heapless::Vec::<u8, PER_LINE>::from_iter(parts.clone().map(mark));
        for clause in claimed(system, claims) {
            let own = clause.counters.clone().filter(|part| parts.contains(part));
            own.filter(|&it| is_met(clause, Counter(it)))
                .for_each(|it| marks[it - first] = CLAIMED);
        }
        if let Some(last) = marks.iter().rposition(|&mark| mark != UNUSED) {
            let marks = str::from_utf8(&marks[..=last]).expect("the marks are ASCII");
            printer.print(Data::Coverage(Line::Test { first, marks }));
        }
    }
}
