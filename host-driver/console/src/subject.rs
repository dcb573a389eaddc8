//! What the dialogue needs from each kind of system.

use crate::line::Entry;
use crate::tally::Tally;
use crate::trouble::Trouble;

/// A live system, with what was done to it.
pub trait Subject<'a> {
    /// Its own commands.
    const COMMANDS: &'static [Entry];
    /// The last line of `help`.
    const VALUES: &'static str;
    type Command;

    /// Reads the arguments of one of its commands.
    fn parse(&self, entry: &Entry, arguments: &str) -> Result<Self::Command, String>;

    fn obey(&mut self, command: Self::Command) -> Result<(), Trouble>;

    /// What comes before the `>` of the prompt.
    fn position(&self) -> String;

    /// A function that lists what may follow these words of one of its commands.
    fn completer(&self) -> impl Fn(&[&str]) -> Vec<String> + use<'a, Self>;

    /// What was done, as a file of tests with their count. A test starts from a reset and cannot do
    /// another, so each `reset` begins a new one.
    fn tests(&self) -> (String, usize);

    fn into_tally(self) -> Tally<'a>;
}
