//! The symbols and the bytes of a thread's ELF.

use std::ops::Range;
use std::path::Path;

use hyperstep_microkit::Resident;
use hyperstep_support::files::FileContext;
use miette::Result;
use object::{Object, ObjectSection, ObjectSegment, ObjectSymbol, SectionKind, SymbolKind};

/// `b .`, which is how a compiler writes an empty loop.
const LOOP: [u8; 4] = 0x1400_0000_u32.to_le_bytes();

pub struct Elf<'a> {
    /// As it is shown to the user.
    pub path: &'a Path,
    file: object::File<'a>,
}

impl<'a> Elf<'a> {
    pub fn parse(&Resident { path, elf, .. }: &Resident<'a>) -> Result<Self> {
        Ok(Self { path, file: object::File::parse(elf).about("read", path)? })
    }

    /// The names of its variables.
    pub fn variables(&self) -> impl Iterator<Item = &'a str> {
        self.file
            .symbols()
            .filter(|it| it.kind() == SymbolKind::Data)
            .filter_map(|it| it.name().ok())
    }

    /// The address of a variable.
    pub fn variable(&self, name: &str) -> Option<u64> {
        self.file.symbol_by_name(name).map(|it| it.address())
    }

    fn bytes(&self, address: u64, count: u64) -> Option<&'a [u8]> {
        self.file.segments().find_map(|it| it.data_range(address, count).ok()?)
    }

    /// The word that is loaded at an address.
    pub fn word(&self, address: u64) -> u64 {
        self.bytes(address, 8)
            .and_then(|it| it.first_chunk())
            .map_or(0, |&it| u64::from_le_bytes(it))
    }

    /// Whether all of these addresses are those of its writable statics.
    pub fn is_writable(&self, range: Range<u64>) -> bool {
        self.file.sections().any(|it| {
            matches!(it.kind(), SectionKind::Data | SectionKind::UninitializedData)
                && it.address() <= range.start
                && range.end <= it.address() + it.size()
        })
    }

    /// The contents of a section, which are empty if there is none.
    pub fn section(&self, name: &str) -> &'a [u8] {
        self.file.section_by_name(name).and_then(|it| it.data().ok()).unwrap_or_default()
    }

    /// The address of each empty loop in Rust's panic handler.
    pub fn panic_loops(&self) -> Vec<u64> {
        let handlers = self
            .file
            .symbols()
            .filter(|it| it.name().is_ok_and(|name| name.ends_with("rust_begin_unwind")));
        let addresses = handlers.flat_map(|it| (it.address()..it.address() + it.size()).step_by(4));
        addresses.filter(|&address| self.bytes(address, 4) == Some(&LOOP)).collect()
    }
}
