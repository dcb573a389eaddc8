//! What the controller must know of one of the user's ELFs.

use std::ops::Range;

use hyperstep_board::map::PAGE;
use hyperstep_image::Config;
use object::elf::{EM_AARCH64, PF_W, PF_X, PT_LOAD};
use object::read::elf::{ElfFile64, FileHeader, ProgramHeader};
use object::{Endianness, Object, ObjectSegment, ObjectSymbol, SymbolKind};

/// `mov x7, #-12`, which chooses the system call that prints a character.
const PRINT_CALL: [u8; 4] = 0x9280_0167_u32.to_le_bytes();
/// `svc #0`.
const SYSTEM_CALL: [u8; 4] = 0xd400_0001_u32.to_le_bytes();
/// The start of the names of libmicrokit's own variables.
const LIBRARY: [&str; 3] = ["microkit_", "__sel4_", "sel4"];
/// The same for libraries' functions. Rust's generic ones are left out, since the user's code may be
/// inlined into them.
const LIBRARY_CODE: [&str; 5] =
    ["microkit_", "__assert_fail", "core::fmt::", "core::unicode::", "compiler_builtins::"];

pub struct Program {
    /// The addresses of each of its segments.
    pub segments: Vec<Range<u64>>,
    /// Its writable memory, as runs of whole pages.
    pub statics: Vec<Range<u64>>,
    /// Where its code starts, and all from there to where it ends.
    pub code: (u64, Vec<u8>),
    /// The addresses of each function that is no library's.
    pub functions: Vec<Range<u64>>,
    /// The address of each instruction that makes a system call.
    pub system_calls: Vec<u64>,
    /// Its variables, those of its own before those of libraries.
    pub symbols: Vec<Symbol>,
    /// The kernel that it was built for.
    pub config: Config,
}

pub struct Symbol {
    pub name: String,
    pub address: u64,
    pub bytes: u64,
    pub is_writable: bool,
}

/// Whether a variable with this name is a library's.
pub fn is_librarys(name: &str) -> bool {
    LIBRARY.iter().any(|start| name.starts_with(start))
}

fn name_of<'a>(symbol: &impl ObjectSymbol<'a>) -> Option<String> {
    Some(format!("{:#}", rustc_demangle::demangle(symbol.name().ok()?)))
}

fn parse(bytes: &[u8]) -> Result<ElfFile64<'_, Endianness>, String> {
    let file =
        object::File::parse(bytes).map_err(|why| format!("is no ELF, or is damaged ({why})"))?;
    let architecture = file.architecture();
    match file {
        object::File::Elf64(elf) if elf.elf_header().e_machine(elf.endian()) == EM_AARCH64 => {
            Ok(elf)
        }
        _ => Err(format!("is for {architecture:?}, and only aarch64 is supported")),
    }
}

/// Whether two ELFs have the same entry point, and load the same bytes at the same addresses.
pub fn are_twins(first: &[u8], second: &[u8]) -> bool {
    fn loaded(bytes: &[u8]) -> Option<impl PartialEq> {
        let elf = parse(bytes).ok()?;
        let segments = elf.segments().map(|it| Some((it.address(), it.size(), it.data().ok()?)));
        Some((elf.entry(), segments.collect::<Option<Vec<_>>>()?))
    }
    loaded(first).is_some_and(|first| loaded(second) == Some(first))
}

impl Program {
    /// Reads an ELF, and the one that has its symbols. An error says what the file is, as the rest of
    /// a sentence that starts with its name.
    pub fn read(image: &[u8], symbols: &[u8]) -> Result<Self, String> {
        let (elf, named) = (parse(image)?, parse(symbols)?);
        let (mut segments, mut statics, mut code) =
            (Vec::new(), Vec::<Range<u64>>::new(), Vec::new());
        let mut headers = Vec::from_iter(elf.elf_program_headers());
        headers.sort_by_key(|header| header.p_vaddr(elf.endian()));
        for header in headers.into_iter().filter(|it| it.p_type(elf.endian()) == PT_LOAD) {
            let (start, flags) = (header.p_vaddr(elf.endian()), header.p_flags(elf.endian()));
            let end = start.checked_add(header.p_memsz(elf.endian())).filter(|end| end >> 48 == 0);
            let (Some(end), Ok(contents)) = (end, header.data(elf.endian(), image)) else {
                return Err(
                    "is damaged: a segment lies outside the file or the address space".to_owned()
                );
            };
            if start == end {
                continue;
            }
            segments.push(start..end);
            let pages = start - start % PAGE as u64..end.next_multiple_of(PAGE as u64);
            match statics.last_mut() {
                _ if flags & PF_W == 0 => {}
                Some(last) if last.end >= pages.start => last.end = last.end.max(pages.end),
                _ => statics.push(pages),
            }
            code.extend((flags & PF_X != 0).then_some((start, contents)));
        }
        let Some(&(start, first)) =
            code.first().filter(|_| named.symbol_by_name("microkit_name").is_some())
        else {
            return Err(
                "has no code or no `microkit_name`: it is stripped, or is no Microkit program"
                    .to_owned(),
            );
        };
        // Unoptimized code passes the call's number around, but it keeps the function that makes it.
        let prints = code.iter().any(|(_, bytes)| bytes.chunks(4).any(|word| word == PRINT_CALL))
            || named
                .symbols()
                .any(|symbol| symbol.name().is_ok_and(|name| name.contains("DebugPutChar")));
        // libmicrokit has the `main`.
        let is_own =
            |name: String| name != "main" && !LIBRARY_CODE.iter().any(|it| name.starts_with(it));
        let functions = named.symbols().filter(|it| it.kind() == SymbolKind::Text);
        let functions = functions.filter(|it| name_of(it).is_some_and(is_own));
        let functions =
            functions.map(|it| it.address()..it.address().saturating_add(it.size())).collect();
        let symbols = variables(&named, &segments, &statics);
        let config = if prints { Config::Debug } else { Config::Release };
        let words =
            code.iter().flat_map(|&(start, bytes)| (start..).step_by(4).zip(bytes.chunks(4)));
        let system_calls = words.filter(|(_, word)| *word == SYSTEM_CALL).map(|it| it.0).collect();
        Ok(Self {
            segments,
            statics,
            code: (start, first.to_owned()),
            functions,
            system_calls,
            symbols,
            config,
        })
    }
}

fn variables(
    elf: &ElfFile64<'_, Endianness>,
    segments: &[Range<u64>],
    statics: &[Range<u64>],
) -> Vec<Symbol> {
    let mut symbols = Vec::from_iter(elf.symbols().filter_map(|symbol| {
        let (address, bytes) = (symbol.address(), symbol.size());
        let end = address.checked_add(bytes)?;
        let holds =
            |ranges: &[Range<u64>]| ranges.iter().any(|it| it.start <= address && end <= it.end);
        let name = name_of(&symbol)?;
        (symbol.kind() == SymbolKind::Data && bytes > 0 && holds(segments)).then(|| Symbol {
            name,
            address,
            bytes,
            is_writable: holds(statics),
        })
    }));
    symbols.sort_by_cached_key(|it| (is_librarys(&it.name), !it.is_writable, it.name.clone()));
    symbols
}
