//! Where a unit was when it was halted, for the driver to turn into a function and a line.

use core::fmt::{self, Display};

const MARK: &str = " [trace ";

/// It stands at the end of the reason for a failure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    /// The number of the unit.
    pub unit: usize,
    /// The address at which it stopped, and then its return addresses, innermost first.
    pub addresses: heapless::Vec<u64, { Self::DEPTH }>,
    /// Whether the line ended before the trace did.
    pub is_cut: bool,
}

impl Trace {
    /// The most addresses in a trace.
    pub const DEPTH: usize = 12;

    /// Splits a line into what precedes its trace, and the trace.
    pub fn split(line: &str) -> Option<(&str, Self)> {
        let (start, text) = line.rsplit_once(MARK)?;
        let whole = text.strip_suffix(']');
        // A line that was cut may end in part of an address.
        let mut words = whole.or_else(|| Some(text.rsplit_once(' ')?.0))?.split(' ');
        let unit = words.next()?.parse().ok()?;
        let addresses = words.filter_map(|word| u64::from_str_radix(word, 16).ok());
        let addresses = addresses.take(Self::DEPTH).collect();
        Some((start, Self { unit, addresses, is_cut: whole.is_none() }))
    }
}

impl Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{MARK}{}", self.unit)?;
        self.addresses.iter().try_for_each(|address| write!(f, " {address:x}"))?;
        f.write_str(if self.is_cut { " " } else { "]" })
    }
}
