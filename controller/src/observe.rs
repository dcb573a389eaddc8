//! What the generated `observe` module is made of.

use hyperstep_observers::Name;
pub use hyperstep_observers::{Expect, Kind, Violation};

pub use crate::ledger::MAX_EXPECTED;
use crate::ledger::{Expectation, Ledger, Stage};
pub use crate::record::MAX_RECORDED;
use crate::session;

/// The generated `Thread`.
pub trait Thread: Copy + Eq + 'static {
    /// Every thread, with its name.
    const ALL: &'static [(Self, &'static str)];
}

/// The violations that a test has taken.
#[derive(Clone, Debug)]
pub struct Taken<T> {
    kept: heapless::Vec<Violation<T>, MAX_RECORDED>,
    count: u32,
}

impl<T: Thread> Taken<T> {
    /// How many there were, even past [`MAX_RECORDED`].
    pub fn count(&self) -> u32 {
        self.count
    }

    /// Whether there were none.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The first [`MAX_RECORDED`] of them.
    pub fn iter(&self) -> core::slice::Iter<'_, Violation<T>> {
        self.kept.iter()
    }

    /// Whether one of those matches `expect`.
    pub fn contains(&self, expect: Expect<T>) -> bool {
        self.iter().any(|violation| expect.matches(violation))
    }
}

fn find<T: Thread>(wanted: impl Fn(T, Name) -> bool) -> (T, Name) {
    let mut threads = T::ALL.iter().map(|&(thread, name)| (thread, Name(name)));
    threads.find(|&(thread, name)| wanted(thread, name)).expect("`ALL` has every thread")
}

pub fn expect<T: Thread>(expect: Expect<T>) {
    let expect = expect.map(|wanted| find(|thread: T, _| thread == wanted).1);
    session::with(|session| {
        let Ledger { expectations, stage, .. } = session.ledger;
        if let Some(known) = expectations.iter_mut().find(|known| known.expect == expect) {
            // Each case of a property repeats the call, and the last case is no special one.
            known.is_met &= *stage != Stage::Test;
        } else if expectations.push(Expectation { expect, is_met: false }).is_err() {
            session.ledger.fail(format_args!("more than {MAX_EXPECTED} expectations in one test"));
        }
    });
}

pub fn take<T: Thread>() -> Taken<T> {
    let taken = session::with(|session| core::mem::take(&mut session.ledger.record().violations));
    let rename = |wanted| find(|_, name| name == wanted).0;
    Taken {
        kept: taken.kept.iter().map(|violation| violation.map(rename)).collect(),
        count: taken.count,
    }
}

pub fn set_gumbo(on: bool) {
    session::with(|session| {
        session.observer.on.gumbo = on && session.observer.live.gumbo;
        session.ledger.gaps.gumbo.was_switched_off |= !on;
        if on && !session.observer.live.gumbo {
            session.refuse_switch("GUMBO", "GUMBO_CHECKS");
        }
    });
}

pub fn set_sysverif(on: bool) {
    session::with(|session| {
        session.observer.on.sysverif = on && session.observer.live.sysverif;
        session.ledger.gaps.sysverif.was_switched_off |= !on;
        if on && !session.observer.live.sysverif {
            session.refuse_switch("system-verification", "SYSVERIF_CHECKS");
        }
    });
}

pub fn any_live() -> bool {
    session::with(|session| session.observer.live.any())
}

impl session::Session {
    fn refuse_switch(&mut self, layer: &str, variable: &str) {
        self.ledger.fail(format_args!(
            "the {layer} checks are off for this build ({variable}=off); a test cannot turn them back on"
        ));
    }
}
