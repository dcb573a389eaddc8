//! Hears what shipped domains print, and passes it to the controller when that asks.

use std::fmt::Write;
use std::mem;

use hyperstep_protocol::relay::{Header, MAX_TEXT, Request};
use hyperstep_protocol::{END, LogLine};
use hyperstep_verdict::{Event, Lines, MAX_LINE};

use crate::station::Console;

/// Starts what Microkit's monitor prints as a domain becomes passive.
const MONITOR_NOTE: &str = "MON|INFO: PD '";

/// What the domains have printed since the controller last asked.
pub struct Relay {
    run: String,
    /// Whether the controller has a console of its own. Otherwise it shares the domains' UART.
    is_private: bool,
    text: String,
    is_cut: bool,
    complaint: Option<String>,
}

/// What is to become of a line.
pub struct Seen {
    /// Whether it is to be judged, which a request or a domain's own complaint is not.
    pub is_for_judge: bool,
    /// Lines to add to the console log.
    pub for_log: String,
}

impl Relay {
    /// For the boot with this ID.
    pub fn new(run: &str, is_private: bool) -> Self {
        Self {
            run: run.to_owned(),
            is_private,
            text: String::new(),
            is_cut: false,
            complaint: None,
        }
    }

    /// Takes in the console's next line, and answers it if it is a request.
    pub fn see(&mut self, line: &str, console: &mut dyn Console) -> Seen {
        let request = Request::parse(line).filter(|request| request.run == self.run);
        let mut seen = Seen { is_for_judge: request.is_none(), for_log: String::new() };
        if !self.is_private {
            match Event::parse(line) {
                _ if line == END => {}
                Event::Other(_) | Event::Boot(_) if request.is_none() => self.hear(line, "\n"),
                Event::Fault(fault) => {
                    self.hear(line, "\n");
                    seen.is_for_judge = !fault.is_domains_own();
                }
                // The controller puts a line break before each of its lines.
                _ => self.text.truncate(self.text.strip_suffix('\n').unwrap_or(&self.text).len()),
            }
        }
        if let Some(Request { number, limit, .. }) = request {
            if let Some(bytes) = limit.and_then(|_| console.take_uart()) {
                seen.for_log = self.hear_uart(&bytes);
            }
            let answer =
                limit.map_or_else(|| answer(number, "", "", false), |it| self.take(number, it));
            // If the target is lost, the next wait for it says how.
            _ = console.send(&answer);
        }
        seen
    }

    /// Takes in bytes that only the UART had, and returns them as log lines.
    fn hear_uart(&mut self, bytes: &[u8]) -> String {
        let (mut lines, mut log) = (Lines::default(), String::new());
        let whole = lines.push(bytes).into_iter().map(|line| (line, "\n"));
        for (text, end) in whole.chain(lines.finish().map(|line| (line, ""))) {
            _ = writeln!(log, "{}", LogLine { source: "console", text: &text });
            self.hear(&text, end);
        }
        log
    }

    fn hear(&mut self, line: &str, end: &str) {
        if matches!(Event::boot_or_fault(line), Some(Event::Fault(fault)) if fault.is_refusal()) {
            // It may follow a line that a domain has left open.
            let start = line.ceil_char_boundary(line.len().saturating_sub(256));
            self.complaint.get_or_insert_with(|| line[start..].to_owned());
        }
        self.is_cut |= line.len() > MAX_LINE;
        match line.split_once(MONITOR_NOTE) {
            Some((before, _)) => self.text += before,
            None => self.text.extend([line, end]),
        }
        if self.text.len() > 2 * MAX_TEXT {
            self.keep_last(MAX_TEXT);
        }
    }

    fn keep_last(&mut self, bytes: usize) {
        let start = self.text.ceil_char_boundary(self.text.len().saturating_sub(bytes));
        self.is_cut |= start > 0;
        self.text.drain(..start);
    }

    fn take(&mut self, number: u64, limit: usize) -> String {
        let complaint = self.complaint.take().unwrap_or_default();
        // A complaint fails the test, which then shows what led to it.
        self.keep_last(if complaint.is_empty() { limit } else { limit.max(1024) });
        answer(number, &complaint, &mem::take(&mut self.text), mem::take(&mut self.is_cut))
    }
}

fn answer(number: u64, complaint: &str, text: &str, is_cut: bool) -> String {
    format!("{}\n{complaint}{text}", Header::new(number, complaint, text, is_cut))
}
