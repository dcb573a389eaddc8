//! The last few lines on a board's console, for finding prompts and for error messages. Nothing
//! here does I/O.

use std::collections::VecDeque;

use hyperstep_verdict::Lines;

const KEPT_LINES: usize = 5;
const KEPT_BYTES: usize = 512;
const QUOTED_CHARS: usize = 100;
/// Fewer bytes than this may be the glitch of a power switch.
const MIN_GARBAGE_BYTES: usize = 16;

#[derive(Default)]
pub struct Screen {
    splitter: Lines,
    lines: VecDeque<String>,
    /// The latest bytes, as they came.
    bytes: Vec<u8>,
}

impl Screen {
    /// Returns the lines that `bytes` complete.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<String> {
        self.bytes.extend(bytes);
        self.bytes.drain(..self.bytes.len().saturating_sub(KEPT_BYTES));
        let lines = self.splitter.push(bytes);
        for line in lines.iter().filter(|line| !line.trim().is_empty()) {
            // Keep one copy of a repeated line, or the answers to our Ctrl-Cs would push out all
            // else.
            if self.lines.back() != Some(line) {
                self.lines.push_back(line.clone());
            }
        }
        self.lines.drain(..self.lines.len().saturating_sub(KEPT_LINES));
        lines
    }

    /// The end of the line that no newline has ended yet.
    pub fn unfinished(&self) -> String {
        let mut lines = Lines::default();
        lines.push(&self.bytes);
        lines.finish().unwrap_or_default()
    }

    /// The prompt at which `typed` has been typed, if that has this `end`. A result, a log line or
    /// the answer of `crc32` that has arrived only in part may have the same end, and does not count.
    pub fn prompt_before(&self, typed: &str, end: &str) -> Option<String> {
        let line = self.unfinished().strip_suffix(typed)?.to_owned();
        let is_other = line.contains(" | ") || line.contains(" ... ");
        (line.trim_end().ends_with(end.trim()) && !is_other).then_some(line)
    }

    /// Whether over a quarter of the latest bytes are not text, as at a wrong baud rate.
    pub fn is_garbled(&self) -> bool {
        let is_text = |byte: &&u8| matches!(byte, b' '..=b'~' | b'\x08'..=b'\r' | b'\x1b');
        let len = self.bytes.len();
        len >= MIN_GARBAGE_BYTES && 4 * self.bytes.iter().filter(is_text).count() < 3 * len
    }

    /// Quotes the last lines, as a clause for the end of an error message.
    pub fn last_lines(&self) -> String {
        if self.is_garbled() {
            let last = &self.bytes[self.bytes.len() - MIN_GARBAGE_BYTES..];
            return format!("last seen: \"{}\"", last.escape_ascii());
        }
        let lines = self.lines.iter().cloned().chain([self.unfinished()]);
        let quote = |line: String| {
            format!("`{}`", String::from_iter(line.trim().chars().take(QUOTED_CHARS)))
        };
        match Vec::from_iter(lines.filter(|line| !line.trim().is_empty()).map(quote)) {
            lines if lines.is_empty() => "nothing was printed".to_owned(),
            lines => format!("last seen: {}", lines.join(", ")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_unfinished_line_of_the_firmware_is_a_prompt() {
        for (text, is_prompt) in [
            ("ok\r\n\x1b[1mu-boot=> \x1b[0m", true),
            ("=> \r\n", false),
            ("=> go", false),
            ("crc32 for 1000 ... 1fff ==> ", false),
            ("LOG  | pump: 1 => ", false),
        ] {
            let mut screen = Screen::default();
            text.bytes().for_each(|byte| _ = screen.push(&[byte]));
            assert_eq!(screen.prompt_before("", "=> ").is_some(), is_prompt, "{text:?}");
        }
    }
}
