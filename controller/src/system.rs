//! What the runner and property tests need from a system under test.

use hyperstep_board::snapshot::Level;

use crate::fault::FaultReport;
use crate::ledger::Ledger;
use crate::printer::Printer;
use crate::record::Evidence;

/// Whether every part of the system can run. Only a restore starts a halted part again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Health {
    Running,
    /// A part was halted because it panicked or crashed.
    Crashed,
    /// A part was halted because it ran until the watchdog came.
    Hung,
}

/// A system that tests run against.
///
/// How a test drives it is not part of this: each kind of system has its own functions for that.
/// Those must record each fault and violation in the ledger, which alone decides a test's result.
pub trait SystemUnderTest {
    /// The types of its violations and of its timeline.
    type Evidence: Evidence;

    /// Shrinking stops after this many cases have hung, since each waits for the watchdog.
    const MAX_HANGS: u32 = 3;

    /// Sets up what a boot needs, and runs none of the system's code. A listing goes no further.
    fn prepare(&mut self);

    /// Runs the system's initialization, up to its end or its first fault.
    fn boot(&mut self);

    /// The fault that has just halted a part of the system, if any.
    fn take_fault(&mut self) -> Option<FaultReport>;

    /// Checks the state after an initialization that had no fault.
    fn check_initial_state(&mut self, ledger: &mut Ledger<Self::Evidence>);

    /// Saves the whole state, in place of what was saved at this level before. Only at
    /// [`Level::Property`] may it fail, and it then says why.
    fn save(&mut self, level: Level) -> Result<(), &'static str>;

    /// Returns to the state that was saved at this level, with every part running.
    fn restore(&mut self, level: Level);

    /// In a run with no resets, runs on to a point at which a test can start. If it cannot get
    /// there, it fails the test in the ledger.
    fn run_to_start(&mut self, ledger: &mut Ledger<Self::Evidence>);

    fn health(&self) -> Health;

    /// Moves all that the test and the system have logged into the ledger.
    fn drain_logs(&mut self, ledger: &mut Ledger<Self::Evidence>);

    /// Ends a test or a case: fails it for whatever it may not leave behind, and moves into the
    /// ledger what is left of its logs. `has_body_failed` is for a failure that the ledger lacks.
    fn conclude(&mut self, ledger: &mut Ledger<Self::Evidence>, has_body_failed: bool);

    /// Switches on every layer of checks that the run has, whatever the last test switched off.
    fn enable_checks(&mut self);

    /// Starts to record which clauses a test with these claims exercises. A system with no
    /// contracts has none, and a claim on it does not compile.
    fn begin_tracing(&mut self, _claims: &[&str]) {}

    /// Fails the test if it has not exercised what it claims, and prints what it has exercised.
    fn end_tracing(&mut self, _claims: &[&str], _ledger: &mut Ledger<Self::Evidence>) {}

    /// The name of the layer of checks that would report this violation, if that layer is off.
    fn disabled_layer(
        &self,
        expectation: <Self::Evidence as Evidence>::Expectation,
    ) -> Option<&'static str>;

    /// After the last test, prints what the boot measured and what it left unchecked.
    fn print_summary(&self, printer: &Printer);
}
