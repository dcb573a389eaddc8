//! Finds the model's state variables in a thread's ELF.

use std::ops::Range;

use hyperstep_model::{Shape, System, ThreadId, Type};
use hyperstep_support::files::FileContext;
use miette::Result;

use super::dwarf::{self, App, Field, Place};
use super::elf::Elf;

/// Some bytes of a state variable.
#[derive(Debug, PartialEq, Eq)]
pub struct Piece {
    /// Where they lie in its value.
    pub range: Range<u64>,
    pub place: Place,
}

/// Each variable's pieces, or why it cannot be reached.
type Located = Vec<Result<Vec<Piece>, String>>;

/// Locates a thread's variables. `krate` names its crate, unless it is C. The inner error says how the
/// ELF differs from the model.
pub fn locate(
    system: &System,
    thread: ThreadId,
    elf: &Elf<'_>,
    krate: Option<&str>,
) -> Result<Result<Located, String>> {
    let (all, file) = (&system[thread].state, elf.path.display());
    let krate = krate.filter(|_| !all.is_empty());
    let app = krate
        .map(|name| dwarf::app(elf, name))
        .transpose()
        .about("read the debug information of", elf.path)?;
    Ok(Result::from_iter(all.iter().map(|state| {
        let name = &state.name;
        let unreachable = |why: &str| Err(format!("the state variable {name} cannot be reached in {file}: {why}"));
        let app = match &app {
            None => return Ok(unreachable("a C thread publishes its state only to HAMR's monitors")),
            Some(None) => return Ok(unreachable("add `[profile.release]` and `debug = 2` to its crate's Cargo.toml, or name `twins` under [microkit]")),
            Some(Some(app)) => app,
        };
        let field = app.fields.get(name).filter(|field| is_of_type(system, field, state.ty));
        let field = field.ok_or_else(|| format!("its thread has no field `{name}` of the type {}", shape(system, state.ty)))?;
        let is_sound = |piece: &Piece| match piece.place {
            Place::Memory(address) => elf.is_writable(address..address + piece.range.end - piece.range.start),
            Place::Flag(address, _) => elf.is_writable(address..address + 1),
        };
        Ok(match pieces(app, field).filter(|pieces| pieces.iter().all(is_sound)) {
            Some(pieces) => Ok(pieces),
            // State that is lost with all the code that uses it must not turn its clauses into caveats.
            None if !dwarf::has_dispatch(elf) => {
                return Err("it has none of the thread's `timeTriggered`, so that never runs".to_owned());
            }
            None => unreachable("the compiler has dropped it, so put `#[used]` on `app` in its crate's lib.rs"),
        })
    })))
}

/// A type's [shape](Field::shape) in Rust.
fn shape(system: &System, ty: Type) -> String {
    match ty {
        Type::Bool => "bool".to_owned(),
        Type::Char => "u8".to_owned(),
        Type::Int(int) => format!("{}{}", if int.signed { "i" } else { "u" }, int.bits),
        Type::Integer => unreachable!("nothing stores an integer that has no range"),
        Type::F32 => "f32".to_owned(),
        Type::F64 => "f64".to_owned(),
        Type::Data(id) => match &system[id].shape {
            Shape::Array { element, length } => format!("[{}; {length}]", shape(system, *element)),
            Shape::Enum(members) => dwarf::with_parts(&system[id].name, members.clone()),
            Shape::Struct(fields) => {
                let fields =
                    fields.iter().map(|it| format!("{}: {}", it.name, shape(system, it.ty)));
                dwarf::with_parts(&system[id].name, fields.collect())
            }
        },
    }
}

fn is_of_type(system: &System, field: &Field, ty: Type) -> bool {
    field.shape == shape(system, ty)
        && field.range.end - field.range.start == ty.bytes(&system.types) as u64
}

/// A field's pieces, unless some of it is missing.
fn pieces(app: &App, Field { range: field, used, .. }: &Field) -> Option<Vec<Piece>> {
    let mut pieces = Vec::new();
    for (part, place) in &app.parts {
        let both = part.start.max(field.start)..part.end.min(field.end);
        let place = match *place {
            _ if both.is_empty() => continue,
            Place::Memory(address) => Place::Memory(address + both.start - part.start),
            flag if both == *part && part.end - part.start <= 8 => flag,
            Place::Flag(..) => return None,
        };
        pieces.push(Piece { range: both.start - field.start..both.end - field.start, place });
    }
    let is_kept = |offset: u64| app.parts.iter().any(|(part, _)| part.contains(&offset));
    used.iter().cloned().flatten().all(is_kept).then_some(pieces)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_needs_all_of_its_bytes_but_its_padding() {
        let flag = Place::Flag(0x900, [3, 5]);
        let app = App {
            fields: Default::default(),
            parts: vec![(0..6, Place::Memory(0x500)), (8..12, flag)],
        };
        let found = |range, used| pieces(&app, &Field { range, shape: String::new(), used });
        let expected = vec![
            Piece { range: 0..2, place: Place::Memory(0x504) },
            Piece { range: 4..8, place: flag },
        ];
        assert_eq!(found(4..12, vec![4..5, 8..12]), Some(expected));
        assert_eq!(found(4..12, vec![4..7, 8..12]), None);
        assert_eq!(found(4..10, vec![4..5, 8..10]), None);
    }
}
