//! Reads the coverage map that `rustc -Cinstrument-coverage` puts in each object.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsStr;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use flate2::read::ZlibDecoder;
use hyperstep_support::files::{self, FileContext};
use miette::{Result, miette};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget};

use super::Sealed;
use super::bytes::Bytes;
use super::map::{Function, Place, Sum};
use super::regions::{Region, Text};
use super::user_files::UserFiles;
use crate::stamp::prerequisites;

/// The number that LLVM 18 and later give the map's format.
const VERSION: u32 = 6;

/// The hashes of a function's name and of its body.
type Id = (u64, u64);

/// The functions in a unit's library, whether or not the unit uses them.
pub fn functions(
    library: &Path,
    unit: &Sealed<'_>,
    sources: &mut UserFiles<'_>,
) -> Result<Vec<Function>> {
    let unreadable = || miette!("Hyperstep cannot read the coverage map of this version of Rust");
    let (bytes, counters) = (files::read(library)?, counters(unit).ok_or_else(unreadable)?);
    // A macro from a registry can put a function of its own files into the user's crate.
    let real = |file: &Path| files::canonical(file).ok();
    let compiled = prerequisites(&library.with_extension("d"));
    let compiled: HashSet<_> = compiled.iter().filter_map(|file| real(file)).collect();
    let mut all = BTreeMap::new();
    for member in ArchiveFile::parse(&*bytes).about("read", library)?.members() {
        let member = member.and_then(|it| it.data(&*bytes)).about("read", library)?;
        let Ok(object) = object::File::parse(member) else { continue };
        let Some(table) = sections(&object, "__llvm_covmap").next() else { continue };
        let numbers = Vec::from_iter(paths(table).ok_or_else(unreadable)?.iter().map(|path| {
            real(path).filter(|it| compiled.contains(it)).and_then(|_| sources.number(path))
        }));
        for record in sections(&object, "__llvm_covfun") {
            all.extend([read_function(Bytes(record), &numbers).ok_or_else(unreadable)?]);
        }
    }
    let (mut functions, mut texts) = (Vec::new(), HashMap::new());
    for (id, regions) in &all {
        let copies = counters.get(id).map_or(&[None][..], Vec::as_slice);
        for regions in regions.chunk_by(|a, b| a.start.file == b.start.file) {
            let file = regions[0].start.file;
            let text = texts.entry(file).or_insert_with(|| Text::new(sources.text(file)));
            functions.extend(copies.iter().map(|&first| text.function(regions, first)));
        }
    }
    Ok(functions)
}

fn sections<'a>(object: &object::File<'a>, name: &str) -> impl Iterator<Item = &'a [u8]> {
    let named = object.sections().filter(move |section| section.name() == Ok(name));
    named.map(|section| section.data().unwrap_or_default())
}

/// The first counter of each copy of each function. A copy has a record that starts with its
/// [`Id`], and then has the distance from that start to its counters.
fn counters(unit: &Sealed<'_>) -> Option<HashMap<Id, Vec<Option<usize>>>> {
    const ID_BYTES: u64 = 16;
    let section = unit.file.section_by_index(unit.section).ok()?;
    let mut counters: HashMap<_, Vec<_>> = HashMap::new();
    for (offset, relocation) in section.relocations().filter(|it| unit.owners.contains(&it.0)) {
        let RelocationTarget::Symbol(target) = relocation.target() else { return None };
        let target = unit.file.symbol_by_index(target).ok()?.address();
        let address = target.checked_add_signed(relocation.addend())?.checked_sub(ID_BYTES)?;
        let mut record = Bytes(section.data().ok()?.get(offset.checked_sub(ID_BYTES)? as usize..)?);
        let first = unit.counter_at(address)?;
        counters.entry((record.u64()?, record.u64()?)).or_default().push(Some(first));
    }
    Some(counters)
}

/// An object's table of files. The first is the compiler's working folder.
fn paths(table: &[u8]) -> Option<Vec<PathBuf>> {
    let (mut table, mut inflated) = (Bytes(table), Vec::new());
    let (_sizes, VERSION) = (table.take(12)?, table.u32()?) else { return None };
    let (count, _size, deflated) = (table.leb128()?, table.leb128()?, table.leb128()?);
    if deflated > 0 {
        ZlibDecoder::new(table.take(deflated)?).read_to_end(&mut inflated).ok()?;
        table = Bytes(&inflated);
    }
    let mut paths: Vec<PathBuf> = Vec::new();
    for _ in 0..count {
        let len = table.leb128()?;
        let folder = paths.first().cloned().unwrap_or_default();
        paths.push(folder.join(OsStr::from_bytes(table.take(len)?)));
    }
    Some(paths)
}

/// A function's regions in the user's files, whose `numbers` follow the object's table.
fn read_function(mut record: Bytes<'_>, numbers: &[Option<usize>]) -> Option<(Id, Vec<Region>)> {
    let (name, _size, body, _table) = (record.u64()?, record.u32()?, record.u64()?, record.u64()?);
    let files = (0..record.leb128()?).map(|_| numbers.get(record.leb128()?).copied());
    let files: Vec<_> = files.collect::<Option<_>>()?;
    let operands = (0..record.leb128()?).map(|_| Some([record.leb128()?, record.leb128()?]));
    let operands: Vec<_> = operands.collect::<Option<_>>()?;
    let mut regions = Vec::new();
    for file in files {
        let mut line = 0;
        for _ in 0..record.leb128()? {
            let count = sum(record.leb128()?, &operands)?;
            let mut number = || u32::try_from(record.leb128()?).ok();
            line += number()?;
            let (column, end) = (number()?, (line + number()?, number()?));
            let start = file.map(|file| Place { file, line });
            regions.extend(start.map(|start| Region { start, column, end, count }));
        }
    }
    Some(((name, body), regions))
}

/// Decodes a count. It is `None` for the kinds of region that stable Rust does not make.
fn sum(term: usize, operands: &[[usize; 2]]) -> Option<Sum> {
    match (term & 3, term >> 2) {
        (0, kind) => (kind == 0).then(Sum::default),
        (1, counter) => Some(Sum::of(counter)),
        (operator, index) => {
            let [left, right] = *operands.get(index)?;
            let mut total = sum(left, operands)?;
            total.add(&sum(right, operands)?, if operator == 2 { -1 } else { 1 });
            Some(total)
        }
    }
}
