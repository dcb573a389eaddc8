//! The one way to the console.

use core::cell::Cell;
use core::fmt::Display;

use hyperstep_protocol::{Data, MAX_LINE, TestLine, checksum};

use crate::line::{Draft, Line};

/// Prints whole lines, and keeps the checksum by which the driver knows that all of them arrived.
pub struct Printer {
    write: fn(&[u8]),
    sum: Cell<u64>,
}

impl Printer {
    pub fn new(write: fn(&[u8])) -> Self {
        Self { write, sum: Cell::new(0) }
    }

    /// Makes a line of `text`, and does not print it.
    pub fn line(&self, text: impl Display) -> Line {
        Line::new(Draft::of(text).as_str())
    }

    /// Makes the `INFO` line of a note, and does not print it.
    pub fn note_line(&self, text: impl Display) -> Line {
        self.line(TestLine::Info(self.line(text).as_str()))
    }

    pub fn print_line(&self, line: &Line) {
        let text = line.as_str();
        self.sum.update(|sum| checksum::add(sum, text));
        let mut bytes = [b'\n'; MAX_LINE + 1];
        bytes[..text.len()].copy_from_slice(text.as_bytes());
        (self.write)(&bytes[..=text.len()]);
    }

    /// Prints one of the protocol's lines.
    pub fn print(&self, line: impl Display) {
        self.print_line(&self.line(line));
    }

    /// Prints a note for people.
    pub fn note(&self, text: impl Display) {
        self.print_line(&self.note_line(text));
    }

    /// Prints the checksum of every result and fact so far.
    pub fn print_checksum(&self) {
        self.print(Data::Checksum(self.sum.get()));
    }
}
