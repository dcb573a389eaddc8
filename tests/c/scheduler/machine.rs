//! The binding to `scheduler/c/machine.h`.

use hyperstep_scheduler::{Cause, Control, Slot};

#[derive(Clone, Copy, Debug)]
pub enum Event {
    Yield(u32),
    Fault(u32, Cause),
    Tick,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    None,
    Wake(u32),
    Start(u32),
    Fatal,
}

#[repr(C)]
struct RawEvent {
    kind: u32,
    unit: u32,
    cause: u32,
}

#[repr(C)]
struct RawAction {
    halt: u64,
    kind: u32,
    unit: u32,
}

/// Room for a `struct machine`.
type State = [u64; 4];

unsafe extern "C" {
    fn machine_step(state: &mut State, control: &Control, event: RawEvent) -> RawAction;
}

pub struct Machine {
    state: State,
    pub control: Control,
}

impl Machine {
    /// The machine at boot, with a schedule loaded.
    pub fn new(slots: &[Slot], threads: u32) -> Self {
        // SAFETY: a `Control` holds only integers.
        let control: Control = unsafe { std::mem::zeroed() };
        control.slots.iter().zip(slots).for_each(|(shared, &slot)| shared.set(slot));
        control.slot_count.set(slots.len() as u32);
        control.unit_count.set(threads + 1);
        Self { state: State::default(), control }
    }

    /// Returns the units to halt, and what to do then.
    pub fn step(&mut self, event: Event) -> (Vec<u32>, Action) {
        let event = match event {
            Event::Yield(unit) => RawEvent { kind: 0, unit, cause: 0 },
            Event::Fault(unit, cause) => RawEvent { kind: 1, unit, cause: cause as u32 },
            Event::Tick => RawEvent { kind: 2, unit: 0, cause: 0 },
        };
        // SAFETY: the headers assert both sizes, and each field of `Control` is a cell.
        let RawAction { halt, kind, unit } =
            unsafe { machine_step(&mut self.state, &self.control, event) };
        let actions = [Action::None, Action::Wake(unit), Action::Start(unit), Action::Fatal];
        ((0..64).filter(|unit| halt >> unit & 1 != 0).collect(), actions[kind as usize])
    }
}
