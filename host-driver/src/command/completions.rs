//! `hyperstep completions`.

use clap_complete::Shell;
use hyperstep_verdict::Status;

use crate::cli::Program;
use crate::output;

pub fn run(shell: Shell, program: Program) -> Status {
    let mut grammar = program.grammar();
    // The generator panics if a write fails, as it does on a closed pipe.
    let (name, mut script) = (grammar.get_name().to_owned(), Vec::new());
    clap_complete::generate(shell, &mut grammar, name, &mut script);
    output::result(String::from_utf8_lossy(&script).trim_end());
    Status::Passed
}
