//! What this boot left unchecked, from which the driver makes caveats.

use hyperstep_board::parameters::Key;
use hyperstep_observers::table::Clause;
use hyperstep_protocol::{Data, LayerUse};

use crate::ledger::Stage;
use crate::line;
use crate::session::Session;

/// How one layer of checks was used.
#[derive(Default)]
pub struct LayerHistory {
    /// Whether it was on for some dispatch of a test.
    was_checked: bool,
    /// Whether some test switched it off.
    pub was_switched_off: bool,
}

#[derive(Default)]
pub struct Gaps {
    pub gumbo: LayerHistory,
    pub sysverif: LayerHistory,
    /// The dispatches between two tests, where no violation is reported.
    between_tests: u64,
    /// The first counter of each invariant that was allowed to break, and did.
    broken_invariants: heapless::Vec<usize, 256>,
}

impl Gaps {
    /// Notes that an invariant has broken, and says whether that is news.
    pub fn is_first_breach(&mut self, invariant: &Clause) -> bool {
        let is_new = !self.broken_invariants.contains(&invariant.counters.start);
        if is_new {
            // One that finds no room is only reported again.
            let _ = self.broken_invariants.push(invariant.counters.start);
        }
        is_new
    }
}

impl Session {
    /// Notes which layers check the dispatch that is about to run or was just rejected.
    #[inline]
    pub fn note_dispatch(&mut self) {
        let (gaps, on) = (&mut self.ledger.gaps, self.observer.on);
        if self.ledger.stage == Stage::Between {
            gaps.between_tests += u64::from(on.any());
        } else {
            gaps.gumbo.was_checked |= on.gumbo;
            gaps.sysverif.was_checked |= on.sysverif;
        }
    }

    pub fn print_gaps(&self) {
        let usage = |layer: &LayerHistory, key| match layer {
            _ if self.parameters.has(key) => LayerUse::OffForRun,
            LayerHistory { was_checked: true, .. } => LayerUse::Checked,
            LayerHistory { was_switched_off: true, .. } => LayerUse::OffInTests,
            _ => LayerUse::Unused,
        };
        let Gaps { gumbo, sysverif, between_tests, .. } = &self.ledger.gaps;
        let (gumbo, sysverif) = (usage(gumbo, Key::GumboOff), usage(sysverif, Key::SysverifOff));
        line::print(Data::Checks { gumbo, sysverif, between: *between_tests });
    }
}
