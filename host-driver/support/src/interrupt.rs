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

/// The handling of signals. It catches none until a method asks for that. Clones share their state.
#[derive(Clone)]
pub struct Interrupt(Arc<State>);

#[derive(Default)]
struct State {
    printer: Printer,
    is_raised: Arc<AtomicBool>,
    /// Whether `check` has reported the signal, so that the command will give its own verdict.
    is_noticed: AtomicBool,
    /// Whether a command has begun and has yet to give its verdict.
    owes_verdict: AtomicBool,
    /// The number of live [`Deferral`]s.
    deferrals: AtomicUsize,
    /// The folders to remove if a signal ends the process.
    scratch_folders: Mutex<Vec<PathBuf>>,
    /// The handle of the thread that responds to signals, through which more signals are added.
    responder: OnceLock<Handle>,
    catches_stops: OnceLock<()>,
    catches_hangups: OnceLock<()>,
}

impl Interrupt {
    pub(crate) fn new(printer: Printer) -> Self {
        Self(Arc::new(State { printer, ..State::default() }))
    }

    /// Runs `command`, which must end in a verdict. If a signal ends the process meanwhile, a
    /// verdict that says so is printed in its place.
    pub fn with_verdict_on_signal<T>(&self, command: impl FnOnce() -> T) -> T {
        self.0.catches_stops.get_or_init(|| self.catch([SIGINT, SIGTERM]));
        self.0.owes_verdict.store(true, SeqCst);
        let result = command();
        self.0.owes_verdict.store(false, SeqCst);
        result
    }

    /// Also catches SIGHUP and SIGQUIT, since a lab's board must be switched off even if the
    /// terminal closes. Other runs do not call this, so that `nohup` works for them.
    pub fn catch_hangups(&self) {
        self.0.catches_hangups.get_or_init(|| self.catch([SIGHUP, SIGQUIT]));
    }

    /// Keeps signals from ending the process until the result is dropped. Meanwhile, every loop
    /// that waits must call [`check`](Self::check).
    pub fn defer(&self) -> Deferral {
        self.0.deferrals.fetch_add(1, SeqCst);
        Deferral(self.clone())
    }

    /// Fails once a signal has come.
    pub fn check(&self) -> Result<(), Interrupted> {
        if self.0.is_raised.load(SeqCst) {
            self.0.is_noticed.store(true, SeqCst);
            return Err(Interrupted);
        }
        Ok(())
    }

    /// Registers a folder to be removed if a signal ends the process.
    pub(crate) fn add_scratch_folder(&self, folder: &Path) {
        locked(&self.0.scratch_folders).push(folder.to_owned());
    }

    pub(crate) fn forget_scratch_folder(&self, folder: &Path) {
        locked(&self.0.scratch_folders).retain(|other| other != folder);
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
        if self.deferrals.load(SeqCst) > 0 || self.is_noticed.load(SeqCst) {
            return;
        }
        // Holding both streams keeps other threads from reporting a killed child as a failed build.
        let _streams = (io::stdout().lock(), io::stderr().lock());
        kill_descendants(process::id());
        locked(&self.scratch_folders).iter().for_each(|folder| _ = fs::remove_dir_all(folder));
        if self.owes_verdict.load(SeqCst) {
            let verdict = Verdict::untrusted(&Interrupted.to_string());
            self.printer.interrupted(&verdict);
            process::exit(verdict.status().code().into());
        }
        _ = signal_hook::low_level::emulate_default_handler(signal);
    }
}

/// Kills the children of `parent`, and theirs. A compiler or solver would otherwise run on after a
/// signal that was sent to the driver alone. This works only on Linux, whose `/proc` lists
/// children.
fn kill_descendants(parent: u32) {
    let threads = fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten();
    let lists =
        threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok());
    let children = String::from_iter(lists);
    for child in children.split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?)) {
        // Stop the child first, so that it cannot start more processes while its own are killed.
        _ = kill_process(child, Signal::STOP);
        kill_descendants(child.as_raw_pid().unsigned_abs());
        _ = kill_process(child, Signal::KILL);
    }
}
