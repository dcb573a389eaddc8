//! Counts discarded runs by cause. A run is discarded when what went wrong in it is no finding.

use alloc::vec::Vec;

use hyperstep_observers::table::{Clause, System};
use hyperstep_protocol::fuzz::{self, Line};

use crate::execute::{End, Outcome};
use crate::search::tell;

#[derive(Clone, Copy)]
pub enum Cause {
    /// The driven values broke this clause, so the system is not to blame.
    Clause(&'static Clause),
    /// This thread failed, in a search whose subject is another thread.
    Thread(usize),
}

impl PartialEq for Cause {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Clause(one), Self::Clause(other)) => core::ptr::eq(one, other),
            (Self::Thread(one), Self::Thread(other)) => one == other,
            _ => false,
        }
    }
}

#[derive(Default)]
pub struct Discards {
    counts: Vec<(Cause, u64)>,
    /// How many runs another thread's failure has cut short.
    cut: u64,
    /// The total number of frames in the runs that `cut` counts.
    cut_frames: u64,
    /// How many other runs lasted at least as long as the average run that was cut short. The
    /// driver compares the two counts to tell whether such failures block the search.
    spared: u64,
}

impl Discards {
    pub fn see(&mut self, outcome: &Outcome) {
        if let End::Discarded(cause) = outcome.end {
            match self.counts.iter_mut().find(|it| it.0 == cause) {
                Some((_, count)) => *count += 1,
                None => self.counts.push((cause, 1)),
            }
        }
        let frames = outcome.frames as u64;
        if let End::Discarded(Cause::Thread(_)) = outcome.end {
            (self.cut, self.cut_frames) = (self.cut + 1, self.cut_frames + frames);
        } else {
            let whole = frames.saturating_sub(u64::from(outcome.end != End::Clean));
            self.spared += u64::from(whole * self.cut >= self.cut_frames);
        }
    }

    pub fn print(&self, system: &System) {
        for &(cause, count) in &self.counts {
            match cause {
                Cause::Clause(&Clause { name, place, .. }) => {
                    tell(Line::Broke(count, fuzz::Clause { name, place }));
                }
                Cause::Thread(thread) => {
                    tell(Line::Failed(count, system.threads[thread].name));
                }
            }
        }
        tell(Line::Spared(self.spared));
    }
}
