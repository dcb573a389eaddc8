//! The user's own files that ship with a thread, and that no test image has.

use std::path::PathBuf;

use hyperstep_support::files;

use super::{Code, Project};
use crate::tree::Tree;

/// The unbuilt files, grouped by thread. They are no caveat: every thread has a `logging.rs` or a
/// `_MON_user.c`, whose jobs Hyperstep's own logger and scheduler do.
pub fn find(project: &Project, tree: &Tree) -> Vec<Vec<PathBuf>> {
    let mut all = Vec::new();
    for code in project.threads.iter().filter(|code| !code.is_stand_in()) {
        let (name, built) = match code {
            Code::Rust(thread, _) => (&thread.name, &[][..]),
            Code::C(thread) => (&thread.name, &thread.sources[..]),
        };
        let mut left_out = vec!["lib.rs".to_owned(), format!("{name}.c"), format!("{name}_MON.c")];
        // HAMR generates an empty `_user.c` for a Rust thread.
        left_out.extend(matches!(code, Code::Rust(..)).then(|| format!("{name}_user.c")));
        let is_unbuilt = |file: &PathBuf| {
            let own_name = files::name(file);
            file.extension().is_some_and(|end| end == "rs" || end == "c")
                && !(own_name.starts_with('.') || left_out.contains(&own_name))
                && !built.contains(file)
        };
        let folders = [tree.crate_of(name), tree.component(name)].map(|it| it.join("src"));
        let unbuilt = folders.iter().flat_map(|folder| files::children(folder)).filter(is_unbuilt);
        let names = Vec::from_iter(
            unbuilt.map(|file| file.strip_prefix(&tree.folder).unwrap_or(&file).to_owned()),
        );
        all.extend((!names.is_empty()).then_some(names));
    }
    all
}
