//! `cargo xtask bench`: the release binary against its goals for speed.

mod prove;

use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;
use xshell::{Shell, cmd};

#[derive(Subcommand)]
pub enum Bench {
    /// Prove HAMR's Isolette
    Prove {
        /// The folder of its .sysml files, from the repository's root
        #[arg(default_value = "../shared/models/isolette")]
        model: PathBuf,
        /// Time this binary, and build none
        #[arg(long, value_name = "PATH")]
        binary: Option<PathBuf>,
    },
}

pub fn run(sh: &Shell, bench: &Bench) -> Result<()> {
    let folder = sh.create_temp_dir()?;
    let ready = |binary: &Option<PathBuf>| -> Result<PathBuf> {
        let built = || crate::release::install(sh, folder.path());
        let hyperstep = binary.clone().map_or_else(built, Ok)?;
        cmd!(sh, "{hyperstep} setup").run()?;
        Ok(hyperstep)
    };
    match bench {
        Bench::Prove { model, binary } => {
            prove::check_model(sh, model)?;
            prove::run(sh, &ready(binary)?, model)
        }
    }
}
