//! What the model's things are called in a Verus crate.

use std::collections::{BTreeMap, BTreeSet};

use hyperstep_model::{
    Composition, FunctionId, Owner, PortId, PortKind, StateId, System, ThreadId, Type,
};

use crate::Cell;
use crate::state::ports;

/// The words of Rust and Verus that a raw identifier gets around.
const KEYWORDS: &str = "abstract as assert assume async await become box break broadcast choose \
    closed const continue decreases do dyn else ensures enum exec exists extern false final fn for \
    forall gen ghost has if impl in invariant is let loop macro match matches mod move mut open \
    override priv proof pub recommends ref requires return returns spec static struct tracked \
    trait true try type typeof unsafe unsized use via virtual when where while yield";

/// What a crate has at its top, or imports everywhere.
const RESERVED: &str = "actions assertions contracts core data lib main std system_state \
    vc_commutativity vc_integration vstd write_frames";

pub fn ident(name: &str) -> String {
    match name.trim_end_matches('_') {
        "self" | "Self" | "super" | "crate" | "" => format!("{name}_"),
        _ if KEYWORDS.split(' ').any(|word| word == name) => format!("r#{name}"),
        _ => name.to_owned(),
    }
}

pub fn rust_type(system: &System, ty: Type) -> String {
    match ty {
        Type::Bool => "bool".to_owned(),
        Type::Char => "u8".to_owned(),
        Type::Int(int) => format!("{}{}", if int.signed { 'i' } else { 'u' }, int.bits),
        Type::Integer => "int".to_owned(),
        Type::F32 => "f32".to_owned(),
        Type::F64 => "f64".to_owned(),
        Type::Data(id) => {
            format!("data::{}::{}", ident(&system[id].package), ident(&system[id].name))
        }
    }
}

pub fn cell_type(system: &System, cell: Cell) -> String {
    let ty = cell.ty(system).map_or("()".to_owned(), |ty| rust_type(system, ty));
    if cell.is_event(system) { format!("Option<{ty}>") } else { ty }
}

pub fn is_event(system: &System, port: PortId) -> bool {
    !matches!(system[port].kind, PortKind::Data(_))
}

/// A function's name is unique only within its owner, so its index follows it.
pub fn function(system: &System, id: FunctionId) -> String {
    format!("{}_f{}", system[id].name, id.0)
}

pub fn owner(system: &System, id: FunctionId) -> &str {
    match &system[id].owner {
        Owner::Library(name) | Owner::Definition(name) => name,
        &Owner::Thread(thread) => &system[thread].name,
    }
}

/// The names of one scope.
#[derive(Default)]
pub struct Scope(BTreeSet<String>);

impl Scope {
    /// Reserves a name: `wish` with only the characters of an identifier, and a number if that is
    /// taken.
    pub fn claim(&mut self, wish: &str) -> String {
        let words = wish.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let wish = Vec::from_iter(words.filter(|word| !word.is_empty())).join("_");
        let numbered = (2..).map(|count| format!("{wish}_{count}"));
        let mut tries = [wish.clone()].into_iter().chain(numbered);
        tries.find(|name| self.0.insert(name.clone())).expect("some number is free")
    }
}

/// The names of one composition's crate, before [`ident`].
pub struct Names {
    pub threads: Vec<String>,
    pub properties: Vec<String>,
    pub places: Vec<String>,
    pub cells: BTreeMap<Cell, String>,
}

impl Names {
    pub fn new(system: &System, composition: &Composition) -> Self {
        let ids = || (0..system.threads.len()).map(ThreadId);
        let reserved = || Scope(RESERVED.split(' ').map(str::to_owned).collect());
        let mut scope = reserved();
        let threads = Vec::from_iter(ids().map(|id| {
            let alias = composition.components.iter().find(|(_, other)| *other == id);
            scope.claim(alias.map_or(&system[id].name, |(alias, _)| alias))
        }));
        let mut scope = reserved();
        let properties = composition.properties.iter();
        let properties = properties.map(|it| scope.claim(&it.name.to_lowercase())).collect();
        let mut scope = Scope::default();
        let places = composition.places.iter().map(|place| scope.claim(place)).collect();

        let ported =
            composition.ports.iter().map(|(name, id)| (Cell::of(system, *id), name.clone()));
        let stated = composition.state.iter().map(|(name, id)| (Cell::State(*id), name.clone()));
        let others = ids().flat_map(|thread| {
            let state = (0..system[thread].state.len()).map(move |index| StateId { thread, index });
            ports(system, thread).map(|id| Cell::of(system, id)).chain(state.map(Cell::State))
        });
        let (mut scope, mut cells) = (Scope::default(), BTreeMap::new());
        for (cell, alias) in ported.chain(stated) {
            cells.entry(cell).or_insert_with(|| scope.claim(&alias));
        }
        for cell in others {
            let own = match cell {
                Cell::Port(id) => &system[id].name,
                Cell::State(id) => &system[id].name,
            };
            let wish = if scope.0.contains(own) { cell.name(system) } else { own.clone() };
            cells.entry(cell).or_insert_with(|| scope.claim(&wish));
        }
        Self { threads, properties, places, cells }
    }

    /// A cell of the state that is called `state`.
    pub fn field(&self, state: &str, cell: Cell) -> String {
        format!("{state}.{}", ident(&self.cells[&cell]))
    }
}
