//! Whether driven values meet the contracts. Each function returns the first clause that they break.

use core::cell::Cell;

use hyperstep_board::Bytes;
use hyperstep_observers::table::{Clause, Connection, Invariants, System, Type};

pub fn cells(bytes: &mut [u8]) -> &Bytes {
    Cell::from_mut(bytes).as_slice_of_cells()
}

/// A clause that no run can check stops nothing here either.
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

/// Judges one value by the integration clauses at every end, and by its invariants if they bind.
pub fn value(system: &System, connection: &Connection, value: &Bytes) -> Option<&'static Clause> {
    let output = connection.producer.map(|(thread, port)| &system.threads[thread].outputs[port]);
    let inputs = connection.consumers.iter().map(|&(t, port)| &system.threads[t].inputs[port]);
    let ends = output.map(|port| (port.ty, port.clauses)).into_iter();
    let mut ends = ends.chain(inputs.map(|port| (port.ty, port.clauses))).peekable();
    let ty = Some(ends.peek()?.0).filter(|_| system.invariants != Invariants::Allowed);
    ty.and_then(|ty| invariant(ty, value))
        .or_else(|| ends.find_map(|(_, clauses)| first_broken(clauses, value)))
}
