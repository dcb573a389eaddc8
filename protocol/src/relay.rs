//! How the controller gets what a system's domains have printed.
//!
//! Their output goes to the kernel's console, which only the driver hears. So the controller asks
//! for it with a [`Request`], and the driver answers with a [`Header`] and the bytes that it names.
//! A request is no result, and no checksum covers it.

use core::fmt::{self, Display};

use crate::checksum;
use crate::reader::Reader;

const REQUEST: &str = "HYPERSTEP|ASK ";
const HEADER: &str = ">printed ";

/// The most text that one answer has.
pub const MAX_TEXT: usize = 1 << 20;

/// A line from the controller, which then waits for the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request<'a> {
    /// The boot's ID, which no domain knows.
    pub run: &'a str,
    /// Tells its answer from that of an earlier request.
    pub number: u64,
    /// Takes all that was printed since the last such request, and asks for at most this many of its
    /// last bytes. With `None`, it only waits until the driver has read every line so far.
    pub limit: Option<usize>,
}

impl<'a> Request<'a> {
    /// Reads a whole line, if it is a request.
    pub fn parse(line: &'a str) -> Option<Self> {
        let mut text = Reader::new(line.strip_prefix(REQUEST)?);
        let (run, number) = (text.word(), text.value()?);
        let limit = if text.is_empty() { None } else { Some(text.value()?) };
        text.is_empty().then_some(Self { run, number, limit })
    }
}

impl Display for Request<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{REQUEST}{} {}", self.run, self.number)?;
        self.limit.iter().try_for_each(|limit| write!(f, " {limit}"))
    }
}

/// The line that opens an answer. The complaint follows it, and then the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// The request's number.
    pub number: u64,
    /// The length of the first line in which the kernel or libmicrokit refused a domain's call.
    pub complaint_bytes: usize,
    /// The length of the text.
    pub text_bytes: usize,
    /// Whether more was printed than the text holds.
    pub is_cut: bool,
    sum: u64,
}

impl Header {
    /// The header for this complaint, which may be empty, and this text.
    pub fn new(number: u64, complaint: &str, text: &str, is_cut: bool) -> Self {
        let sum = checksum::add_text(checksum::add_text(is_cut.into(), complaint), text);
        Self { number, complaint_bytes: complaint.len(), text_bytes: text.len(), is_cut, sum }
    }

    /// Reads a whole line, if it ends with a header.
    pub fn parse(line: &str) -> Option<Self> {
        let mut text = Reader::new(line.rsplit_once(HEADER)?.1);
        let (number, complaint_bytes, text_bytes) = (text.value()?, text.value()?, text.value()?);
        let is_cut = text.value::<u8>()? != 0;
        let sum = u64::from_str_radix(text.rest(), 16).ok()?;
        Some(Self { number, complaint_bytes, text_bytes, is_cut, sum })
    }
}

impl Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { number, complaint_bytes, text_bytes, is_cut, sum } = *self;
        write!(f, "{HEADER}{number} {complaint_bytes} {text_bytes} {} {sum:x}", u8::from(is_cut))
    }
}
