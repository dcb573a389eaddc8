//! Checks one driven value against the integration clauses and invariants that apply to it.

use core::cell::Cell;

use hyperstep_board::Bytes;
use hyperstep_observers::table::{Clause, Connection, Invariants, System, Type};

pub fn cells(bytes: &mut [u8]) -> &Bytes {
    Cell::from_mut(bytes).as_slice_of_cells()
}

/// Whether a clause is false or undefined. One that the observers would leave unchecked counts as
/// holding. `subject` is the value that an invariant or an integration clause is about.
pub fn is_broken(clause: &Clause, subject: &Bytes) -> bool {
    clause.holds(subject).map_or_else(|why| !why.is_excused(), |holds| !holds)
}

fn first_broken(clauses: &'static [Clause], subject: &Bytes) -> Option<&'static Clause> {
    clauses.iter().find(|clause| is_broken(clause, subject))
}

fn invariant(ty: &Type, value: &Bytes) -> Option<&'static Clause> {
    first_broken(ty.invariants, value).or_else(|| {
        ty.parts.iter().find_map(|part| {
            let elements = value[part.offset..].chunks_exact(part.ty.size);
            elements.take(part.count).find_map(|element| invariant(part.ty, element))
        })
    })
}

/// Returns the first clause that a value breaks: an invariant of its type, unless those are allowed
/// to break, or an integration clause at any end of the connection.
pub fn value(system: &System, connection: &Connection, value: &Bytes) -> Option<&'static Clause> {
    let output = connection.producer.map(|(thread, port)| &system.threads[thread].outputs[port]);
    let inputs = connection.consumers.iter().map(|&(t, port)| &system.threads[t].inputs[port]);
    let ends = output.map(|port| (port.ty, port.clauses)).into_iter();
    let mut ends = ends.chain(inputs.map(|port| (port.ty, port.clauses))).peekable();
    let ty = Some(ends.peek()?.0).filter(|_| system.invariants != Invariants::Allowed);
    ty.and_then(|ty| invariant(ty, value))
        .or_else(|| ends.find_map(|(_, clauses)| first_broken(clauses, value)))
}
