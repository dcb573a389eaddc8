//! The sum by which the driver knows that every result and figure arrived as it was sent.

use crate::line::{DATA, RESULT};

/// Adds a line to a sum that starts at 0, by FNV-1a, if it is a result or a figure.
///
/// Only visible ASCII counts, since terminals and editors add and drop the rest.
pub fn add(sum: u64, line: &str) -> u64 {
    let is_figure = line.strip_prefix(DATA).is_some_and(|text| !text.starts_with("checksum "));
    if !is_figure && !line.starts_with(RESULT) {
        return sum;
    }
    add_text(sum, line)
}

/// The same for any text, which may come in pieces.
pub fn add_text(sum: u64, text: &str) -> u64 {
    let visible = text.bytes().filter(u8::is_ascii_graphic);
    visible.fold(sum, |sum, byte| (sum ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
