//! The controller's state between two of its restarts, and how generic code reaches it.

use hyperstep_board::parameters::{DEFAULT_TIMEOUT, Key, Parameters};

use crate::declared::Test;
use crate::ledger::Ledger;
use crate::system::{Health, SystemUnderTest};

/// What the runner shares with the functions that a test calls.
pub struct Session<S: SystemUnderTest> {
    pub system: S,
    pub ledger: &'static mut Ledger<S::Evidence>,
    pub options: Options,
    /// The running test.
    pub test: Option<&'static Test>,
}

impl<S: SystemUnderTest> Session<S> {
    pub fn new(
        system: S,
        ledger: &'static mut Ledger<S::Evidence>,
        parameters: Parameters<'static>,
    ) -> Self {
        Self { system, ledger, options: Options::new(parameters), test: None }
    }

    /// Whether the next test or case starts from a saved state. After a fault it must, even in a
    /// run with no resets.
    pub fn needs_restore(&self) -> bool {
        self.options.resets || self.system.health() != Health::Running
    }
}

/// The run's parameters. Those that every case asks for are looked up once.
pub struct Options {
    pub parameters: Parameters<'static>,
    /// Whether tests and cases start from a reset.
    pub resets: bool,
    pub keeps_timeline: bool,
    /// Whether the board has a counter that can be read.
    pub has_counter: bool,
}

impl Options {
    fn new(parameters: Parameters<'static>) -> Self {
        let (resets, keeps_timeline) =
            (!parameters.has(Key::NoReset), parameters.has(Key::Timeline));
        Self { parameters, resets, keeps_timeline, has_counter: parameters.has(Key::Timed) }
    }

    /// A test's time limit in seconds: its own if it has one, or else the run's.
    pub fn time_limit(&self, own: Option<u64>) -> u64 {
        own.or(self.parameters.number(Key::Timeout)).unwrap_or(DEFAULT_TIMEOUT)
    }
}

/// Where the controller itself runs: in an image, or in this crate's tests.
///
/// A test's body takes no arguments, so the session is a static, and these functions take no `self`.
pub trait Platform {
    type System: SystemUnderTest;

    /// Runs `action` on the session. Calls must not nest.
    ///
    /// A time limit does not cut `action` short, so it leaves no line half printed. If the time is
    /// up afterwards, the controller restarts and this does not return.
    fn with<R>(action: impl FnOnce(&mut Session<Self::System>) -> R) -> R;

    /// Gives the running test this many seconds from now, or takes its limit away.
    fn set_time_limit(seconds: Option<u64>);

    /// Runs a test's switches and body. If they panic, crash or run out of time, the controller
    /// restarts and this does not return.
    fn run_body(test: &Test);

    /// Waits for the watchdog's tick, and says whether it came.
    fn probe_watchdog(options: &Options) -> bool;
}
