//! Builds the tables that generated code would hold. Every value is one byte, but for an array.

use hyperstep_board::Region;
use hyperstep_observers::Cell;
use hyperstep_observers::eval::{Eval, subject};
use hyperstep_observers::outcome::{Outcome, plainly};
use hyperstep_observers::table::{
    Alias, Clause, Composition, Connection, Invariants, Point, Port, Property, Slot, Source, State,
    System, Thread, Transition, Type,
};
use hyperstep_ports::{Input, Queue, Rule, Variable};

pub const TRUE: Clause = clause("true", |_| Ok(plainly(true)));
pub const FALSE: Clause = clause("false", |_| Ok(plainly(false)));
pub const NATURAL: Clause = clause("natural", |bytes| Ok(plainly(subject::<i8>(bytes)? >= 0)));

pub const NUMBER: Type = Type::of::<i8>(&[], &[]);
pub const COUNT: Type = Type::of::<i8>(&[NATURAL], &[]);
pub const FLAG: Type = Type::of::<bool>(&[], &[]);

/// How many values a queue keeps, and a reader sees.
const DEPTH: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Carries {
    Data,
    Events,
}

pub const fn clause(
    name: &'static str,
    outcome: fn(&hyperstep_board::Bytes) -> Eval<Outcome>,
) -> Clause {
    Clause { name, place: "m:1", outcome, counters: 0..0, queue: None }
}

pub fn leak<T>(items: impl IntoIterator<Item = T>) -> &'static [T] {
    Vec::from_iter(items).leak()
}

pub fn memory(bytes: usize) -> Region {
    Region::over(leak(vec![std::cell::Cell::new(0); bytes.div_ceil(8)]))
}

pub fn cell(size: usize) -> Cell {
    Cell::new(memory(Cell::room(size)), 0, size)
}

pub fn output(carries: Carries, ty: &'static Type, clauses: &'static [Clause]) -> Port<Queue> {
    let end = Queue::new(memory(Queue::room(ty.size, DEPTH)), 0, ty.size, DEPTH);
    let end =
        end.with_rules(if ty.is_value.is_some() { &[Rule::Boolean { offset: 0 }] } else { &[] });
    Port { name: "y", is_event: carries == Carries::Events, ty, end, cell: cell(ty.size), clauses }
}

pub fn input(carries: Carries, ty: &'static Type, clauses: &'static [Clause]) -> Port<Input> {
    input_of_depth(if carries == Carries::Data { 1 } else { DEPTH }, carries, ty, clauses)
}

pub fn input_of_depth(
    depth: usize,
    carries: Carries,
    ty: &'static Type,
    clauses: &'static [Clause],
) -> Port<Input> {
    let Port { is_event, end, cell, .. } = output(carries, ty, clauses);
    let end = Input::new(end, depth, memory(Input::room(ty.size)));
    Port { name: "x", is_event, ty, end, cell, clauses }
}

pub fn state(ty: &'static Type) -> State {
    let variable = Variable::new(memory(Variable::room(ty.size)), 0, ty.size);
    State { name: "s", ty, variable, before: cell(ty.size), after: cell(ty.size) }
}

/// A periodic thread with no ports and no contract.
pub fn thread(name: &'static str) -> Thread {
    Thread {
        name,
        channel: 7,
        is_sporadic: false,
        is_stand_in: false,
        budget_nanos: None,
        stack_bytes: 0,
        mailbox: memory(0),
        inputs: &[],
        outputs: &[],
        state: &[],
        initialize: &[],
        assumes: &[],
        guarantees: &[],
    }
}

pub fn slots(threads: impl IntoIterator<Item = Option<usize>>) -> &'static [Slot] {
    leak(threads.into_iter().map(|thread| Slot { thread, nanos: 1 }))
}

/// Gives each thread one slot, in order.
pub fn system(threads: impl IntoIterator<Item = Thread>) -> System {
    let threads = leak(threads);
    System {
        threads,
        connections: &[],
        slots: slots((0..threads.len()).map(Some)),
        compositions: &[],
        tracking: memory(System::OWN_TRACKING),
        doubtful: &[],
        counters: 0,
        named: &[],
        invariants: Invariants::Enforced { advice: "allow them" },
    }
}

pub fn connection(
    carries: Carries,
    queue: Queue,
    producer: Option<(usize, usize)>,
    consumers: &'static [(usize, usize)],
) -> Connection {
    let is_event = carries == Carries::Events;
    Connection { name: "a_y", is_event, inspector: queue.inspector(DEPTH), producer, consumers }
}

pub fn alias(of: Source) -> Alias {
    Alias { name: "seen", of, cell: cell(1) }
}

pub const START: usize = 0;
pub const END: usize = 1;
const PLACES: [&str; 8] = ["START", "END", "p2", "p3", "p4", "p5", "p6", "p7"];

/// A transition's thread, in-places and out-places.
pub type Arc = (Option<usize>, &'static [usize], &'static [usize]);

/// Thread 0, and then thread 1.
pub const SEQUENCE: &[Arc] = &[(Some(0), &[START], &[2]), (Some(1), &[2], &[END])];

/// The composition `c`, whose property `p` asserts `clauses` at every place.
pub fn composition(schema: &[Arc], clauses: &'static [Clause]) -> Composition {
    let bits = |places: &[usize]| places.iter().map(|place| 1 << place).sum();
    let transitions = leak((0..PLACES.len()).map(|place| {
        let &(thread, from, to) = schema.iter().find(|(_, from, _)| from.contains(&place))?;
        Some(Transition { thread, inputs: bits(from), outputs: bits(to) })
    }));
    let points = leak(PLACES.map(|name| leak([Point { name, clauses, reads: &[] }])));
    Composition {
        name: "c",
        marking: memory(8),
        transitions,
        aliases: leak([&[][..]; 4]),
        properties: leak([Property { name: "p", points }]),
    }
}
