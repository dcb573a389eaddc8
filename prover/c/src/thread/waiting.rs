//! What waits at an input when a dispatch begins, for the thread and for its contract.

use hyperstep_model::{Language, PortId, System};
use hyperstep_prover::encode::{leaf_types, range};
use hyperstep_term::Term;

use super::clause;
use super::ports::{Ghost, is_data};

/// One input's queue. All of its truths are Boolean terms.
pub struct Waiting {
    /// For a data port, 1 if a value was put since the last get.
    pub count: Term,
    /// The events, oldest first, or what a get from a data port gives.
    pub values: Vec<Vec<Term>>,
    /// Whether a get delivers each of those that were put, and does not drop it.
    pub are_valid: Vec<Term>,
    pub dropped: Term,
    /// Whether the event in a queue of one was there at an earlier dispatch, so that the contract
    /// sees none. It is kept only for a port that a clause reads.
    pub is_stale: Option<Term>,
}

/// A Rust thread can send no enum or Boolean that is out of range, but it can leave out a NUL.
fn may_be_invalid(system: &System, port: PortId, ghost: &Ghost) -> bool {
    let is_from_rust =
        system[port].source.is_some_and(|it| system[it.thread].language == Language::Rust);
    let has_choice = leaf_types(system, ghost.ty).into_iter().any(|ty| !ty.is_number());
    !clause::strings(system, ghost.ty).is_empty() || has_choice && !is_from_rust
}

impl Waiting {
    /// The queue before anything has been sent.
    pub fn nothing(ghost: &Ghost) -> Self {
        let (zero, are_valid) = (Term::int(0), vec![Term::bool(true)]);
        Self { count: zero, values: vec![ghost.zeros()], are_valid, dropped: zero, is_stale: None }
    }

    /// A queue with unknown contents, in which at most so many events were overwritten.
    pub fn any(system: &System, id: PortId, ghost: &Ghost, most_dropped: i128) -> Self {
        let port = &system[id];
        let unknown = |what: &str, most| Term::unknown(&format!("{}.{what}", port.name), (0, most));
        let depth = if is_data(system, id) { 1 } else { port.queue_size };
        let leaves = leaf_types(system, ghost.ty).into_iter();
        let ranges = Vec::from_iter(leaves.map(|ty| range(system, ty).unwrap_or((0, 1))));
        let value = |_| ranges.iter().map(|&range| Term::unknown(&port.name, range)).collect();
        let may_be_invalid = may_be_invalid(system, id, ghost);
        let is_valid =
            |_| if may_be_invalid { unknown("valid", 1).truth() } else { Term::bool(true) };
        let (count, dropped) = (unknown("count", depth as i128), unknown("dropped", most_dropped));
        Self {
            count,
            values: (0..depth).map(value).collect(),
            are_valid: (0..depth).map(is_valid).collect(),
            dropped: count.equals(Term::int(depth as i128)).choose(dropped, Term::int(0)),
            is_stale: ghost.unread.map(|_| unknown("stale", 1).truth()),
        }
    }

    /// Whether a get would deliver the event that follows so many others.
    pub fn delivers(&self, index: Term) -> Term {
        index.lt(self.count) & self.is_valid(index)
    }

    /// Whether a clause sees an event.
    pub fn has_event(&self) -> Term {
        self.delivers(Term::int(0)) & !self.is_stale.unwrap_or(Term::bool(false))
    }

    /// That `next` can follow this, once so many were taken. What is left of a queue either stays
    /// or is all overwritten, so some real cases are left out.
    pub fn leads_to(&self, taken: Term, next: &Self, is_data: bool) -> Term {
        let left = self.count - taken;
        if is_data {
            return left.le(next.count);
        }
        let untold = taken.truth().choose(Term::int(0), self.dropped);
        let stays =
            next.values.iter().zip(&next.are_valid).zip(0..).map(|((value, is_valid), index)| {
                let index = Term::int(index);
                let pairs = value.iter().zip(self.value(taken + index));
                let is_same = Term::all(pairs.map(|(now, then)| now.equals(then)));
                index.lt(left).implies(is_same & is_valid.equals(self.is_valid(taken + index)))
            });
        let is_stale = |truth| next.is_stale.map_or(Term::bool(true), |it| it.equals(truth));
        let stays = Term::all(stays) & is_stale(left.truth());
        let is_replaced = next.count.truth() & is_stale(Term::bool(false));
        (left.le(next.count) & stays & next.dropped.equals(untold))
            | (left + untold).le(next.dropped) & is_replaced
    }

    /// The scalars of the value that follows so many others.
    pub fn value(&self, index: Term) -> Vec<Term> {
        let scalar = |leaf| index.pick(&Vec::from_iter(self.values.iter().map(|it| it[leaf])), 0);
        (0..self.values[0].len()).map(scalar).collect()
    }

    fn is_valid(&self, index: Term) -> Term {
        let each = self.are_valid.iter().zip(0..);
        Term::all(each.map(|(&is_valid, at)| index.equals(Term::int(at)).implies(is_valid)))
    }
}
