//! The questions about whether any code could meet a contract.

use std::collections::BTreeMap;

use hyperstep_model::{System, ThreadId};
use hyperstep_term::Term;

use super::{Query, Scenario};
use crate::encode::Encoder;
use crate::{Cell, StatedClause, When};

impl<'a> Query<'a> {
    /// Declares what the guarantees read of the time before a thread runs. Its premises are the
    /// assumptions and, if `needs_event`, that some event waits.
    pub fn before(
        system: &'a System,
        (thread, needs_event): (ThreadId, bool),
        assumptions: &[StatedClause],
        guarantees: &[StatedClause],
    ) -> Self {
        let mut query = Self {
            system,
            scenario: Scenario::StatedClause,
            written: Cell::written_by(system, thread),
            encoder: Encoder::new(system),
            cells: BTreeMap::new(),
            premises: Vec::new(),
            goals: Vec::new(),
        };
        query.premises = assumptions.iter().map(|it| query.holds(it)).collect();
        if needs_event {
            let is_idle = query.has_no_events(thread);
            query.premises.push(!is_idle);
        }
        for (cell, when) in guarantees.iter().flat_map(|it| it.reads(system)) {
            if when == When::Before || !query.written.contains(&cell) {
                query.content(cell, When::Before);
            }
        }
        query
    }

    /// That nothing which the thread could write meets all the guarantees.
    pub fn nothing_meets(&mut self, guarantees: &[StatedClause]) -> Term {
        let before = self.cells.clone();
        let write = |query: &mut Self| !Term::all(guarantees.iter().map(|it| query.holds(it)));
        let term = Encoder::for_any_values(self, |query| &mut query.encoder, write);
        self.cells = before;
        term
    }

    /// Whether any term so far calls a `@spec` function.
    pub fn calls_spec(&self) -> bool {
        self.encoder.has_unknown_functions()
    }
}
