//! Looks for a text in a message while the message is formatted, so that it needs no buffer.

use core::fmt::{self, Display, Write};

struct Search<'a> {
    wanted: &'a [u8],
    /// The length of the longest prefix of `wanted` that the message so far ends with.
    matched: usize,
}

impl Write for Search<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.bytes() {
            if self.matched == self.wanted.len() {
                break;
            }
            let seen = &self.wanted[..self.matched];
            let goes_on = |&len: &usize| self.wanted[len] == byte && seen.ends_with(&seen[..len]);
            self.matched = (0..=seen.len()).rev().find(goes_on).map_or(0, |len| len + 1);
        }
        Ok(())
    }
}

/// Whether `wanted` is anywhere in `message`.
pub fn contains(message: impl Display, wanted: &str) -> bool {
    let mut search = Search { wanted: wanted.as_bytes(), matched: 0 };
    // If a `Display` fails, what it has written so far is still searched.
    let _ = write!(search, "{message}");
    search.matched == wanted.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every text of `a` and `b` that is shorter than this.
    fn texts(limit: usize) -> impl Iterator<Item = String> {
        (1..1u32 << limit).map(|bits| format!("{bits:b}")[1..].replace('0', "a").replace('1', "b"))
    }

    #[test]
    fn it_agrees_with_a_search_of_the_whole_message() {
        for message in texts(9) {
            let (start, end) = message.split_at(message.len() / 2);
            for wanted in texts(6) {
                let found = contains(format_args!("{start}{end}"), &wanted);
                assert_eq!(found, message.contains(&wanted), "{wanted:?} in {message:?}");
            }
        }
    }
}
