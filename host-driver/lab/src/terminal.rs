//! A board's line, with what was seen on it, and waits that say what went wrong.

use std::fs::File;
use std::io::Write;
use std::time::{Duration, Instant};

use hyperstep_protocol::LogLine;
use hyperstep_support::Interrupt;
use miette::{IntoDiagnostic, Report, Result, miette};

use crate::config::LabBoard;
use crate::job::Job;
use crate::line::Line;
use crate::screen::Screen;

/// The longest that `drain` reads from a board that never stops printing.
const DRAIN: Duration = Duration::from_secs(1);
/// After this much silence, a prompt is waiting for input.
const SETTLED: Duration = Duration::from_secs(1);
/// The most bytes that are buffered for the runner.
const MAX_BUFFERED: usize = 64 << 20;

pub struct Terminal<'a> {
    pub board: &'a LabBoard,
    pub line: Line,
    pub screen: Screen,
    /// The whole line of U-Boot's prompt, once U-Boot has answered a key with it.
    pub prompt: Option<String>,
    log: File,
    last_heard: Instant,
    /// When the image was started. What the board printed before says nothing of how that went.
    started: Instant,
    /// The bytes that the runner has yet to take. `None` until the image may be running.
    buffered: Option<Vec<u8>>,
}

impl<'a> Terminal<'a> {
    pub fn open(board: &'a LabBoard, log: &File, interrupt: &Interrupt) -> Result<Self> {
        Ok(Self {
            board,
            line: Line::open(&board.port, board.baud(), interrupt)?,
            screen: Screen::default(),
            log: log.try_clone().into_diagnostic()?,
            prompt: None,
            last_heard: Instant::now(),
            started: Instant::now(),
            buffered: None,
        })
    }

    /// Reads for a moment, and returns the lines that were completed.
    pub fn listen(&mut self) -> Result<Vec<String>> {
        let bytes = self.line.read().map_err(|error| self.failure(error))?;
        self.feed(&bytes)
    }

    /// Handles bytes from the board, and returns the lines that they complete. They are buffered
    /// for the runner if the image may be running, and logged if not.
    pub fn feed(&mut self, bytes: &[u8]) -> Result<Vec<String>> {
        if !bytes.is_empty() {
            self.last_heard = Instant::now();
        }
        let lines = self.screen.push(bytes);
        match &mut self.buffered {
            Some(buffered) if buffered.len() > MAX_BUFFERED => {
                return Err(self.failure("the console floods"));
            }
            Some(buffered) => buffered.extend(bytes),
            None => lines.iter().for_each(|line| self.log_line(line)),
        }
        Ok(lines)
    }

    /// Logs a line that is not the image's. The `LOG` prefix keeps the results of an earlier boot
    /// from counting if the log is judged again.
    fn log_line(&mut self, line: &str) {
        _ = writeln!(self.log, "{}", LogLine { source: &self.board.name, text: line });
    }

    /// Reads until the board is quiet, and clears the screen.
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
            self.feed(b"\n")?;
        }
        self.screen = Screen::default();
        Ok(())
    }

    /// From now on, buffers what arrives for the runner, rather than logging it.
    pub fn start_buffering(&mut self) {
        self.buffered.get_or_insert_default();
    }

    pub fn take_buffered(&mut self) -> Vec<u8> {
        self.buffered.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Reads the console until `job` has succeeded. Returns the lines that arrived, if the terminal
    /// is buffering.
    pub fn wait_for(&mut self, mut job: Job) -> Result<Vec<String>> {
        let mut lines = Vec::new();
        while !job.is_done()? {
            lines.extend(self.listen()?.into_iter().filter(|_| self.buffered.is_some()));
        }
        Ok(lines)
    }

    /// Types with a pause after each byte, since U-Boot polls its UART and loses what overruns the
    /// FIFO.
    pub fn type_slowly(&mut self, text: &str) -> Result<()> {
        for byte in text.bytes() {
            self.line.write(&[byte]).map_err(|error| self.failure(error))?;
            std::thread::sleep(self.board.pace());
        }
        Ok(())
    }

    /// Until the prompt is known, any line that ends like one counts.
    pub fn is_at_prompt(&self) -> bool {
        match &self.prompt {
            Some(prompt) => self.screen.unfinished() == *prompt,
            None => self.prompt_before("").is_some(),
        }
    }

    /// The unfinished line without the `typed` text at its end, if it then ends like a prompt.
    pub fn prompt_before(&self, typed: &str) -> Option<String> {
        self.board.prompts().iter().find_map(|end| self.screen.prompt_before(typed, end))
    }

    /// Notes that the load is over, and that the image should now run.
    pub fn mark_start(&mut self) {
        self.started = Instant::now();
    }

    /// Whether U-Boot has shown its prompt since the image was started, and waits there.
    pub fn is_stuck_at_prompt(&self) -> bool {
        self.last_heard > self.started && self.last_heard.elapsed() > SETTLED && self.is_at_prompt()
    }

    pub fn failure(&self, cause: impl std::fmt::Display) -> Report {
        miette!("{cause}; {}", self.screen.last_lines())
    }

    /// Fails if the wait for `what`, which started at `began`, has passed `limit`. The error starts
    /// with the likely cause, if one is known.
    pub fn check_timeout(&self, what: &str, began: Instant, limit: Duration) -> Result<()> {
        if began.elapsed() < limit {
            return Ok(());
        }
        let garbage = || {
            let baud = self.board.baud();
            format!("the console shows garbage, so the baud rate {baud} is probably wrong")
        };
        let cause = self.line.why_closed().or_else(|| self.screen.is_garbled().then(garbage));
        let cause = cause.map(|cause| cause + ": ").unwrap_or_default();
        Err(self.failure(format_args!("{cause}waited {} s for {what}", limit.as_secs())))
    }
}

impl Drop for Terminal<'_> {
    /// Logs the buffered bytes that the runner never took.
    fn drop(&mut self) {
        let buffered = self.take_buffered();
        String::from_utf8_lossy(&buffered).lines().for_each(|line| self.log_line(line));
    }
}
