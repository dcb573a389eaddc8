//! `hyperstep`: system tests for seL4 Microkit.

fn main() -> std::process::ExitCode {
    hyperstep::main(hyperstep::Program::Hyperstep)
}
