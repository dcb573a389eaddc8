//! What C asks of a pointer beyond its address: the type, the row and the struct that it leads to.
//!
//! A pointer's value is only an address. So where a fault could hide in the rest, there is a caveat.

use hyperstep_term::{Op, Term};

use super::Executor;
use crate::Place;
use crate::condition::Kind;
use crate::heap::{Cell, State};
use crate::program::{At, VariableId};
use crate::report::Gap;
use crate::types::{Scalar, Type};

impl Executor<'_> {
    /// Checks that a pointer leads to a struct. Owning any of its members shows that.
    pub(super) fn check_struct(
        &mut self,
        state: &mut State,
        pointer: Term,
        record: usize,
        at: &At,
    ) {
        let samples = self.program.records.sample_scalars(pointer, &Type::Struct(record));
        let goal = |state: &State| {
            if samples.iter().any(|it| state.cells.contains_key(&it.0)) {
                return Term::bool(true);
            }
            let holders = samples.iter().flat_map(|&(cell, scalar)| state.holders(cell, scalar));
            Term::any(holders.map(|it| it.0))
        };
        self.check_unfolded(state, pointer, &goal, Kind::Bounds, at);
    }

    /// The declared type of the variable or member that an address counts from, if it shows one.
    fn declared_type(&self, state: &State, address: Term) -> Option<&Type> {
        let (base, program) = (address.base()?.0, self.program);
        if let Op::Field(_, name, record) = base.op() {
            return program.records.members(record).iter().find(|it| it.0 == name).map(|it| &it.1);
        }
        let local = state.locals.iter().find(|it| *it.1 == base).map(|it| &program[*it.0]);
        let mut all = program.variables.iter();
        let lasting = || all.find(|it| it.storage.as_ref().is_some_and(|it| it.address == base));
        local.or_else(lasting).map(|it| &it.ty)
    }

    /// Records a caveat, unless the array of so many dimensions at a pointer is known not to be a
    /// row of a larger array.
    pub(super) fn note_row(&mut self, state: &State, pointer: Term, dimensions: usize, at: &At) {
        let is_first = pointer.base().is_some_and(|it| it.1.as_int() == Some(0));
        if !is_first
            || self.declared_type(state, pointer).is_none_or(|it| it.dimensions() > dimensions)
        {
            self.gaps.insert(Gap::Undecided(format!(
                "the pointer from `{}` ({}) is not proved to stay in one row of its array",
                at.text, at.place
            )));
        }
    }

    /// Leaves the caveats of a `void *` that now leads to `ty`.
    pub(super) fn note_retyped(&mut self, state: &State, pointer: Term, ty: &Type, at: &At) {
        if self.declared_type(state, pointer).is_some_and(|it| it.dimensions() > 1) {
            self.note_row(state, pointer, 1, at);
        }
        let is_mistaken = |other: &Type| match (other, ty) {
            (Type::Enum(..), Type::Number(_)) => false,
            _ => other != ty && other.of_value() == ty.of_value(),
        };
        if let Type::Pointer(_) = ty {
            self.note_pointers(at);
        } else if self.program.records.is_ambiguous(ty)
            || self.program.untyped.iter().any(is_mistaken)
        {
            self.note_mistaken(at);
        }
    }

    /// Leaves a caveat if pointers to two different types may both convert to one to `ty`.
    pub(super) fn note_converted(&mut self, ty: &Type, at: &At) {
        if matches!(ty, Type::Enum(..)) || self.program.records.is_ambiguous(ty) {
            self.note_mistaken(at);
        }
    }

    /// Leaves a caveat for each variable that has `ended` at an address that a pointer still has.
    /// C leaves even a comparison of that pointer undefined, and GCC may make it null.
    pub(super) fn note_dangling(
        &mut self,
        state: &State,
        result: &[Cell],
        ended: &[(VariableId, Term)],
        end: &Place,
    ) {
        if ended.is_empty() {
            return;
        }
        let cells = state.cells.values().chain(result).map(|it| (it.scalar, it.value));
        let all = cells.chain(state.arrays.iter().map(|it| (it.scalar, it.values)));
        let kept = Term::subterms(all.filter(|it| it.0 == Scalar::Pointer).map(|it| it.1));
        for &(id, _) in ended.iter().filter(|it| kept.contains(&it.1)) {
            let name = self.program[id]
                .name
                .as_ref()
                .map_or("a literal".to_owned(), |it| format!("`{it}`"));
            self.gaps.insert(Gap::Undecided(format!(
                "a pointer to {name} outlives it ({end}), and is not proved to go unused"
            )));
        }
    }

    fn note_mistaken(&mut self, at: &At) {
        self.gaps.insert(Gap::Undecided(format!(
            "the pointer from `{}` ({}) is not proved to lead to an object of its type",
            at.text, at.place
        )));
    }

    /// Records a caveat for pointers that are reached as raw memory: a cell that holds a pointer
    /// does not say what that leads to, or whether it is `const`.
    pub fn note_pointers(&mut self, at: &At) {
        self.gaps.insert(Gap::Undecided(format!(
            "the pointers that `{}` ({}) leads to are not proved to be of their type",
            at.text, at.place
        )));
    }
}
