//! One dispatch on a timeline, with the values that the thread read and left.

use core::cell::Cell;
use core::fmt;

use hyperstep_observers::table::{Thread, Type};
use hyperstep_observers::{Admission, capture_after, capture_before};
use hyperstep_protocol::Data;
use hyperstep_protocol::timeline::{self as wire, Fate, Role};

use crate::line::Line;
use crate::printer::Printer;
use crate::timeline::Step;

/// How many bytes of values one dispatch can keep.
const STEP_BYTES: usize = 4096;

/// The marks, one of which precedes each value in those bytes.
const ABSENT: u8 = 0;
const PRESENT: u8 = 1;
const TOO_LARGE: u8 = 2;

#[derive(Clone)]
pub struct Dispatch {
    thread: &'static Thread,
    hp: u32,
    slot: u32,
    fate: Fate,
    /// Whether the test or case had failed by its end.
    is_failure: bool,
    bytes: heapless::Vec<u8, STEP_BYTES>,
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

impl Dispatch {
    /// Captures what a thread is about to read. An idle slot is left out, unless a check failed in it.
    pub fn start(
        thread: &'static Thread,
        hp: u32,
        slot: u32,
        admission: Admission,
        is_failure: bool,
    ) -> Option<Self> {
        let fate = match admission {
            Admission::Dispatch => Fate::Unfinished,
            Admission::Reject => Fate::Rejected,
            Admission::Idle if is_failure => Fate::Idle,
            Admission::Idle => return None,
        };
        let mut dispatch = Self { thread, hp, slot, fate, is_failure, bytes: heapless::Vec::new() };
        // The observers capture nothing when all their checks are off.
        capture_before(thread);
        dispatch.keep(before(thread));
        Some(dispatch)
    }

    /// Captures what the thread left, if it returned.
    pub fn end(&mut self, has_completed: bool, is_failure: bool) {
        self.is_failure = is_failure;
        if has_completed {
            capture_after(self.thread);
            self.keep(after(self.thread));
            self.fate = Fate::Completed;
        }
    }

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
}

impl Step for Dispatch {
    fn print(&mut self, printer: &Printer) {
        let Self { thread, hp, slot, fate, is_failure, .. } = *self;
        let step = wire::Line::Step { hp, slot, fate, is_failure, thread: thread.name };
        printer.print(Data::Timeline(step));
        let mut bytes = Cell::from_mut(&mut self.bytes[..]).as_slice_of_cells();
        for Field { role, name, ty, .. } in before(thread).chain(after(thread)) {
            let Some(mark) = bytes.split_off_first() else { return };
            let text = match mark.get() {
                ABSENT => Line::default(),
                PRESENT => {
                    let value = bytes.split_off(..ty.size).expect("`keep` stores values whole");
                    printer.line(fmt::from_fn(|f| (ty.show)(value, f)))
                }
                _ => printer.line("(too large to keep)"),
            };
            printer.print(Data::Timeline(wire::Line::Value { role, name, text: text.as_str() }));
        }
    }
}
