//! Where tests run.

use std::fmt;
use std::path::{Path, PathBuf};

use miette::{Result, bail};

use crate::cache::Cache;
use crate::sdk::{HOW_TO_GET_ONE, Sdk};

pub const AARCH64: &str = "aarch64-unknown-none";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TargetName {
    /// Protection domains on seL4: the verdict that counts
    Sel4,
    /// One aarch64 image with no kernel, under QEMU
    Bare,
    /// One native process
    Host,
}

#[derive(Clone, Debug)]
pub enum Target {
    Sel4(Kernel),
    Bare,
    Host,
}

/// One configuration of seL4 for one board.
#[derive(Clone, Debug)]
pub struct Kernel {
    pub sdk: Sdk,
    pub board: String,
    pub config: String,
    /// Its folder in the SDK.
    pub folder: PathBuf,
}

impl Target {
    /// A named target never falls back to another.
    pub fn choose(name: Option<TargetName>, sdk: Option<&Path>, cache: &Cache) -> Result<Self> {
        match name {
            Some(TargetName::Bare) => return Ok(Self::Bare),
            Some(TargetName::Host) => return Ok(Self::Host),
            Some(TargetName::Sel4) | None => {}
        }
        match (Sdk::find(sdk, cache)?, name) {
            (Some(sdk), _) => {
                let (board, config) = ("qemu_virt_aarch64".to_owned(), "debug".to_owned());
                Ok(Self::Sel4(Kernel { folder: sdk.board(&board, &config)?, sdk, board, config }))
            }
            (None, None) => Ok(Self::Host),
            (None, Some(_)) => bail!(
                help = HOW_TO_GET_ONE,
                "the target sel4 needs a Microkit SDK, and none was found"
            ),
        }
    }

    /// The name of its build folder.
    pub fn key(&self) -> String {
        match self {
            Self::Sel4(kernel) => format!("sel4-{}-{}", kernel.board, kernel.config),
            Self::Bare => "bare".to_owned(),
            Self::Host => "host".to_owned(),
        }
    }

    pub fn is_host(&self) -> bool {
        matches!(self, Self::Host)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sel4(Kernel { sdk, board, config, .. }) => {
                write!(f, "sel4 (Microkit {}, {board}, {config} kernel, under QEMU)", sdk.version)
            }
            Self::Bare => {
                f.write_str("bare (aarch64 under QEMU, with no kernel: this is not seL4)")
            }
            Self::Host => f.write_str("host (one native process: this is not seL4)"),
        }
    }
}
