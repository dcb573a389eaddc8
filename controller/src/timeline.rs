//! The last steps that the system took before a failure.

use heapless::Deque;
use hyperstep_protocol::{Data, timeline};

use crate::printer::Printer;

const MAX_STEPS: usize = 12;

/// One thing that the system did, such as a thread's dispatch.
pub trait Step: Clone {
    /// Prints its `DATA` lines.
    fn print(&mut self, printer: &Printer);
}

/// The last few steps. None is added after a failure, so the last one is where things went wrong.
#[derive(Clone)]
pub struct Timeline<S> {
    steps: Deque<S, MAX_STEPS>,
    /// How many steps were left out because they came after the failure.
    later: u64,
    /// Whether it came from a property's failing case. The rest of the test does not change it then.
    is_final: bool,
}

impl<S> Default for Timeline<S> {
    fn default() -> Self {
        Self { steps: Deque::new(), later: 0, is_final: false }
    }
}

impl<S: Step> Timeline<S> {
    pub fn clear(&mut self) {
        self.steps.clear();
        (self.later, self.is_final) = (0, false);
    }

    /// Call this before each step. It says whether to [`push`](Self::push) that step.
    pub fn admit(&mut self, has_failed: bool) -> bool {
        if self.is_final {
            return false;
        } else if has_failed {
            self.later += 1;
            return false;
        } else if self.later > 0 {
            // The test has taken its violations, so a gap lies between the kept steps and this one.
            self.clear();
        }
        true
    }

    /// Adds a step, in place of the oldest if there is no room.
    pub fn push(&mut self, step: S) {
        if self.steps.is_full() {
            self.steps.pop_front();
        }
        // There is room now.
        let _ = self.steps.push_back(step);
    }

    pub fn last_mut(&mut self) -> Option<&mut S> {
        self.steps.back_mut()
    }

    /// A clone passes through the stack and is large, so this is kept out of its callers' frames.
    #[inline(never)]
    pub fn copy_from(&mut self, other: &Self) {
        self.clone_from(other);
    }

    /// Becomes the timeline of a case that has failed, unless it is that of an earlier one.
    pub fn adopt(&mut self, case: &Self) {
        if !self.is_final {
            self.copy_from(case);
            self.is_final = true;
        }
    }

    pub fn print(&mut self, printer: &Printer) {
        self.steps.iter_mut().for_each(|step| step.print(printer));
        if self.later > 0 {
            printer.print(Data::Timeline(timeline::Line::Later(self.later)));
        }
    }
}
