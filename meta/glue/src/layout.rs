//! Assigns an offset to each queue, cursor and state variable, and to each cell in which the
//! observers keep a copy of a value.

use std::collections::BTreeMap;

use hyperstep_board::{Unit, map};
use hyperstep_meta::{LARGE_PAGE, fit, pages};
use hyperstep_model::limits::MAX_STACK_BYTES;
use hyperstep_model::{
    Composition, Direction, IntType, Port, PortId, PortKind, Shape, StateId, System, ThreadId,
    Type, TypeId, Variable,
};
use hyperstep_observers::{Cell, table};
use hyperstep_ports::{Input, Orders, Queue};

use crate::clauses::{self, Reads};
use crate::{Error, is_string};

const KIB: usize = 1024;
pub const THREAD_HEAP: usize = 1024 * KIB;
pub const CONTROLLER_HEAP: usize = 8192 * KIB;
/// Room for the shim, and for frames that are larger than in the user's own build.
const STACK_MARGIN: usize = 56 * KIB;
const _: () = assert!(MAX_STACK_BYTES + STACK_MARGIN <= map::MAX_STACK);

/// What a pure event carries.
const EVENT: Type = Type::Int(IntType { signed: false, bits: 8 });

/// The type of what a port carries. A pure event carries a byte that means nothing.
pub fn payload(port: &Port) -> Type {
    match port.kind {
        PortKind::Data(ty) | PortKind::EventData(ty) => ty,
        PortKind::Event => EVENT,
    }
}

pub fn is_event(port: &Port) -> bool {
    !matches!(port.kind, PortKind::Data(_))
}

pub fn threads(system: &System) -> impl Iterator<Item = ThreadId> + use<> {
    (0..system.threads.len()).map(ThreadId)
}

pub fn ports(
    system: &System,
    thread: ThreadId,
    direction: Direction,
) -> impl Iterator<Item = PortId> {
    (0..system[thread].ports.len())
        .map(move |index| PortId { thread, index })
        .filter(move |&port| system[port].direction == direction)
}

pub fn state(system: &System, thread: ThreadId) -> impl Iterator<Item = StateId> + use<> {
    (0..system[thread].state.len()).map(move |index| StateId { thread, index })
}

/// What checks need to know of a type, in C's layout.
#[derive(Clone, Copy)]
pub struct TypeFacts {
    pub size: usize,
    pub align: usize,
    /// Whether every bit pattern is a valid value: the type holds no enum, Boolean or string.
    pub is_always_valid: bool,
    pub has_invariants: bool,
    pub has_floats: bool,
}

impl TypeFacts {
    /// Whether there is anything to check of a value.
    pub fn is_constrained(self) -> bool {
        self.has_invariants || !self.is_always_valid
    }

    fn scalar(size: usize) -> Self {
        Self { size, align: size, is_always_valid: true, has_invariants: false, has_floats: false }
    }

    fn with_field(self, field: Self) -> Self {
        Self {
            size: self.size.next_multiple_of(field.align) + field.size,
            align: self.align.max(field.align),
            is_always_valid: self.is_always_valid && field.is_always_valid,
            has_invariants: self.has_invariants || field.has_invariants,
            has_floats: self.has_floats || field.has_floats,
        }
    }
}

/// The queue of an output or of an unconnected input.
pub struct Connection {
    pub port: PortId,
    pub consumers: Vec<PortId>,
    pub offset: usize,
    pub size: usize,
    pub capacity: usize,
    /// The largest queue size among the consumers.
    pub depth: usize,
}

pub struct PortLayout {
    pub connection: usize,
    /// Its index among its thread's inputs or outputs.
    pub rank: usize,
    /// The offset in the mailbox of an input's own part, which holds its cursor.
    pub own: usize,
    pub own_bytes: usize,
    /// The offset of its cell in the tracking area.
    pub cell: usize,
}

pub struct StateLayout {
    /// The variable's offset in the mailbox.
    pub offset: usize,
    /// The offsets, in the tracking area, of the cells for its values before and after a dispatch.
    pub before: usize,
    pub after: usize,
}

pub struct CompositionLayout {
    pub marking: usize,
    /// The cell of each variable that an assertion reads.
    pub aliases: BTreeMap<Variable, usize>,
}

#[derive(Default)]
pub struct Layout {
    types: Vec<TypeFacts>,
    pub connections: Vec<Connection>,
    pub ports: BTreeMap<PortId, PortLayout>,
    pub state: BTreeMap<StateId, StateLayout>,
    pub compositions: Vec<CompositionLayout>,
    /// The size of each thread's mailbox, including its orders.
    pub mailbox_bytes: Vec<usize>,
    pub stack_bytes: Vec<usize>,
    pub tracking_bytes: usize,
    /// The size of one saved copy of the tracking area, the queues and the mailboxes.
    pub archive_bytes: usize,
}

/// Takes `bytes` from the end of an area, and returns their offset.
fn take(used: &mut usize, bytes: usize) -> usize {
    std::mem::replace(used, *used + bytes)
}

impl Layout {
    pub fn new(system: &System) -> Result<Self, Error> {
        let mut layout = Self { tracking_bytes: table::System::OWN_TRACKING, ..Self::default() };
        layout.measure_types(system);
        let connection_of = layout.place_queues(system)?;
        for thread in threads(system) {
            layout.place_thread(system, thread, &connection_of)?;
        }
        for composition in &system.compositions {
            layout.place_composition(system, composition);
        }
        let queues = layout.connections.iter().map(|queue| Queue::room(queue.size, queue.depth));
        layout.archive_bytes = layout.tracking_bytes
            + queues.chain(layout.mailbox_bytes.iter().copied()).sum::<usize>();
        fit("the values that contracts read", layout.tracking_bytes, map::TRACKING.size())?;
        fit("a copy of all ports and state", layout.archive_bytes, map::ARCHIVE.size() / 2)?;
        Ok(layout)
    }

    pub fn facts(&self, ty: Type) -> TypeFacts {
        match ty {
            Type::Bool => TypeFacts { is_always_valid: false, ..TypeFacts::scalar(1) },
            Type::Char => TypeFacts::scalar(1),
            Type::Int(int) => TypeFacts::scalar(usize::from(int.bits / 8)),
            Type::Integer => unreachable!("nothing stores an integer that has no range"),
            Type::F32 => TypeFacts { has_floats: true, ..TypeFacts::scalar(4) },
            Type::F64 => TypeFacts { has_floats: true, ..TypeFacts::scalar(8) },
            Type::Data(id) => self.types[id.0],
        }
    }

    pub fn size(&self, ty: Type) -> usize {
        self.facts(ty).size
    }

    pub fn connection(&self, port: PortId) -> &Connection {
        &self.connections[self.ports[&port].connection]
    }

    fn measure_types(&mut self, system: &System) {
        for (id, ty) in system.types.iter().enumerate() {
            let mut facts = match &ty.shape {
                Shape::Enum(_) => TypeFacts { is_always_valid: false, ..TypeFacts::scalar(4) },
                Shape::Struct(fields) => {
                    let empty = TypeFacts { size: 0, ..TypeFacts::scalar(1) };
                    fields.iter().fold(empty, |facts, field| facts.with_field(self.facts(field.ty)))
                }
                &Shape::Array { element, length } => {
                    TypeFacts { size: self.size(element) * length, ..self.facts(element) }
                }
            };
            facts.size = facts.size.next_multiple_of(facts.align);
            facts.is_always_valid &= !is_string(system, Type::Data(TypeId(id)));
            facts.has_invariants |= !ty.invariants.is_empty();
            self.types.push(facts);
        }
    }

    /// How many of one dispatch's puts a port's queue keeps, so that each can be checked.
    fn puts_to_keep(&self, system: &System, port: PortId) -> usize {
        let facts = self.facts(payload(&system[port]));
        let has_clause = system[port.thread].contract.integration.iter().any(|i| i.port == port);
        let (thread, contract) = (port.thread, &system[port.thread].contract);
        let binds_each_put = || {
            let mut all =
                clauses::guarantees(system, thread).into_iter().chain(contract.initialize.clone());
            all.any(|it| clauses::queue_of(system, &it) == Some(port))
        };
        let is_checked = has_clause
            || facts.is_constrained()
            || clauses::is_deep(system, port) && binds_each_put();
        match system[port].direction {
            Direction::Out if is_checked && facts.size <= 4 * KIB => 256,
            Direction::Out if is_checked => 16,
            _ => 1,
        }
    }

    /// Gives each queue its place, and returns the index of each port's connection.
    fn place_queues(&mut self, system: &System) -> Result<BTreeMap<PortId, usize>, Error> {
        let mut consumers: BTreeMap<PortId, Vec<PortId>> = BTreeMap::new();
        for thread in threads(system) {
            for port in ports(system, thread, Direction::Out) {
                consumers.entry(port).or_default();
            }
            for port in ports(system, thread, Direction::In) {
                consumers.entry(system[port].source.unwrap_or(port)).or_default().push(port);
            }
        }
        let (mut connection_of, mut used) = (BTreeMap::new(), 0usize);
        for (port, consumers) in consumers {
            let depth = consumers.iter().map(|&input| system[input].queue_size).max().unwrap_or(1);
            let capacity = depth.max(self.puts_to_keep(system, port)).next_power_of_two();
            let size = self.size(payload(&system[port]));
            let mapped = pages(Queue::room(size, capacity));
            used = used.next_multiple_of(if mapped >= LARGE_PAGE { LARGE_PAGE } else { map::PAGE });
            let offset = take(&mut used, mapped);
            connection_of
                .extend(consumers.iter().chain([&port]).map(|&end| (end, self.connections.len())));
            self.connections.push(Connection { port, consumers, offset, size, capacity, depth });
        }
        fit("the ports' queues", used, map::QUEUES.size())?;
        Ok(connection_of)
    }

    fn cell(&mut self, ty: Type) -> usize {
        let room = Cell::room(self.size(ty));
        take(&mut self.tracking_bytes, room)
    }

    fn place_thread(
        &mut self,
        system: &System,
        thread: ThreadId,
        connection_of: &BTreeMap<PortId, usize>,
    ) -> Result<(), Error> {
        let mut mailbox = Orders::ROOM;
        for direction in [Direction::In, Direction::Out] {
            for (rank, port) in ports(system, thread, direction).enumerate() {
                let facts = self.facts(payload(&system[port]));
                let own_bytes = match direction {
                    Direction::Out => 0,
                    _ if is_event(&system[port]) || facts.is_always_valid => Input::room(0),
                    _ => Input::room(facts.size),
                };
                let own = take(&mut mailbox, own_bytes);
                let cell = self.cell(payload(&system[port]));
                self.ports.insert(
                    port,
                    PortLayout { connection: connection_of[&port], rank, own, own_bytes, cell },
                );
            }
        }
        for id in state(system, thread) {
            let ty = system[id].ty;
            let offset = take(&mut mailbox, hyperstep_ports::Variable::room(self.size(ty)));
            let (before, after) = (self.cell(ty), self.cell(ty));
            self.state.insert(id, StateLayout { offset, before, after });
        }
        let name = &system[thread].name;
        let stack = system[thread].stack_bytes as usize;
        let room = Unit::thread(thread.0).mailbox().size();
        fit(format!("the state variables and inputs of {name}"), mailbox, room - LARGE_PAGE)?;
        self.stack_bytes.push(pages(stack + STACK_MARGIN));
        self.mailbox_bytes.push(mailbox);
        Ok(())
    }

    fn place_composition(&mut self, system: &System, composition: &Composition) {
        let marking = take(&mut self.tracking_bytes, 8);
        let assertions = composition.properties.iter().flat_map(|property| &property.assertions);
        let mut aliases = BTreeMap::new();
        for variable in assertions.flat_map(|assertion| Reads::of(&assertion.clause.expr).variables)
        {
            let ty = stored_type(system, variable);
            aliases.entry(variable).or_insert_with(|| self.cell(ty));
        }
        self.compositions.push(CompositionLayout { marking, aliases });
    }
}

/// The type of a port or a state variable.
pub fn stored_type(system: &System, variable: Variable) -> Type {
    match variable {
        Variable::Port(port) => payload(&system[port]),
        Variable::State(id) | Variable::PreState(id) => system[id].ty,
        _ => unreachable!("{variable:?} has no cell"),
    }
}
