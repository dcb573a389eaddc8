//! What debug information says of `app`, the static in which HAMR keeps a Rust thread.
//!
//! Its type is an `Option` of the thread's struct, whose fields rustc may reorder. The optimizer may
//! split the static, drop the parts that are never read, and keep a part that has only two values as
//! one byte.

use std::collections::BTreeMap;
use std::ops::Range;

use gimli::{AttributeValue, DwTag, EndianSlice, LittleEndian, Operation, UnitOffset};

use super::elf::Elf;

type Reader<'a> = EndianSlice<'a, LittleEndian>;
type Entry<'a, 'u> = gimli::DebuggingInformationEntry<'u, 'u, Reader<'a>>;

/// Offsets count from the start of the static.
pub struct App {
    /// The struct's fields, by their names.
    pub fields: BTreeMap<String, Field>,
    /// The parts of the static that the ELF has.
    pub parts: Vec<(Range<u64>, Place)>,
}

pub struct Field {
    pub range: Range<u64>,
    /// Its type, with the fields or the members of each part in the order of their places.
    pub shape: String,
    /// The parts of it that are not padding.
    pub used: Vec<Range<u64>>,
}

/// Where a part is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Memory(u64),
    /// The byte at this address says which of these numbers it is.
    Flag(u64, [u64; 2]),
}

/// Reads the `app` of the crate with this name. It is `None` if that has no debug information.
pub fn app(elf: &Elf<'_>, krate: &str) -> gimli::Result<Option<App>> {
    let load =
        |id: gimli::SectionId| gimli::Result::Ok(Reader::new(elf.section(id.name()), LittleEndian));
    let dwarf = gimli::Dwarf::load(load)?;
    let mut headers = dwarf.units();
    while let Some(header) = headers.next()? {
        let unit = dwarf.unit(header)?;
        let (unit, root) =
            (Unit(unit.unit_ref(&dwarf)), unit.entries_tree(None)?.root()?.entry().offset());
        for module in unit.named(root, gimli::DW_TAG_namespace, krate) {
            let all = unit.named(module, gimli::DW_TAG_variable, "app");
            if let Some(app) = all.into_iter().find_map(|variable| unit.app(variable)) {
                return Ok(Some(app));
            }
        }
    }
    Ok(None)
}

/// Whether any code of the thread's `timeTriggered` is left, even if it is inlined. That method is
/// generic, so its name ends in its type argument.
pub fn has_dispatch(elf: &Elf<'_>) -> bool {
    let mut names = elf.section(gimli::SectionId::DebugStr.name()).split(|&byte| byte == 0);
    names.any(|name| name.starts_with(b"timeTriggered<"))
}

/// The shape of a type with this name, and these fields or members.
pub fn with_parts(name: &str, parts: Vec<String>) -> String {
    if parts.is_empty() { name.to_owned() } else { format!("{name} {{ {} }}", parts.join(", ")) }
}

/// One unit of the debug information. What cannot be read there is taken to be absent.
struct Unit<'a, 'u>(gimli::UnitRef<'u, Reader<'a>>);

impl<'a, 'u> Unit<'a, 'u> {
    fn entry(&self, at: UnitOffset) -> Option<Entry<'a, 'u>> {
        self.0.unit.entry(at).ok()
    }

    fn value(&self, at: UnitOffset, name: gimli::DwAt) -> Option<AttributeValue<Reader<'a>>> {
        self.entry(at)?.attr_value(name).ok()?
    }

    fn number(&self, at: UnitOffset, name: gimli::DwAt) -> Option<u64> {
        self.value(at, name)?.udata_value()
    }

    fn name(&self, at: UnitOffset) -> Option<String> {
        Some(
            self.0
                .attr_string(self.value(at, gimli::DW_AT_name)?)
                .ok()?
                .to_string_lossy()
                .into_owned(),
        )
    }

    fn type_of(&self, at: UnitOffset) -> Option<UnitOffset> {
        match self.value(at, gimli::DW_AT_type)? {
            AttributeValue::UnitRef(ty) => Some(ty),
            _ => None,
        }
    }

    fn children(&self, parent: UnitOffset, tag: DwTag) -> Vec<UnitOffset> {
        let all = || {
            let (mut tree, mut found) = (self.0.entries_tree(Some(parent))?, Vec::new());
            let mut children = tree.root()?.children();
            while let Some(child) = children.next()? {
                found.extend((child.entry().tag() == tag).then(|| child.entry().offset()));
            }
            gimli::Result::Ok(found)
        };
        all().unwrap_or_default()
    }

    fn named(&self, parent: UnitOffset, tag: DwTag, name: &str) -> Vec<UnitOffset> {
        let mut all = self.children(parent, tag);
        all.retain(|&it| self.name(it).as_deref() == Some(name));
        all
    }

    /// A member's offset and type.
    fn member(&self, at: UnitOffset) -> Option<(u64, UnitOffset)> {
        Some((self.number(at, gimli::DW_AT_data_member_location)?, self.type_of(at)?))
    }

    /// The size of a type that lies at `start`. It adds to `used` the parts that are not padding.
    fn measure(&self, ty: UnitOffset, start: u64, used: &mut Vec<Range<u64>>) -> Option<u64> {
        if let [range] = self.children(ty, gimli::DW_TAG_subrange_type)[..] {
            let (count, mut inner) = (self.number(range, gimli::DW_AT_count)?, Vec::new());
            let size = self.measure(self.type_of(ty)?, start, &mut inner)?;
            // This takes in the padding between elements. An array is seldom split.
            used.extend(
                inner
                    .first()
                    .zip(inner.last())
                    .map(|(first, last)| first.start..last.end + count.saturating_sub(1) * size),
            );
            return Some(count * size);
        }
        let (size, members) =
            (self.number(ty, gimli::DW_AT_byte_size)?, self.children(ty, gimli::DW_TAG_member));
        used.extend(members.is_empty().then_some(start..start + size));
        for member in members {
            let (offset, ty) = self.member(member)?;
            self.measure(ty, start + offset, used)?;
        }
        Some(size)
    }

    fn shape(&self, ty: UnitOffset) -> Option<String> {
        if let [range] = self.children(ty, gimli::DW_TAG_subrange_type)[..] {
            return Some(format!(
                "[{}; {}]",
                self.shape(self.type_of(ty)?)?,
                self.number(range, gimli::DW_AT_count)?
            ));
        }
        let fields = self.children(ty, gimli::DW_TAG_member).into_iter().map(|it| {
            let (offset, ty) = self.member(it)?;
            Some((offset, format!("{}: {}", self.name(it)?, self.shape(ty)?)))
        });
        let members = self.children(ty, gimli::DW_TAG_enumerator).into_iter();
        let members =
            members.map(|it| Some((self.number(it, gimli::DW_AT_const_value)?, self.name(it)?)));
        let mut parts: Vec<_> = fields.chain(members).collect::<Option<_>>()?;
        parts.sort();
        Some(with_parts(&self.name(ty)?, parts.into_iter().map(|it| it.1).collect()))
    }

    fn app(&self, variable: UnitOffset) -> Option<App> {
        let option = self.type_of(variable)?;
        let choice = *self.children(option, gimli::DW_TAG_variant_part).first()?;
        let mut variants = self.children(choice, gimli::DW_TAG_variant).into_iter();
        let (outer, some) = self
            .member(variants.find_map(|it| self.named(it, gimli::DW_TAG_member, "Some").pop())?)?;
        let (inner, thread) = self.member(self.children(some, gimli::DW_TAG_member).pop()?)?;
        let fields = self.children(thread, gimli::DW_TAG_member).into_iter().filter_map(|member| {
            let ((offset, ty), mut used) = (self.member(member)?, Vec::new());
            let start = outer + inner + offset;
            let range = start..start + self.measure(ty, start, &mut used)?;
            Some((self.name(member)?, Field { range, shape: self.shape(ty)?, used }))
        });
        let parts = self.parts(variable, self.number(option, gimli::DW_AT_byte_size)?);
        Some(App { fields: fields.collect(), parts: parts.unwrap_or_default() })
    }

    /// The parts of a variable of this size.
    fn parts(&self, variable: UnitOffset, size: u64) -> Option<Vec<(Range<u64>, Place)>> {
        let location = self.value(variable, gimli::DW_AT_location)?.exprloc_value()?;
        let mut operations = location.operations(self.0.encoding());
        let (mut parts, mut pending, mut start) = (Vec::new(), Vec::new(), 0);
        while let Some(operation) = operations.next().ok()? {
            match operation {
                Operation::Piece { size_in_bits, bit_offset: None } => {
                    let end = start + size_in_bits / 8;
                    parts.extend(place(&pending).map(|place| (start..end, place)));
                    (start, pending) = (end, Vec::new());
                }
                Operation::Piece { .. } => return None,
                Operation::AddressIndex { index } => {
                    pending.push(Operation::Address { address: self.0.address(index).ok()? })
                }
                other => pending.push(other),
            }
        }
        parts.extend(place(&pending).filter(|_| start == 0).map(|place| (0..size, place)));
        Some(parts)
    }
}

/// The place that an expression stands for, if it is of a kind that can be both read and written.
fn place(operations: &[Operation<Reader<'_>>]) -> Option<Place> {
    use Operation::{Address, Deref, Mul, Plus, PlusConstant, StackValue, UnsignedConstant};
    let (address, rest) = match operations {
        [Address { address }, PlusConstant { value }, rest @ ..] => (address + value, rest),
        [Address { address }, rest @ ..] => (*address, rest),
        _ => return None,
    };
    match *rest {
        [] => Some(Place::Memory(address)),
        [
            Deref { size: 1, .. },
            UnsignedConstant { value: step },
            Mul,
            UnsignedConstant { value: first },
            Plus,
            StackValue,
        ] => Some(Place::Flag(address, [first, first.wrapping_add(step)])),
        _ => None,
    }
}
