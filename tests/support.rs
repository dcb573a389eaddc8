//! Copies of projects, and what a command on one printed.

mod live;
mod outcome;
mod project;

use std::path::{Path, PathBuf};

use hyperstep_test_record::NO_SDK;
pub use hyperstep_test_record::{Fixture, shared_path, skip};
pub use live::Live;
pub use outcome::Outcome;
pub use project::Project;

/// A seed for tests that compare runs.
pub const SEED: &str = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";

pub fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("")
}

/// Whether there is a Microkit SDK. If not, records a skip.
pub fn has_sdk() -> bool {
    let is_named = std::env::var_os("MICROKIT_SDK").is_some_and(|name| !name.is_empty());
    let found = is_named || dirs::cache_dir().unwrap().join("hyperstep/sdk").is_dir();
    if !found {
        skip(NO_SDK);
    }
    found
}

/// Every target that can run here.
pub fn targets() -> Vec<&'static str> {
    ["host", "bare"].into_iter().chain(has_sdk().then_some("sel4")).collect()
}

/// `sel4`, or `bare` where there is no SDK.
pub fn emulated_target() -> &'static str {
    if has_sdk() { "sel4" } else { "bare" }
}
