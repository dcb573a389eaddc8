//! The runtime's state, and the one door into it.

use alloc::vec::Vec;
use core::fmt::Arguments;
use core::sync::atomic::Ordering::Relaxed;

use hyperstep_board::Unit;
use hyperstep_board::outbox::{Death, Outbox};
use hyperstep_board::parameters::{Key, Parameters};
use hyperstep_board::unit::{self, Local};
use hyperstep_observers::{Layers, Observer};
use hyperstep_protocol::{LogLine, MAX_LINE};
use hyperstep_scheduler::{Control, TICK_MILLISECONDS};

use crate::inspect::Mark;
use crate::ledger::{Ledger, Stage};
use crate::line::{Line, Lossy};
use crate::plan::{Plan, Test};

static SESSION: Local<Option<Session>> = Local::new(None);

pub struct Session {
    pub plan: &'static Plan,
    pub parameters: Parameters<'static>,
    pub control: &'static Control,
    pub ledger: &'static mut Ledger,
    pub observer: Observer,
    /// Whether tests and cases start from a reset.
    pub resets: bool,
    captures: bool,
    pub keeps_timeline: bool,
    /// Whether the board has a counter that can be read.
    pub is_timed: bool,
    pub test: Option<&'static Test>,
    /// The setters since the last command.
    pub batch: Vec<Mark>,
}

/// Runs `action` in the runtime.
///
/// Meanwhile the scheduler leaves the test's deadline to the runtime, which acts on it only where
/// no line is half printed.
pub fn with<R>(action: impl FnOnce(&mut Session) -> R) -> R {
    let mut session = SESSION.borrow();
    let session = session.as_mut().expect("tests run only after `open`");
    session.control.busy.store(1, Relaxed);
    core::sync::atomic::compiler_fence(core::sync::atomic::Ordering::SeqCst);
    let result = action(session);
    session.heed_deadline();
    session.control.busy.store(0, core::sync::atomic::Ordering::Release);
    result
}

/// Prints a note that is formatted outside the runtime, since it may hold the user's values.
pub fn note(text: Arguments<'_>) {
    let line = Line::note(text);
    with(|session| session.ledger.say(line));
}

pub fn open(plan: &'static Plan) {
    let parameters = unit::parameters();
    let live = Layers {
        gumbo: plan.layers.gumbo && !parameters.has(Key::GumboOff),
        sysverif: plan.layers.sysverif && !parameters.has(Key::SysverifOff),
    };
    crate::line::set_roots(plan.roots);
    *SESSION.borrow() = Some(Session {
        plan,
        parameters,
        control: Control::shared(),
        ledger: unit::ledger(Ledger::default),
        observer: Observer { system: plan.system, live, on: live },
        resets: !parameters.has(Key::NoReset),
        captures: !parameters.has(Key::NoCapture),
        keeps_timeline: parameters.has(Key::Timeline),
        is_timed: parameters.has(Key::Timed),
        test: None,
        batch: Vec::new(),
    });
}

impl Session {
    pub fn set_deadline(&self, seconds: Option<u64>) {
        let ticks = |seconds: u64| seconds * 1000 / TICK_MILLISECONDS + 1;
        let deadline = seconds.map_or(0, |s| self.control.now.load(Relaxed) + ticks(s));
        self.control.deadline.store(deadline, Relaxed);
    }

    /// Ends the running test if its time is up.
    #[inline]
    pub fn heed_deadline(&self) {
        let deadline = self.control.deadline.load(Relaxed);
        if deadline != 0 && self.control.now.load(Relaxed) >= deadline {
            unit::die(Death::Timeout, format_args!(""));
        }
    }

    /// Empties a unit's log into the running test's, or onto the console.
    #[inline]
    pub fn collect_log(&mut self, unit: Unit) {
        if !Outbox::of(unit).log().bytes().is_empty() {
            self.take_log(unit);
        }
    }

    fn take_log(&mut self, unit: Unit) {
        let log = Outbox::of(unit).log();
        if self.ledger.stage == Stage::Run {
            return log.clear();
        }
        let source = unit.thread_index().map_or("test", |t| self.plan.system.threads[t].name);
        let mut keep = |text: Arguments<'_>| {
            let line = Line::of(LogLine { source, text: Line::new(text).as_str() });
            if self.captures { self.ledger.record().log(line) } else { line.print() }
        };
        for text in log.bytes().split(|byte| byte.get() == b'\n').filter(|text| !text.is_empty()) {
            let text: heapless::Vec<u8, MAX_LINE> =
                text.iter().take(MAX_LINE).map(|byte| byte.get()).collect();
            keep(format_args!("{}", Lossy(&text)));
        }
        if log.dropped() > 0 {
            keep(format_args!("({} more bytes were logged)", log.dropped()));
        }
        log.clear();
    }
}
