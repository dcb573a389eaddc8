//! Text that is fit for one line of the console.

use core::fmt::{self, Display, Write};

use hyperstep_protocol::MAX_LINE;

/// The start of some text, already formatted. It is not on the heap, which a test may have filled.
///
/// Text that holds a user's values becomes a `Draft` before the session is entered. Their `Debug`
/// may panic or spin, and that must count as the test's own code.
pub struct Draft(heapless::String<1024>);

impl Draft {
    pub fn of(text: impl Display) -> Self {
        let mut draft = Self(heapless::String::new());
        // An error only means that the rest would have been cut anyway.
        let _ = write!(draft, "{text}");
        draft
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// It fails once the draft is full, which stops whatever is being formatted.
impl Write for Draft {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fits = text.floor_char_boundary(self.0.capacity() - self.0.len());
        self.0.push_str(&text[..fits]).map_err(|_| fmt::Error)?;
        if fits == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

impl Display for Draft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// At most [`MAX_LINE`] bytes of text with no control character, so it cannot start another line.
#[derive(Clone, Default, PartialEq)]
pub struct Line(heapless::String<MAX_LINE>);

impl Line {
    /// The start of `text`. A line break and the indentation after it become one space, and so does
    /// any other control character.
    pub fn new(mut text: &str) -> Self {
        let mut line = heapless::String::new();
        while let Some(next) = text.chars().next() {
            text = if next == '\n' { text.trim_start() } else { &text[next.len_utf8()..] };
            if line.push(if next.is_control() { ' ' } else { next }).is_err() {
                break;
            }
        }
        Self(line)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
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
        let line = Line::new("a\n    TEST | PASS  b\r\x1b[0m\0");
        assert_eq!(line.to_string(), "a TEST | PASS  b  [0m ");
    }

    #[test]
    fn a_long_line_is_cut_between_characters() {
        let line = Line::new(&format!("a{}", "é".repeat(200)));
        assert_eq!(line.to_string(), format!("a{}", "é".repeat(126)));
    }
}
