//! What `hyperstep console` and the controller say to each other.
//!
//! A message is one short line: its kind, four numbers, some bytes and a checksum, all in hex. The
//! driver sends one request, and waits for the answer's [`Kind::Done`] or [`Kind::Refused`].

use core::fmt::{self, Display, Write};

use crate::checksum;

/// What starts a request. Whatever came before it on the line is noise.
pub const REQUEST: u8 = b'>';
/// The most bytes in one message.
pub const CHUNK: usize = 64;
/// No message's text is longer.
pub const LONGEST: usize = 2 * CHUNK + 64;

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident,)*) => {
        /// What a message means. Ports, threads and variables go by their indexes in the tables.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind { $($(#[$doc])* $kind,)* }

        const KINDS: &[Kind] = &[$(Kind::$kind),*];
    };
}

kinds! {
    /// Part of a value, at an offset. What a request's value lacks is zeros.
    Part,
    /// Answers with the hyperperiod, the slot, and how many violations and failures there were.
    Done,
    /// Answers that the request changed nothing. The value says why, unless the scheduler rejected it.
    Refused,
    /// Answers that the request did not arrive as it was sent.
    Garbled,
    /// Ends the session, and prints what each thread has done and used.
    Figures,
    /// Returns to the state after initialization.
    Reset,
    /// Steps the schedule, by the number of a scheduler's verb and its two arguments.
    Step,
    /// Takes a connection's next unread value.
    Get,
    /// Sends the value on a connection.
    Put,
    /// Takes a thread's variable, if it is unread.
    GetState,
    /// Sets a thread's variable to the value.
    PutState,
    /// Discards what is pending for a thread's input.
    Clear,
    /// Shows the last value on a connection.
    Peek,
    /// Shows all that is pending for a thread's input.
    PeekPending,
    /// Shows the value with which a thread's variable begins its next dispatch.
    PeekState,
    /// Makes a [`Call`](crate::call::Call) on a system of domains, with the value.
    Call,
}

/// One request, or one line of an answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    /// What it means.
    pub kind: Kind,
    /// Its arguments, and then zeros.
    pub numbers: [u32; 4],
    bytes: [u8; CHUNK],
    len: usize,
}

impl Message {
    /// A message with at most four numbers.
    pub fn new(kind: Kind, given: &[u32]) -> Self {
        let mut numbers = [0; 4];
        numbers[..given.len()].copy_from_slice(given);
        Self { kind, numbers, bytes: [0; CHUNK], len: 0 }
    }

    /// At most [`CHUNK`] bytes of a value.
    pub fn part(offset: usize, bytes: impl IntoIterator<Item = u8>) -> Self {
        let mut part = Self::new(Kind::Part, &[offset as u32]);
        for byte in bytes {
            part.bytes[part.len] = byte;
            part.len += 1;
        }
        part
    }

    /// The bytes of a part.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    /// Reads a message, unless it is damaged.
    pub fn parse(text: &str) -> Option<Self> {
        let (body, sum) = text.rsplit_once(' ')?;
        if u64::from_str_radix(sum, 16) != Ok(checksum::add_text(0, body)) {
            return None;
        }
        let (numbers, bytes) = body.split_once(':')?;
        let mut numbers = numbers.split(',').map(|word| u32::from_str_radix(word, 16).ok());
        let mut message = Self::new(*KINDS.get(numbers.next()?? as usize)?, &[]);
        for number in &mut message.numbers {
            *number = numbers.next()??;
        }
        message.len = bytes.len() / 2;
        for (index, byte) in message.bytes.get_mut(..message.len)?.iter_mut().enumerate() {
            *byte = u8::from_str_radix(bytes.get(2 * index..2 * index + 2)?, 16).ok()?;
        }
        Some(message)
    }
}

/// Sums what is written through it.
struct Summing<'a, 'f>(&'a mut fmt::Formatter<'f>, u64);

impl Write for Summing<'_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.1 = checksum::add_text(self.1, text);
        self.0.write_str(text)
    }
}

impl Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut body, [a, b, c, d]) = (Summing(f, 0), self.numbers);
        write!(body, "{:x},{a:x},{b:x},{c:x},{d:x}:", self.kind as u8)?;
        self.bytes().iter().try_for_each(|byte| write!(body, "{byte:02x}"))?;
        let sum = body.1;
        write!(f, " {sum:x}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_arrives_whole_or_not_at_all() {
        let longest = Message { numbers: [u32::MAX; 4], ..Message::part(0, 0..CHUNK as u8) };
        for message in [longest, Message::new(Kind::PeekState, &[1, 20])] {
            let text = message.to_string();
            assert!(text.len() <= LONGEST);
            assert_eq!(Message::parse(&text).as_ref(), Some(&message));
            for at in 0..text.len() {
                for other in ["", "7", "77", " "] {
                    let damaged = [&text[..at], other, &text[at + 1..]].concat();
                    assert!(damaged == text || Message::parse(&damaged).is_none(), "{damaged}");
                }
            }
        }
    }
}
