//! How the controller's generated crate includes the user's file of tests.

use std::path::Path;

use proc_macro2::TokenStream;
use quote::quote;

/// The parts of the module `system_tests` that depend on where the tests lie.
pub struct TestsModule {
    /// The `#[path]` of `system_tests`.
    pub folder: String,
    /// The items that declare `tests` within it.
    pub declaration: TokenStream,
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

impl TestsModule {
    /// For the tests in `file`. The module's other members have the names that are `taken`.
    pub fn new(file: &Path, taken: &[&str]) -> Self {
        Self { folder: text(file.parent().unwrap_or(file)), declaration: declaration(file, taken) }
    }
}

/// Avoids `#[path]` where it can, since only a module that is found by its name looks for
/// submodules in a folder of that name.
fn declaration(file: &Path, taken: &[&str]) -> TokenStream {
    let stem = file.file_name().and_then(|name| name.to_str()?.strip_suffix(".rs"));
    let stem = stem.filter(|stem| stem.is_ascii() && !taken.contains(stem));
    match stem.map(syn::parse_str::<syn::Ident>) {
        Some(Ok(stem)) if stem == "tests" => quote!(
            pub mod tests;
        ),
        Some(Ok(stem)) => quote!(pub mod #stem; pub use self::#stem as tests;),
        _ => {
            let file = text(file);
            quote!(#[path = #file] pub mod tests;)
        }
    }
}
