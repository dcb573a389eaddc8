//! Variables, and reads and writes with their conditions.

use std::collections::BTreeSet;

use hyperstep_term::Term;

use super::{Executor, Result};
use crate::condition::{Kind, Obligation};
use crate::effects::Effects;
use crate::heap::{CONSTANT, Cell, Found, Holder, Match, State, address_of};
use crate::program::{At, Site, VariableId};
use crate::source::Place;
use crate::spec::{Case, Resource};
use crate::types::{Scalar, Type};

impl Executor<'_> {
    pub fn address(&self, state: &State, variable: VariableId) -> Term {
        self.program[variable]
            .storage
            .as_ref()
            .map_or_else(|| state.locals[&variable], |it| it.address)
    }

    pub(super) fn declare(&self, state: &mut State, variable: VariableId, cells: Option<&[Cell]>) {
        let address = address_of(&self.program[variable]);
        state.locals.insert_mut(variable, address);
        for (index, (at, scalar)) in
            self.program.records.leaves(address, &self.program[variable].ty).into_iter().enumerate()
        {
            state.cells.insert_mut(
                at,
                cells.map_or(Cell::unset(scalar), |cells| Cell { lock: 0, ..cells[index] }),
            );
        }
    }

    /// Adds the static variables that some code names and that pass a test, with their initial
    /// values.
    pub fn with_statics(
        &mut self,
        mut effects: Effects,
        is_wanted: impl Fn(bool) -> bool,
    ) -> Result<(State, Vec<VariableId>)> {
        let (program, mut state) = (self.program, State::default());
        let (mut seen, mut added) = (BTreeSet::new(), Vec::new());
        while let Some(id) = effects.names.pop_first() {
            let Some(storage) =
                program[id].storage.as_ref().filter(|it| is_wanted(it.is_const) && seen.insert(id))
            else {
                continue;
            };
            let Some(initializer) = &storage.initializer else { continue };
            let statements = initializer.as_ref().map_err(Clone::clone)?;
            effects.statements(statements);
            for (at, scalar) in program.records.leaves(storage.address, &program[id].ty) {
                state.cells.insert_mut(at, Cell::holding(scalar, Term::int(0)));
            }
            added.push((id, storage, statements));
        }
        for (_, _, statements) in &added {
            state = self
                .run(statements, vec![state])?
                .next
                .pop()
                .unwrap_or(State::default().assuming(Term::bool(false)));
        }
        for (id, storage, _) in added.iter().filter(|it| it.1.is_const) {
            for (at, _) in program.records.leaves(storage.address, &program[*id].ty) {
                state.cells.get_mut(&at).into_iter().for_each(|cell| cell.lock = CONSTANT);
            }
        }
        Ok((state, added.iter().map(|it| it.0).collect()))
    }

    /// Ends variables. Their memory must all be there: no callee or predicate may keep it.
    /// `result` is the value that a function returns as they end.
    pub(super) fn release(
        &mut self,
        state: State,
        variables: &[VariableId],
        result: &[Cell],
        end: &Place,
    ) -> Vec<State> {
        let escaping = variables.iter().filter(|&&id| self.program[id].escapes);
        let ended = Vec::from_iter(escaping.filter_map(|&id| Some((id, *state.locals.get(&id)?))));
        let mut states = vec![state];
        for &variable in variables {
            states = states
                .into_iter()
                .flat_map(|state| self.release_one(state, variable, end))
                .collect();
        }
        states.iter().for_each(|state| self.note_dangling(state, result, &ended, end));
        states
    }

    fn release_one(&mut self, mut state: State, id: VariableId, end: &Place) -> Vec<State> {
        let Some(&address) = state.locals.get(&id) else { return vec![state] };
        state.locals.remove_mut(&id);
        let variable = &self.program[id];
        let leaves = self.program.records.leaves(address, &variable.ty);
        if leaves
            .iter()
            .all(|(at, scalar)| state.cells.get(at).is_some_and(|it| it.scalar == *scalar))
        {
            leaves.iter().for_each(|(at, _)| _ = state.cells.remove_mut(at));
            state.arrays.retain(|it| it.address.root() != Some(address));
            return vec![state];
        }
        let case = Case { resources: self.storage(address, &variable.ty), ..Case::default() };
        let at = Site {
            place: end.clone(),
            text: variable.name.clone().unwrap_or("a literal".to_owned()),
        };
        let matches = self
            .reasoner
            .consume(Match::new(state.clone(), Vec::new()), std::slice::from_ref(&case));
        let mut states = Vec::from_iter(
            self.discharge(&state, &[case], matches, Kind::Scope, &at.into())
                .into_iter()
                .map(|it| it.0),
        );
        states.iter_mut().for_each(|it| it.arrays.retain(|it| it.address.root() != Some(address)));
        states
    }

    /// The memory of an object, whatever it holds.
    fn storage(&self, address: Term, ty: &Type) -> Vec<Resource> {
        let records = &self.program.records;
        match (ty.scalar(), ty.element().scalar()) {
            (Some(scalar), _) => vec![Resource::Cell { address, scalar, value: None }],
            (_, Some(scalar)) => {
                let length = Term::int(records.leaves(address, ty).len() as i128);
                vec![Resource::Array { address, scalar, length, values: None }]
            }
            _ => records
                .parts(address, ty)
                .into_iter()
                .flat_map(|it| self.storage(it.0, it.1))
                .collect(),
        }
    }

    fn owned(
        &mut self,
        state: State,
        address: Term,
        scalar: Scalar,
        kind: Kind,
        at: &At,
    ) -> Vec<Found> {
        let mut all = self.reasoner.locate(state, address, scalar);
        for found in &mut all {
            let is_indexed = |it: &(Term, Holder)| {
                address.root().is_some() || matches!(it.1, Holder::Element(..))
            };
            let goal = found.is_owned();
            if !found.holders.is_empty() && found.holders.iter().all(is_indexed) {
                self.check(&mut found.state, Kind::Bounds, at, goal);
            } else if !self.reasoner.proves(&found.state, goal) {
                let cell = Resource::Cell { address, scalar, value: None };
                let flaw = Some(format!("the state has no cell at {address} of type {scalar}"));
                let wanted = Some([Case { resources: vec![cell], ..Case::default() }].into());
                let missing = Obligation { wanted, flaw, ..Obligation::new(&found.state, goal) };
                // The path ends here, so it must be impossible. The first goal only gives a
                // counterexample that misses the cell.
                let goal = Term::bool(false);
                self.conditions.add(kind, at, missing.clone());
                self.conditions.add(kind, at, Obligation { goal, ..missing });
                found.state.assume(goal);
            }
        }
        all.retain(|it| !it.state.is_dead());
        all
    }

    /// Reads a cell without requiring that it is initialized.
    pub fn peek(
        &mut self,
        state: State,
        address: Term,
        scalar: Scalar,
        at: &At,
    ) -> Vec<(State, Cell)> {
        if let Some(&cell) = state.cells.get(&address).filter(|it| it.scalar == scalar) {
            return vec![(state, cell)];
        }
        let all = self.owned(state, address, scalar, Kind::Read, at);
        let read = |mut found: Found| {
            let cell = found.read()?;
            found.state.imply(cell.fits());
            Some((found.state, cell))
        };
        all.into_iter().filter_map(read).collect()
    }

    pub fn peek_all(
        &mut self,
        state: State,
        leaves: &[(Term, Scalar)],
        at: &At,
    ) -> Vec<(State, Vec<Cell>)> {
        let mut paths = vec![(state, Vec::new())];
        for &(address, scalar) in leaves {
            for (state, cells) in std::mem::take(&mut paths) {
                let reads = self.peek(state, address, scalar, at);
                for ((state, cell), mut cells) in
                    reads.iter().cloned().zip(std::iter::repeat_n(cells, reads.len()))
                {
                    cells.push(cell);
                    paths.push((state, cells));
                }
            }
        }
        paths
    }

    pub fn write(&mut self, state: State, address: Term, cell: Cell, at: &At) -> Vec<State> {
        let all = self.owned(state, address, cell.scalar, Kind::Write, at);
        let write = |mut found: Found| {
            let goal = found.is_writable(&self.const_locals);
            self.check(&mut found.state, Kind::Locked, at, goal);
            found.write(cell.value, cell.is_set)
        };
        all.into_iter().map(write).collect()
    }

    pub fn write_all(
        &mut self,
        state: State,
        cells: impl IntoIterator<Item = (Term, Cell)>,
        at: &At,
    ) -> Vec<State> {
        let mut states = vec![state];
        for (address, cell) in cells {
            states =
                states.into_iter().flat_map(|state| self.write(state, address, cell, at)).collect();
        }
        states
    }

    /// Writes an object's scalars.
    pub fn put(
        &mut self,
        state: State,
        address: Term,
        ty: &Type,
        cells: &[Cell],
        at: &At,
    ) -> Vec<State> {
        let leaves = self.program.records.leaves(address, ty);
        self.write_all(state, leaves.into_iter().map(|it| it.0).zip(cells.iter().copied()), at)
    }

    /// Copies an object. What is uninitialized in the source is so in the copy.
    pub fn copy(&mut self, state: State, to: Term, from: Term, ty: &Type, at: &At) -> Vec<State> {
        let reads = self.peek_all(state, &self.program.records.leaves(from, ty), at);
        reads.into_iter().flat_map(|(state, cells)| self.put(state, to, ty, &cells, at)).collect()
    }

    pub fn fill(
        &mut self,
        state: State,
        address: Term,
        ty: &Type,
        value: Term,
        at: &At,
    ) -> Vec<State> {
        let leaves = self.program.records.leaves(address, ty);
        self.write_all(
            state,
            leaves.into_iter().map(|(at, scalar)| (at, Cell::holding(scalar, value))),
            at,
        )
    }
}
