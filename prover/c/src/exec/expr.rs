//! Expressions, and the conditions under which they are defined.

use hyperstep_term::{Role, Term};

use super::{Executor, Result};
use crate::arithmetic::{convert, operate};
use crate::condition::Kind;
use crate::heap::{State, distance};
use crate::program::{At, Check, Expr, Operator};
use crate::types::{Scalar, Type};

/// That two pointers lead into one object.
fn are_related(state: &State, a: Term, b: Term) -> Term {
    if a.root().is_some() && b.root().is_some() {
        return distance(a, b).0;
    }
    // An assertion may describe one array as several that follow each other.
    let mut spans = Vec::from_iter(
        state.arrays.iter().map(|it| (it.address, it.address + it.scalar.bytes(it.length))),
    );
    for _ in 1..state.arrays.len() {
        let joined =
            spans.iter().flat_map(|x| spans.iter().filter(|y| x.1 == y.0).map(|y| (x.0, y.1)));
        let joined = Vec::from_iter(joined.filter(|it| !spans.contains(it)));
        spans.extend(joined);
    }
    let has = |(start, end): (Term, Term), it: Term| start.le(it) & it.le(end);
    Term::any(spans.into_iter().map(|span| has(span, a) & has(span, b))) | a.equals(b) & a.truth()
}

impl Executor<'_> {
    pub(super) fn eval_each(
        &mut self,
        states: Vec<State>,
        expr: &Expr,
    ) -> Result<Vec<(State, Term)>> {
        Ok(states
            .into_iter()
            .map(|state| self.eval(state, expr))
            .collect::<Result<Vec<_>>>()?
            .concat())
    }

    pub(super) fn eval_pair(
        &mut self,
        state: State,
        pair: [&Expr; 2],
    ) -> Result<Vec<(State, [Term; 2])>> {
        let mut results = Vec::new();
        for (state, first) in self.eval(state, pair[0])? {
            results.extend(
                self.eval(state, pair[1])?
                    .into_iter()
                    .map(|(state, second)| (state, [first, second])),
            );
        }
        Ok(results)
    }

    pub(super) fn eval(&mut self, state: State, expr: &Expr) -> Result<Vec<(State, Term)>> {
        let mut results = Vec::new();
        match expr {
            &Expr::Int(number) => results.push((state, Term::int(number))),
            &Expr::Address(variable) => {
                let address = self.address(&state, variable);
                results.push((state, address));
            }
            &Expr::Member(ref whole, record, index) => {
                results = self.eval(state, whole)?;
                results
                    .iter_mut()
                    .for_each(|it| it.1 = self.program.records.member(it.1, record, index));
            }
            &Expr::Convert(ref operand, to) => {
                results = self.eval(state, operand)?;
                results.iter_mut().for_each(|it| it.1 = convert(it.1, to));
            }
            Expr::Offset(pair, size, _) => {
                for (state, [base, index]) in self.eval_pair(state, pair.each_ref())? {
                    results.push((state, base + index * Term::int(*size as i128)));
                }
            }
            Expr::Checked(offset, Check::InObject, at) => {
                let Expr::Offset(pair, size, ty) = &**offset else {
                    unreachable!("it is made for one")
                };
                for (mut state, [base, index]) in self.eval_pair(state, pair.each_ref())? {
                    let address = base + index * Term::int(*size as i128);
                    self.beside(&mut state, address, index, (ty, *size), at);
                    results.push((state, address));
                }
            }
            Expr::Checked(_, Check::Retyped(_), at) if self.external.is_some() => {
                return at.place.unsupported("a conversion from `void *` in a thread");
            }
            Expr::Checked(operand, check, at) => {
                results = self.eval(state, operand)?;
                for (state, value) in &mut results {
                    match *check {
                        Check::Below(end) => {
                            self.check(state, Kind::Bounds, at, value.within((0, end as i128 - 1)))
                        }
                        Check::UpTo(end) => {
                            self.check(state, Kind::Bounds, at, value.within((0, end as i128)))
                        }
                        Check::NotNull => self.check_unfolded(
                            state,
                            *value,
                            &|_| value.truth(),
                            Kind::Pointer,
                            at,
                        ),
                        Check::Retyped(ref ty) => {
                            self.check(state, Kind::Alignment, at, self.is_aligned(*value, ty));
                            self.note_retyped(state, *value, ty, at);
                        }
                        Check::Converted(ref ty) => self.note_converted(ty, at),
                        Check::Row(dimensions) => self.note_row(state, *value, dimensions, at),
                        Check::Struct(record) => self.check_struct(state, *value, record, at),
                        Check::Untyped(ref ty) => state.imply(self.is_aligned(*value, ty)),
                        Check::InObject => {}
                    }
                }
            }
            Expr::Load(address, scalar, at) => {
                for (state, address) in self.eval(state, address)? {
                    results.extend(self.read(state, address, *scalar, at));
                }
            }
            &Expr::Binary(op, ref pair, scalar, ref at) => {
                for (mut state, [a, b]) in self.eval_pair(state, pair.each_ref())? {
                    if scalar == Scalar::Pointer {
                        self.compare(&mut state, op, a, b, at);
                    }
                    let (value, checks) = operate(op, a, b, scalar);
                    checks
                        .into_iter()
                        .for_each(|(kind, goal)| self.check(&mut state, kind, at, goal));
                    results.push((state, value));
                }
            }
        }
        results.retain(|it| !it.0.is_dead());
        Ok(results)
    }

    /// Every pointer is aligned for its type, since one from a `void *` is checked to be.
    fn is_aligned(&self, pointer: Term, ty: &Type) -> Term {
        let align = self.program.records.layout(ty).map_or(1, |it| it.align);
        !pointer.modulo(Term::int(align as i128)).truth()
    }

    pub(super) fn read(
        &mut self,
        state: State,
        address: Term,
        scalar: Scalar,
        at: &At,
    ) -> Vec<(State, Term)> {
        let cells = self.peek(state, address, scalar, at).into_iter();
        let read = cells.map(|(mut state, cell)| {
            self.check(&mut state, Kind::Uninitialized, at, cell.is_set);
            (state, cell.value)
        });
        read.collect()
    }

    fn compare(&mut self, state: &mut State, op: Operator, a: Term, b: Term, at: &At) {
        if op != Operator::Equal {
            let size = if let Operator::Distance(size) = op { size as i128 } else { 1 };
            let goal = are_related(state, a, b) & !(a - b).modulo(Term::int(size)).truth();
            return self.check(state, Kind::Pointer, at, goal);
        }
        // Variables that are alive have different addresses, and so have cells that are owned. But
        // a callee may have handed a variable's cell back under another name.
        let local = |it: Term| {
            let mut named = state.locals.iter().filter(|_| it.role() == Some(Role::Address));
            named.find(|own| *own.1 == it).map(|own| &self.program[*own.0].ty)
        };
        let is_owned = |it: Term| {
            let first = local(it).map_or(it, |ty| self.program.records.leaves(it, ty)[0].0);
            state.cells.get(&first).is_some_and(|it| it.lock != crate::heap::CONSTANT)
        };
        let are_variables = local(a).is_some() && local(b).is_some();
        if a.root() != b.root() && (are_variables || is_owned(a) && is_owned(b)) {
            state.imply(!a.equals(b));
        }
    }

    /// Checks something that may show only once a predicate is unfolded, and leaves it folded.
    pub fn check_unfolded(
        &mut self,
        state: &mut State,
        address: Term,
        goal: &dyn Fn(&State) -> Term,
        kind: Kind,
        at: &At,
    ) {
        let reasoner = self.reasoner;
        let holds = |state: &State| reasoner.proves(state, goal(state));
        if state.instances.is_empty()
            || holds(state)
            || reasoner.unfold_until(state, address, &holds).is_none()
        {
            self.check(state, kind, at, goal(state));
        }
    }

    fn beside(
        &mut self,
        state: &mut State,
        address: Term,
        index: Term,
        (ty, size): (&Type, usize),
        at: &At,
    ) {
        let records = &self.program.records;
        let goal = |state: &State| {
            let starts = [address, address - Term::int(size as i128)];
            let firsts = starts.map(|start| records.leaves(start, ty)[0]);
            let holders =
                firsts.into_iter().flat_map(|(first, scalar)| state.holders(first, scalar));
            let ends = state
                .arrays
                .iter()
                .filter(|it| Some(it.scalar) == ty.scalar())
                .map(|it| it.index(address).0);
            Term::any(holders.map(|it| it.0).chain(ends)) | !index.truth()
        };
        self.check_unfolded(state, address, &goal, Kind::Bounds, at);
    }
}
