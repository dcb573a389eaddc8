//! Paths that are the same wherever a project lies.

use std::path::{Component, Path, PathBuf};

/// A path from the project's `root`, through `..` if need be. One that has no folder in common with
/// the root stays absolute.
pub fn portable(path: &Path, root: &Path) -> PathBuf {
    let mut ways = ways_up(root);
    let relative = ways.find_map(|(folder, way)| Some(way.join(path.strip_prefix(folder).ok()?)));
    relative.unwrap_or_else(|| path.to_owned())
}

/// The root and each folder above it but `/`, with the way there from the root.
pub fn ways_up(root: &Path) -> impl Iterator<Item = (&Path, PathBuf)> {
    let folders = root.ancestors().filter(|folder| folder.parent().is_some());
    folders.enumerate().map(|(steps, folder)| (folder, PathBuf::from_iter(vec![".."; steps])))
}

/// The path that a [`portable`] one stands for. `root` must have no links in it.
pub fn resolve(path: &Path, root: &Path) -> PathBuf {
    let up = path.components().take_while(|part| *part == Component::ParentDir).count();
    let rest = path.components().skip(up).filter(|part| *part != Component::CurDir);
    root.ancestors().nth(up).unwrap_or(Path::new("/")).join(PathBuf::from_iter(rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_relative_unless_it_shares_nothing_with_the_root() {
        let root = Path::new("/home/a/pump");
        let paths =
            [("/home/a/pump/m.c", "m.c"), ("/home/b/m.c", "../../b/m.c"), ("/opt/m.c", "/opt/m.c")];
        for (real, shown) in paths.map(|(real, shown)| (Path::new(real), Path::new(shown))) {
            assert_eq!((&*portable(real, root), &*resolve(shown, root)), (shown, real));
        }
    }
}
