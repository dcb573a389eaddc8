//! A board's line, with what was seen on it, and waits that say what went wrong.

use std::fs::File;
use std::io::Write;
use std::time::{Duration, Instant};

use hyperstep_support::Interrupt;
use miette::{IntoDiagnostic, Report, Result, miette};

use crate::config::LabBoard;
use crate::job::Job;
use crate::line::Line;
use crate::screen::Screen;

/// How long a board that never stops talking is drained.
const DRAIN: Duration = Duration::from_secs(1);
/// After this much silence, a prompt is waiting for input.
const SETTLED: Duration = Duration::from_secs(1);
/// The most that is held back for the judge.
const MAX_HELD: usize = 64 << 20;

pub struct Terminal<'a> {
    pub board: &'a LabBoard,
    pub line: Line,
    pub screen: Screen,
    log: File,
    last_heard: Instant,
    /// Once the image may be running, all that came and that the judge has not yet had.
    held: Option<Vec<u8>>,
}

impl<'a> Terminal<'a> {
    pub fn open(board: &'a LabBoard, log: &File, interrupt: &Interrupt) -> Result<Self> {
        Ok(Self {
            board,
            line: Line::open(&board.port, board.baud(), interrupt)?,
            screen: Screen::default(),
            log: log.try_clone().into_diagnostic()?,
            last_heard: Instant::now(),
            held: None,
        })
    }

    /// Reads for a moment, and returns the lines that were completed.
    pub fn listen(&mut self) -> Result<Vec<String>> {
        let bytes = self.line.read().map_err(|error| self.failure(error))?;
        self.show(&bytes)
    }

    pub fn show(&mut self, bytes: &[u8]) -> Result<Vec<String>> {
        if !bytes.is_empty() {
            self.last_heard = Instant::now();
        }
        let lines = self.screen.push(bytes);
        match &mut self.held {
            Some(held) if held.len() > MAX_HELD => return Err(self.failure("the console floods")),
            Some(held) => held.extend(bytes),
            None => lines.iter().for_each(|line| self.note(line)),
        }
        Ok(lines)
    }

    /// The prefix keeps old results in the log from counting when it is judged again.
    fn note(&mut self, line: &str) {
        _ = writeln!(self.log, "LOG  | {}: {line}", self.board.name);
    }

    /// Forgets all that has come so far.
    pub fn drain(&mut self) -> Result<()> {
        let began = Instant::now();
        loop {
            let before = self.last_heard;
            self.listen()?;
            if self.last_heard == before || began.elapsed() > DRAIN {
                break;
            }
        }
        if !self.screen.unfinished().is_empty() {
            self.show(b"\n")?;
        }
        self.screen = Screen::default();
        Ok(())
    }

    /// From here on, what comes is for the judge.
    pub fn hold(&mut self) {
        self.held.get_or_insert_default();
    }

    pub fn take_held(&mut self) -> Vec<u8> {
        self.held.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Listens until a command has succeeded, and returns the lines that came if they are held.
    pub fn attend(&mut self, mut job: Job) -> Result<Vec<String>> {
        let mut lines = Vec::new();
        while !job.is_done()? {
            lines.extend(self.listen()?.into_iter().filter(|_| self.held.is_some()));
        }
        Ok(lines)
    }

    /// U-Boot polls its UART, and loses what overruns the FIFO.
    pub fn type_slowly(&mut self, text: &str) -> Result<()> {
        for byte in text.bytes() {
            self.line.write(&[byte]).map_err(|error| self.failure(error))?;
            std::thread::sleep(self.board.pace());
        }
        Ok(())
    }

    pub fn is_at_prompt(&self) -> bool {
        self.screen.is_at(&self.board.entry.u_boot.prompt)
    }

    pub fn is_stuck_at_prompt(&self) -> bool {
        self.last_heard.elapsed() > SETTLED && self.is_at_prompt()
    }

    pub fn failure(&self, cause: impl std::fmt::Display) -> Report {
        miette!("{cause}; {}", self.screen.last_lines())
    }

    /// Fails once a wait that `began` has passed its limit, with the likeliest cause first.
    pub fn expect(&self, what: &str, began: Instant, limit: Duration) -> Result<()> {
        if began.elapsed() < limit {
            return Ok(());
        }
        let garbage = || {
            let baud = self.board.baud();
            format!("the console shows garbage, so the baud rate {baud} is probably wrong")
        };
        let cause = self.line.trouble().or_else(|| self.screen.is_garbled().then(garbage));
        let cause = cause.map(|cause| cause + ": ").unwrap_or_default();
        Err(self.failure(format_args!("{cause}waited {} s for {what}", limit.as_secs())))
    }
}

impl Drop for Terminal<'_> {
    /// What the judge never had still belongs in the log.
    fn drop(&mut self) {
        let held = self.take_held();
        String::from_utf8_lossy(&held).lines().for_each(|line| self.note(line));
    }
}
