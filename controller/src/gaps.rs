//! What this boot left unchecked, from which the driver makes caveats.

use hyperstep_board::parameters::Key;
use hyperstep_observers::table::Clause;

use crate::ledger::Stage;
use crate::line::data;
use crate::session::Session;

/// How one layer of checks was used.
#[derive(Default)]
pub struct LayerUse {
    /// Whether it was on for some dispatch of a test.
    was_checked: bool,
    /// Whether some test switched it off.
    pub was_switched_off: bool,
}

#[derive(Default)]
pub struct Gaps {
    pub gumbo: LayerUse,
    pub sysverif: LayerUse,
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
        let word = |layer: &LayerUse, key| match layer {
            _ if self.parameters.has(key) => "off-for-run",
            LayerUse { was_checked: true, .. } => "checked",
            LayerUse { was_switched_off: true, .. } => "off-in-tests",
            _ => "unused",
        };
        let Gaps { gumbo, sysverif, between_tests, .. } = &self.ledger.gaps;
        let (gumbo, sysverif) = (word(gumbo, Key::GumboOff), word(sysverif, Key::SysverifOff));
        data!("checks gumbo={gumbo} sysverif={sysverif} between={between_tests}");
    }
}
