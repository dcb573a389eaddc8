//! What one command shares among its parts.

use crate::inputs::Inputs;
use crate::interrupt::Interrupt;
use crate::printer::Printer;

/// What a command needs from its process: output, a record of inputs, and signals. Clones share
/// their state.
#[derive(Clone)]
pub struct Context {
    /// Standard output and standard error.
    pub printer: Printer,
    /// The user's files that the command has read.
    pub inputs: Inputs,
    /// Whether a signal has asked the command to stop.
    pub interrupt: Interrupt,
}

impl Default for Context {
    fn default() -> Self {
        let printer = Printer::default();
        Self { interrupt: Interrupt::new(printer.clone()), inputs: Inputs::default(), printer }
    }
}
