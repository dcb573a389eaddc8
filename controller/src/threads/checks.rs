//! The contract checks: which layers are on, what they find, and what the boot left unchecked.

use core::fmt::Arguments;

use hyperstep_board::parameters::{Key, Parameters};
use hyperstep_observers::table::{Clause, Connection};
use hyperstep_observers::{Admission, Expect, Layers, Name, Observer, Reporter, Violation};
use hyperstep_protocol::{self as protocol, Data, LayerUse};
use hyperstep_scheduler::TestStatus;

use super::dispatch::Dispatch;
use crate::ledger::{Ledger, Stage};
use crate::plan::Plan;
use crate::printer::Printer;
use crate::record::Evidence;

/// The evidence of a system whose model has contracts.
#[derive(Clone)]
pub struct Contracts;

impl Evidence for Contracts {
    type Violation = Violation<Name>;
    type Expectation = Expect<Name>;
    type Step = Dispatch;

    fn meets(violation: &Violation<Name>, expectation: Expect<Name>) -> bool {
        expectation.matches(violation)
    }
}

/// A layer of checks.
#[derive(Clone, Copy)]
pub enum Layer {
    /// Threads' contracts.
    Gumbo,
    /// Compositions' assertions.
    Sysverif,
}

impl Layer {
    /// The layer that reports this violation.
    pub fn of(expectation: Expect<Name>) -> Self {
        match expectation {
            Expect::CepPre(_) | Expect::CepPost(_) => Self::Gumbo,
            Expect::SysAssert(..) => Self::Sysverif,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Gumbo => "GUMBO",
            Self::Sysverif => "system-verification",
        }
    }
}

/// How one layer was used in this boot.
#[derive(Default)]
struct LayerHistory {
    /// Whether it was on for some dispatch of a test.
    was_checked: bool,
    /// Whether some test switched it off.
    was_switched_off: bool,
}

/// What this boot has left unchecked. The driver makes caveats of it.
#[derive(Default)]
pub struct Gaps {
    gumbo: LayerHistory,
    sysverif: LayerHistory,
    /// How many dispatches ran between two tests, where no violation is reported.
    between_tests: u64,
    /// The invariants that were allowed to break and did, each known by its first coverage counter.
    broken_invariants: heapless::Vec<usize, 256>,
}

/// The observers, with the switches that tests set.
pub struct Checks {
    observer: Observer,
    gaps: &'static mut Gaps,
}

impl Checks {
    pub fn new(plan: &Plan, parameters: Parameters<'_>, gaps: &'static mut Gaps) -> Self {
        let live = Layers {
            gumbo: plan.layers.gumbo && !parameters.has(Key::GumboOff),
            sysverif: plan.layers.sysverif && !parameters.has(Key::SysverifOff),
        };
        Self { observer: Observer { system: plan.system, live, on: live }, gaps }
    }

    /// Whether the run has any layer, even one that the test has switched off.
    pub fn any_live(&self) -> bool {
        self.observer.live.any()
    }

    #[inline]
    pub fn is_on(&self, layer: Layer) -> bool {
        match layer {
            Layer::Gumbo => self.observer.on.gumbo,
            Layer::Sysverif => self.observer.on.sysverif,
        }
    }

    /// Switches on each layer that the run has.
    pub fn enable_all(&mut self) {
        self.observer.on = self.observer.live;
    }

    /// Switches a layer as a test asks. The test fails if it asks for one that the run does not have.
    pub fn switch(&mut self, layer: Layer, wanted: bool, ledger: &mut Ledger<Contracts>) {
        let (Observer { live, on, .. }, gaps) = (&mut self.observer, &mut *self.gaps);
        let (is_live, is_on, history, variable) = match layer {
            Layer::Gumbo => (live.gumbo, &mut on.gumbo, &mut gaps.gumbo, "GUMBO_CHECKS"),
            Layer::Sysverif => {
                (live.sysverif, &mut on.sysverif, &mut gaps.sysverif, "SYSVERIF_CHECKS")
            }
        };
        *is_on = wanted && is_live;
        history.was_switched_off |= !wanted;
        if wanted && !is_live {
            ledger.fail(format_args!(
                "the {} checks are off for this build ({variable}=off); a test cannot turn them back on",
                layer.name()
            ));
        }
    }

    /// Switches the system assertions off for the fuzzer, and says whether they were on.
    pub fn mute_assertions(&mut self) -> bool {
        core::mem::take(&mut self.observer.on.sysverif)
    }

    /// Checks the state after initialization.
    pub fn boot(&mut self, ledger: &mut Ledger<Contracts>) {
        self.observer.boot(&mut Findings { ledger, gaps: self.gaps });
    }

    /// Checks a thread's assumptions, and decides whether it runs in its slot.
    #[inline(always)]
    pub fn admit(
        &mut self,
        thread: usize,
        hp: u32,
        slot: u32,
        ledger: &mut Ledger<Contracts>,
    ) -> Admission {
        let (gaps, on) = (&mut *self.gaps, self.observer.on);
        let admission = self.observer.admit(thread, hp, slot, &mut Findings { ledger, gaps });
        match (admission, ledger.stage) {
            (Admission::Idle, _) => {}
            (_, Stage::BetweenTests) => gaps.between_tests += u64::from(on.any()),
            _ => {
                gaps.gumbo.was_checked |= on.gumbo;
                gaps.sysverif.was_checked |= on.sysverif;
            }
        }
        admission
    }

    /// Checks a dispatch that has completed.
    #[inline(always)]
    pub fn complete(&mut self, thread: usize, hp: u32, slot: u32, ledger: &mut Ledger<Contracts>) {
        self.observer.complete(thread, hp, slot, &mut Findings { ledger, gaps: self.gaps });
    }

    /// Notes that the watchdog cut a dispatch off.
    pub fn overran(&mut self, thread: usize, hp: u32, ledger: &mut Ledger<Contracts>) {
        self.observer.overran(thread, hp, &mut Findings { ledger, gaps: self.gaps });
    }

    /// Takes in a value that a test has put while the schedule stands `at` some slot.
    pub fn injected(
        &mut self,
        connection: &Connection,
        at: TestStatus,
        ledger: &mut Ledger<Contracts>,
    ) {
        let (hp, slot) = (at.hyperperiod_num, at.current_timeslice);
        self.observer.injected(connection, hp, slot, &mut Findings { ledger, gaps: self.gaps });
    }

    pub fn print_gaps(&self, parameters: Parameters<'_>, printer: &Printer) {
        let usage = |layer: &LayerHistory, key| match layer {
            _ if parameters.has(key) => LayerUse::OffForRun,
            LayerHistory { was_checked: true, .. } => LayerUse::Checked,
            LayerHistory { was_switched_off: true, .. } => LayerUse::OffInTests,
            _ => LayerUse::Unused,
        };
        let Gaps { gumbo, sysverif, between_tests, .. } = &*self.gaps;
        let (gumbo, sysverif) = (usage(gumbo, Key::GumboOff), usage(sysverif, Key::SysverifOff));
        printer.print(Data::Checks { gumbo, sysverif, between: *between_tests });
    }
}

/// Passes what the observers find on to the ledger.
struct Findings<'a> {
    ledger: &'a mut Ledger<Contracts>,
    gaps: &'a mut Gaps,
}

impl Reporter for Findings<'_> {
    fn violation(&mut self, violation: Violation<Name>, what: protocol::Violation<'_>) -> bool {
        self.ledger.violation(violation, what)
    }

    /// An invariant's first breach is printed at once, even in a case whose other lines are held
    /// back, so that the run always gets its caveat.
    fn allowed(&mut self, invariant: &'static Clause, how: Arguments<'_>) {
        let (known, key) = (&mut self.gaps.broken_invariants, invariant.counters.start);
        if known.contains(&key) {
            return;
        }
        // If the list is full, this invariant is reported again at its next breach.
        let _ = known.push(key);
        let (Clause { name, place, .. }, printer) = (invariant, &self.ledger.printer);
        printer.note(format_args!("allowed: the invariant {name} ({place}) was broken"));
        printer.note(format_args!("first at {how}"));
        printer.print(Data::Allowed { name, place });
    }

    fn note(&mut self, note: Arguments<'_>) {
        self.ledger.note(note);
    }

    fn data(&mut self, data: Data<'_>) {
        self.ledger.say(data);
    }
}
