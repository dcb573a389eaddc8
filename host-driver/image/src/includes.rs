//! The files on which one compilation of C depends.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use hyperstep_support::Inputs;
use memchr::memmem;

use crate::stamp::prerequisites;

const PROBE: &str = "__has_include";

/// How a compiler finds further inputs.
pub struct Includes {
    /// The Makefile rule in which it lists them.
    pub rule: PathBuf,
    /// Where it looks, besides next to the file that asks.
    pub folders: Vec<PathBuf>,
    /// The trees of tools, in which any new file may count as a change.
    pub installed: Vec<PathBuf>,
}

/// The paths that a compiler has read, or would have if they were there.
pub struct Reach {
    pub present: Vec<PathBuf>,
    pub absent: Vec<PathBuf>,
    /// Folders whose lists of names stand for the thousands of paths that are absent from them.
    pub listed: BTreeSet<PathBuf>,
    /// Whether there can be no others.
    pub is_whole: bool,
}

/// Whether a source has one of the assembler's ways to read a file, which no rule lists.
pub fn hides_a_read(text: &[u8]) -> bool {
    let text = text.to_ascii_lowercase();
    let directives = [".incbin", ".include ", ".include\t", ".include\\", ".include\""];
    directives.iter().any(|it| memmem::find(&text, it.as_bytes()).is_some())
}

/// The header that each `__has_include` asks for, or `None` where a macro names it.
fn probes(text: &[u8]) -> impl Iterator<Item = Option<PathBuf>> {
    memmem::find_iter(text, PROBE).filter_map(|start| {
        let rest = &text[start + PROBE.len()..];
        let rest = rest.strip_prefix(b"_next").unwrap_or(rest).trim_ascii_start();
        let name = match rest.strip_prefix(b"(")?.trim_ascii_start() {
            [b'"' | b'<', name @ ..] => name.split(|byte| b"\">".contains(byte)).next(),
            _ => None,
        };
        Some(name.and_then(|name| str::from_utf8(name).ok()).map(PathBuf::from))
    })
}

impl Includes {
    pub fn reach(&self) -> Reach {
        let found = prerequisites(&self.rule);
        let texts = Vec::from_iter(found.iter().filter_map(|file| fs::read(file).ok()));
        let probed = Vec::from_iter(texts.iter().flat_map(|text| probes(text)));
        let is_whole = !found.is_empty()
            && !probed.contains(&None)
            && !texts.iter().any(|text| hides_a_read(text));
        let rivals = self.rivals(&found, probed.iter().flatten().map(PathBuf::as_path));
        let (present, mut absent): (Vec<_>, Vec<_>) =
            rivals.into_iter().partition(|file| file.is_file());
        let is_installed = |path: &Path| self.installed.iter().any(|tree| path.starts_with(tree));
        let mut listed = BTreeSet::new();
        absent.retain(|file| {
            let folder =
                file.ancestors().skip(1).find(|it| it.is_dir()).filter(|it| is_installed(it));
            listed.extend(folder.map(Path::to_owned));
            folder.is_none()
        });
        Reach { present: [found, present].concat(), absent, listed, is_whole }
    }

    /// Every path at which a new header could hide one that was `found`, or answer a probe.
    fn rivals<'a>(
        &self,
        found: &'a [PathBuf],
        probed: impl Iterator<Item = &'a Path>,
    ) -> BTreeSet<PathBuf> {
        let listed = self.folders.iter().map(PathBuf::as_path);
        let places: BTreeSet<_> =
            listed.clone().chain(found.iter().filter_map(|file| file.parent())).collect();
        let names = found.iter().flat_map(|file| {
            let within = listed.clone().filter_map(|folder| file.strip_prefix(folder).ok());
            within.chain(file.file_name().map(Path::new))
        });
        let names = names.chain(probed);
        names.flat_map(|name| places.iter().map(move |place| place.join(name))).collect()
    }

    /// Notes where the cure for a failed compilation may be saved, since it leaves no stamp.
    pub fn watch(&self, sources: &[PathBuf], inputs: &Inputs) {
        prerequisites(&self.rule).iter().for_each(|file| inputs.note_file(file));
        let beside = sources.iter().filter_map(|file| file.parent());
        let folders = self.folders.iter().map(PathBuf::as_path).chain(beside);
        folders.for_each(|folder| inputs.note_folder(folder));
    }
}
