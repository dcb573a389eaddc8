//! Text that is fit for one line of the console.

use core::cell::Cell;
use core::fmt::{self, Display, Write};

use hyperstep_board::Unit;
use hyperstep_board::outbox::Outbox;
use hyperstep_board::unit::{self, Local};
use hyperstep_protocol::{MAX_LINE, TestLine, checksum};

static ROOTS: Local<&[&str]> = Local::new(&[]);

/// Sets the folders that lines leave out of paths.
pub fn set_roots(roots: &'static [&'static str]) {
    *ROOTS.borrow() = roots;
}

/// The checksum of the result lines so far.
pub fn sum() -> &'static Cell<u64> {
    Outbox::of(Unit::CONTROLLER).figures().word(0)
}

/// The start of some text, with each line break and its indentation as one space, and no other
/// control character.
#[derive(Clone, Default, PartialEq)]
pub struct Line(heapless::String<MAX_LINE>);

/// Stops whatever writes to it once it is full.
struct Draft(heapless::String<1024>);

impl Write for Draft {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fits = text.floor_char_boundary(self.0.capacity() - self.0.len());
        self.0.push_str(&text[..fits]).map_err(|_| fmt::Error)?;
        if fits == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

impl Line {
    pub fn new(text: fmt::Arguments<'_>) -> Self {
        let mut draft = Draft(heapless::String::new());
        // An error only means that the rest would have been cut anyway.
        let _ = draft.write_fmt(text);
        let roots = *ROOTS.borrow();
        Self::clean(&draft.0, roots)
    }

    fn clean(mut text: &str, roots: &[&str]) -> Self {
        let mut line = heapless::String::new();
        while let Some(next) = text.chars().next() {
            if next == '/'
                && let Some(rest) = roots.iter().find_map(|root| text.strip_prefix(root))
            {
                text = rest;
                continue;
            }
            text = if next == '\n' { text.trim_start() } else { &text[next.len_utf8()..] };
            if line.push(if next.is_control() { ' ' } else { next }).is_err() {
                break;
            }
        }
        Self(line)
    }

    pub fn of(text: impl Display) -> Self {
        Self::new(format_args!("{text}"))
    }

    /// The `INFO` line of a note.
    pub fn note(text: impl Display) -> Self {
        Self::of(TestLine::Info(Self::of(text).as_str()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn print(&self) {
        sum().update(|sum| checksum::add(sum, &self.0));
        let mut bytes = [b'\n'; MAX_LINE + 1];
        bytes[..self.0.len()].copy_from_slice(self.0.as_bytes());
        unit::write_console(&bytes[..=self.0.len()]);
    }
}

impl Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Prints a line of the protocol.
pub fn print(line: impl Display) {
    Line::of(line).print();
}

/// Bytes as text, with U+FFFD for what is not UTF-8.
pub struct Lossy<'a>(pub &'a [u8]);

impl Display for Lossy<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.utf8_chunks().try_for_each(|chunk| {
            let mark = if chunk.invalid().is_empty() { "" } else { "\u{fffd}" };
            write!(f, "{}{mark}", chunk.valid())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_start_another_line() {
        let line = Line::clean("a\n    TEST | PASS  b\r\x1b[0m\0", &[]);
        assert_eq!(line.to_string(), "a TEST | PASS  b  [0m ");
    }

    #[test]
    fn paths_lose_their_roots() {
        let line = Line::clean("/p/tests/a.rs:1 /p/b.rs /q/c.rs", &["/p/tests/", "/p/"]);
        assert_eq!(line.to_string(), "a.rs:1 b.rs /q/c.rs");
    }

    #[test]
    fn a_long_line_is_cut_between_characters() {
        let line = Line::clean(&format!("a{}", "é".repeat(200)), &[]);
        assert_eq!(line.to_string(), format!("a{}", "é".repeat(126)));
    }
}
