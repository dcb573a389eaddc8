//! The files on which one compilation of C depends.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use hyperstep_support::Inputs;
use hyperstep_text::paths;
use memchr::memmem;

use crate::stamp::prerequisites;

const PROBE: &str = "__has_include";

/// Where to learn which headers one compilation read, and where it searched for them.
#[derive(Clone)]
pub struct Includes {
    /// The Makefile rule in which the compiler lists what it read.
    pub rule: PathBuf,
    /// The folder in which the compiler runs.
    pub root: PathBuf,
    /// The folders that the compiler searches, besides that of the including file.
    pub folders: Vec<PathBuf>,
    /// The folders of the runtime, the compiler and the SDK. These rarely change, so any new file
    /// in them may count as a change.
    pub installed: Vec<PathBuf>,
}

/// The paths that a compiler has read, or would have if they were there.
pub struct Dependencies {
    pub present: Vec<PathBuf>,
    pub absent: Vec<PathBuf>,
    /// Installed folders whose listings are recorded in place of thousands of absent paths.
    pub listed: BTreeSet<PathBuf>,
    /// Whether the compiler can have read no other file.
    pub is_complete: bool,
}

/// Whether a source has an `.incbin` or `.include`. The assembler reads such files, so the
/// compiler's rule does not list them.
pub fn has_assembler_include(text: &[u8]) -> bool {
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
    /// The files that the compiler last read.
    fn found(&self) -> Vec<PathBuf> {
        prerequisites(&self.rule).iter().map(|file| paths::resolve(file, &self.root)).collect()
    }

    /// Those of them that are not installed.
    pub fn sources(&self) -> impl Iterator<Item = PathBuf> {
        self.found().into_iter().filter(|file| !self.is_installed(file))
    }

    fn is_installed(&self, path: &Path) -> bool {
        self.installed.iter().any(|tree| path.starts_with(tree))
    }

    /// Works out the dependencies of the compilation that has just run.
    pub fn dependencies(&self) -> Dependencies {
        let found = self.found();
        let texts = Vec::from_iter(found.iter().filter_map(|file| fs::read(file).ok()));
        let probed = Vec::from_iter(texts.iter().flat_map(|text| probes(text)));
        let is_complete = !found.is_empty()
            && !probed.contains(&None)
            && !texts.iter().any(|text| has_assembler_include(text));
        let candidates = self.candidates(&found, probed.iter().flatten().map(PathBuf::as_path));
        let (present, mut absent): (Vec<_>, Vec<_>) =
            candidates.into_iter().partition(|file| file.is_file());
        let mut listed = BTreeSet::new();
        absent.retain(|file| {
            let folder =
                file.ancestors().skip(1).find(|it| it.is_dir()).filter(|it| self.is_installed(it));
            listed.extend(folder.map(Path::to_owned));
            folder.is_none()
        });
        Dependencies { present: [found, present].concat(), absent, listed, is_complete }
    }

    /// Every path at which a new header could hide one that was `found`, or satisfy a
    /// `__has_include`.
    fn candidates<'a>(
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

    /// Tells `--watch` of the files and folders in which a failed compilation could be fixed. A
    /// failure leaves no stamp that would list them.
    pub fn watch(&self, sources: &[PathBuf], inputs: &Inputs) {
        self.found().iter().for_each(|file| inputs.note_file(file));
        let beside = sources.iter().filter_map(|file| file.parent());
        let folders = self.folders.iter().map(PathBuf::as_path).chain(beside);
        folders.for_each(|folder| inputs.note_folder(folder));
    }
}
