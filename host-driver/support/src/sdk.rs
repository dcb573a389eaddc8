//! The Microkit SDK.

mod download;
mod store;

use std::env;
use std::path::{Path, PathBuf};

pub use download::{download, parse_sum, parse_version};
use miette::{Result, WrapErr, bail, miette};
pub use store::store_copy;

use crate::cache::Cache;
use crate::files;

/// The advice that goes with an error about a missing SDK.
pub const HOW_TO_GET_ONE: &str = "run `hyperstep setup --download-sdk`, or unpack the SDK of the \
    Microkit 2.3.0 release and run `hyperstep setup --sdk PATH`";

/// The release that Hyperstep is tested with.
pub const TRIED: &str = "2.3.0";

/// An SDK of a version that Hyperstep works with.
#[derive(Clone, Debug)]
pub struct Sdk {
    /// Where it is unpacked.
    pub folder: PathBuf,
    /// Its version, such as `2.3.0`.
    pub version: String,
}

/// Refuses all but Microkit 2, from 2.3 on.
fn require_usable(version: &str) -> Result<(), String> {
    let minor = version.strip_prefix("2.").and_then(|rest| rest.split('.').next()?.parse().ok());
    match minor {
        Some(3u32..) => Ok(()),
        _ => Err(format!("Microkit {version}, and Hyperstep needs 2.3 or a later 2.x")),
    }
}

/// A release's name, which says so if Hyperstep has not been tried with it.
pub fn describe(version: &str) -> String {
    let remark = if version == TRIED { "" } else { " [not tried with Hyperstep]" };
    format!("Microkit {version}{remark}")
}

impl Sdk {
    /// Looks for an SDK at `flag`, then at `MICROKIT_SDK`, then in the cache. The first of these
    /// that is set decides: if that SDK is unusable, the result is an error.
    pub fn find(flag: Option<&Path>, cache: &Cache) -> Result<Option<Self>> {
        let variable = env::var_os("MICROKIT_SDK").filter(|value| !value.is_empty());
        let (folder, source) = match (flag, variable) {
            (Some(folder), _) => (folder.to_owned(), "that --sdk names"),
            (None, Some(folder)) => (folder.into(), "that MICROKIT_SDK names"),
            (None, None) if cache.sdk().exists() => (cache.sdk(), "that is stored"),
            (None, None) => return Ok(None),
        };
        Self::open(&folder).map(Some).wrap_err_with(|| format!("the SDK {source} cannot be used"))
    }

    /// Opens the SDK in `folder`, and checks its parts and its version.
    pub fn open(folder: &Path) -> Result<Self> {
        if let Some(part) = ["VERSION", "bin/microkit", "board"]
            .into_iter()
            .find(|part| !folder.join(part).exists())
        {
            bail!(
                help = HOW_TO_GET_ONE,
                "{} is not a Microkit SDK: it has no `{part}`",
                folder.display()
            );
        }
        let version = files::read_text(&folder.join("VERSION"))?;
        let version = version.trim_start_matches('\u{feff}').trim().to_owned();
        require_usable(&version)
            .map_err(|why| miette!(help = HOW_TO_GET_ONE, "{} is {why}", folder.display()))?;
        Ok(Self { folder: files::canonical(folder)?, version })
    }

    /// The path of Microkit's tool.
    pub fn tool(&self) -> PathBuf {
        self.folder.join("bin/microkit")
    }

    /// The folder of one board's kernel, library and headers.
    pub fn board(&self, board: &str, config: &str) -> Result<PathBuf> {
        let folder = self.folder.join("board").join(board).join(config);
        if !folder.is_dir() {
            bail!("the SDK in {} has no {config} configuration of {board}", self.folder.display());
        }
        Ok(folder)
    }
}
