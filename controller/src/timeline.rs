//! The last dispatches before a failure, with what each read and left.

use core::cell::Cell;
use core::fmt;

use heapless::{Deque, Vec};
use hyperstep_observers::table::{System, Thread, Type};
use hyperstep_observers::{Admission, capture_after, capture_before};
use hyperstep_protocol::Data;
use hyperstep_protocol::timeline::{self, Fate, Role};

use crate::line::{self, Line};
use crate::session::Session;

const STEPS: usize = 12;
/// The room for one dispatch's values.
const STEP_BYTES: usize = 4096;

/// What precedes each value in a step's bytes.
const ABSENT: u8 = 0;
const PRESENT: u8 = 1;
const TOO_LARGE: u8 = 2;

/// It stands still from a test's first failure on, so that it ends where things went wrong.
#[derive(Clone, Default)]
pub struct Timeline {
    steps: Deque<Step, STEPS>,
    /// How many dispatches have passed since it stood still.
    later: u64,
    /// Whether it is that of a property's failing case.
    is_final: bool,
}

#[derive(Clone)]
struct Step {
    thread: usize,
    hp: u32,
    slot: u32,
    fate: Fate,
    is_failure: bool,
    bytes: Vec<u8, STEP_BYTES>,
}

/// A port or a state variable, on one side of a dispatch.
struct Field {
    role: Role,
    name: &'static str,
    ty: &'static Type,
    cell: hyperstep_observers::Cell,
}

fn before(thread: &Thread) -> impl Iterator<Item = Field> {
    let ports = thread.inputs.iter().map(|it| (Role::Input, it.name, it.ty, it.cell));
    let state = thread.state.iter().map(|it| (Role::Before, it.name, it.ty, it.before));
    ports.chain(state).map(|(role, name, ty, cell)| Field { role, name, ty, cell })
}

fn after(thread: &Thread) -> impl Iterator<Item = Field> {
    let state = thread.state.iter().map(|it| (Role::After, it.name, it.ty, it.after));
    let ports = thread.outputs.iter().map(|it| (Role::Output, it.name, it.ty, it.cell));
    state.chain(ports).map(|(role, name, ty, cell)| Field { role, name, ty, cell })
}

impl Step {
    fn keep(&mut self, fields: impl Iterator<Item = Field>) {
        for field in fields {
            let (mark, value) = match field.cell.get() {
                None => (ABSENT, &[][..]),
                Some(value) if self.bytes.len() + value.len() < STEP_BYTES => (PRESENT, value),
                Some(_) => (TOO_LARGE, &[][..]),
            };
            if self.bytes.push(mark).is_ok() {
                self.bytes.extend(value.iter().map(Cell::get));
            }
        }
    }

    fn print(&mut self, system: &System) {
        let Self { hp, slot, fate, is_failure, .. } = *self;
        let thread = &system.threads[self.thread];
        line::print(Data::Timeline(timeline::Line::Step {
            hp,
            slot,
            fate,
            is_failure,
            thread: thread.name,
        }));
        let mut bytes = Cell::from_mut(&mut self.bytes[..]).as_slice_of_cells();
        for Field { role, name, ty, .. } in before(thread).chain(after(thread)) {
            let Some(mark) = bytes.split_off_first() else { return };
            let text = match mark.get() {
                ABSENT => Line::default(),
                PRESENT => {
                    let value = bytes.split_off(..ty.size).expect("`keep` stores values whole");
                    Line::of(fmt::from_fn(|f| (ty.show)(value, f)))
                }
                _ => Line::of("(too large to keep)"),
            };
            line::print(Data::Timeline(timeline::Line::Value { role, name, text: text.as_str() }));
        }
    }
}

impl Timeline {
    pub fn clear(&mut self) {
        self.steps.clear();
        (self.later, self.is_final) = (0, false);
    }

    /// Becomes the timeline of a case that has failed, unless it is that of an earlier one.
    pub fn adopt(&mut self, case: &Self) {
        if !self.is_final {
            self.clone_from(case);
            self.is_final = true;
        }
    }

    pub fn print(&mut self, system: &System) {
        self.steps.iter_mut().for_each(|step| step.print(system));
        if self.later > 0 {
            line::print(Data::Timeline(timeline::Line::Later(self.later)));
        }
    }
}

impl Session {
    /// Whether the slot that is about to pass goes on the timeline.
    pub fn is_tracing(&mut self) -> bool {
        if !self.keeps_timeline {
            return false;
        }
        let record = self.ledger.record();
        if record.timeline.is_final {
            return false;
        } else if !record.is_clean() {
            record.timeline.later += 1;
            return false;
        } else if record.timeline.later > 0 {
            // The test has taken its violations, and what was kept no longer leads up to now.
            record.timeline.clear();
        }
        true
    }

    /// Adds a step before the thread runs, so that it is there if the thread never returns.
    pub fn trace_start(&mut self, thread: usize, hp: u32, slot: u32, admission: Admission) {
        let (table, record) = (&self.plan.system.threads[thread], self.ledger.record());
        let is_failure = !record.is_clean();
        let fate = match admission {
            Admission::Dispatch => Fate::Unfinished,
            Admission::Reject => Fate::Rejected,
            Admission::Idle if is_failure => Fate::Idle,
            Admission::Idle => return,
        };
        let mut step = Step { thread, hp, slot, fate, is_failure, bytes: Vec::new() };
        // The observers capture nothing when all their checks are off.
        capture_before(table);
        step.keep(before(table));
        let steps = &mut record.timeline.steps;
        if steps.is_full() {
            steps.pop_front();
        }
        // There is room now.
        let _ = steps.push_back(step);
    }

    pub fn trace_end(&mut self, has_completed: bool) {
        let (system, record) = (self.plan.system, self.ledger.record());
        let is_failure = !record.is_clean();
        let step = record.timeline.steps.back_mut().expect("`trace_start` has added it");
        step.is_failure = is_failure;
        if has_completed {
            let thread = &system.threads[step.thread];
            capture_after(thread);
            step.keep(after(thread));
            step.fate = Fate::Completed;
        }
    }
}
