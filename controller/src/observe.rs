//! What the generated `observe` module calls: expecting and taking violations, and switching checks.

use hyperstep_observers::Name;
pub use hyperstep_observers::{Expect, Kind, Violation};

pub use crate::ledger::MAX_EXPECTED;
pub use crate::record::MAX_RECORDED;
use crate::runtime;
use crate::threads::Layer;

/// The generated enum of the system's threads.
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

/// Declares that the test causes this violation. The violation no longer fails the test, and the
/// test fails if it never occurs.
pub fn expect<T: Thread>(expect: Expect<T>) {
    let expect = expect.map(|wanted| find(|thread: T, _| thread == wanted).1);
    runtime::with(|session| session.ledger.expect(expect));
}

/// Takes the violations so far, which then no longer fail the test or its running case.
pub fn take<T: Thread>() -> Taken<T> {
    let taken = runtime::with(|session| core::mem::take(&mut session.ledger.record().violations));
    let rename = |wanted| find(|_, name| name == wanted).0;
    Taken {
        kept: taken.kept.iter().map(|violation| violation.map(rename)).collect(),
        count: taken.count,
    }
}

/// Switches the checks of threads' contracts, for the rest of the test.
pub fn set_gumbo(on: bool) {
    runtime::with(|session| session.system.checks.switch(Layer::Gumbo, on, session.ledger));
}

/// Switches the system assertions, for the rest of the test.
pub fn set_sysverif(on: bool) {
    runtime::with(|session| session.system.checks.switch(Layer::Sysverif, on, session.ledger));
}

/// Whether the run has any layer of checks, even one that the test has switched off.
pub fn any_live() -> bool {
    runtime::with(|session| session.system.checks.any_live())
}
