//! How long a proof may take.
//!
//! A proof is made of tasks: one condition of a system, one C function, one C thread. Each question
//! to the solver has a limit, and so has each task as a whole.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

/// A task puts no more questions to the solver once it has taken this many times a question's
/// limit.
const ASKING: u32 = 3;
/// A task is overdue once it has taken this many times a question's limit. By then its last
/// question has ended.
const WORKING: u32 = 5;

/// The name and the start of the task that each thread of the prover is doing.
type Tasks = HashMap<ThreadId, (String, Instant)>;

/// The limits of a proof. Its clones share their record of the tasks in progress.
#[derive(Clone)]
pub struct Limits {
    /// The time for one question.
    pub time: Duration,
    /// Z3's count of resources for one question, which does not depend on the machine's speed.
    pub resources: Option<u32>,
    /// The time that the limits of a task are multiples of. A clone with less `time` keeps it.
    unit: Duration,
    tasks: Arc<Mutex<Tasks>>,
}

/// A task in progress. It ends when this is dropped.
#[must_use]
pub struct Task<'a>(&'a Limits);

impl Limits {
    /// These limits for each question.
    pub fn new(time: Duration, resources: Option<u32>) -> Self {
        Self { time, resources, unit: time, tasks: Arc::default() }
    }

    /// Begins a task of the calling thread, which must be doing no other.
    pub fn begin(&self, name: impl ToString) -> Task<'_> {
        self.tasks().insert(thread::current().id(), (name.to_string(), Instant::now()));
        Task(self)
    }

    /// Why the calling thread's task may ask the solver no more, if it may not.
    pub fn spent(&self) -> Option<String> {
        let (tasks, allowed) = (self.tasks(), self.unit * ASKING);
        let (name, start) = tasks.get(&thread::current().id())?;
        (start.elapsed() > allowed).then(|| format!("the {allowed:?} for {name} ran out"))
    }

    /// What has taken too long, if anything has. A task cannot be stopped, so the caller must end
    /// the process.
    pub fn overdue(&self) -> Option<String> {
        let (tasks, allowed) = (self.tasks(), self.unit * WORKING);
        let (name, _) = tasks.values().find(|(_, start)| start.elapsed() > allowed)?;
        Some(format!("the work on {name} took more than {allowed:?}"))
    }

    fn tasks(&self) -> MutexGuard<'_, Tasks> {
        self.tasks.lock().expect("nothing panics while it is held")
    }
}

impl Drop for Task<'_> {
    fn drop(&mut self) {
        self.0.tasks().remove(&thread::current().id());
    }
}
