//! The memory that the controller and the scheduler share. `c/control.h` is its twin.

use core::cell::Cell;
use core::mem::offset_of;
use core::sync::atomic::{AtomicU32, AtomicU64};

use hyperstep_board::{map, unit};

/// The most slots that a schedule can have.
pub const MAX_SCHEDULE_SLOTS: usize = 128;
/// The period of the watchdog's tick.
pub const TICK_MILLISECONDS: u64 = 50;

/// The session was stopped.
pub const FLAG_STOPPED: u32 = 1;
/// The scheduler rejected the command.
pub const FLAG_BAD_COMMAND: u32 = 2;
/// The command's target lies past the last hyperperiod that can be counted.
pub const FLAG_UNREACHABLE: u32 = 4;
/// A thread overran its slot's watchdog.
pub const FLAG_OVERRUN: u32 = 8;
/// A thread panicked or crashed.
pub const FLAG_FAULT: u32 = 16;

/// What the controller asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Verb {
    /// Pass a number of slots.
    Sstep = 1,
    /// Wrap to slot 0 a number of times.
    Hstep,
    /// Stop before a slot.
    RunToSlot,
    /// Stop before a channel's next slot.
    RunToThread,
    /// Stop at the start of a hyperperiod.
    RunToHp,
    /// Stop at a hyperperiod and slot.
    RunToState,
    /// Only report.
    InfoState,
    /// Run nothing more.
    Stop,
    /// When parked: run the slot's thread.
    Dispatch,
    /// When parked: pass the slot, whose thread's assumptions do not hold.
    Reject,
    /// When parked: pass the slot, whose thread has nothing to do.
    Idle,
    /// Take over [`Control::saved`], and start each thread that is halted.
    Restore,
    /// End the run.
    Finish,
}

impl Verb {
    /// The verbs that a test or the console can send, each with its function in `api`.
    const API: [(Self, &str); 8] = [
        (Self::Sstep, "sstep"),
        (Self::Hstep, "hstep"),
        (Self::RunToSlot, "run_to_slot"),
        (Self::RunToThread, "run_to_thread"),
        (Self::RunToHp, "run_to_hp"),
        (Self::RunToState, "run_to_state"),
        (Self::InfoState, "info_state"),
        (Self::Stop, "stop"),
    ];

    /// The verb with this number, if it is one that `api` has a function for.
    pub fn of_api(number: u32) -> Option<Self> {
        Self::API.iter().map(|it| it.0).find(|&verb| verb as u32 == number)
    }

    /// The name of its function in `api`. It is empty for a verb that only the controller sends.
    pub fn api_name(self) -> &'static str {
        Self::API.iter().find(|it| it.0 == self).map_or("", |it| it.1)
    }
}

/// Why the scheduler halted a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Cause {
    /// It touched memory that it may not.
    Memory = 1,
    /// It ran an instruction that it may not.
    Instruction,
    /// It divided by zero, on a processor that minds.
    Arithmetic,
    /// It overran the watchdog.
    Overrun,
    /// The test's time was up.
    Timeout,
    /// It made a system call that the kernel does not know, or on a capability that it lacks.
    SystemCall,
}

impl Cause {
    /// The cause with this number, if there is one.
    #[inline]
    pub fn numbered(number: u64) -> Option<Self> {
        use Cause::*;
        [Memory, Instruction, Arithmetic, Overrun, Timeout, SystemCall]
            .into_iter()
            .find(|&cause| cause as u64 == number)
    }
}

/// One slot of the schedule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Slot {
    /// Its budget.
    pub nanos: u64,
    /// Its thread's channel, or 0 for padding.
    pub channel: u32,
    /// Its thread's unit number.
    pub unit: u32,
}

/// Where the schedule stands, and how the last command went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct TestStatus {
    /// How many commands the scheduler has taken.
    pub ack_seq: u32,
    /// The next slot to run.
    pub current_timeslice: u32,
    /// That slot's hyperperiod.
    pub hyperperiod_num: u32,
    /// The channel that was dispatched last, or 0.
    pub last_dispatched_ch: u32,
    /// The `FLAG_` bits.
    pub flags: u32,
    /// The next slot's channel.
    pub next_ch: u32,
    /// How many dispatches have finished.
    pub completed_seq: u32,
    /// How many dispatches were attempted while a layer of checks was live.
    pub obs_seq: u32,
}

/// Where a unit was when it was halted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Site {
    /// Its program counter.
    pub pc: u64,
    /// The return address, if `pc` is in a leaf function.
    pub caller: u64,
    /// Its frame pointer.
    pub frame: u64,
    /// The address that it could not access.
    pub address: u64,
}

/// The unit that was halted since the last request, if any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Fault {
    cause: u32,
    /// Its number.
    pub unit: u32,
    /// Where it was.
    pub site: Site,
}

impl Fault {
    /// Why it was halted, or `None` if no unit was.
    #[inline]
    pub fn cause(&self) -> Option<Cause> {
        Cause::numbered(self.cause.into())
    }
}

/// The shared page. A tick can interrupt the controller, so the fields that it uses are atomic.
#[repr(C)]
pub struct Control {
    /// The schedule. The controller writes this and the fields up to `saved`.
    pub slots: [Cell<Slot>; MAX_SCHEDULE_SLOTS],
    /// How many slots it has.
    pub slot_count: Cell<u32>,
    /// How many units there are, with the controller.
    pub unit_count: Cell<u32>,
    /// Whether a layer of checks is live.
    pub observing: Cell<u32>,
    /// Whether the controller is in its runtime, where it watches the deadline itself.
    pub busy: AtomicU32,
    /// The tick at which the running test's time is up, or 0.
    pub deadline: AtomicU64,
    /// A verb and its two arguments.
    pub command: Cell<[u32; 3]>,
    /// The status for [`Verb::Restore`].
    pub saved: Cell<TestStatus>,
    /// Whether the command waits before a thread's slot. The scheduler writes this and the rest.
    pub parked: Cell<u32>,
    /// The status after the last request.
    pub status: Cell<TestStatus>,
    /// How many ticks have passed.
    pub now: AtomicU64,
    /// The unit that was halted since the last request.
    pub fault: Cell<Fault>,
}

const _: () = {
    assert!(offset_of!(Control, slot_count) == 2048);
    assert!(offset_of!(Control, deadline) == 2064);
    assert!(offset_of!(Control, saved) == 2084);
    assert!(offset_of!(Control, status) == 2120);
    assert!(offset_of!(Control, fault) == 2160);
    assert!(size_of::<Control>() == 2200);
};

impl Control {
    /// The page of the running image. Only the controller has it mapped.
    #[expect(unsafe_code, reason = "the binding to the scheduler's memory")]
    #[inline]
    pub fn shared() -> &'static Self {
        // SAFETY: the map keeps this page for a `Control`, whose fields are all cells of integers.
        unsafe { &*core::ptr::with_exposed_provenance(map::CONTROL) }
    }

    /// Sends a request and waits for the answer.
    #[inline]
    pub fn request(&self, verb: Verb, first: u32, second: u32) -> TestStatus {
        self.command.set([verb as u32, first, second]);
        unit::yield_now();
        self.status.get()
    }
}
