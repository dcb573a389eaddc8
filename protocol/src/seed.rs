//! The seed of a property test.

use core::fmt::{self, Display};
use core::str::FromStr;

/// A seed of ChaCha, written as 64 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seed(pub [u8; 32]);

impl FromStr for Seed {
    type Err = ();

    fn from_str(hex: &str) -> Result<Self, ()> {
        if hex.len() != 64 || !hex.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return Err(());
        }
        let byte = |index| u8::from_str_radix(&hex[2 * index..][..2], 16).expect("they are digits");
        Ok(Self(core::array::from_fn(byte)))
    }
}

impl Display for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}
