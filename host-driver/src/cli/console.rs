//! The flags of `hyperstep console`.

use clap::Args;
use hyperstep_board::parameters::DEFAULT_TIMEOUT;
use hyperstep_console::Options;

use super::shared::{BuildArgs, StrictArgs};

#[derive(Args)]
pub struct ConsoleArgs {
    /// End the session if one command takes longer
    #[arg(long, value_name = "SECS", default_value_t = DEFAULT_TIMEOUT)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=u32::MAX.into()))]
    timeout: u64,
    #[command(flatten)]
    strict: StrictArgs,
    #[command(flatten)]
    build: BuildArgs,
}

impl ConsoleArgs {
    pub fn options(self) -> Options {
        Options {
            choice: self.build.choice(),
            destination: self.build.destination(),
            tests: self.build.tests,
            timeout: self.timeout,
            strict: self.strict.strict,
        }
    }
}
