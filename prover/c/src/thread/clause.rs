//! The model's clauses as terms about a C thread's values. The system prover's encoder builds
//! them, so a clause means the same in both provers.

use std::collections::BTreeMap;
use std::ops::Range;

use hyperstep_model::{Clause, PortId, System, Type, Variable};
use hyperstep_prover::encode::{
    Binding, Encoded, Encoder, Subject, Symbolic, leaf_types, part_types, range,
};
use hyperstep_term::{Sort, Term};

/// The values that clauses read, each as its scalars.
#[derive(Clone, Default)]
pub struct Values {
    pub scalars: BTreeMap<Variable, Vec<Term>>,
    /// Whether each event port has one.
    pub events: BTreeMap<PortId, Term>,
}

impl Values {
    /// The same, but with this event on a port.
    pub fn with_event(&self, port: PortId, scalars: &[Term]) -> Self {
        let mut values = self.clone();
        values.scalars.insert(Variable::Port(port), scalars.to_vec());
        values.events.insert(port, Term::bool(true));
        values
    }
}

/// How the title of a condition ends if a type's invariants are part of it.
pub const MEETS_INVARIANTS: &str = "and meets its invariants";

/// Gives the encoder a thread's [`Values`].
struct ThreadBinding<'a> {
    system: &'a System,
    values: &'a Values,
}

impl Binding for ThreadBinding<'_> {
    fn read(&self, variable: Variable) -> Encoded {
        let Self { system, values } = *self;
        let (ty, event) = match variable {
            Variable::Port(id) => (hyperstep_glue::payload(&system[id]), values.events.get(&id)),
            Variable::State(id) | Variable::PreState(id) => (system[id].ty, None),
            _ => unreachable!("a thread's clause reads only its ports and its state"),
        };
        let value = symbolic(system, ty, &values.scalars[&variable]);
        Encoded { value, defined: event.copied().unwrap_or(Term::bool(true)) }
    }

    fn has_event(&self, port: PortId) -> Term {
        self.values.events[&port]
    }
}

/// The value of a type that C's scalars make up. In C a Boolean is an integer.
fn symbolic(system: &System, ty: Type, scalars: &[Term]) -> Symbolic {
    let mut scalars = scalars.iter();
    Symbolic::build(system, ty, &mut |ty| {
        let scalar = *scalars.next().expect("the value has the type");
        if ty == Type::Bool { scalar.truth() } else { scalar }
    })
}

/// The term that `encode` builds, unless it uses floats or a `@spec` function, which proofs of C
/// do not support.
fn supported(system: &System, encode: impl FnOnce(&mut Encoder<'_>) -> Term) -> Option<Term> {
    let mut encoder = Encoder::new(system);
    let term = encode(&mut encoder);
    let has_floats = Term::subterms([term]).iter().any(|it| matches!(it.sort(), Sort::Float(_)));
    (!has_floats && !encoder.has_unknown_functions()).then_some(term)
}

/// That a clause is defined and true. It has no term if it uses floats or a `@spec` function.
pub fn holds(system: &System, clause: &Clause, values: &Values) -> Option<Term> {
    supported(system, |it| it.encode(&clause.expr, &ThreadBinding { system, values }).holds())
}

/// Like [`holds`], for an integration clause about one value.
pub fn holds_of(system: &System, clause: &Clause, ty: Type, scalars: &[Term]) -> Option<Term> {
    let value = symbolic(system, ty, scalars);
    supported(system, |it| it.encode(&clause.expr, &Subject(&value)).holds())
}

/// That scalars are in the ranges of a type, and meet its invariants.
pub fn is_valid(system: &System, ty: Type, scalars: &[Term]) -> Option<Term> {
    let ranges = leaf_types(system, ty).into_iter().map(|ty| range(system, ty).unwrap_or((0, 1)));
    let in_range = Term::all(scalars.iter().zip(ranges).map(|(it, range)| it.within(range)));
    Some(in_range & supported(system, |it| it.invariants(&symbolic(system, ty, scalars), ty))?)
}

/// What [`is_valid`] demands of a value, in words.
pub fn validity_title(system: &System, ty: Type) -> String {
    fn has_invariants(system: &System, ty: Type) -> bool {
        let mut parts = part_types(system, ty);
        parts.dedup();
        matches!(ty, Type::Data(id) if !system[id].invariants.is_empty())
            || parts.into_iter().any(|part| has_invariants(system, part))
    }
    match has_invariants(system, ty) {
        true => format!("is of its type, {MEETS_INVARIANTS}"),
        false => "is of its type".to_owned(),
    }
}

/// Which of a value's scalars make up each of its strings.
pub fn strings(system: &System, ty: Type) -> Vec<Range<usize>> {
    fn visit(system: &System, ty: Type, next: &mut usize, found: &mut Vec<Range<usize>>) {
        let (start, parts) = (*next, part_types(system, ty));
        *next += usize::from(parts.is_empty());
        parts.into_iter().for_each(|part| visit(system, part, next, found));
        found.extend(hyperstep_glue::is_string(system, ty).then_some(start..*next));
    }
    let mut found = Vec::new();
    visit(system, ty, &mut 0, &mut found);
    found
}
