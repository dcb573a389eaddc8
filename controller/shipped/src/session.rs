//! The session of an image of shipped domains, through which each function that a test calls works.

use core::panic::Location;

use hyperstep_board::unit::Local;
use hyperstep_controller::runtime::{Image, InImage};
use hyperstep_controller::session::{Platform, Session};

use crate::domains::plan::Plan;
use crate::domains::{Action, Domains, Error, Ledger};

impl InImage for Domains {
    fn session() -> &'static Local<Option<Session<Self>>> {
        static SESSION: Local<Option<Session<Domains>>> = Local::new(None);
        &SESSION
    }
}

/// Runs `work` on the system for the calling line of a test. `None` if the test has failed instead.
#[inline]
#[track_caller]
pub fn attempt<R>(work: impl FnOnce(&mut Domains, &mut Ledger) -> Result<R, Error>) -> Option<R> {
    let place = Location::caller();
    Image::<Domains>::with(|session| session.system.attempt(place, session.ledger, work))
}

/// Does an action, and has the test's handlers answer the calls that follow from it. Says whether
/// all went well.
#[inline]
#[track_caller]
pub fn act(action: impl FnOnce(&'static Plan) -> Result<Action, Error>) -> bool {
    let has_calls = attempt(|system, ledger| {
        system.act(action(system.plan)?, ledger)?;
        Ok(system.handled_call().is_some())
    });
    has_calls.is_some_and(|has_calls| !has_calls || answer_calls().is_some())
}

/// Has the test's handlers answer calls, until none is left. They are the test's own code, so they
/// run outside the session.
#[track_caller]
pub fn answer_calls() -> Option<()> {
    let limit = attempt(|system, _| Ok(system.handlers_limit()))?;
    while let Some((end, call, handler)) = attempt(|system, _| Ok(system.handled_call()))? {
        let reply = handler.borrow_mut()(&call);
        attempt(|system, ledger| {
            system.require_in_time(end, limit)?;
            system.act(Action::Answer(end, reply), ledger)
        })?;
    }
    Some(())
}
