//! Run parameters. The driver writes them into a linked image, so changing one builds nothing.
//!
//! Each is a key's byte, its value and a NUL. A key may repeat.

/// The size of an image's area for parameters.
pub const CAPACITY: usize = 64 * 1024;

/// What a parameter sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Key {
    /// The boot's ID.
    Run = b'r',
    /// Part of the name of tests to run. With none, all run.
    Filter = b'f',
    /// Filters are whole names.
    Exact = b'x',
    /// List the tests, and run none.
    List = b'l',
    /// Run only the built-in test that serves `hyperstep console`.
    Console = b'o',
    /// Run the ignored tests, and no others.
    Ignored = b'i',
    /// Leave out this many selected tests, which an earlier boot began.
    Skip = b'k',
    /// `K/N`: keep every `N`th selected test, from the `K`th.
    Partition = b'p',
    /// `K/N` again, applied after the partition, for one of several boots that run at once.
    Shard = b'j',
    /// Order the tests by this number.
    Shuffle = b'h',
    /// The whole name of a test to run before the others, if it is selected.
    First = b'F',
    /// `PROPTEST_SEED`.
    Seed = b's',
    /// A seed to try first, a space, and the name of its test.
    SavedSeed = b'v',
    /// `GUMBO_CHECKS=off`.
    GumboOff = b'g',
    /// `SYSVERIF_CHECKS=off`.
    SysverifOff = b'y',
    /// Do not reset between tests and cases.
    NoReset = b'n',
    /// Print log lines as they come.
    NoCapture = b'c',
    /// A test's time limit in seconds, unless it sets its own.
    Timeout = b't',
    /// Time the dispatches, since the board's counter can be read.
    Timed = b'm',
    /// The board is real hardware, so its times count. With a value, a dispatch that is over its
    /// budget fails its test.
    RealTime = b'R',
    /// Print how often each clause was checked.
    Coverage = b'C',
    /// Print the counters of code coverage, which only a counting image has.
    Counters = b'N',
    /// Print the last dispatches before each failure.
    Timeline = b'T',
    /// Find out whether the watchdog's tick comes.
    ProbeTick = b'w',
    /// Print on QEMU's private console, which no domain can write.
    PrivateConsole = b'P',
    /// The seed of `hyperstep fuzz`.
    SearchSeed = b'Z',
    /// How many seconds `hyperstep fuzz` searches for.
    SearchSeconds = b'Y',
    /// `hyperstep fuzz` searches with no guidance.
    SearchBlindly = b'X',
}

/// A test's time limit in seconds, unless something sets another.
pub const DEFAULT_TIMEOUT: u64 = 60;

/// The parameters of one boot.
#[derive(Clone, Copy, Debug)]
pub struct Parameters<'a>(&'a str);

impl<'a> Parameters<'a> {
    /// The bytes of one parameter. The value must hold no NUL.
    pub fn encode(key: Key, value: &str) -> impl Iterator<Item = u8> {
        [key as u8].into_iter().chain(value.bytes()).chain([0])
    }

    /// Reads encoded parameters, which end at the first empty one.
    ///
    /// # Panics
    ///
    /// If they are not UTF-8, which means that the image is damaged.
    pub fn decode(block: &'a [u8]) -> Self {
        let end = block.windows(2).position(|pair| pair == [0, 0]);
        let text = str::from_utf8(&block[..end.unwrap_or(block.len())]);
        Self(text.expect("the image's parameters are damaged"))
    }

    /// Every value of `key`.
    pub fn all(self, key: Key) -> impl Iterator<Item = &'a str> {
        let key = char::from(key as u8);
        self.0.split('\0').filter_map(move |entry| entry.strip_prefix(key))
    }

    /// The first value of `key`.
    pub fn get(self, key: Key) -> Option<&'a str> {
        self.all(key).next()
    }

    /// Whether `key` is there.
    pub fn has(self, key: Key) -> bool {
        self.get(key).is_some()
    }

    /// The first value of `key`, as a number.
    ///
    /// # Panics
    ///
    /// If it is not one, which means that the image is damaged.
    pub fn number(self, key: Key) -> Option<u64> {
        let value = self.get(key)?;
        Some(value.parse().expect("the image's parameters are damaged"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_come_back_as_they_were_written() {
        let mut block: Vec<u8> = [(Key::Filter, "f"), (Key::Exact, ""), (Key::Filter, "é =\n")]
            .into_iter()
            .flat_map(|(key, value)| Parameters::encode(key, value))
            .collect();
        block.extend(b"\0l\0");
        let parameters = Parameters::decode(&block);
        assert!(parameters.all(Key::Filter).eq(["f", "é =\n"]));
        assert!(parameters.has(Key::Exact));
        assert!(!parameters.has(Key::List), "it lies past the end");
    }
}
