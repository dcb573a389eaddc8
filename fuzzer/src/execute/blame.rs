//! Decides whether the driven values or the system broke a thread's assumption. The first discards
//! the run, and the second is a finding.

use hyperstep_observers::table::{Clause, Source};

use super::Executor;
use crate::legal;
use crate::plan::{Conjunct, Plan};

impl Executor {
    /// Whether what the consumers see of a connection may be the search's doing.
    ///
    /// Once driven, a connection counts as driven for the rest of the run: what its producer sends
    /// later may rely on a value that the search kept from arriving.
    fn is_driven(&self, connection: usize) -> bool {
        self.was_driven[connection] || self.plan.subject.is_some()
    }

    /// Whether nothing but the search can write to a connection.
    fn is_owed(&self, connection: usize) -> bool {
        self.plan.lanes.iter().any(|lane| lane.connection == connection && lane.is_ownerless)
    }

    /// The assumption of a rejected thread that the driving broke, if there is one.
    pub(super) fn blame(&self, thread: usize) -> Option<&'static Clause> {
        let Plan { system, lanes, .. } = self.plan;
        // A data port that has yet to be put holds zeros.
        let mut ownerless = lanes.iter().filter(|l| l.is_ownerless).map(|l| self.connection(l));
        let unwritten = ownerless.find_map(|connection| {
            let is_read = connection.consumers.iter().any(|&(consumer, _)| consumer == thread);
            let held =
                (is_read && !connection.is_event).then(|| connection.inspector.queue.latest());
            legal::value(system, connection, held?)
        });
        unwritten.or_else(|| {
            self.broken_assumption(thread, |Conjunct { reads, demands, .. }| {
                // A port that the search has yet to put is blamed only where the system cannot be
                // at fault: the conjunct demands nothing of any other port, or this is the thread's
                // first dispatch.
                reads.iter().any(|&it| self.is_driven(it))
                    || (!demands.is_empty() && demands.iter().all(|&it| self.is_owed(it)))
                    || (!self.has_run[thread] && reads.iter().any(|&it| self.is_owed(it)))
            })
        })
    }

    /// Finds an assumption that must hold of each event in a deep queue, and that an event of a
    /// driven burst broke. `blame` sees only the queue's first event.
    pub(super) fn blame_burst(&mut self, thread: usize) -> Option<&'static Clause> {
        let system = self.plan.system;
        system.threads[thread].assumes.iter().find(|clause| {
            let Some(Source::Input(index)) = clause.queue else { return false };
            let mut connections = system.connections.iter();
            let connection = connections.position(|it| it.consumers.contains(&(thread, index)));
            if !connection.is_some_and(|it| self.is_driven(it)) {
                return false;
            }
            let port = &system.threads[thread].inputs[index];
            self.saved.clear();
            self.saved.extend_from_slice(port.cell.raw());
            let mut events = port.events().filter_map(|it| port.end.queue.valid_value(it));
            let is_broken = events.any(|event| {
                port.cell.set(Some(event));
                legal::is_broken(clause, &[])
            });
            hyperstep_board::copy(&self.saved, port.cell.raw());
            is_broken
        })
    }

    /// Finds a broken assumption whose first false conjunct satisfies `is_blamed`. Later conjuncts
    /// do not count, since they may rely on the first.
    fn broken_assumption(
        &self,
        thread: usize,
        is_blamed: impl Fn(&Conjunct) -> bool,
    ) -> Option<&'static Clause> {
        let is_broken = |clause| legal::is_broken(clause, &[]);
        let assumes = self.plan.system.threads[thread].assumes.iter();
        let mut broken = assumes.zip(self.plan.assumed[thread]).filter(|it| is_broken(it.0));
        let blamed = broken.find(|(_, conjuncts)| {
            conjuncts.iter().find(|it| it.clause.is_none_or(is_broken)).is_some_and(&is_blamed)
        });
        blamed.map(|(clause, _)| clause)
    }
}
