//! The jobs for `c/stub.S`, which a domain does when the controller points it there.
//!
//! A domain has three of Hyperstep's areas, from an address that it does not otherwise use:
//!
//! | At | Is | The controller maps it too |
//! |---|---|---|
//! | 0 | The stub | No |
//! | [`JOBS`] | The list of jobs, and a tray for bytes that are passed in or out | Yes |
//! | [`STORE`] | The saved copies of its memory | No |

use hyperstep_board::map::{PAGE, shipped};
use hyperstep_board::{Bytes, Region};

use crate::kernel::{self, Registers, call};

/// The offset of the job area from the stub.
pub const JOBS: u64 = PAGE as u64;
/// The offset of the saved copies from the stub.
pub const STORE: u64 = 2 << 20;
/// The size of the tray.
pub const TRAY_BYTES: usize = 4 * PAGE;
/// How much of a saved copy holds the floating-point registers and the IPC buffer.
pub const KERNEL_STATE_BYTES: u64 = PAGE as u64;

/// The offset of the tray in the job area.
const TRAY: usize = 2 * PAGE;
/// The offset of the stub's `park`.
const PARK: u64 = 4;
/// The words at the start of the job area.
const EXIT: usize = 0;
const IS_DONE: usize = 3;
const FIRST_JOB: usize = 8;

/// The most jobs in a list.
pub const MAX_JOBS: usize = (TRAY / 8 - FIRST_JOB) / 4 - 1;

/// One thing for a domain to do. Addresses are its own.
#[derive(Clone, Copy)]
pub enum Job {
    /// Copies from, to, and this many bytes. All three are multiples of 64, and the last is not 0.
    CopyBlocks(u64, u64, u64),
    /// The same for any bytes, but more slowly.
    CopyBytes(u64, u64, u64),
    /// Takes its pending notifications.
    Poll,
    /// Acknowledges its interrupt with this ID.
    Acknowledge(u8),
    /// Gives up its time slice, and so gets a whole new one.
    Yield,
    /// Saves its floating-point registers, in 528 bytes.
    SaveFloats(u64),
    /// Loads them again.
    LoadFloats(u64),
}

/// What a domain does after its jobs.
#[derive(Clone, Copy)]
pub enum Exit {
    /// Returns to the system call at which it was waiting for input.
    Wait,
    /// Blocks in the stub. It takes and drops whatever is sent to it.
    Block,
    /// Yields for ever, which leaves its notifications and its callers alone.
    Yield,
}

/// A list of jobs that is being written for one domain.
pub struct Jobs {
    area: Region,
    stub: u64,
    count: usize,
}

impl Jobs {
    /// Starts a new list for the domain with this index, which has the stub at this address.
    pub fn new(domain: usize, stub: u64) -> Self {
        Self { area: shipped::job_area(domain).part(0, TRAY), stub, count: 0 }
    }

    /// Where the domain has the tray.
    pub fn tray_address(&self) -> u64 {
        self.stub + JOBS + TRAY as u64
    }

    /// Adds a job.
    #[inline]
    pub fn add(&mut self, job: Job) {
        self.write(match job {
            Job::CopyBlocks(from, to, bytes) => [1, from, to, bytes],
            Job::CopyBytes(from, to, bytes) => [2, from, to, bytes],
            Job::Poll => [4, kernel::INPUT, 0, call::POLL],
            Job::Acknowledge(id) => {
                let message = kernel::hyperstep_acknowledge_label << 12;
                [4, kernel::FIRST_INTERRUPT + u64::from(id), message, call::CALL]
            }
            Job::Yield => [4, 0, 0, call::YIELD],
            Job::SaveFloats(to) => [8, to, 0, 0],
            Job::LoadFloats(from) => [16, from, 0, 0],
        });
    }

    #[inline]
    fn write(&mut self, job: [u64; 4]) {
        let words = (FIRST_JOB + 4 * self.count..).zip(job);
        words.for_each(|(index, word)| self.area.word(index).set(word));
        self.count += 1;
    }

    /// Ends the list. Returns the registers with which a domain that has these does the jobs.
    pub fn finish(mut self, registers: &Registers, exit: Exit) -> Registers {
        self.write([0; 4]);
        let [.., x6, x7, _] = registers.arguments;
        let (pc, x7) = match (exit, x7) {
            // What the domain sent as it began to wait must not be sent again.
            (Exit::Wait, call::SEND_AND_RECEIVE) => (registers.pc, call::RECEIVE),
            (Exit::Wait, call::SEND_AND_WAIT) => (registers.pc, call::WAIT),
            (Exit::Wait, _) => (registers.pc, x7),
            (Exit::Block, _) => (self.stub + PARK, call::WAIT),
            (Exit::Yield, _) => (self.stub + PARK, call::YIELD),
        };
        (EXIT..).zip([pc, x6, x7, 0]).for_each(|(index, word)| self.area.word(index).set(word));
        let mut registers = *registers;
        registers.pc = self.stub;
        registers
    }
}

/// Whether a domain has come to the end of its last list.
pub fn is_done(domain: usize) -> bool {
    shipped::job_area(domain).word(IS_DONE).get() != 0
}

/// The notifications that a domain took, if its job with this index was a [`Job::Poll`].
pub fn polled(domain: usize, job: usize) -> u64 {
    shipped::job_area(domain).word(FIRST_JOB + 4 * job + 1).get()
}

/// A domain's tray.
pub fn tray(domain: usize) -> &'static Bytes {
    shipped::job_area(domain).part(TRAY, TRAY_BYTES).bytes()
}
