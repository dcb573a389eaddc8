//! Makes and changes one lane's value.

use alloc::vec::Vec;

use fastrand::Rng;

use crate::leaf::{Kind, Leaf, scalars};
use crate::legal::{self, cells};
use crate::plan::{Lane, Plan};

/// How many legal values are kept for each connection, as starting points for new ones.
const KEPT: usize = 16;
/// The size of the largest value that is kept.
const KEPT_BYTES: usize = 4096;

pub struct Values {
    plan: &'static Plan,
    pub rng: Rng,
    /// For each connection, legal values that were seen on it.
    known: Vec<Vec<Vec<u8>>>,
}

impl Values {
    pub fn new(plan: &'static Plan, seed: u64) -> Self {
        let known = alloc::vec![Vec::new(); plan.system.connections.len()];
        Self { plan, rng: Rng::with_seed(seed), known }
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.rng.usize(..count) == 0
    }

    pub fn among<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.rng.usize(..items.len().max(1)))
    }

    pub fn is_legal(&self, lane: &Lane, value: &mut [u8]) -> bool {
        let system = self.plan.system;
        legal::value(system, &system.connections[lane.connection], cells(value)).is_none()
    }

    /// Remembers the latest legal value on each driven port. What a producer's own code sends often
    /// meets contracts that random values would not.
    pub fn learn_from_ports(&mut self) {
        for lane in self.plan.lanes.iter().filter(|lane| lane.size <= KEPT_BYTES) {
            let connection = &self.plan.system.connections[lane.connection];
            let latest = connection.inspector.queue.latest();
            let mut value = alloc::vec![0; lane.size];
            lane.copy(latest, &mut value);
            let is_legal = self.is_legal(lane, &mut value);
            let known = &mut self.known[lane.connection];
            if !is_legal || known.contains(&value) {
                continue;
            }
            match known.len() {
                KEPT => known[self.rng.usize(..KEPT)] = value,
                _ => known.push(value),
            }
        }
    }

    /// Any number, with small magnitudes as likely as large ones.
    fn blind(&mut self, leaf: Leaf) -> i128 {
        let width = self.rng.usize(1..=8 * leaf.bytes);
        let number = i128::from(self.rng.u64(..) >> (64 - width));
        let signed = if self.rng.bool() { -number } else { number };
        match leaf.kind {
            Kind::Choice(count) => self.rng.u32(..count).into(),
            Kind::Unsigned => number,
            Kind::Signed => signed,
            Kind::Float if self.one_in(4) => self.rng.u64(..).into(),
            Kind::Float => leaf.bits(signed as f64 / f64::from(1 << self.rng.u32(..8))),
        }
    }

    /// A number near one that the contracts name, near an edge of its type, or near `old`.
    fn guess(&mut self, leaf: Leaf, old: i128) -> i128 {
        let (plan, nudge) = (self.plan, [-1, 0, 0, 1][self.rng.usize(..4)]);
        let constant = self.among(plan.integers).copied().unwrap_or(0);
        let small = i128::from(self.rng.i8(-16..=16));
        match (leaf.kind, self.rng.u8(..10)) {
            (Kind::Choice(_), _) | (_, 0 | 1) => self.blind(leaf),
            (Kind::Float, 2) => {
                let edges = [0.0, -0.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
                leaf.bits(edges[self.rng.usize(..edges.len())]) + nudge
            }
            (Kind::Float, 3 | 4) => leaf.bits(leaf.float(old) + small as f64 / 4.0),
            (Kind::Float, 5) => leaf.bits(constant as f64),
            (Kind::Float, _) => leaf.bits(self.among(plan.floats).copied().unwrap_or(1.0)) + nudge,
            (_, 2) if self.rng.bool() => (1 << (8 * leaf.bytes - 1)) + nudge,
            (_, 2) => (1 << self.rng.usize(..=8 * leaf.bytes)) + nudge,
            (_, 3) => old + small,
            (_, 4) => old + nudge,
            (_, 5) => self.rng.i128(0..=constant.saturating_abs()),
            (_, 6) if self.rng.bool() => small,
            (_, 6) => constant.wrapping_neg().wrapping_add(nudge),
            _ => constant.wrapping_add(nudge),
        }
    }

    /// Picks one scalar of a lane's value. In an array, it favours indexes that are constants in
    /// the contracts.
    pub fn scalar(&mut self, lane: &Lane) -> Option<Leaf> {
        let leaf = self.among(lane.leaves)?;
        let named = self.among(self.plan.integers).and_then(|&index| index.try_into().ok());
        let named = named.filter(|&index| index < leaf.count && self.rng.bool());
        Some(leaf.nth(named.unwrap_or_else(|| self.rng.usize(..leaf.count))))
    }

    /// Changes one scalar, trying a few times for a change that leaves the value legal.
    pub fn tweak(&mut self, lane: &Lane, value: &mut [u8]) {
        // Now and then keep an illegal value. The comparisons in the clause that refuses it can
        // then guide the search to a legal one.
        let tries = if self.one_in(16) { 1 } else { 8 };
        for left in (0..tries).rev() {
            let Some(leaf) = self.scalar(lane) else { return };
            let old = leaf.get(value);
            let new = match self.scalar(lane) {
                Some(other) if other.kind == leaf.kind && self.one_in(8) => other.get(value),
                _ => self.guess(leaf, old),
            };
            leaf.store(value, new);
            if left == 0 || self.is_legal(lane, value) {
                return;
            }
            leaf.set(value, old);
        }
    }

    /// A new value, which is legal if one can be had cheaply.
    pub fn invent(&mut self, lane: &Lane, value: &mut [u8]) {
        for _ in 0..if self.one_in(3) { 0 } else { 4 } {
            for leaf in lane.leaves {
                let (style, same) = (self.rng.u8(..4), self.guess(*leaf, 0));
                for element in (0..leaf.count).map(|index| leaf.nth(index)) {
                    let number = match style {
                        0 => same,
                        1 if leaf.count > 1 => 0,
                        // Random elements mostly differ, so one that turns up in a comparison can
                        // be traced to its index.
                        _ if leaf.count > 16 => self.rng.u64(..).into(),
                        _ => self.guess(element, same),
                    };
                    element.store(value, number);
                }
            }
            if self.is_legal(lane, value) {
                return;
            }
        }
        if let Some(known) = self.rng.choice(&self.known[lane.connection]) {
            value.copy_from_slice(known);
        }
        if self.rng.bool() {
            self.tweak(lane, value);
        }
    }

    /// Draws a random value with no hints from the contracts, for `--random`. It draws again, a
    /// limited number of times, until the value is legal.
    pub fn draw(&mut self, lane: &Lane, value: &mut [u8]) {
        for _ in 0..(KEPT_BYTES / lane.size).max(4) {
            scalars(lane.leaves).for_each(|leaf| leaf.store(value, self.blind(leaf)));
            if self.is_legal(lane, value) {
                return;
            }
        }
    }
}
