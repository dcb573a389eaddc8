//! Where tests run.

use std::fmt;
use std::path::{Path, PathBuf};

use hyperstep_board::boards::{Board, VIRT};
use hyperstep_support::cache::Cache;
use hyperstep_support::sdk::{self, HOW_TO_GET_ONE, Sdk};
use hyperstep_support::tool::{CROSS_CC, HOST_CC};
use miette::{Result, bail};
use serde::{Deserialize, Serialize};

/// The Rust target of `sel4` and `bare`.
pub const AARCH64: &str = "aarch64-unknown-none";

/// A target, as the user names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TargetName {
    /// Protection domains on seL4: the verdict that counts
    Sel4,
    /// One aarch64 image with no kernel, under QEMU
    Bare,
    /// One native process
    Host,
}

/// A configuration of the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Config {
    /// With assertions, and a console on which it reports faults
    Debug,
    /// The kernel that ships
    Release,
}

/// A target, with all that is needed to build for it.
#[derive(Clone, Debug)]
pub enum Target {
    /// Protection domains on this kernel.
    Sel4(Kernel),
    /// One aarch64 image with no kernel.
    Bare,
    /// One native process.
    Host,
}

/// One configuration of seL4 for one board.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// The SDK that has it.
    pub sdk: Sdk,
    /// The board that it is for.
    pub board: &'static Board,
    /// Its configuration.
    pub config: Config,
    /// Its folder in the SDK.
    pub folder: PathBuf,
}

/// The target that the user asked for. [`Target::choose`] fills in what is left open.
#[derive(Clone, Copy, Default)]
pub struct TargetRequest<'a> {
    /// The target.
    pub target: Option<TargetName>,
    /// The kind of board.
    pub board: Option<&'static Board>,
    /// The kernel's configuration.
    pub config: Option<Config>,
    /// The folder of the SDK.
    pub sdk: Option<&'a Path>,
}

/// What an image is for, as runs and reports name it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Platform {
    /// The target.
    pub target: TargetName,
    /// The board's name in the SDK, unless the target is `host`.
    pub board: Option<String>,
    /// The kernel's configuration, if there is a kernel and it is known.
    pub config: Option<Config>,
    /// The version of the SDK.
    pub sdk: Option<String>,
}

impl Target {
    /// Chooses the target. A board or a kernel configuration implies `sel4`. Only if the user asked
    /// for nothing does a missing SDK fall back to `host`.
    pub fn choose(request: TargetRequest<'_>, cache: &Cache) -> Result<Self> {
        let TargetRequest { target, board, config, sdk } = request;
        match (target, board, config) {
            (Some(TargetName::Sel4) | None, ..) => {}
            (Some(name), _, Some(_)) => {
                bail!("the target {name} has no kernel for --config to choose")
            }
            (Some(TargetName::Host), None, _) => return Ok(Self::Host),
            (Some(TargetName::Bare), ..) if board.is_none_or(|board| board.name == VIRT.name) => {
                return Ok(Self::Bare);
            }
            (Some(name), ..) => bail!("the target {name} does not run on that board"),
        }
        let Some(sdk) = Sdk::find(sdk, cache)? else {
            if target.is_none() && board.is_none() && config.is_none() {
                return Ok(Self::Host);
            }
            bail!(
                help = HOW_TO_GET_ONE,
                "the target sel4 needs a Microkit SDK, and none was found"
            );
        };
        let (board, config) = (board.unwrap_or(VIRT), config.unwrap_or(Config::Debug));
        let folder = sdk.board(board.name, &config.to_string())?;
        Ok(Self::Sel4(Kernel { sdk, board, config, folder }))
    }

    /// The name of the target's build folder.
    pub fn key(&self) -> String {
        match self {
            Self::Sel4(kernel) => format!("sel4-{}-{}", kernel.board.name, kernel.config),
            Self::Bare => "bare".to_owned(),
            Self::Host => "host".to_owned(),
        }
    }

    /// The path of the target's C compiler.
    pub fn c_compiler(&self) -> Result<PathBuf> {
        if self.is_host() { HOST_CC } else { CROSS_CC }.find()
    }

    /// Its kernel, if it is `sel4`.
    pub fn kernel(&self) -> Option<&Kernel> {
        if let Self::Sel4(kernel) = self { Some(kernel) } else { None }
    }

    /// Whether the image is a native process.
    pub fn is_host(&self) -> bool {
        matches!(self, Self::Host)
    }

    /// The target as runs and reports name it.
    pub fn platform(&self) -> Platform {
        let plain = |target, board| Platform { target, board, config: None, sdk: None };
        match self {
            Self::Sel4(Kernel { sdk, board, config, .. }) => Platform {
                config: Some(*config),
                sdk: Some(sdk.version.clone()),
                ..plain(TargetName::Sel4, Some(board.name.to_owned()))
            },
            Self::Bare => plain(TargetName::Bare, Some(VIRT.name.to_owned())),
            Self::Host => plain(TargetName::Host, None),
        }
    }
}

impl Platform {
    /// Its board, unless it is `host`.
    pub fn board(&self) -> Option<&'static Board> {
        Board::named(self.board.as_deref()?)
    }

    /// Describes the platform for the user. `place` says where it runs, such as "under QEMU".
    pub fn describe(&self, place: &str) -> String {
        match self.target {
            TargetName::Sel4 => {
                let parts = [
                    self.sdk.as_deref().map(sdk::describe),
                    self.board.clone(),
                    self.config.map(|config| format!("{config} kernel")),
                    Some(place.to_owned()),
                ];
                format!("sel4 ({})", Vec::from_iter(parts.into_iter().flatten()).join(", "))
            }
            TargetName::Bare => format!("bare (aarch64 {place}, with no kernel: this is not seL4)"),
            TargetName::Host => "host (one native process: this is not seL4)".to_owned(),
        }
    }
}

impl fmt::Display for TargetName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl fmt::Display for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
