//! A unit's outbox, which holds its log and the reason why it died.
//!
//! A unit writes its own outbox, and the controller empties it. No thread reaches the console, so
//! none can forge or split a result line.

use core::fmt::{self, Write};

use crate::unit::Local;
use crate::{Bytes, Region, Unit, unit};

/// The offsets at which the meter's figures and the last words end.
const FIGURES: usize = 56;
const LAST_WORDS: usize = 1024;

/// Why a unit ended itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Death {
    /// A panic, a failed C `assert` or undefined behaviour in C. The last words are
    /// `<file>:<line>: <message>`.
    Panic = 1,
    /// An allocation failed.
    OutOfMemory,
    /// The running test's time is up.
    Timeout,
    /// A panic whose whole message has the text that was [expected](unit::expect_panic).
    ExpectedPanic,
}

/// One unit's outbox.
#[derive(Clone, Copy)]
pub struct Outbox(Region);

impl Outbox {
    /// The outbox of `unit`.
    #[inline]
    pub const fn of(unit: Unit) -> Self {
        Self(unit.outbox())
    }

    /// What the unit has logged since the log was last cleared.
    #[inline]
    pub fn log(self) -> Text {
        Text(self.0.part(LAST_WORDS, self.0.size() - LAST_WORDS))
    }

    /// The message with which the unit died.
    pub fn last_words(self) -> Text {
        Text(self.0.part(FIGURES, LAST_WORDS - FIGURES))
    }

    /// The words in which the unit's [`Meter`](crate::meter::Meter) keeps its figures. They outlast
    /// resets and restarts.
    #[inline]
    pub const fn figures(self) -> Region {
        self.0.part(8, FIGURES - 8)
    }

    /// Why the unit ended itself, if it did. The next call returns `None`.
    pub fn take_death(self) -> Option<Death> {
        let code = self.0.word(0).take();
        [Death::Panic, Death::OutOfMemory, Death::Timeout, Death::ExpectedPanic]
            .into_iter()
            .find(|&death| death as u64 == code)
    }

    pub(crate) fn record_death(self, death: Death, words: fmt::Arguments<'_>) {
        let mut text = self.last_words();
        text.clear();
        // If a `Display` fails, what it has written so far is kept.
        let _ = text.write_fmt(words);
        self.0.word(0).set(death as u64);
    }
}

/// Text in shared memory. What does not fit is counted and dropped.
#[derive(Clone, Copy)]
pub struct Text(Region);

impl Text {
    /// The text that lies in a region. One that is all zeros is empty.
    pub const fn new(region: Region) -> Self {
        Self(region)
    }

    #[inline]
    fn room(self) -> &'static Bytes {
        &self.0.bytes()[8..]
    }

    #[inline]
    fn written(self) -> usize {
        self.0.word(0).get() as usize
    }

    /// The bytes that fitted.
    #[inline]
    pub fn bytes(self) -> &'static Bytes {
        &self.room()[..self.written().min(self.room().len())]
    }

    /// How many bytes did not fit.
    pub fn dropped(self) -> usize {
        self.written().saturating_sub(self.room().len())
    }

    /// Appends bytes.
    pub fn append(self, bytes: &[u8]) {
        for (cell, &byte) in self.room()[self.bytes().len()..].iter().zip(bytes) {
            cell.set(byte);
        }
        let written = self.written().saturating_add(bytes.len());
        self.0.word(0).set(written as u64);
    }

    /// Empties it.
    pub fn clear(self) {
        self.0.word(0).set(0);
    }
}

impl Write for Text {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.append(text.as_bytes());
        Ok(())
    }
}

/// The logger that the unit's own code has set, which then gets every record.
static OWN_LOGGER: Local<Option<&dyn log::Log>> = Local::new(None);

fn own_logger() -> Option<&'static dyn log::Log> {
    *OWN_LOGGER.borrow()
}

/// Adds text to the running unit's log.
#[inline]
pub fn print(text: fmt::Arguments<'_>) {
    // If a `Display` fails, what it has written so far is kept.
    let _ = Outbox::of(unit::identity().unit).log().write_fmt(text);
}

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        own_logger().is_none_or(|own| own.enabled(metadata))
    }

    #[inline]
    fn log(&self, record: &log::Record<'_>) {
        match own_logger() {
            Some(own) => own.log(record),
            None => print(format_args!("{} {}\n", record.level(), record.args())),
        }
    }

    fn flush(&self) {
        own_logger().inspect(|own| own.flush());
    }
}

/// Sets the unit's own logger. It stands in for `log::set_logger`, which [`install_logger`] has
/// already called, and like that it succeeds only once.
pub fn replace_logger(logger: &'static dyn log::Log) -> Result<(), log::SetLoggerError> {
    if own_logger().is_some() {
        // `set_logger` fails here, and calling it is the only way to get a `SetLoggerError`.
        return log::set_logger(logger);
    }
    *OWN_LOGGER.borrow() = Some(logger);
    Ok(())
}

/// Sends the running unit's `log` records to its outbox.
pub fn install_logger() {
    if log::set_logger(&Logger).is_ok() {
        log::set_max_level(log::LevelFilter::Trace);
    }
}
