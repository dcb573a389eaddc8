//! The counts of each clause's checks. One that is too high would pass a demand for coverage.

use hyperstep_observers::coverage::{Counter, pause};
use hyperstep_observers::eval::Undefined;
use hyperstep_observers::outcome::Outcome;
use hyperstep_observers::table::{Clause, Thread};

use crate::rig::{GUMBO, Rig};
use crate::tables::*;

const GUARANTEES: &[Clause] = &[
    Clause { counters: 0..1, ..TRUE },
    Clause { counters: 1..4, ..clause("parts", |_| Ok(Outcome { holds: true, exercised: 0b110 })) },
    Clause { counters: 4..5, ..clause("excused", |_| Err(Undefined::NeverWritten)) },
    Clause { counters: 5..6, ..clause("undefined", |_| Err(Undefined::Index)) },
];

fn rig() -> Rig {
    Rig::booted(system([Thread { guarantees: GUARANTEES, ..thread("a") }]), GUMBO)
}

fn counts() -> [(u64, u64); 7] {
    std::array::from_fn(|n| (Counter(n).checked(), Counter(n).exercised()))
}

#[test]
fn each_part_counts_its_own_checks_and_true_antecedents() {
    let mut rig = rig();
    for _ in 0..3 {
        rig.pass(0);
    }
    assert_eq!(counts(), [(3, 3), (3, 0), (3, 3), (3, 3), (0, 0), (3, 0), (0, 0)]);
}

#[test]
fn nothing_counts_during_a_pause_but_clauses_are_still_checked() {
    let mut rig = rig();
    pause(true);
    rig.pass(0);
    assert_eq!((counts(), rig.violations().len()), ([(0, 0); 7], 1));
    pause(false);
    rig.pass(0);
    assert_eq!(counts()[0], (1, 1));
}

#[test]
fn asking_whether_a_clause_holds_is_not_counted() {
    let _rig = rig();
    let answers = [&GUARANTEES[0], &FALSE, &GUARANTEES[3]].map(|clause| clause.holds(&[]));
    assert_eq!(answers, [Ok(true), Ok(false), Err(Undefined::Index)]);
    assert_eq!(counts(), [(0, 0); 7]);
}
