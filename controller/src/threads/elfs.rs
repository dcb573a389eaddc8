//! What the threads' shipped ELFs must offer, to run in place of Hyperstep's own units.

use hyperstep_board::snapshot::Level;
use hyperstep_scheduler::Cause;

use super::Ledger;
use crate::fault::FaultReport;
use crate::system::Health;

/// The running ELFs. Tests and checks still use Hyperstep's queues and mailboxes, and this keeps
/// those in step with the ELFs' own.
///
/// Each function without a comment is as in [`SystemUnderTest`](crate::system::SystemUnderTest).
pub trait Elfs {
    fn prepare(&mut self);
    fn boot(&mut self);
    fn take_fault(&mut self) -> Option<FaultReport>;
    fn check_initial_state(&mut self, ledger: &mut Ledger);
    fn save(&mut self, level: Level) -> Result<(), &'static str>;
    fn restore(&mut self, level: Level);
    fn health(&self) -> Health;
    fn drain_logs(&mut self, ledger: &mut Ledger);
    fn conclude(&mut self, ledger: &mut Ledger, has_body_failed: bool);

    /// Runs the thread that the scheduler has given the turn, and tells the scheduler how that went.
    /// If the thread did not finish, this fails the test and returns the cause.
    fn dispatch(&mut self, ledger: &mut Ledger) -> Option<Cause>;

    /// Passes on the value that a test has just put on a connection.
    fn put(&mut self, connection: usize, ledger: &mut Ledger);

    /// Passes on the cursor of a thread's input, which a test has just moved.
    fn move_cursor(&mut self, thread: usize, input: usize, ledger: &mut Ledger);
}
