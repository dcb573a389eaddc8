//! Drives an observer as the controller does, and keeps what it reports.

use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::{fmt, mem, ptr};

use hyperstep_board::map;
use hyperstep_observers::table::{Clause, Connection, System, Thread};
use hyperstep_observers::{Admission, Layers, Name, Observer, Reporter, Violation};
use hyperstep_protocol as protocol;

pub const BOTH: Layers = Layers { gumbo: true, sysverif: true };
pub const GUMBO: Layers = Layers { gumbo: true, sysverif: false };
pub const SYSVERIF: Layers = Layers { gumbo: false, sysverif: true };
pub const NEITHER: Layers = Layers { gumbo: false, sysverif: false };

pub const NOTHING: [&str; 0] = [];

#[derive(Default)]
pub struct Log {
    pub violations: Vec<Violation<Name>>,
    pub expects_violations: bool,
    headlines: Vec<String>,
    notes: Vec<String>,
    pub facts: Vec<String>,
}

impl Reporter for Log {
    fn violation(&mut self, violation: Violation<Name>, what: protocol::Violation<'_>) -> bool {
        self.violations.push(violation);
        self.headlines.push(what.to_string());
        !self.expects_violations
    }

    fn note(&mut self, note: fmt::Arguments<'_>) {
        self.notes.push(note.to_string());
    }

    fn data(&mut self, data: protocol::Data<'_>) {
        self.facts.push(data.to_string());
    }

    fn allowed(&mut self, invariant: &'static Clause, how: fmt::Arguments<'_>) {
        self.notes.push(format!("allowed {}: {how}", invariant.name));
    }
}

pub struct Rig {
    pub observer: Observer,
    pub log: Log,
    pub hp: u32,
    _counters: MutexGuard<'static, ()>,
}

impl Rig {
    /// The system, not yet booted, with these layers live and on.
    pub fn new(system: System, layers: Layers) -> Self {
        let observer = Observer { system: Box::leak(Box::new(system)), live: layers, on: layers };
        Self { observer, log: Log::default(), hp: 0, _counters: claim_counters() }
    }

    /// The system after its boot, whose reports are dropped.
    pub fn booted(system: System, layers: Layers) -> Self {
        let mut rig = Self::new(system, layers);
        rig.observer.boot(&mut Log::default());
        rig.hp = 1;
        rig
    }

    pub fn boot(&mut self) {
        self.observer.boot(&mut self.log);
    }

    pub fn thread(&self, index: usize) -> &'static Thread {
        &self.observer.system.threads[index]
    }

    /// Passes a thread's slot, in which `compute` runs if the thread is admitted.
    pub fn dispatch(&mut self, index: usize, compute: impl FnOnce(&Thread)) -> Admission {
        let mut slots = self.observer.system.slots.iter();
        let slot = slots.position(|slot| slot.thread == Some(index)).unwrap() as u32;
        let admission = self.observer.admit(index, self.hp, slot, &mut self.log);
        if admission == Admission::Dispatch {
            compute(self.thread(index));
            self.observer.complete(index, self.hp, slot, &mut self.log);
        }
        admission
    }

    /// The same for a thread that does nothing.
    pub fn pass(&mut self, index: usize) -> Admission {
        self.dispatch(index, |_| {})
    }

    pub fn overrun(&mut self, index: usize) {
        self.observer.overran(index, self.hp, &mut self.log);
    }

    pub fn inject(&mut self, connection: &Connection, value: i8, before_slot: u32) {
        connection.inspector.queue.put(&value);
        self.observer.injected(connection, self.hp, before_slot, &mut self.log);
    }

    /// Takes the wording of each violation so far.
    pub fn violations(&mut self) -> Vec<String> {
        mem::take(&mut self.log.headlines)
    }

    /// Takes the notes so far.
    pub fn notes(&mut self) -> Vec<String> {
        mem::take(&mut self.log.notes)
    }
}

/// Gives one test at a time the coverage counters, zeroed, at their fixed address.
#[expect(unsafe_code, reason = "no board maps the counters in a test process")]
fn claim_counters() -> MutexGuard<'static, ()> {
    static MAPPED: Once = Once::new();
    static TURN: Mutex<()> = Mutex::new(());
    MAPPED.call_once(|| {
        let wanted = ptr::without_provenance_mut(map::COVERAGE.address());
        let (access, flags) =
            (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        // SAFETY: without `MAP_FIXED` the address is a hint, so no mapping is replaced.
        let given = unsafe { libc::mmap(wanted, map::COVERAGE.size(), access, flags, -1, 0) };
        assert_eq!(given.expose_provenance(), wanted.addr(), "the counters' address is taken");
    });
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    // No test has more counters than this.
    map::COVERAGE.part(0, 256).bytes().iter().for_each(|byte| byte.set(0));
    turn
}
