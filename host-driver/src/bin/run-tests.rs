//! `run-tests`, which is `hyperstep test`.

fn main() -> std::process::ExitCode {
    hyperstep::main(hyperstep::Program::RunTests)
}
