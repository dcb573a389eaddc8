//! The session of a running image, through which every function that a test calls does its work.

use core::marker::PhantomData;
use core::panic::Location;

use hyperstep_board::unit::Local;
use hyperstep_protocol::Data;

use crate::declared::Test;
use crate::ledger::Stage;
use crate::line::Draft;
use crate::property::{self, Property};
use crate::session::{Options, Platform, Session};
use crate::supervisor;
use crate::system::SystemUnderTest;
use crate::threads::Threads;

/// A kind of system that an image can hold.
pub trait InImage: SystemUnderTest + Sized + 'static {
    /// Where its session is kept.
    fn session() -> &'static Local<Option<Session<Self>>>;
}

impl InImage for Threads {
    fn session() -> &'static Local<Option<Session<Self>>> {
        static SESSION: Local<Option<Session<Threads>>> = Local::new(None);
        &SESSION
    }
}

/// What assertions, properties and searches need, whatever kind of system the image holds. They reach it
/// through a pointer, so that the image has no code for any other kind.
pub trait Harness {
    fn fail(&self, reason: &Draft);
    fn say(&self, line: &Draft);
    fn note(&self, text: &Draft);
    fn run_property(&self, cases: u32, property: &mut dyn Property, place: &Location<'_>) -> bool;

    /// Prints a line at once, even in a case.
    fn print(&self, line: Data<'_>);
    /// Ends the fuzzer's last run. If it is reported, its lines are printed and its failures fail the test.
    fn end_run(&self, is_reported: bool);
    /// A clock with no fixed start.
    fn milliseconds(&self) -> u64;
    /// Whether anything went wrong before the first test.
    fn has_failed_at_boot(&self) -> bool;
}

static HARNESS: Local<Option<&'static dyn Harness>> = Local::new(None);

/// Makes this the image's session, at boot and after each restart.
pub fn open<S: InImage>(session: Session<S>) {
    *S::session().borrow() = Some(session);
    *HARNESS.borrow() = Some(const { &Image::<S>(PhantomData) });
}

/// The harness of the image's session.
pub fn harness() -> &'static dyn Harness {
    HARNESS.borrow().expect("tests run only after `open`")
}

/// Runs `action` on the session of an image of HAMR threads, as [`Platform::with`] describes.
#[inline]
pub fn with<R>(action: impl FnOnce(&mut Session<Threads>) -> R) -> R {
    Image::with(action)
}

/// An image that holds a system of this kind, on any target.
pub struct Image<S>(PhantomData<fn() -> S>);

impl<S: InImage> Platform for Image<S> {
    type System = S;

    #[inline]
    fn with<R>(action: impl FnOnce(&mut Session<S>) -> R) -> R {
        let mut session = S::session().borrow();
        let session = session.as_mut().expect("the image holds this kind of system");
        supervisor::uninterrupted(|| action(session))
    }

    fn set_time_limit(seconds: Option<u64>) {
        supervisor::set_time_limit(seconds);
    }

    fn run_body(test: &Test) {
        supervisor::run_body(test);
    }

    fn probe_watchdog(options: &Options) -> bool {
        supervisor::probe_watchdog(options.has_counter)
    }
}

impl<S: InImage> Harness for Image<S> {
    fn fail(&self, reason: &Draft) {
        Self::with(|session| session.ledger.fail(reason));
    }

    fn say(&self, line: &Draft) {
        Self::with(|session| session.ledger.say(line));
    }

    fn note(&self, text: &Draft) {
        Self::with(|session| session.ledger.note(text));
    }

    fn run_property(&self, cases: u32, property: &mut dyn Property, place: &Location<'_>) -> bool {
        property::run::<Self>(cases, property, place)
    }

    fn print(&self, line: Data<'_>) {
        Self::with(|session| session.ledger.printer.print(line));
    }

    fn end_run(&self, is_reported: bool) {
        Self::with(|Session { ledger, .. }| {
            ledger.stage = Stage::Test;
            if is_reported {
                ledger.case.report_to(&mut ledger.test, &ledger.printer);
            }
        });
    }

    fn milliseconds(&self) -> u64 {
        Self::with(|session| supervisor::milliseconds(session.options.has_counter))
    }

    fn has_failed_at_boot(&self) -> bool {
        Self::with(|session| session.ledger.init_failed)
    }
}
