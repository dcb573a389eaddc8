//! Bytes become lines.

use std::mem;

use crate::console::{self, Sign};
use crate::noise::Filter;

/// The most bytes of text in a whole line. [`Lines`] shortens a longer line, but never to this
/// length or less, which is how [`Event::parse`](crate::Event::parse) knows not to believe it.
pub const MAX_LINE: usize = 64 * 1024;

/// Splits console output into clean lines, in bounded memory.
#[derive(Debug, Default)]
pub struct Lines {
    filter: Filter,
    /// The line so far, or the latest stretch of an over-long one.
    text: String,
    overlong: Option<Overlong>,
}

impl Lines {
    /// Takes the next bytes, and gives the lines that they complete.
    pub fn push(&mut self, mut bytes: &[u8]) -> Vec<String> {
        let mut lines = Vec::new();
        while let Some((&byte, rest)) = bytes.split_first() {
            if byte == b'\n' {
                lines.push(self.end_line());
                bytes = rest;
                continue;
            }
            // A line is shortened at the same places however it was chunked.
            let room = bytes.len().min(MAX_LINE + 1 - self.text.len());
            bytes = &bytes[self.filter.take(&bytes[..room], &mut self.text)..];
            if self.text.len() > MAX_LINE {
                self.shorten();
            }
        }
        lines
    }

    /// Gives the last line, if no newline ended it.
    pub fn finish(mut self) -> Option<String> {
        Some(self.end_line()).filter(|line| !line.is_empty())
    }

    fn shorten(&mut self) {
        self.overlong.get_or_insert_with(|| Overlong::new(&self.text)).search(&self.text);
        // Keep the end of the text, so that a fault's message that spans the cut is still found.
        let overlap = self.text.len() - console::EXCERPT;
        self.text.drain(..self.text.floor_char_boundary(overlap));
    }

    fn end_line(&mut self) -> String {
        self.filter.flush(&mut self.text);
        let text = mem::take(&mut self.text);
        match self.overlong.take() {
            None => text,
            Some(mut overlong) => {
                overlong.search(&text);
                overlong.into_line()
            }
        }
    }
}

/// What is kept of an over-long line: its start, and any fault or boot banner in the rest.
#[derive(Debug)]
struct Overlong {
    head: String,
    fault: Option<String>,
    banner: Option<String>,
}

impl Overlong {
    fn new(head: &str) -> Self {
        Self { head: head.to_owned(), fault: None, banner: None }
    }

    fn search(&mut self, stretch: &str) {
        if let Some((sign, excerpt)) = console::search(stretch) {
            let kept = match sign {
                Sign::Fault(_) => &mut self.fault,
                Sign::Boot(_) => &mut self.banner,
            };
            kept.get_or_insert_with(|| excerpt.to_owned());
        }
    }

    fn into_line(self) -> String {
        let rest = self.fault.or(self.banner).unwrap_or_default();
        format!("{} [...] {rest}", self.head)
    }
}
