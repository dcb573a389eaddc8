//! Takes cells and arrays out of a state.

use hyperstep_term::Term;

use super::access::{Found, Holder, same};
use super::{Array, Cell, FREE, Reasoner, State};
use crate::types::Scalar;

/// How many pieces an array may be gathered from, beside the cells of a variable.
const PIECES: usize = 64;

impl State {
    /// Makes one array of the cells of a variable's array, so that any part of it can be taken.
    fn coalesce(&mut self, address: Term, scalar: Scalar) {
        let Some((base, offset)) = address.base().filter(|_| address.root().is_some()) else {
            return;
        };
        let start = if offset.as_int().is_some() { address } else { base };
        let mut cells = Vec::new();
        while let at = start + scalar.bytes(Term::int(cells.len() as i128))
            && let Some(&cell) =
                self.cells.get(&at).filter(|it| it.scalar == scalar && it.lock == FREE)
        {
            self.cells.remove_mut(&at);
            cells.push(cell);
        }
        if !cells.is_empty() {
            let each = |part: fn(&Cell) -> Term| {
                Term::array(|k| k.pick(&Vec::from_iter(cells.iter().map(part)), 0))
            };
            let (values, set) = (each(|it| it.value), each(|it| it.is_set.number()));
            let length = Term::int(cells.len() as i128);
            self.arrays.push(Array { address: start, scalar, length, values, set, lock: FREE });
        }
    }
}

impl Reasoner<'_> {
    /// Takes a slice that lies within an array.
    fn take_slice(&self, state: &mut State, position: usize, from: Term, length: Term) -> Array {
        let (whole, end) = (state.arrays.remove(position), from + length);
        for rest in [whole.slice(Term::int(0), from), whole.slice(end, whole.length - end)] {
            if !self.proves(state, !rest.length.truth()) {
                state.arrays.push(rest);
            }
        }
        whole.slice(from, length)
    }

    /// Each case of the state, and the cell if that case had it.
    pub fn take_cell(
        &self,
        mut state: State,
        address: Term,
        scalar: Scalar,
    ) -> Vec<(State, Option<Cell>)> {
        if !state.cells.contains_key(&address) {
            state.coalesce(address, scalar);
        }
        let mut results = Vec::new();
        for Found { state, mut holders } in self.locate(state, address, scalar) {
            holders.retain(|&(guard, holder)| {
                state.cell(holder).lock == FREE && !self.proves(&state, !guard)
            });
            let is_owned = Term::any(holders.iter().map(|it| it.0));
            if !self.proves(&state, is_owned) {
                results.push((state.assuming(!is_owned), None));
            }
            for (guard, holder) in holders {
                let (cell, mut rest) = (state.cell(holder), state.assuming(guard));
                match holder {
                    Holder::Cell(address) => _ = rest.cells.remove_mut(&address),
                    Holder::Element(position, index) => {
                        self.take_slice(&mut rest, position, index, Term::int(1));
                        rest.imply(cell.fits());
                    }
                }
                results.push((rest, Some(cell)));
            }
        }
        results
    }

    /// Takes as much as it can find of an array. That its length is the wanted one is still to be shown.
    pub fn take_array(
        &self,
        state: &mut State,
        address: Term,
        scalar: Scalar,
        length: Term,
    ) -> Array {
        let zeros = Term::array(|_| Term::int(0));
        let mut taken =
            Array { address, scalar, length: Term::int(0), values: zeros, set: zeros, lock: FREE };
        for _ in 0..PIECES {
            let (so_far, wanted) = (taken.length, length - taken.length);
            if self.proves(state, !wanted.truth()) {
                break;
            }
            let Some(piece) =
                self.take_piece(state, address + scalar.bytes(so_far), scalar, wanted)
            else {
                break;
            };
            let join = |old: Term, new: Term| match so_far.as_int() {
                Some(0) => new,
                _ => Term::array(|k| k.lt(so_far).choose(old.select(k), new.select(k - so_far))),
            };
            let (values, set) = (join(taken.values, piece.values), join(taken.set, piece.set));
            taken = Array { length: so_far + piece.length, values, set, ..taken };
        }
        taken
    }

    fn take_piece(
        &self,
        state: &mut State,
        address: Term,
        scalar: Scalar,
        wanted: Term,
    ) -> Option<Array> {
        state.coalesce(address, scalar);
        let arrays = state
            .arrays
            .iter()
            .enumerate()
            .filter(|(_, it)| it.scalar == scalar && it.lock == FREE);
        let arrays =
            Vec::from_iter(arrays.map(|(position, it)| (position, it.index(address), it.length)));
        let reaching = Vec::from_iter(
            arrays.into_iter().filter(|(_, (guard, _), _)| self.proves(state, *guard)),
        );
        let has_all = |index: Term, length| Term::int(0).le(wanted) & (index + wanted).le(length);
        if let Some(&(position, (_, index), _)) =
            reaching.iter().find(|it| self.proves(state, has_all(it.1.1, it.2)))
        {
            return Some(self.take_slice(state, position, index, wanted));
        }
        // One that only ends here has nothing to give.
        if let Some(&(position, (_, index), length)) =
            reaching.iter().find(|it| !self.proves(state, it.1.1.equals(it.2)))
        {
            return Some(self.take_slice(state, position, index, length - index));
        }
        let mut cells = state.cells.iter().filter(|(at, it)| {
            at.root() == address.root() && it.scalar == scalar && it.lock == FREE
        });
        let (&at, &cell) = cells.find(|(at, _)| self.proves(state, same(address, **at)))?;
        state.cells.remove_mut(&at);
        let [values, set] = [cell.value, cell.is_set.number()].map(|it| Term::array(|_| it));
        Some(Array { address, scalar, length: Term::int(1), values, set, lock: FREE })
    }
}
