//! A child process as a console. It cannot outlive the driver, however the driver ends.

use std::env;
use std::io::{Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::{self, Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use hyperstep_support::files::FileContext;
use miette::{IntoDiagnostic, Result, miette};

use crate::station::{Console, Received};

/// The driver starts a child by running itself with this first argument. See
/// `become_child_if_asked`.
const BECOME: &str = "--become-child-of";

/// If the driver was started with `--become-child-of`, asks the kernel to kill this process when
/// its parent dies, and then execs the real child. Otherwise it returns at once. Making that
/// request between `fork` and `exec` would need `unsafe`.
pub fn become_child_if_asked() {
    let mut args = env::args_os().skip(1);
    let (Some(BECOME), Some(parent), Some(program)) =
        (args.next().as_ref().and_then(|arg| arg.to_str()), args.next(), args.next())
    else {
        return;
    };
    #[cfg(target_os = "linux")]
    rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))
        .expect("SIGKILL is a signal");
    // The parent may have died before the request.
    if parent == *std::os::unix::process::parent_id().to_string() {
        let error = Command::new(&program).args(args).exec();
        eprintln!("cannot run {}: {error}", program.display());
    }
    process::exit(127);
}

pub struct Process {
    name: String,
    /// When the process started, if it runs under a debugger. All its time then counts as starved,
    /// so that no deadline passes.
    debugged: Option<Instant>,
    child: Child,
    chunks: Receiver<Vec<u8>>,
    errors: std::fs::File,
}

impl Process {
    /// Starts the child. On Linux it is killed when the calling thread ends, so that thread must
    /// outlive the boot.
    pub fn start(command: &Command, name: String, is_debugged: bool) -> Result<Self> {
        let errors = tempfile::tempfile().into_diagnostic()?;
        let driver = env::current_exe().into_diagnostic()?;
        let mut child = Command::new(&driver)
            .args([BECOME, &process::id().to_string()])
            .arg(command.get_program())
            .args(command.get_args())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(errors.try_clone().into_diagnostic()?)
            .spawn()
            .about("run", &driver)?;
        let mut output = child.stdout.take().expect("it is piped");
        let (sender, chunks) = mpsc::sync_channel(64);
        std::thread::spawn(move || {
            let mut chunk = vec![0; 64 * 1024];
            while let Ok(len @ 1..) = output.read(&mut chunk)
                && sender.send(chunk[..len].to_vec()).is_ok()
            {}
        });
        Ok(Self { name, debugged: is_debugged.then(Instant::now), child, chunks, errors })
    }

    fn ending(&mut self) -> Received {
        let status = self.child.wait();
        let mut errors = Vec::new();
        _ = self.errors.rewind().and_then(|()| self.errors.read_to_end(&mut errors));
        let errors = String::from_utf8_lossy(&errors);
        let last_words = errors.lines().last().map(|line| format!(": {line}")).unwrap_or_default();
        let is_clean = status.as_ref().is_ok_and(|status| status.success());
        let status = status.map_or_else(|error| error.to_string(), |status| status.to_string());
        Received::End { is_clean, cause: format!("{} ended ({status}){last_words}", self.name) }
    }
}

impl Console for Process {
    fn receive(&mut self, deadline: Instant) -> Received {
        match self.chunks.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(bytes) => Received::Bytes(bytes),
            Err(RecvTimeoutError::Timeout) => Received::Nothing,
            Err(RecvTimeoutError::Disconnected) => self.ending(),
        }
    }

    fn send(&mut self, text: &str) -> Result<()> {
        let input = self.child.stdin.as_mut().ok_or_else(|| miette!("{} has ended", self.name))?;
        input.write_all(text.as_bytes()).map_err(|_| miette!("{} has ended", self.name))
    }

    /// Linux counts the nanoseconds that a process has spent waiting for a processor.
    fn time_starved(&self) -> Duration {
        if let Some(started) = self.debugged {
            return started.elapsed();
        }
        let counts = std::fs::read_to_string(format!("/proc/{}/schedstat", self.child.id()));
        let waited = counts.ok().and_then(|counts| counts.split(' ').nth(1)?.parse().ok());
        Duration::from_nanos(waited.unwrap_or(0))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
