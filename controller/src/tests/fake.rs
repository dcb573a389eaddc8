//! A fake system and a fake platform, and the functions with which a test's body drives them.
//!
//! The system's whole state is one number. A restart of the controller is an unwinding of the stack.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};

use hyperstep_board::Bytes;
use hyperstep_board::outbox::Death;
use hyperstep_board::parameters::{Key, Parameters};
use hyperstep_board::snapshot::Level;
use hyperstep_protocol::{Data, LOG, RESULT, TestLine, Trace, checksum};
use hyperstep_scheduler::Cause;

use crate::declared::{Node, Test};
use crate::fault::{FaultReport, Origin};
use crate::ledger::Ledger;
use crate::printer::Printer;
use crate::record::Evidence;
use crate::runner;
use crate::session::{Options, Platform, Session};
use crate::system::{Health, SystemUnderTest};
use crate::timeline::Step;

/// The state after initialization.
pub const INITIAL: u32 = 100;

thread_local! {
    static SESSION: RefCell<Option<Session<Counter>>> = const { RefCell::new(None) };
    static CONSOLE: RefCell<String> = const { RefCell::new(String::new()) };
    static TIME_LIMIT: Cell<Option<u64>> = const { Cell::new(None) };
    /// The fault for which the stack is unwinding.
    static RESTART: Cell<Option<FaultReport>> = const { Cell::new(None) };
}

/// A violation is a name, and an expectation is the same name.
#[derive(Clone)]
pub struct Names;

impl Evidence for Names {
    type Violation = &'static str;
    type Expectation = &'static str;
    type Step = Added;

    fn meets(violation: &&'static str, expectation: &'static str) -> bool {
        *violation == expectation
    }
}

/// A step, which added this much to the state.
#[derive(Clone)]
pub struct Added(pub u32);

impl Step for Added {
    fn print(&mut self, printer: &Printer) {
        printer.print(format_args!("STEP {}", self.0));
    }
}

/// What the system does besides its job, at some point of a run.
pub type Hook = fn(&mut Counter, &mut Ledger<Names>);

pub struct Counter {
    pub value: u32,
    pub saved: [Option<u32>; 2],
    pub health: Health,
    pub checks_are_on: bool,
    /// What the system and the test have logged since they were last drained.
    pub log: String,
    pub test_log: String,
    pub init_fault: Option<FaultReport>,
    pub on_initial_check: Hook,
    pub on_run_to_start: Hook,
    pub on_summary: fn(),
    pub is_prepared: bool,
}

impl Default for Counter {
    fn default() -> Self {
        Self {
            value: 0,
            saved: [None; 2],
            health: Health::Running,
            checks_are_on: true,
            log: String::new(),
            test_log: String::new(),
            init_fault: None,
            on_initial_check: |_, _| {},
            on_run_to_start: |_, _| {},
            on_summary: || {},
            is_prepared: false,
        }
    }
}

impl SystemUnderTest for Counter {
    type Evidence = Names;

    fn prepare(&mut self) {
        assert!(!std::mem::replace(&mut self.is_prepared, true), "it is prepared once");
    }

    fn boot(&mut self) {
        assert!(self.is_prepared && self.value == 0, "it boots once, after it is prepared");
        self.value = INITIAL;
    }

    fn take_fault(&mut self) -> Option<FaultReport> {
        self.init_fault.take()
    }

    fn check_initial_state(&mut self, ledger: &mut Ledger<Names>) {
        (self.on_initial_check)(self, ledger);
    }

    fn save(&mut self, level: Level) -> Result<(), &'static str> {
        self.saved[level as usize] = Some(self.value);
        Ok(())
    }

    fn restore(&mut self, level: Level) {
        self.value = self.saved[level as usize].expect("a level is saved before it is restored");
        self.health = Health::Running;
    }

    fn run_to_start(&mut self, ledger: &mut Ledger<Names>) {
        (self.on_run_to_start)(self, ledger);
    }

    fn health(&self) -> Health {
        self.health
    }

    fn drain_logs(&mut self, ledger: &mut Ledger<Names>) {
        self.conclude(ledger, false);
        ledger.log("counter", bytes(std::mem::take(&mut self.log)), 0);
    }

    fn conclude(&mut self, ledger: &mut Ledger<Names>, _: bool) {
        ledger.log("test", bytes(std::mem::take(&mut self.test_log)), 0);
    }

    fn enable_checks(&mut self) {
        self.checks_are_on = true;
    }

    fn disabled_layer(&self, _: &'static str) -> Option<&'static str> {
        (!self.checks_are_on).then_some("fake")
    }

    fn print_summary(&self, printer: &Printer) {
        (self.on_summary)();
        printer.print("SUMMARY");
    }
}

pub struct InProcess;

impl Platform for InProcess {
    type System = Counter;

    fn with<R>(action: impl FnOnce(&mut Session<Counter>) -> R) -> R {
        with(action)
    }

    fn set_time_limit(seconds: Option<u64>) {
        TIME_LIMIT.set(seconds);
    }

    fn run_body(test: &Test) {
        (test.switches)();
        (test.body)();
    }

    fn probe_watchdog(_: &Options) -> bool {
        true
    }
}

pub fn with<R>(action: impl FnOnce(&mut Session<Counter>) -> R) -> R {
    SESSION.with_borrow_mut(|session| action(session.as_mut().unwrap()))
}

pub fn bytes(text: impl Into<Vec<u8>>) -> &'static Bytes {
    Cell::from_mut(text.into().leak()).as_slice_of_cells()
}

pub fn parameters(entries: &[(Key, &str)]) -> Parameters<'static> {
    let block = entries.iter().flat_map(|&(key, value)| Parameters::encode(key, value));
    Parameters::decode(Vec::from_iter(block.chain([0, 0])).leak())
}

/// A test with no attributes and no switches.
pub fn test(name: &'static str, body: fn()) -> Test {
    Test::new(name, body, || {})
}

pub fn tree(tests: &[Test]) -> &'static Node {
    let nodes = Vec::from_iter(tests.iter().copied().map(Node::Test));
    Box::leak(Box::new(Node::Module("tests", nodes.leak())))
}

/// Runs one boot of a system that does nothing wrong by itself.
pub fn boot(entries: &[(Key, &str)], tests: &[Test]) -> Output {
    boot_on(Counter::default(), entries, tests)
}

/// Runs one boot, with a restart after each call of [`die`].
pub fn boot_on(system: Counter, entries: &[(Key, &str)], tests: &[Test]) -> Output {
    let (parameters, tests) = (parameters(entries), tree(tests));
    let write = |line: &[u8]| CONSOLE.with_borrow_mut(|all| *all += str::from_utf8(line).unwrap());
    let ledger = Ledger::new(Printer::new(write), !parameters.has(Key::NoCapture));
    SESSION.set(Some(Session::new(system, Box::leak(Box::new(ledger)), parameters)));

    let mut fault = None;
    for _ in 0..100 {
        let run = AssertUnwindSafe(|| runner::run::<InProcess>(tests, fault.take()));
        let Err(panic) = panic::catch_unwind(run) else {
            assert_eq!(time_limit(), None, "a time limit outlasts its test");
            return Output::checked(CONSOLE.take());
        };
        // With no fault, the panic is a failed assertion of the test in this crate.
        fault = Some(RESTART.take().unwrap_or_else(|| panic::resume_unwind(panic)));
        let Session { system, ledger, .. } = SESSION.take().unwrap();
        SESSION.set(Some(Session::new(system, ledger, parameters)));
    }
    panic!("the controller restarts without end");
}

/// Runs one test, named `t`, with no parameters.
pub fn run(body: fn()) -> Output {
    boot(&[], &[test("t", body)])
}

/// All that one boot printed.
pub struct Output(String);

impl Output {
    /// If the run came to its end, checks its `DONE` and its checksum against the other lines.
    fn checked(text: String) -> Self {
        let lines = Vec::from_iter(text.lines());
        if let [earlier @ .., sum, last] = &lines[..]
            && let Some(TestLine::Done(done)) = TestLine::parse(last)
        {
            let expected = earlier.iter().copied().fold(0, checksum::add);
            assert_eq!(*sum, Data::Checksum(expected).to_string());
            let count = |word: &str| {
                earlier.iter().filter(|line| line.starts_with(&format!("{RESULT}{word}"))).count()
            };
            assert_eq!((done.passed, done.failed), (count("PASS"), count("FAIL")), "{text}");
            assert_eq!(done.passed + done.failed, count("BEGIN"), "{text}");
        }
        Self(text)
    }

    /// Every line but the checksum, with no `TEST | ` before it.
    pub fn all(&self) -> Vec<&str> {
        let lines = self.0.lines().filter(|line| !line.starts_with("DATA | checksum"));
        lines.map(|line| line.strip_prefix(RESULT).unwrap_or(line)).collect()
    }

    /// Those of [`all`](Self::all) that start with one of these words.
    pub fn starting(&self, words: &[&str]) -> Vec<&str> {
        let mut lines = self.all();
        lines.retain(|line| words.iter().any(|word| line.starts_with(word)));
        lines
    }

    /// The `PASS` and `FAIL` lines.
    pub fn results(&self) -> Vec<&str> {
        self.starting(&["PASS", "FAIL"])
    }

    /// The lines after the first `BEGIN`, up to the summary.
    pub fn body(&self) -> Vec<&str> {
        let after = self.all().into_iter().skip_while(|line| !line.starts_with("BEGIN")).skip(1);
        after.take_while(|&line| line != "SUMMARY").collect()
    }

    /// The `LOG` lines, with no `LOG  | ` before them.
    pub fn log(&self) -> Vec<&str> {
        self.0.lines().filter_map(|line| line.strip_prefix(LOG)).collect()
    }

    pub fn last(&self) -> &str {
        self.all().pop().unwrap()
    }
}

/// A crash on a bad access at 0x10, with the program counter at 0xabc.
pub fn crash(origin: Origin) -> FaultReport {
    FaultReport {
        origin,
        cause: Cause::Memory,
        death: None,
        message: &[],
        address: 0x10,
        is_stack_overflow: false,
        trace: Some(Trace { unit: 0, addresses: [0xabc].into_iter().collect(), is_cut: false }),
        is_shipped: false,
    }
}

/// A unit's own end, with the message `boom` from line 7 of the user's `a.rs`.
pub fn death(origin: Origin, death: Death) -> FaultReport {
    let message = bytes("a.rs:7: boom");
    FaultReport { cause: Cause::Instruction, death: Some(death), message, ..crash(origin) }
}

/// Restarts the controller for this fault.
pub fn die(fault: FaultReport) -> ! {
    RESTART.set(Some(fault));
    panic::resume_unwind(Box::new(()))
}

/// Ends the body in the panic that its `should_panic` expects.
pub fn panic_as_expected() -> ! {
    die(death(Origin::Test, Death::ExpectedPanic))
}

pub fn time_limit() -> Option<u64> {
    TIME_LIMIT.get()
}

pub fn value() -> u32 {
    with(|session| session.system.value)
}

/// Takes one step.
pub fn add(amount: u32) {
    with(|Session { system, ledger, options, .. }| {
        system.value += amount;
        if options.keeps_timeline && ledger.record().admit_step() {
            ledger.record().timeline.push(Added(amount));
        }
    });
}

/// Halts the system, as a thread's fault does.
pub fn halt(health: Health) {
    with(|session| session.system.health = health);
    fail("the counter halted");
}

pub fn fail(reason: &str) {
    with(|session| session.ledger.fail(reason));
}

pub fn note(text: &str) {
    with(|session| session.ledger.note(text));
}

pub fn log(text: &str) {
    with(|session| session.system.test_log += &format!("{text}\n"));
}

/// Breaks a contract, and says whether that counts as a failure.
pub fn violate(name: &'static str) -> bool {
    with(|session| session.ledger.violation(name, name))
}

pub fn expect(name: &'static str) {
    with(|session| session.ledger.expect(name));
}

/// Takes the violations so far: those that were kept, and the count of all.
pub fn take() -> (Vec<&'static str>, u32) {
    let taken = with(|session| std::mem::take(&mut session.ledger.record().violations));
    (taken.kept.to_vec(), taken.count)
}
