//! Removes what a serial line or a terminal adds to the text, wherever the boundaries of reads fall.
//!
//! A full terminal parser would be the wrong tool: one stray `ESC ]` makes it swallow the text
//! that follows, and that text could be a fault.

const ESCAPE: char = '\x1b';
const BYTE_ORDER_MARK: char = '\u{feff}';
/// Longer than any real colour code.
const MAX_SEQUENCE: usize = 64;

/// Drops NULs, carriage returns, byte order marks, invalid UTF-8 and colour codes.
#[derive(Debug, Default)]
pub(crate) struct Filter {
    /// The first bytes of a character.
    partial: Vec<u8>,
    /// The start of what may be a colour code.
    sequence: String,
}

impl Filter {
    /// Takes at least the first of `bytes`, which is no newline, and says how many it took.
    /// Appends to `line` what is now known to be text.
    pub(crate) fn take(&mut self, bytes: &[u8], line: &mut String) -> usize {
        // Nearly all output is plain ASCII, which can be copied in bulk.
        if self.partial.is_empty() && self.sequence.is_empty() {
            let plain = bytes.iter().take_while(|byte| matches!(byte, b' '..=b'~')).count();
            if plain > 0 {
                line.push_str(str::from_utf8(&bytes[..plain]).expect("ASCII is UTF-8"));
                return plain;
            }
        }
        self.push(bytes[0], line);
        1
    }

    fn push(&mut self, byte: u8, line: &mut String) {
        if matches!(byte, b'\0' | b'\r') {
            return;
        }
        match self.decode(byte) {
            None | Some(BYTE_ORDER_MARK) => {}
            Some(c) if c != ESCAPE && self.sequence.is_empty() => line.push(c),
            Some(c) => self.extend_sequence(c, line),
        }
    }

    /// Ends the line: nothing unfinished carries over to the next.
    pub(crate) fn flush(&mut self, line: &mut String) {
        self.partial.clear();
        self.abandon_sequence(line);
    }

    fn decode(&mut self, byte: u8) -> Option<char> {
        let continues = byte & 0xc0 == 0x80;
        if !continues {
            self.partial.clear();
        }
        if byte.is_ascii() {
            return Some(byte.into());
        }
        self.partial.push(byte);
        let decoded = match str::from_utf8(&self.partial) {
            Ok(text) => text.chars().next(),
            Err(error) if error.error_len().is_none() => return None,
            Err(_) => None,
        };
        self.partial.clear();
        decoded
    }

    fn extend_sequence(&mut self, c: char, line: &mut String) {
        let has_parameters = self.sequence.starts_with("\x1b[");
        match (self.sequence.as_str(), c) {
            (_, ESCAPE) => {
                self.abandon_sequence(line);
                self.sequence.push(c);
            }
            ("\x1b", '[' | '(') => self.sequence.push(c),
            // `tput sgr0` resets the character set along with the colour.
            ("\x1b(", 'B') => self.sequence.clear(),
            // Colours, and the erasing, homing and mode switches that come with them.
            (_, 'm' | 'K' | 'J' | 'H' | 'h' | 'l') if has_parameters => self.sequence.clear(),
            (sequence, '0'..='?') if has_parameters && sequence.len() < MAX_SEQUENCE => {
                self.sequence.push(c);
            }
            _ => {
                self.abandon_sequence(line);
                line.push(c);
            }
        }
    }

    fn abandon_sequence(&mut self, line: &mut String) {
        line.push_str(&self.sequence);
        self.sequence.clear();
    }
}
