//! A Z3 process that speaks SMT-LIB.
//!
//! Only the single word `unsat` is a proof. After anything unexpected the process is replaced.

mod sexp;

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use hyperstep_term::{Script, Term};

pub use sexp::Sexp;

use crate::Limits;

const END: &str = "hyperstep-end";
/// How long past its own limit the solver may take to say that it gave up.
const GRACE: Duration = Duration::from_secs(2);

/// What the solver made of some assertions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// They cannot all hold.
    Unsat,
    /// They can, and these are the values of the terms that were asked for.
    Sat(Vec<Sexp>),
    /// It could not tell, for this reason.
    Unknown(String),
}

/// A solver that did not work.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It could not be started.
    #[error("cannot run the solver {}", .0.display())]
    Start(PathBuf, #[source] std::io::Error),
    /// It ended in the middle of a query.
    #[error("the solver stopped without an answer ({0})")]
    Crashed(String),
    /// It ignored its time limit.
    #[error("the solver gave no answer within its time limit of {0:?}, and was stopped")]
    Hung(Duration),
    /// It printed something else than an answer.
    #[error("the solver's reply is no answer: {0:?}")]
    Garbage(String),
}

/// A solver. Its process starts with the first query, and ends when this is dropped.
pub struct Solver {
    program: PathBuf,
    limits: Limits,
    process: Option<Process>,
}

impl Solver {
    /// A solver that gives each query at most what `limits` allow.
    pub fn new(program: &Path, limits: Limits) -> Self {
        Self { program: program.to_owned(), limits, process: None }
    }

    /// Whether a script's assertions can be satisfied, and if so with what values of the `wanted`
    /// terms. Nothing of one query is left for the next.
    pub fn check(&mut self, mut script: Script, wanted: &[Term]) -> Result<Answer, Error> {
        if let Some(why) = self.limits.spent() {
            return Ok(Answer::Unknown(why));
        }
        let mut process = match self.process.take() {
            Some(process) => process,
            None => Process::start(&self.program, &self.limits)?,
        };
        let wanted = Vec::from_iter(wanted.iter().map(|&term| script.text_of(term)));
        let reply = process.ask(&format!("(push)\n{}\n(check-sat)", script.text()))?;
        let answer = match reply.as_str() {
            "unsat" => Answer::Unsat,
            "sat" => Answer::Sat(process.values(&wanted)?),
            "unknown" => return process.reason().map(Answer::Unknown),
            _ => return Err(garbage(&reply)),
        };
        process.tell("(pop)\n".to_owned());
        // Z3 keeps a recursive definition after `pop`, so such a process is not used again.
        self.process = (!script.has_recursive_definition()).then_some(process);
        Ok(answer)
    }
}

fn garbage(reply: &str) -> Error {
    Error::Garbage(reply.chars().take(300).collect())
}

/// A running Z3. If the driver is killed, Z3 finds its input closed and exits, at the latest when
/// its time limit is up.
struct Process {
    child: Child,
    limit: Duration,
    resources: Option<u32>,
    input: Sender<String>,
    lines: Receiver<String>,
}

impl Process {
    fn start(program: &Path, limits: &Limits) -> Result<Self, Error> {
        let (limit, resources) = (limits.time, limits.resources);
        let mut child = Command::new(program)
            .args(["-smt2", "-in"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map_err(|error| Error::Start(program.to_owned(), error))?;
        let (mut stdin, stdout) = child.stdin.take().zip(child.stdout.take()).expect("piped");
        // Either pipe can block for ever, so neither is touched by the thread that keeps time.
        let (input, texts) = mpsc::channel::<String>();
        thread::spawn(move || texts.iter().try_for_each(|text| stdin.write_all(text.as_bytes())));
        let (sender, lines) = mpsc::sync_channel(1024);
        thread::spawn(move || {
            let mut lines = BufReader::new(stdout).split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
        });
        let process = Self { child, limit, resources, input, lines };
        let millis = limit.as_millis().clamp(1, u128::from(u32::MAX - 1));
        process.tell(format!("(set-option :timeout {millis})\n"));
        process.tell(match resources {
            Some(count) => format!("(set-option :rlimit {count})\n"),
            // The incremental engine starts quickly, and the other is far better at floats. Z3 goes
            // from one to the other by the clock, so a count of resources would not repeat.
            None => "(set-option :combined_solver.solver2_timeout 500)\n".to_owned(),
        });
        Ok(process)
    }

    fn tell(&self, text: String) {
        // A solver that has gone is noticed when its reply is read.
        _ = self.input.send(text);
    }

    fn ask(&mut self, commands: &str) -> Result<String, Error> {
        self.tell(format!("{commands}\n(echo \"{END}\")\n"));
        let (started, mut reply) = (Instant::now(), String::new());
        while let Some(left) = self.limit.saturating_add(GRACE).checked_sub(started.elapsed()) {
            match self.lines.recv_timeout(left) {
                Ok(line) if line.trim().trim_matches('"') == END => {
                    return Ok(reply.trim().to_owned());
                }
                Ok(_) if reply.len() > 1 << 26 => return Err(garbage(&reply)),
                Ok(line) => reply.extend([&line, "\n"]),
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => return Err(Error::Crashed(self.stop())),
            }
        }
        Err(Error::Hung(self.limit))
    }

    fn values(&mut self, terms: &[String]) -> Result<Vec<Sexp>, Error> {
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        let reply = self.ask(&format!("(get-value ({}))", terms.join(" ")))?;
        let values = Sexp::parse(&reply).and_then(|pairs| {
            let pairs = pairs.items().iter();
            pairs.map(|pair| pair.items().get(1).cloned()).collect::<Option<Vec<_>>>()
        });
        values.filter(|values| values.len() == terms.len()).ok_or_else(|| garbage(&reply))
    }

    fn reason(&mut self) -> Result<String, Error> {
        let reply = self.ask("(get-info :reason-unknown)")?;
        Ok(match reply.split('"').nth(1).unwrap_or_default() {
            "canceled" | "max. resource limit exceeded" if let Some(count) = self.resources => {
                format!("its limit of {count} resources or {:?} ran out", self.limit)
            }
            "timeout" | "canceled" => format!("its time limit of {:?} ran out", self.limit),
            "" => "it gave no reason".to_owned(),
            reason => reason.to_owned(),
        })
    }

    fn stop(&mut self) -> String {
        _ = self.child.kill();
        self.child.wait().map_or_else(|error| error.to_string(), |status| status.to_string())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.stop();
    }
}
