//! The sum by which the driver knows that every result line arrived as it was sent.

/// Adds a line to a sum that starts at 0, by FNV-1a.
///
/// Only visible ASCII counts, since terminals and editors add and drop the rest.
pub fn add(sum: u64, line: &str) -> u64 {
    let visible = line.bytes().filter(u8::is_ascii_graphic);
    visible.fold(sum, |sum, byte| (sum ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
