//! Replaces the crate `sel4-logging` in a thread's own code, since the real one needs nightly Rust.
//! It uses only `board` and `log`.

#![no_std]

use core::fmt::{self, Formatter, Write};

use hyperstep_board::outbox;
pub use log::{self, LevelFilter};
use log::{Log, Metadata, Record, SetLoggerError};

/// Turns a record into its line.
pub type FmtRecordFn = fn(&Record<'_>, &mut Formatter<'_>) -> fmt::Result;

/// A logger that is made of plain functions.
pub struct Logger {
    /// The most detailed level that it writes.
    pub level_filter: LevelFilter,
    /// Whether it writes a record of such a level.
    pub filter: fn(&Metadata<'_>) -> bool,
    /// The form of its lines.
    pub fmt: FmtRecordFn,
    /// Takes each piece of a line.
    pub write: fn(&str),
    /// Called for `Log::flush`.
    pub flush: fn(),
}

impl Logger {
    /// A logger that formats warnings and errors, and writes them nowhere.
    pub const fn const_default() -> Self {
        Self {
            level_filter: LevelFilter::Warn,
            filter: |_| true,
            fmt: fmt_with_module,
            write: |_| {},
            flush: || {},
        }
    }

    /// The most detailed level that it writes.
    pub fn level_filter(&self) -> LevelFilter {
        self.level_filter
    }

    /// Makes `log`'s macros skip all that is more detailed.
    pub fn set_max_level(&self) {
        log::set_max_level(self.level_filter);
    }

    /// Makes it the thread's logger, unless the thread's code has set one already.
    pub fn set(&'static self) -> Result<(), SetLoggerError> {
        self.set_max_level();
        outbox::replace_logger(self)
    }
}

struct Pieces(fn(&str));

impl Write for Pieces {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        (self.0)(piece);
        Ok(())
    }
}

impl Log for Logger {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.level() <= self.level_filter && (self.filter)(metadata)
    }

    fn log(&self, record: &Record<'_>) {
        if self.enabled(record.metadata()) {
            // If a `Display` fails, what it has written so far is kept.
            let _ = writeln!(Pieces(self.write), "{}", fmt::from_fn(|f| (self.fmt)(record, f)));
        }
    }

    fn flush(&self) {
        (self.flush)();
    }
}

/// Makes a [`Logger`] in a constant.
pub struct LoggerBuilder(Logger);

macro_rules! setters {
    ($($field:ident: $ty:ty,)*) => {$(
        #[doc = concat!("Sets the logger's `", stringify!($field), "`.")]
        pub const fn $field(self, $field: $ty) -> Self {
            Self(Logger { $field, ..self.0 })
        }
    )*};
}

impl LoggerBuilder {
    /// Starts from [`Logger::const_default`].
    pub const fn const_default() -> Self {
        Self(Logger::const_default())
    }

    setters! {
        level_filter: LevelFilter,
        filter: fn(&Metadata<'_>) -> bool,
        fmt: FmtRecordFn,
        write: fn(&str),
        flush: fn(),
    }

    /// The logger.
    pub const fn build(self) -> Logger {
        self.0
    }
}

fn line(record: &Record<'_>, origin: impl fmt::Display, f: &mut Formatter<'_>) -> fmt::Result {
    write!(f, "{:5} [{origin}] {}", record.level(), record.args())
}

/// A line that names the record's target, which is its module by default.
pub fn fmt_with_module(record: &Record<'_>, f: &mut Formatter<'_>) -> fmt::Result {
    line(record, record.target(), f)
}

/// A line that names the record's file and line.
pub fn fmt_with_line(record: &Record<'_>, f: &mut Formatter<'_>) -> fmt::Result {
    let (file, number) = (record.file().unwrap_or("?"), record.line().unwrap_or(0));
    line(record, format_args!("{file}:{number}"), f)
}
