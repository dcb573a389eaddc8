//! Takes a line apart from its start.

use core::str::FromStr;

/// What stands between fields that may have spaces. No path has two slashes in a row.
///
/// Such fields come last in a line, the most telling first, since a long line loses its end.
pub const SEPARATOR: &str = " //";

/// The text that has not been read yet.
pub struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    /// Editors and CI logs trim trailing spaces, so those carry no meaning.
    pub fn new(text: &'a str) -> Self {
        Self(text.trim_end_matches(' '))
    }

    /// The next word, which is empty at the end.
    pub fn word(&mut self) -> &'a str {
        let word;
        (word, self.0) = self.0.split_once(' ').unwrap_or((self.0, ""));
        word
    }

    /// The next word, as a number or another value.
    pub fn value<T: FromStr>(&mut self) -> Option<T> {
        self.word().parse().ok()
    }

    /// The value of the next word, which must be `key=value`.
    pub fn keyed<T: FromStr>(&mut self, key: &str) -> Option<T> {
        self.word().strip_prefix(key)?.strip_prefix('=')?.parse().ok()
    }

    /// The text up to the next [`SEPARATOR`].
    pub fn field(&mut self) -> &'a str {
        let (field, rest) = self.0.split_once(SEPARATOR).unwrap_or((self.0, ""));
        self.0 = rest;
        field.strip_prefix(' ').unwrap_or(field)
    }

    /// The last field, which may itself have a [`SEPARATOR`].
    pub fn last_field(&mut self) -> &'a str {
        let rest = self.rest();
        rest.strip_prefix(' ').unwrap_or(rest)
    }

    pub fn rest(&mut self) -> &'a str {
        core::mem::take(&mut self.0)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Declares an enum whose variants are written as single words.
macro_rules! words {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name { $($(#[$doc])* $variant,)* }

        impl core::fmt::Display for $name {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.write_str(match self { $(Self::$variant => $word,)* })
            }
        }

        impl core::str::FromStr for $name {
            type Err = ();

            fn from_str(word: &str) -> Result<Self, ()> {
                match word { $($word => Ok(Self::$variant),)* _ => Err(()) }
            }
        }
    };
}
pub(crate) use words;
