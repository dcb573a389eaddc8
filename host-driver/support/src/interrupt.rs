//! What Ctrl-C and SIGTERM do: a command ends with a verdict, and leaves nothing behind.
//!
//! While a target runs, a signal only ends the boot, so that the results so far are reported and a
//! board is switched off. At any other time a thread of this module ends the process.

use std::ffi::c_int;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock};
use std::{fs, io, process, thread};

use hyperstep_verdict::Verdict;
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::{Handle, Signals};

use crate::inputs::locked;
use crate::printer::Printer;

/// A signal has asked the command to stop. Its exit status is that of a run that cannot be trusted.
#[derive(Debug, miette::Diagnostic, thiserror::Error)]
#[error("the run was interrupted")]
pub struct Interrupted;

/// Catches signals, once it is asked to. A clone shares its state.
#[derive(Clone)]
pub struct Interrupt(Arc<State>);

#[derive(Default)]
struct State {
    printer: Printer,
    is_raised: Arc<AtomicBool>,
    /// Whether a wait has seen the signal, so that the command is on its way to a verdict.
    is_heeded: AtomicBool,
    /// Whether a command has begun and has yet to give its verdict.
    owes_verdict: AtomicBool,
    deferrals: AtomicUsize,
    /// The folders to remove if a signal ends the process.
    leftovers: Mutex<Vec<PathBuf>>,
    /// Adds signals to those that the responding thread gets.
    responder: OnceLock<Handle>,
    catches_stops: OnceLock<()>,
    catches_hangups: OnceLock<()>,
}

impl Interrupt {
    pub(crate) fn new(printer: Printer) -> Self {
        Self(Arc::new(State { printer, ..State::default() }))
    }

    /// Does a command that ends in a verdict, and gives one in its place if it is interrupted.
    pub fn owing_verdict<T>(&self, command: impl FnOnce() -> T) -> T {
        self.0.catches_stops.get_or_init(|| self.catch([SIGINT, SIGTERM]));
        self.0.owes_verdict.store(true, SeqCst);
        let result = command();
        self.0.owes_verdict.store(false, SeqCst);
        result
    }

    /// Also catches SIGHUP and SIGQUIT, since a board must be switched off when the terminal goes.
    /// Other runs leave SIGHUP to `nohup`.
    pub fn catch_hangups(&self) {
        self.0.catches_hangups.get_or_init(|| self.catch([SIGHUP, SIGQUIT]));
    }

    /// Until the result is dropped a signal ends nothing, so each wait must call
    /// [`check`](Self::check).
    pub fn defer(&self) -> Deferral {
        self.0.deferrals.fetch_add(1, SeqCst);
        Deferral(self.clone())
    }

    /// Fails once a signal has come.
    pub fn check(&self) -> Result<(), Interrupted> {
        if self.0.is_raised.load(SeqCst) {
            self.0.is_heeded.store(true, SeqCst);
            return Err(Interrupted);
        }
        Ok(())
    }

    /// Has a folder removed if a signal ends the process.
    pub(crate) fn add_leftover(&self, folder: &Path) {
        locked(&self.0.leftovers).push(folder.to_owned());
    }

    pub(crate) fn forget_leftover(&self, folder: &Path) {
        locked(&self.0.leftovers).retain(|other| other != folder);
    }

    fn catch(&self, signals: [c_int; 2]) {
        let responder = self.0.responder.get_or_init(|| {
            let mut signals = Signals::new::<_, c_int>([]).expect("a pipe can be made");
            let (handle, state) = (signals.handle(), Arc::clone(&self.0));
            thread::spawn(move || signals.forever().for_each(|signal| state.respond(signal)));
            handle
        });
        for signal in signals {
            // The handler itself sets the flag, so it is set before a child's death is seen.
            let flag = Arc::clone(&self.0.is_raised);
            signal_hook::flag::register(signal, flag).expect("it can be caught");
            responder.add_signal(signal).expect("it can be caught");
        }
    }
}

/// See [`Interrupt::defer`].
pub struct Deferral(Interrupt);

impl Drop for Deferral {
    fn drop(&mut self) {
        self.0.0.deferrals.fetch_sub(1, SeqCst);
    }
}

impl State {
    fn respond(&self, signal: c_int) {
        if self.deferrals.load(SeqCst) > 0 || self.is_heeded.load(SeqCst) {
            return;
        }
        // No other thread may report the death of its child as a failed build.
        let _streams = (io::stdout().lock(), io::stderr().lock());
        kill_descendants(process::id());
        locked(&self.leftovers).iter().for_each(|folder| _ = fs::remove_dir_all(folder));
        if self.owes_verdict.load(SeqCst) {
            let verdict = Verdict::untrusted(&Interrupted.to_string());
            self.printer.abandon(&verdict);
            process::exit(verdict.status().code().into());
        }
        _ = signal_hook::low_level::emulate_default_handler(signal);
    }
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
