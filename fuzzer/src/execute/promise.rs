//! Checks driven values against their producers' guarantees, so that the search sends only what a
//! correct producer could.

use core::ops::Range;

use hyperstep_observers::table::{Clause, Port};
use hyperstep_ports::Queue;

use super::Executor;
use crate::input::{LEAVE, PUT, WITHHOLD};
use crate::legal::{self, cells};
use crate::plan::{Promise, Site};

impl Executor {
    pub(super) fn broken_promise(&mut self, site: &Site) -> Option<&'static Clause> {
        site.promises.iter().find_map(|&Promise { thread, is_of_initialize, clauses }| {
            let checks = &self.plan.system.threads[thread];
            let all = if is_of_initialize { checks.initialize } else { checks.guarantees };
            self.broken_guarantee(thread, clauses.iter().map(|&it| &all[it]), site.lanes.clone())
        })
    }

    /// Finds a guarantee of a stand-in that the values driven on its outputs break. Call this just
    /// after the stand-in's slot: its inputs are known by then, and no consumer has seen the
    /// values.
    pub(super) fn broken_by_stand_in(
        &mut self,
        thread: usize,
        slot: usize,
    ) -> Option<&'static Clause> {
        let (plan, checks) = (self.plan, &self.plan.system.threads[thread]);
        if !checks.is_stand_in || plan.subject.is_some() {
            return None;
        }
        let is_own =
            |site: &&Site| site.slot == slot && site.producer.is_none() && !site.is_initial;
        let lanes = plan.sites.iter().find(is_own)?.lanes.clone();
        lanes.clone().find_map(|lane| self.output(thread, lane))?;
        self.broken_guarantee(thread, checks.guarantees.iter(), lanes)
    }

    /// The port of a lane, if it is one of this thread's outputs.
    fn output(&self, thread: usize, lane: usize) -> Option<&'static Port<Queue>> {
        let (producer, port) = self.connection(&self.plan.lanes[lane]).producer?;
        (producer == thread).then(|| &self.plan.system.threads[thread].outputs[port])
    }

    /// Judges a thread's last dispatch as if it had sent what the consumers are about to see.
    ///
    /// A clause sees a port's last event. For those that hold of each value in a deep queue, every
    /// event of a burst takes its turn as the last.
    fn broken_guarantee(
        &mut self,
        thread: usize,
        clauses: impl Iterator<Item = &'static Clause> + Clone,
        lanes: Range<usize>,
    ) -> Option<&'static Clause> {
        let all = self.plan.lanes;
        let live = || self.plan.system.threads[thread].outputs.iter().flat_map(|it| it.cell.raw());
        self.saved.clear();
        self.saved.extend(live().cloned());
        let live = live();
        [None].into_iter().chain(lanes.clone().map(Some)).find_map(|turn| {
            if turn.is_some_and(|lane| !self.is_followed(thread, lane, lanes.end)) {
                return None;
            }
            let is_hidden = |index: usize| {
                turn.is_some_and(|it| index > it && all[index].connection == all[it].connection)
            };
            for index in lanes.clone().filter(|&index| !is_hidden(index)) {
                let Some(port) = self.output(thread, index) else { continue };
                match self.done[index] {
                    PUT => port.cell.set(Some(cells(&mut self.frame[all[index].value()]))),
                    WITHHOLD => port.cell.set(None),
                    _ if !port.is_event => port.cell.set(Some(port.end.latest())),
                    _ => {}
                }
            }
            let mut binding = clauses.clone().filter(|it| turn.is_none() || it.queue.is_some());
            let broken = binding.find(|it| legal::is_broken(it, &[]));
            live.clone().zip(&self.saved).for_each(|(live, saved)| live.set(saved.get()));
            broken
        })
    }

    /// Whether a lane has an event, driven or sent by the thread, and a later lane of the same
    /// queue puts another behind it.
    fn is_followed(&self, thread: usize, lane: usize, end: usize) -> bool {
        let all = self.plan.lanes;
        let mut behind = (lane + 1..end).take_while(|&next| all[next].is_extra);
        behind.any(|next| self.done[next] == PUT)
            && self.output(thread, lane).is_some_and(|port| match self.done[lane] {
                LEAVE => !all[lane].is_extra && port.cell.get().is_some(),
                action => action == PUT,
            })
    }
}
