//! The session of a running image, through which every function that a test calls does its work.

use hyperstep_board::parameters::{Key, Parameters};
use hyperstep_board::unit::{self, Local};

use crate::declared::Test;
use crate::plan::Plan;
use crate::printer::Printer;
use crate::session::{Options, Platform, Session};
use crate::supervisor;
use crate::threads::{Ledger, Persistent, Threads};

static SESSION: Local<Option<Session<Threads>>> = Local::new(None);

/// Makes the session, at boot and after each restart.
///
/// The first ledger is built on the stack. This is not inlined, so that tests get that room back.
#[inline(never)]
pub fn open(plan: &'static Plan, parameters: Parameters<'static>) {
    let (ledger, persistent) = unit::ledger(|| {
        let printer = Printer::new(unit::write_console, plan.roots);
        (Ledger::new(printer, !parameters.has(Key::NoCapture)), Persistent::default())
    });
    let threads = Threads::new(plan, parameters, persistent);
    *SESSION.borrow() = Some(Session::new(threads, ledger, parameters));
}

/// Runs `action` on the session, as [`Platform::with`] describes.
#[inline]
pub fn with<R>(action: impl FnOnce(&mut Session<Threads>) -> R) -> R {
    let mut session = SESSION.borrow();
    let session = session.as_mut().expect("tests run only after `open`");
    supervisor::uninterrupted(|| action(session))
}

/// An image of HAMR threads, on any target.
pub struct Image;

impl Platform for Image {
    type System = Threads;

    #[inline]
    fn with<R>(action: impl FnOnce(&mut Session<Threads>) -> R) -> R {
        with(action)
    }

    fn set_time_limit(seconds: Option<u64>) {
        supervisor::set_time_limit(seconds);
    }

    fn run_body(test: &Test) {
        supervisor::run_body(test);
    }

    fn probe_watchdog(options: &Options) -> bool {
        supervisor::probe_watchdog(options.parameters.has(Key::Timed))
    }
}
