//! The lines that start with `DATA | `: all that the driver must know beyond the results.

use core::fmt::{self, Display};

use crate::console::Message;
use crate::line::DATA;
use crate::reader::{Reader, SEPARATOR, words};
use crate::seed::Seed;
use crate::{counters, coverage, fuzz, timeline};

/// One fact. The checksum covers these lines too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Data<'a> {
    /// The sum of every result and fact so far. Only `DONE` follows it.
    Checksum(u64),
    /// This boot is a shard, and all the shards have this many tests.
    Shared(usize),
    /// This test is left out for its `#[ignore]`.
    Ignored(&'a str),
    /// Whether the watchdog's tick came when the controller waited for it.
    Watchdog(bool),
    /// A clause that this boot cannot check.
    Unchecked(UncheckedClause<'a>),
    /// The running test has its own time limit, of this many seconds.
    Timeout(u32),
    /// A clause that is a reason for the last `VIOLATION`.
    Broken(BrokenClause<'a>),
    /// An invariant that the manifest allows to break has done so.
    Allowed {
        /// Its name.
        name: &'a str,
        /// Its file and line.
        place: &'a str,
    },
    /// This thread or domain panicked, crashed or overran.
    Halted(&'a str),
    /// A property of the running test has come to its end with a seed.
    Property {
        /// Whether every case passed.
        has_passed: bool,
        /// The seed.
        seed: Seed,
    },
    /// The input on which a property failed.
    Input {
        /// Whether it is the simplest that fails.
        is_shrunk: bool,
        /// The input, as Rust prints it.
        text: &'a str,
    },
    /// What the thread with this index has done in this boot.
    Thread(usize, Usage),
    /// How this boot used the layers of checks.
    Checks {
        /// Threads' contracts.
        gumbo: LayerUse,
        /// System assertions.
        sysverif: LayerUse,
        /// How many dispatches ran between two tests, where no violation is reported.
        between: u64,
    },
    /// The dispatches were timed on real hardware.
    RealTime,
    /// A part of the contract coverage.
    Coverage(coverage::Line<'a>),
    /// A part of the code coverage.
    Counters(counters::Line),
    /// A part of a failed test's timeline.
    Timeline(timeline::Line<'a>),
    /// A part of a search's account.
    Fuzz(fuzz::Line<'a>),
    /// A part of the answer to the console's request.
    Console(Message),
}

/// What a line that cannot be read was about, where its loss must not go unnoticed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// [`Data::Checksum`].
    Checksum,
    /// [`Data::Fuzz`].
    Fuzz,
    /// [`Data::Console`].
    Console,
    /// Any other, or none that is known.
    Other,
}

/// A clause that no dispatch is held to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UncheckedClause<'a> {
    /// Its thread, type or property, and then the check that it is a part of.
    pub check: &'a str,
    /// Its name.
    pub name: &'a str,
    /// Its file and line.
    pub place: &'a str,
    /// Why it cannot be checked. With none, it reads state that a C thread does not expose.
    pub obstacle: Option<&'a str>,
}

/// A clause that is false or undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BrokenClause<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its file and line.
    pub place: &'a str,
    /// Why it is undefined. This is empty if it is false.
    pub undefined: &'a str,
    /// The value that it is about, as `name = value`. This is empty if it has no one subject.
    pub subject: &'a str,
}

words! {
    /// How a layer of checks was used. Of several boots, the one that comes last here counts.
    #[derive(Default)]
    LayerUse {
        /// The model has no such layer, or no test dispatched a thread.
        #[default]
        Unused = "unused",
        /// A test switched it off, and it was on for no dispatch.
        OffInTests = "off-in-tests",
        /// It was on for some dispatch of a test.
        Checked = "checked",
        /// Its environment variable is `off`.
        OffForRun = "off-for-run",
    }
}

/// What one thread did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// How many of its dispatches completed.
    pub run: u64,
    /// How many of those were held to its contract.
    pub checked: u64,
    /// How often its inputs broke its assumptions, so that it did not run.
    pub rejected: u64,
    /// The most stack that it used.
    pub peak_stack_bytes: u64,
    /// Its longest dispatch, if any was timed.
    pub longest_nanos: Option<u64>,
}

impl Usage {
    /// What it did in two boots together.
    pub fn plus(self, other: Self) -> Self {
        Self {
            run: self.run.saturating_add(other.run),
            checked: self.checked.saturating_add(other.checked),
            rejected: self.rejected.saturating_add(other.rejected),
            peak_stack_bytes: self.peak_stack_bytes.max(other.peak_stack_bytes),
            longest_nanos: self.longest_nanos.max(other.longest_nanos),
        }
    }
}

impl<'a> Data<'a> {
    /// Reads what follows `DATA | `.
    pub fn parse(text: &'a str) -> Result<Self, Topic> {
        let mut text = Reader::new(text);
        let kind = text.word();
        Self::read(kind, &mut text).filter(|_| text.is_empty()).ok_or(match kind {
            "checksum" => Topic::Checksum,
            "fuzz" => Topic::Fuzz,
            "console" => Topic::Console,
            _ => Topic::Other,
        })
    }

    fn read(kind: &str, text: &mut Reader<'a>) -> Option<Self> {
        Some(match kind {
            "checksum" => {
                let is_digit = |digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f');
                let hex = Some(text.word()).filter(|it| it.len() == 16 && it.bytes().all(is_digit));
                Self::Checksum(u64::from_str_radix(hex?, 16).ok()?)
            }
            "shared" => Self::Shared(text.value()?),
            "ignored" => Self::Ignored(text.rest()),
            "watchdog" => Self::Watchdog(text.keyed::<u8>("works")? != 0),
            "unchecked" | "unexposed" => Self::Unchecked(UncheckedClause {
                place: text.field(),
                name: text.field(),
                check: text.field(),
                obstacle: Some(text.last_field()).filter(|_| kind == "unchecked"),
            }),
            "timeout" => Self::Timeout(text.value()?),
            "broken" => Self::Broken(BrokenClause {
                place: text.field(),
                name: text.field(),
                undefined: text.field(),
                subject: text.last_field(),
            }),
            "allowed" => Self::Allowed { name: text.field(), place: text.last_field() },
            "halted" => Self::Halted(text.rest()),
            "property" => Self::Property { has_passed: text.keyed("passed")?, seed: text.value()? },
            "input" => Self::Input { is_shrunk: text.keyed("shrunk")?, text: text.rest() },
            "thread" => Self::Thread(
                text.keyed("index")?,
                Usage {
                    run: text.keyed("run")?,
                    checked: text.keyed("checked")?,
                    rejected: text.keyed("rejected")?,
                    peak_stack_bytes: text.keyed("stack")?,
                    longest_nanos: if text.is_empty() { None } else { Some(text.keyed("nanos")?) },
                },
            ),
            "checks" => Self::Checks {
                gumbo: text.keyed("gumbo")?,
                sysverif: text.keyed("sysverif")?,
                between: text.keyed("between")?,
            },
            "real-time" => Self::RealTime,
            "coverage" => Self::Coverage(coverage::Line::read(text)?),
            "counters" => Self::Counters(counters::Line::read(text)?),
            "timeline" => Self::Timeline(timeline::Line::read(text)?),
            "fuzz" => Self::Fuzz(fuzz::Line::read(text)?),
            "console" => Self::Console(Message::parse(text.rest())?),
            _ => return None,
        })
    }
}

impl Display for Data<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(DATA)?;
        match self {
            Self::Checksum(sum) => write!(f, "checksum {sum:016x}"),
            Self::Shared(count) => write!(f, "shared {count}"),
            Self::Ignored(test) => write!(f, "ignored {test}"),
            Self::Watchdog(works) => write!(f, "watchdog works={}", u8::from(*works)),
            Self::Unchecked(UncheckedClause { check, name, place, obstacle }) => match obstacle {
                Some(why) => write!(
                    f,
                    "unchecked {place}{SEPARATOR} {name}{SEPARATOR} {check}{SEPARATOR} {why}"
                ),
                None => write!(f, "unexposed {place}{SEPARATOR} {name}{SEPARATOR} {check}"),
            },
            Self::Timeout(seconds) => write!(f, "timeout {seconds}"),
            Self::Broken(BrokenClause { name, place, undefined, subject }) => {
                write!(
                    f,
                    "broken {place}{SEPARATOR} {name}{SEPARATOR} {undefined}{SEPARATOR} {subject}"
                )
            }
            Self::Allowed { name, place } => write!(f, "allowed {name}{SEPARATOR} {place}"),
            Self::Halted(thread) => write!(f, "halted {thread}"),
            Self::Property { has_passed, seed } => write!(f, "property passed={has_passed} {seed}"),
            Self::Input { is_shrunk, text } => write!(f, "input shrunk={is_shrunk} {text}"),
            Self::Thread(index, usage) => {
                let Usage { run, checked, rejected, peak_stack_bytes: stack, longest_nanos } =
                    usage;
                write!(f, "thread index={index} run={run} checked={checked} rejected={rejected}")?;
                write!(f, " stack={stack}")?;
                longest_nanos.iter().try_for_each(|nanos| write!(f, " nanos={nanos}"))
            }
            Self::Checks { gumbo, sysverif, between } => {
                write!(f, "checks gumbo={gumbo} sysverif={sysverif} between={between}")
            }
            Self::RealTime => f.write_str("real-time"),
            Self::Coverage(line) => write!(f, "coverage {line}"),
            Self::Counters(line) => write!(f, "counters {line}"),
            Self::Timeline(line) => write!(f, "timeline {line}"),
            Self::Fuzz(line) => write!(f, "fuzz {line}"),
            Self::Console(message) => write!(f, "console {message}"),
        }
    }
}
