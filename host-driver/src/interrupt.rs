//! What Ctrl-C and SIGTERM do: a command ends with a verdict, and leaves nothing behind.
//!
//! While a target runs, a signal only ends the boot, so that the results so far are reported and a
//! board is switched off. At any other time a thread of this module ends the process.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Once};
use std::{fs, io, process, thread};

use hyperstep_verdict::Verdict;
use miette::{Result, bail};
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::{Handle, Signals};

use crate::{output, scratch};

const CAUSE: &str = "the run was interrupted";

static IS_RAISED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
/// Whether a wait has seen the signal, so that the command is on its way to a verdict.
static IS_HEEDED: AtomicBool = AtomicBool::new(false);
/// Whether a command has begun and has yet to give its verdict.
static OWES_VERDICT: AtomicBool = AtomicBool::new(false);
static DEFERRALS: AtomicUsize = AtomicUsize::new(0);

static CAUGHT: LazyLock<Handle> = LazyLock::new(|| {
    let mut signals = Signals::new::<_, c_int>([]).expect("a pipe can be made");
    let handle = signals.handle();
    thread::spawn(move || signals.forever().for_each(respond));
    handle
});

fn catch(signals: [c_int; 2]) {
    for signal in signals {
        // The handler itself sets the flag, so it is set before a child's death is seen.
        signal_hook::flag::register(signal, Arc::clone(&IS_RAISED)).expect("it can be caught");
        CAUGHT.add_signal(signal).expect("it can be caught");
    }
}

/// Does a command that ends in a verdict, and gives one in its place if it is interrupted.
pub fn owing_verdict<T>(command: impl FnOnce() -> T) -> T {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| catch([SIGINT, SIGTERM]));
    OWES_VERDICT.store(true, Ordering::SeqCst);
    let result = command();
    OWES_VERDICT.store(false, Ordering::SeqCst);
    result
}

/// A board must be switched off when the terminal goes, too. Other runs leave SIGHUP to `nohup`.
pub fn catch_hangups() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| catch([SIGHUP, SIGQUIT]));
}

/// While one is held a signal ends nothing, so each of its holder's waits must call [`check`].
pub struct Deferral(());

impl Deferral {
    pub fn begin() -> Self {
        DEFERRALS.fetch_add(1, Ordering::SeqCst);
        Self(())
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        DEFERRALS.fetch_sub(1, Ordering::SeqCst);
    }
}

/// Fails once a signal has come.
pub fn check() -> Result<()> {
    if IS_RAISED.load(Ordering::SeqCst) {
        IS_HEEDED.store(true, Ordering::SeqCst);
        bail!(CAUSE);
    }
    Ok(())
}

fn respond(signal: c_int) {
    if DEFERRALS.load(Ordering::SeqCst) > 0 || IS_HEEDED.load(Ordering::SeqCst) {
        return;
    }
    // No other thread may report the death of its child as a failed build.
    let _streams = (io::stdout().lock(), io::stderr().lock());
    kill_descendants(process::id());
    scratch::remove_all();
    if OWES_VERDICT.load(Ordering::SeqCst) {
        let verdict = Verdict::untrusted(CAUSE);
        output::abandon(&verdict);
        process::exit(verdict.status().code().into());
    }
    _ = signal_hook::low_level::emulate_default_handler(signal);
}

/// A compiler or solver would otherwise run on after a signal that came to the driver alone.
/// Only Linux lists a process's children.
fn kill_descendants(parent: u32) {
    let threads = fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten();
    let lists =
        threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok());
    let children = String::from_iter(lists);
    for child in children.split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?)) {
        // One that is stopped starts no more.
        _ = kill_process(child, Signal::STOP);
        kill_descendants(child.as_raw_pid().unsigned_abs());
        _ = kill_process(child, Signal::KILL);
    }
}
