//! The capabilities with which the controller steers other domains. `c/kernel.c` makes the calls.
//!
//! A call that the kernel refuses is a bug in Hyperstep, and panics.

/// The capability on which a domain waits for calls and notifications.
pub(crate) const INPUT: u64 = 1;
const FIRST_NOTIFICATION: u64 = 10;
const FIRST_ENDPOINT: u64 = 74;
pub(crate) const FIRST_INTERRUPT: u64 = 138;
/// The badge of a protected call has this bit, and the ID of its channel.
const CALL_BADGE: u64 = 1 << 63;

/// The numbers of system calls, as they stand in `x7`.
pub(crate) mod call {
    pub const CALL: u64 = -1_i64 as u64;
    pub const REPLY_AND_RECEIVE: u64 = -2_i64 as u64;
    pub const SEND_AND_RECEIVE: u64 = -3_i64 as u64;
    pub const SEND_AND_WAIT: u64 = -4_i64 as u64;
    pub const RECEIVE: u64 = -7_i64 as u64;
    pub const WAIT: u64 = -9_i64 as u64;
    pub const POLL: u64 = -10_i64 as u64;
    pub const YIELD: u64 = -11_i64 as u64;
}

unsafe extern "C" {
    pub(crate) safe static hyperstep_acknowledge_label: u64;
    safe fn hyperstep_signal(notification: u64);
    safe fn hyperstep_offer(endpoint: u64);
    safe fn hyperstep_poll() -> u64;
    safe fn hyperstep_give_way();
    safe fn hyperstep_read_registers(tcb: u64, registers: &mut Registers) -> u32;
    safe fn hyperstep_write_registers(tcb: u64, resume: u64, registers: &Registers) -> u32;
    safe fn hyperstep_suspend(tcb: u64) -> u32;
    safe fn hyperstep_set_priority(tcb: u64, authority: u64, priority: u64) -> u32;
    safe fn hyperstep_bind(context: u64, object: u64) -> u32;
    safe fn hyperstep_unbind(context: u64) -> u32;
}

#[track_caller]
fn require(error: u32) {
    assert!(error == 0, "the kernel refused a call, with error {error}");
}

/// The capability in a slot of the controller's `<cspace>`.
const fn in_slot(slot: u8) -> u64 {
    (slot as u64) << 58
}

/// A thread's integer registers, in the kernel's order.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Registers {
    /// The program counter. That of a blocked thread is at its system call.
    pub pc: u64,
    /// The stack pointer.
    pub sp: u64,
    status: u64,
    /// `x0` to `x8`, which system calls use.
    pub(crate) arguments: [u64; 9],
    scratch: [u64; 3],
    /// The frame pointer.
    pub frame: u64,
    /// The link register.
    pub caller: u64,
    others: [u64; 19],
}

const _: () = assert!(size_of::<Registers>() == 36 * 8);

impl Registers {
    /// The channel on which the thread makes a protected call, if it is blocked in one.
    pub fn called_channel(&self) -> Option<u8> {
        let (capability, number) = (self.arguments[0], self.arguments[7]);
        let is_call =
            number == call::CALL && (FIRST_ENDPOINT..FIRST_INTERRUPT).contains(&capability);
        is_call.then(|| (capability - FIRST_ENDPOINT) as u8)
    }

    /// Whether the thread waits for input, or was stopped as it did, if it is at a system call.
    pub fn is_receiving(&self) -> bool {
        use call::{RECEIVE, REPLY_AND_RECEIVE, SEND_AND_RECEIVE, SEND_AND_WAIT, WAIT};
        let calls = [RECEIVE, WAIT, REPLY_AND_RECEIVE, SEND_AND_RECEIVE, SEND_AND_WAIT];
        self.arguments[0] == INPUT && calls.contains(&self.arguments[7])
    }

    /// Whether the thread has just received an [offer](Channel::offer), on its channel with this ID.
    pub fn has_offer(&self, id: u8) -> bool {
        self.arguments[0] == CALL_BADGE | u64::from(id)
    }

    /// These registers of a waiting thread, as they are after a notification on these channels.
    pub fn notified(mut self, channels: u64) -> Self {
        (self.pc, self.arguments[0]) = (self.pc + 4, channels);
        self
    }
}

/// A thread, by the slot that has its control block.
#[derive(Clone, Copy)]
pub struct Thread(pub u8);

impl Thread {
    /// The controller's own.
    pub const OWN: Self = Self(1);

    /// Reads its registers.
    pub fn registers(self) -> Registers {
        let mut registers = Registers::default();
        require(hyperstep_read_registers(in_slot(self.0), &mut registers));
        registers
    }

    /// Sets its registers, and leaves it blocked, stopped or ready as it is.
    pub fn set_registers(self, registers: &Registers) {
        require(hyperstep_write_registers(in_slot(self.0), 0, registers));
    }

    /// Cancels whatever it is blocked in, and makes it ready to run with these registers.
    pub fn start(self, registers: &Registers) {
        require(hyperstep_write_registers(in_slot(self.0), 1, registers));
    }

    /// Cancels whatever it is blocked in, and stops it.
    pub fn stop(self) {
        require(hyperstep_suspend(in_slot(self.0)));
    }

    /// Sets its priority.
    pub fn set_priority(self, priority: u8) {
        require(hyperstep_set_priority(in_slot(self.0), in_slot(Self::OWN.0), priority.into()));
    }
}

/// A scheduling context, by its slot. A thread runs only while it has one. A passive domain borrows
/// its caller's, or has its own from its notification.
#[derive(Clone, Copy)]
pub struct Context(pub u8);

impl Context {
    /// Takes it from whichever thread and notification have it.
    pub fn take_back(self) {
        require(hyperstep_unbind(in_slot(self.0)));
    }

    /// Gives it to a thread that has none.
    pub fn give_to(self, thread: Thread) {
        require(hyperstep_bind(in_slot(self.0), in_slot(thread.0)));
    }

    /// Makes passive the domain at the other end of a channel, whose own context this is.
    pub fn give_to_notification(self, channel: Channel) {
        require(hyperstep_bind(in_slot(self.0), FIRST_NOTIFICATION + u64::from(channel.0)));
    }
}

/// One of the controller's channels.
#[derive(Clone, Copy)]
pub struct Channel(pub u8);

impl Channel {
    /// Notifies the other end.
    #[inline]
    pub fn notify(self) {
        hyperstep_signal(FIRST_NOTIFICATION + u64::from(self.0));
    }

    /// Sends an empty message, which wakes the other end if that waits for input. Otherwise it
    /// leaves no trace, unlike a notification.
    pub fn offer(self) {
        hyperstep_offer(FIRST_ENDPOINT + u64::from(self.0));
    }
}

/// The controller's channels that were notified since the last call, one bit each.
pub fn take_notifications() -> u64 {
    hyperstep_poll()
}

/// Lets another thread of the same priority run.
pub fn give_way() {
    hyperstep_give_way();
}
