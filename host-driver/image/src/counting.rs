//! The *counting image*, whose threads count how often their code runs, and the [`Map`] that turns
//! its counters into counts of lines and branches.
//!
//! ```text
//! Rust ── -Cinstrument-coverage ──▶ library ── llvm ──┐
//!                                                     ├──▶ Map ◀── the counters of a run
//! C ───── -fprofile-arcs ─────────▶ .gcno ──── gcc ───┘
//! ```
//!
//! The compilers' own tools are not used. Their runtimes need files and a C library, and `llvm-cov`
//! does not come with Rust.

mod bytes;
mod decisions;
mod gcc;
mod llvm;
mod map;
mod regions;
mod user_files;

use std::ops::Range;
use std::path::{Path, PathBuf};

use hyperstep_board::Unit;
use hyperstep_board::counters::Totals;
use hyperstep_meta::Region;
use hyperstep_support::files::{self, FileContext};
use map::Thread;
pub use map::{Counts, Map};
use miette::{Result, bail, miette};
use object::{Object, ObjectSymbol};
use serde::{Deserialize, Serialize};
use user_files::UserFiles;

use crate::compiler::Compiler;
use crate::image::Image;
use crate::link::{Parts, link};

/// What a thread's unit was sealed from.
pub enum Ingredients {
    /// The objects of the user's files, in the order of the link.
    C(Vec<PathBuf>),
    /// The thread's library.
    Rust(PathBuf),
}

/// A counting image, with its map.
pub struct Counting {
    /// The image.
    pub image: Image,
    /// What its counters mean.
    pub map: Map,
}

/// The first line of a saved counting image. The image's bytes follow it.
#[derive(Serialize, Deserialize)]
struct Header<M> {
    /// The hash of the ordinary image that was built with it.
    beside: String,
    map: M,
}

impl Counting {
    /// Maps the counters of each thread, and links the image with room for their totals.
    pub fn link(
        compiler: &Compiler<'_>,
        mut parts: Parts,
        threads: &[Ingredients],
        executor: PathBuf,
    ) -> Result<Self> {
        let (mut sources, mut mapped) = (UserFiles::new(compiler), Vec::new());
        for (index, (ingredients, sealed)) in threads.iter().zip(&parts.units[1..]).enumerate() {
            let (thread, unit) =
                (map_thread(ingredients, &sealed.object, &mut sources)?, Unit::thread(index));
            let (area, bytes) = (unit.counters(), Totals::room(thread.counters));
            if bytes > area.size() {
                bail!("{} has too many branches to count", parts.topology.domains[index].name);
            }
            let users = vec![(unit, true), (Unit::CONTROLLER, false)];
            let region = Region { kind: "counters", address: area.address(), bytes, users };
            parts.topology.regions.push(region);
            mapped.push(thread);
        }
        let map = Map::new(sources.into_files(), mapped);
        Ok(Self { image: link(compiler, parts, executor)?, map })
    }

    /// The file that holds the counting image for the ordinary image at `path`.
    pub fn file_beside(path: &Path) -> PathBuf {
        path.with_added_extension("coverage")
    }

    /// Writes it beside the `ordinary` image, which is at `path`.
    pub fn save(&self, ordinary: &Image, path: &Path) -> Result<()> {
        let (file, header) =
            (Self::file_beside(path), Header { beside: ordinary.sha256(), map: &self.map });
        let mut bytes = serde_json::to_vec(&header).about("write", &file)?;
        bytes.push(b'\n');
        bytes.extend(self.image.bytes());
        bytes.extend(*blake3::hash(&bytes).as_bytes());
        files::write(&file, bytes)
    }

    /// Reads the one that was saved beside the `ordinary` image, which is at `path`.
    pub fn open(ordinary: &Image, path: &Path) -> Result<Self> {
        let file = Self::file_beside(path);
        let bytes = files::read(&file)?;
        let (body, seal) = bytes.split_at(bytes.len().saturating_sub(blake3::OUT_LEN));
        let opened = memchr::memchr(b'\n', body).filter(|_| blake3::hash(body) == *seal);
        let opened = opened.and_then(|end| {
            Some((serde_json::from_slice::<Header<Map>>(&body[..end]).ok()?, &body[end + 1..]))
        });
        let Some((Header { beside, map }, image)) = opened else {
            bail!("{} is damaged, or is from another version of Hyperstep", file.display());
        };
        if beside != ordinary.sha256() {
            bail!("{} is from another build than {}", file.display(), path.display());
        }
        Ok(Self { image: Image::parse(image.to_vec(), &file)?, map })
    }
}

fn map_thread(made_of: &Ingredients, unit: &Path, sources: &mut UserFiles<'_>) -> Result<Thread> {
    let bytes = files::read(unit)?;
    let sealed = Sealed::parse(&bytes, unit)?;
    let functions = match made_of {
        Ingredients::C(objects) => gcc::functions(objects, &sealed, sources)?,
        Ingredients::Rust(library) => llvm::functions(library, &sealed, sources)?,
    };
    Ok(Thread { counters: (sealed.counters.end - sealed.counters.start) as usize / 8, functions })
}

/// A thread's sealed unit, with the bounds that `board/link/counters.ld` sets.
struct Sealed<'a> {
    file: object::File<'a>,
    section: object::SectionIndex,
    counters: Range<u64>,
    /// The records that say which function each of rustc's counters belongs to.
    owners: Range<u64>,
}

impl<'a> Sealed<'a> {
    fn parse(bytes: &'a [u8], path: &Path) -> Result<Self> {
        let file = object::File::parse(bytes).about("read", path)?;
        let find = |name| {
            let symbol = file.symbol_by_name(name);
            let found = symbol.and_then(|it| Some((it.section_index()?, it.address())));
            found.ok_or_else(|| miette!("{} has no {name}", path.display()))
        };
        let (section, start) = find("hyperstep_counters_start")?;
        let (end, last) =
            (find("hyperstep_counters_end")?.1, find("hyperstep_counter_owners_end")?.1);
        Ok(Self { file, section, counters: start..end, owners: end..last })
    }

    /// The index of the counter at an address of [`section`](Self::section).
    fn counter_at(&self, address: u64) -> Option<usize> {
        self.counters.contains(&address).then(|| (address - self.counters.start) as usize / 8)
    }
}
