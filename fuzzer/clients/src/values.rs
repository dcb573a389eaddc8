//! The numbers that a search tries.

use alloc::vec::Vec;

use fastrand::Rng;

use crate::plan::Plan;

pub struct Values {
    plan: &'static Plan,
    pub rng: Rng,
    /// Numbers that the system has replied with or stored.
    pub seen: Vec<u64>,
}

impl Values {
    pub fn new(plan: &'static Plan, seed: u64) -> Self {
        Self { plan, rng: Rng::with_seed(seed), seen: Vec::new() }
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    /// A number up to `2^bits`, which is as likely to have any length as any other.
    pub fn spread(&mut self, bits: u32) -> u64 {
        self.rng.u64(..) >> (64 - self.rng.u32(1..=bits))
    }

    /// A number for the domain with this index.
    pub fn number(&mut self, peer: usize) -> u64 {
        let domains = self.plan.domains;
        let (kind, nudge) = (self.rng.u32(..20), [0, 0, 0, 0, 1, u64::MAX][self.rng.usize(..6)]);
        let peer = if self.one_in(4) { self.rng.usize(..domains.len()) } else { peer };
        let among =
            |rng: &mut Rng, all: &[u64]| rng.choice(all).map_or(0, |it| it.wrapping_add(nudge));
        match kind {
            0 => 0,
            1..7 => self.spread(4),
            7..13 => among(&mut self.rng, domains[peer].constants),
            13 => among(&mut self.rng, &self.seen),
            14 | 15 => among(
                &mut self.rng,
                &[0, 1 << 7, 1 << 8, 1 << 15, 1 << 16, 1 << 31, 1 << 32, 1 << 63],
            ),
            16 => self.spread(32).wrapping_neg(),
            // A check that looks only at the low bits lets this through.
            17 => self.spread(4) | 1 << self.rng.u32(8..64),
            _ => self.spread(64),
        }
    }

    /// A message's label, which is mostly a small code.
    pub fn label(&mut self, peer: usize) -> u64 {
        if self.rng.bool() { self.rng.u64(..8) } else { self.number(peer) }
    }

    /// A byte to type.
    pub fn key(&mut self, peer: usize) -> u64 {
        match self.rng.u32(..8) {
            0 => self.rng.choice(*b"\r\n\x08\x1b\x7f ").map_or(0, u64::from),
            1 | 2 => self.number(peer),
            _ => self.rng.u64(0x20..0x7f),
        }
    }
}
