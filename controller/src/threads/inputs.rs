//! The inputs that a test sets between two commands.

use alloc::vec::Vec;

/// An input that a `set_` function has set.
struct Setting {
    connection: usize,
    consumer: usize,
    /// Whether it was given a value, rather than cleared.
    has_value: bool,
}

/// The inputs that were set since the last command. A connection's consumers share one queue, so
/// setting one must take account of the others.
#[derive(Default)]
pub struct Batch(Vec<Setting>);

impl Batch {
    #[inline]
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn add(&mut self, connection: usize, consumer: usize, has_value: bool) {
        self.0.push(Setting { connection, consumer, has_value });
    }

    pub fn forget_connection(&mut self, connection: usize) {
        self.0.retain(|it| it.connection != connection);
    }

    pub fn forget_consumer(&mut self, connection: usize, consumer: usize) {
        self.0.retain(|it| (it.connection, it.consumer) != (connection, consumer));
    }

    /// The consumers of a connection that were given a value, or else those that were cleared.
    pub fn consumers(&self, connection: usize, has_value: bool) -> impl Iterator<Item = usize> {
        let is_wanted =
            move |it: &&Setting| (it.connection, it.has_value) == (connection, has_value);
        self.0.iter().filter(is_wanted).map(|it| it.consumer)
    }
}
