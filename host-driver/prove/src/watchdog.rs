//! Ends a proof whose own work takes too long.
//!
//! Parsing, symbolic execution and the building of terms can all grow without bound, partly in
//! libraries. So they do not watch the clock themselves: another thread does.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{panic, thread};

use hyperstep_prover::Limits;
use miette::{Result, bail};

const POLL: Duration = Duration::from_millis(100);
/// As much as a main thread has. Reading a model recurses.
const STACK_BYTES: usize = 8 << 20;

/// Does `work`, unless one of its tasks is overdue. Then it is left running, and the process must end.
pub fn watch<T: Send + 'static>(
    limits: &Limits,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = mpsc::channel();
    let builder = thread::Builder::new().stack_size(STACK_BYTES);
    let worker = builder.spawn(move || _ = sender.send(work())).expect("a thread can be started");
    loop {
        match receiver.recv_timeout(POLL) {
            Ok(result) => return Ok(result),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                panic::resume_unwind(worker.join().expect_err("it sent nothing"))
            }
        }
        if let Some(what) = limits.overdue() {
            bail!(help = "simplify it, or raise --timeout", "{what}");
        }
    }
}
