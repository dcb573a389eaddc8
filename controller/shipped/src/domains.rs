//! The shipped domains of a Microkit system as a system under test.
//!
//! ```text
//!  supervisor   faults, the watchdog, emulated UARTs           priority 253
//!  domains      the user's ELFs, and the agents among them     1 to 251
//!  controller   runs when all of those are idle                0
//! ```
//!
//! A test stirs the system with an [`Action`], which returns when the system is idle again.

mod action;
mod calls;
mod console;
mod halt;
mod interrupts;
mod judge;
mod memory;
mod output;
pub mod plan;
mod priority;
mod reset;
mod unfinished;
mod visit;

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::convert::Infallible;
use core::fmt::Display;
use core::panic::Location;

use hyperstep_board::parameters::{Key, Parameters};
use hyperstep_board::snapshot::Level;
use hyperstep_controller::fault::FaultReport;
use hyperstep_controller::ledger::Ledger as AnyLedger;
use hyperstep_controller::line::Line;
use hyperstep_controller::printer::Printer;
use hyperstep_controller::record::Evidence;
use hyperstep_controller::supervisor;
use hyperstep_controller::system::{Health, SystemUnderTest};
use hyperstep_controller::timeline::Step;
use hyperstep_protocol::{Data, timeline};
use hyperstep_supervisor::kernel::Registers;
use hyperstep_supervisor::watch::Watch;

pub use self::action::Action;
use self::action::Journal;
pub use self::calls::{Handler, Message};
use self::console::Console;
pub use self::console::write_line;
pub use self::memory::Span;
use self::output::Unread;
use self::plan::{End, Plan};
use self::priority::Watchdog;
use self::reset::Snapshot;
pub use self::visit::store;

/// The most domains, and the most agents.
const MAX_DOMAINS: usize = 61;
const MAX_UARTS: usize = hyperstep_supervisor::watch::MAX_TRAPS;

pub type Ledger = AnyLedger<Actions>;

/// A system of domains has no contracts, so its evidence is only what the test did.
#[derive(Clone)]
pub struct Actions;

impl Evidence for Actions {
    type Violation = Infallible;
    type Expectation = Infallible;
    type Step = Done;

    fn meets(violation: &Infallible, _: Infallible) -> bool {
        match *violation {}
    }
}

/// An action on the timeline.
#[derive(Clone)]
pub struct Done {
    text: Line,
    is_failure: bool,
}

impl Step for Done {
    fn print(&mut self, printer: &Printer) {
        let (is_failure, text) = (self.is_failure, self.text.as_str());
        printer.print(Data::Timeline(timeline::Line::Action { is_failure, text }));
    }
}

/// Why something that a test asked for has failed it.
pub enum Error {
    /// The test asked for what does not exist or cannot be done. The system goes on.
    Misuse(String),
    /// A domain faulted or never became idle, and the system is halted.
    Fault(Box<FaultReport>),
    /// The system is halted for this reason, which lies with this domain.
    Stuck(&'static str, String),
}

/// The items with commas between them, or "none".
pub fn listed(items: impl Iterator<Item = impl Display>) -> String {
    let items = Vec::from_iter(items.map(|item| item.to_string()));
    if items.is_empty() { "none".into() } else { items.join(", ") }
}

/// What the controller itself holds of the system's state. A snapshot has a copy.
#[derive(Clone)]
struct Seen {
    /// The controller's own channels that were notified, and that the test has not asked about.
    notified: u64,
    /// The agents whose unfinished calls the test has abandoned.
    abandoned: u64,
    /// The stand-in's ID of the channel on which each agent called last.
    last_calls: [u8; MAX_DOMAINS],
    /// How many calls each agent has begun or answered.
    turns: [u32; MAX_DOMAINS],
    /// The IDs of each domain's interrupts that were raised and could not be delivered yet.
    owed: [u64; MAX_DOMAINS],
    owes_any: bool,
    has_read_boot_text: bool,
    /// How much of each UART's output the test has read, and how much is in the log.
    uart_read: [usize; MAX_UARTS],
    uart_logged: [usize; MAX_UARTS],
}

impl Default for Seen {
    fn default() -> Self {
        Self {
            notified: 0,
            abandoned: 0,
            last_calls: [0; MAX_DOMAINS],
            turns: [0; MAX_DOMAINS],
            owed: [0; MAX_DOMAINS],
            owes_any: false,
            has_read_boot_text: false,
            uart_read: [0; MAX_UARTS],
            uart_logged: [0; MAX_UARTS],
        }
    }
}

impl Seen {
    /// Notes that an agent begins or answers a call.
    fn next_turn(&mut self, agent: usize) {
        self.abandoned &= !(1 << agent);
        self.turns[agent] = self.turns[agent].wrapping_add(1);
    }
}

/// The part of [`Domains`] that must outlast the controller's restarts.
pub struct Persistent {
    snapshots: [Snapshot; 2],
    /// The registers with which each agent starts.
    agent_starts: [Registers; MAX_DOMAINS],
    /// The top of every domain's stack.
    stack_top: u64,
    /// The IDs of each domain's interrupts that it has taken, and may not have acknowledged.
    maybe_masked: [u64; MAX_DOMAINS],
    has_whole_boot_text: bool,
    /// What went wrong during initialization, other than a fault. It fails every test.
    boot_failure: Option<Line>,
}

impl Default for Persistent {
    fn default() -> Self {
        Self {
            snapshots: Default::default(),
            agent_starts: [Registers::default(); MAX_DOMAINS],
            stack_top: 0,
            maybe_masked: [0; MAX_DOMAINS],
            has_whole_boot_text: true,
            boot_failure: None,
        }
    }
}

/// The running domains.
pub struct Domains {
    pub plan: &'static Plan,
    kept: &'static mut Persistent,
    health: Health,
    /// What went wrong in initialization or in a restore, and has yet to fail a test.
    unreported: Option<Error>,
    watchdog: Watchdog,
    /// The longest that any action of the running property has taken.
    slowest_ticks: u64,
    seen: Seen,
    journal: Journal,
    console: Console,
    unread: Unread,
    /// The test's handlers of calls, the oldest first.
    handlers: Vec<(&'static End, Handler)>,
    /// What was unread when the running property began, and how many handlers there were.
    before_property: (Unread, usize),
    keeps_timeline: bool,
    resets: bool,
    /// Whether calls come from a test, and not from the console or a search.
    names_places: bool,
}

impl Domains {
    /// Takes over the system at boot or after a restart, and halts it. `has_test_passed` says that
    /// the restart came from the panic that a test was meant to end in.
    pub fn new(
        plan: &'static Plan,
        parameters: Parameters<'static>,
        kept: &'static mut Persistent,
        has_test_passed: bool,
    ) -> Self {
        let mut domains = Self {
            plan,
            kept,
            health: Health::Crashed,
            unreported: None,
            watchdog: Watchdog::new(plan),
            slowest_ticks: 0,
            seen: Seen::default(),
            journal: Journal::default(),
            console: Console::open(plan, parameters),
            unread: Unread::default(),
            handlers: Vec::new(),
            before_property: Default::default(),
            keeps_timeline: parameters.has(Key::Timeline),
            names_places: !parameters.has(Key::Console) && !parameters.has(Key::SearchSeed),
            resets: !parameters.has(Key::NoReset),
        };
        if has_test_passed {
            // The panic has kept the test from its answers, but no real domain.
            domains.unreported = domains.require_finished(u64::MAX).err();
        }
        domains.halt(Health::Crashed);
        domains
    }

    /// Runs `work` for the test's code at `place`, and fails the test with its error. If the system
    /// is halted, the test has failed already, and nothing is done.
    #[inline]
    pub fn attempt<R>(
        &mut self,
        place: &Location<'_>,
        ledger: &mut Ledger,
        work: impl FnOnce(&mut Self, &mut Ledger) -> Result<R, Error>,
    ) -> Option<R> {
        self.report_earlier(ledger);
        if self.health != Health::Running {
            return None;
        }
        work(self, ledger)
            .map_err(|error| self.report(error, self.names_places.then_some(place), ledger))
            .ok()
    }

    /// Does an action for the test, and waits until the system is idle.
    #[inline]
    pub fn act(&mut self, action: Action, ledger: &mut Ledger) -> Result<(), Error> {
        let is_on_timeline = self.keeps_timeline && ledger.record().admit_step();
        let result = self.perform(&action);
        if is_on_timeline {
            let step = Done { text: ledger.printer.line(&action), is_failure: result.is_err() };
            ledger.record().timeline.push(step);
        }
        if result.is_ok() {
            self.journal.add(action);
        }
        result
    }

    /// The tick at which the calls that handlers answer for one action have gone on for too long.
    pub fn handlers_limit(&self) -> u64 {
        self.watchdog.limit()
    }

    /// Fails if a domain is still calling this end at that tick.
    pub fn require_in_time(&mut self, end: &End, limit: u64) -> Result<(), Error> {
        if supervisor::ticks() < limit {
            return Ok(());
        }
        self.halt(Health::Hung);
        let (name, stand_in) = (self.plan.domains[end.peer].name, end.stand_in);
        Err(Error::Stuck(
            name,
            alloc::format!("the system never became idle: {name} keeps calling {stand_in}"),
        ))
    }
}

impl SystemUnderTest for Domains {
    type Evidence = Actions;

    /// After the first, each hang waits only for a short watchdog.
    const MAX_HANGS: u32 = 40;

    fn prepare(&mut self) {
        Watch::shared().set_traps(self.plan.traps);
    }

    fn boot(&mut self) {
        self.console.discard();
        self.save_loaded();
        self.unreported = self.initialize().err();
    }

    fn take_fault(&mut self) -> Option<FaultReport> {
        match self.unreported.take_if(|error| matches!(error, Error::Fault(_)))? {
            Error::Fault(fault) => Some(*fault),
            _ => None,
        }
    }

    fn check_initial_state(&mut self, ledger: &mut Ledger) {
        self.judge_boot(ledger);
        self.keep_boot_text();
    }

    fn save(&mut self, level: Level) -> Result<(), &'static str> {
        self.before_property = (self.unread.clone(), self.handlers.len());
        (self.watchdog, self.slowest_ticks) = (Watchdog::new(self.plan), 0);
        self.save_state(level)
    }

    fn restore(&mut self, level: Level) {
        let mut watchdog = self.watchdog;
        if level == Level::Boot {
            self.before_property = Default::default();
        } else if self.health == Health::Hung {
            // The property has failed, and is being shrunk.
            watchdog.ticks = watchdog.ticks.min(4 * self.slowest_ticks + 4);
        }
        self.watchdog = Watchdog::new(self.plan);
        self.unreported = self.restore_state(level).err();
        self.watchdog = watchdog;
        self.unread.clone_from(&self.before_property.0);
        self.handlers.truncate(self.before_property.1);
    }

    /// The system is idle, so a test can start.
    fn run_to_start(&mut self, _: &mut Ledger) {}

    fn health(&self) -> Health {
        self.health
    }

    fn drain_logs(&mut self, ledger: &mut Ledger) {
        self.collect_logs(ledger);
    }

    fn conclude(&mut self, ledger: &mut Ledger, has_body_failed: bool) {
        self.judge_end(ledger, has_body_failed);
    }

    /// A system of domains has no layers of checks.
    fn enable_checks(&mut self) {}

    fn disabled_layer(&self, expectation: Infallible) -> Option<&'static str> {
        match expectation {}
    }

    fn print_summary(&self, _: &Printer) {}
}
