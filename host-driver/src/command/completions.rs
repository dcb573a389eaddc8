//! `hyperstep completions`.

use clap_complete::Shell;
use hyperstep_support::Printer;
use hyperstep_verdict::Status;

use crate::cli::Program;

pub fn run(shell: Shell, program: Program, printer: &Printer) -> Status {
    let mut grammar = program.grammar();
    // Generate into memory, since `clap_complete` panics if a write fails, as on a closed pipe.
    let (name, mut script) = (grammar.get_name().to_owned(), Vec::new());
    clap_complete::generate(shell, &mut grammar, name, &mut script);
    printer.result(String::from_utf8_lossy(&script).trim_end());
    Status::Passed
}
