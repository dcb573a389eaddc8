//! The Microkit SDK.

use std::env;
use std::path::PathBuf;

/// The one that the user has named or stored. Hyperstep judges whether it is usable, so that a
/// broken one is an error and not a quiet change of target.
pub fn find() -> Option<PathBuf> {
    let named = env::var_os("MICROKIT_SDK").filter(|path| !path.is_empty()).map(PathBuf::from);
    let stored = dirs::cache_dir().map(|cache| cache.join("hyperstep/sdk"));
    named.or(stored.filter(|folder| folder.is_dir()))
}
