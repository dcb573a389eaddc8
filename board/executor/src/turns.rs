//! Gives the turn to the unit that the scheduler names.

use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, compiler_fence};

use hyperstep_board::Unit;
use hyperstep_board::float::Mode;
use hyperstep_scheduler::{Cause, Site};

use crate::context::{self, Context};
use crate::{board, fatal, image};

const NOBODY: u32 = u32::MAX;

static EXECUTOR: Context = Context::new();
static UNITS: [Context; Unit::MAX] = [const { Context::new() }; Unit::MAX];
/// The unit that is to run next.
static NEXT: AtomicU32 = AtomicU32::new(NOBODY);
/// The unit whose stack is in use, which is to blame for a fault.
static RUNNING: AtomicU32 = AtomicU32::new(NOBODY);
/// Whether a tick may call the scheduler at once. It is false in the executor and during a switch.
static PREEMPTIBLE: AtomicBool = AtomicBool::new(false);
static TICK_IS_PENDING: AtomicBool = AtomicBool::new(false);
/// The `pc`, `caller` and `frame` of the interrupted unit.
static SITE: [AtomicU64; 3] = [const { AtomicU64::new(0) }; 3];

unsafe extern "C" {
    safe fn scheduler_boot();
    safe fn scheduler_yielded(unit: u32);
    safe fn scheduler_faulted(unit: u32, cause: Cause, address: u64);
    safe fn scheduler_tick();
}

/// Where a signal or exception handler returns to if the unit was halted: a function, and its
/// argument.
#[derive(Clone, Copy)]
pub struct Escape {
    pub pc: usize,
    pub argument: usize,
}

/// Runs units until the scheduler names none.
pub fn run() -> ! {
    board::write(b"HYPERSTEP|BOOT\n");
    scheduler_boot();
    loop {
        if take(&TICK_IS_PENDING) {
            scheduler_tick();
        }
        let unit = NEXT.load(Relaxed);
        if unit == NOBODY {
            board::exit(true);
        }
        NEXT.store(NOBODY, Relaxed);
        RUNNING.store(unit, Relaxed);
        // SAFETY: the scheduler names only a unit that it has just started or that has yielded.
        unsafe { context::switch(&EXECUTOR, &UNITS[unit as usize]) };
        if RUNNING.load(Relaxed) == unit {
            RUNNING.store(NOBODY, Relaxed);
            scheduler_yielded(unit);
        }
    }
}

/// Clears a flag and returns its old value, more cheaply than a swap. A tick between the load and
/// the store merges with the one that is pending.
fn take(flag: &AtomicBool) -> bool {
    let set = flag.load(Relaxed);
    if set {
        flag.store(false, Relaxed);
    }
    set
}

fn set_preemptible(preemptible: bool) {
    compiler_fence(core::sync::atomic::Ordering::SeqCst);
    PREEMPTIBLE.store(preemptible, Relaxed);
    compiler_fence(core::sync::atomic::Ordering::SeqCst);
}

/// The unit whose stack is in use.
pub fn running() -> Option<Unit> {
    let unit = RUNNING.load(Relaxed);
    (unit != NOBODY).then(|| Unit::numbered(unit as usize))
}

extern "C" fn enter() -> ! {
    let unit = running().expect("only `run` resumes a unit");
    Mode::DEFAULT.set();
    set_preemptible(true);
    (image::entry(unit).main)()
}

/// Lets the scheduler act on an interrupted unit, and says where to go if it halted that unit.
fn interrupt(site: Site, event: impl FnOnce()) -> Option<Escape> {
    for (kept, value) in SITE.iter().zip([site.pc, site.caller, site.frame]) {
        kept.store(value, Relaxed);
    }
    event();
    running().is_none().then(|| {
        set_preemptible(false);
        Escape {
            pc: context::resume as *const () as usize,
            argument: (&raw const EXECUTOR).expose_provenance(),
        }
    })
}

pub fn on_tick(site: Site) -> Option<Escape> {
    if PREEMPTIBLE.load(Relaxed) {
        return interrupt(site, || scheduler_tick());
    }
    TICK_IS_PENDING.store(true, Relaxed);
    None
}

pub fn on_fault(cause: Cause, site: Site) -> Escape {
    running()
        .and_then(|unit| {
            let unit = unit.number() as u32;
            interrupt(site, || scheduler_faulted(unit, cause, site.address))
        })
        .unwrap_or_else(|| fatal(format_args!("a fault outside every unit: {site:x?}")))
}

#[unsafe(no_mangle)]
extern "C" fn hyperstep_yield() {
    set_preemptible(false);
    // Each unit keeps its own floating-point mode, as a seL4 domain does.
    let mode = Mode::current();
    // SAFETY: `run` suspended itself to resume this unit.
    unsafe { context::switch(&UNITS[RUNNING.load(Relaxed) as usize], &EXECUTOR) };
    mode.set();
    set_preemptible(true);
}

#[unsafe(no_mangle)]
extern "C" fn platform_wake(unit: u32) {
    NEXT.store(unit, Relaxed);
}

#[unsafe(no_mangle)]
extern "C" fn platform_start(unit: u32) {
    UNITS[unit as usize].prepare(Unit::numbered(unit as usize).stack().end, enter);
    platform_wake(unit);
}

#[unsafe(no_mangle)]
extern "C" fn platform_halt(unit: u32, site: &mut Site) {
    if RUNNING.load(Relaxed) == unit {
        RUNNING.store(NOBODY, Relaxed);
        [site.pc, site.caller, site.frame] = SITE.each_ref().map(|kept| kept.load(Relaxed));
    }
}
