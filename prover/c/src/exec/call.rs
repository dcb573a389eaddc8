//! Calls: by a contract and the frame rule, or through the callee's body.

use hyperstep_prover::solver::Answer;
use hyperstep_term::Term;

use super::assertion::site;
use super::{Executor, Result};
use crate::condition::Kind;
use crate::heap::{Cell, State, merge};
use crate::library;
use crate::program::{At, Body, Call, Expr, FunctionId};
use crate::source::Place;
use crate::spec::{Bindings, Case, Contract};
use crate::types::Type;

/// What the annotations of one call can name.
#[derive(Clone)]
pub struct Frame {
    pub function: FunctionId,
    /// The scalars of each argument.
    pub arguments: Vec<Vec<Term>>,
    pub result: Vec<Term>,
    /// The values of the logical variables that the function's `require` binds.
    pub logical: Bindings,
}

#[derive(Clone)]
pub struct Argument {
    pub cells: Vec<Cell>,
    /// The argument's type before any conversion to `void *`.
    pub ty: Type,
}

/// Each state after a call, with the scalars of its result.
pub type Returned = Vec<(State, Vec<Cell>)>;

pub trait ExternalCalls {
    /// Executes a call, or returns `None` if it does not know the function.
    fn call(
        &self,
        executor: &mut Executor<'_>,
        state: &State,
        name: &str,
        arguments: &[Argument],
        at: &At,
    ) -> Result<Option<Returned>>;
}

impl Argument {
    pub fn value(&self) -> Term {
        self.cells[0].value
    }
}

impl Frame {
    pub fn new(function: FunctionId, arguments: &[Argument]) -> Self {
        let arguments =
            arguments.iter().map(|it| it.cells.iter().map(|cell| cell.value).collect()).collect();
        Self { function, arguments, result: Vec::new(), logical: Vec::new() }
    }

    /// Keeps the values that `require` gave its outermost variables.
    pub fn given(&self, contract: &Contract, bindings: &Bindings) -> Self {
        let logical =
            contract.require.outermost.iter().map(|&it| (it, it.substitute(bindings))).collect();
        Self { logical, ..self.clone() }
    }
}

impl Executor<'_> {
    /// Any value of a type.
    pub fn unknown(&self, name: &str, ty: &Type) -> Vec<Cell> {
        let records = &self.program.records;
        let leaves = records.leaves(Term::int(0), ty).into_iter().zip(records.paths(name, ty));
        leaves
            .map(|((_, scalar), name)| Cell::holding(scalar, Term::unknown(&name, scalar.range())))
            .collect()
    }

    fn arguments(&mut self, state: State, call: &Call) -> Result<Vec<(State, Vec<Argument>)>> {
        let mut paths = vec![(state, Vec::new())];
        for (expr, ty) in &call.arguments {
            for (state, earlier) in std::mem::take(&mut paths) {
                for (state, cells) in self.argument(state, expr, ty, &call.at)? {
                    paths.push((
                        state,
                        [&earlier[..], &[Argument { cells, ty: ty.clone() }]].concat(),
                    ));
                }
            }
        }
        Ok(paths)
    }

    fn argument(&mut self, state: State, expr: &Expr, ty: &Type, at: &At) -> Result<Returned> {
        let each =
            self.eval(state, expr)?.into_iter().flat_map(|(state, value)| match ty.scalar() {
                Some(scalar) => vec![(state, vec![Cell::holding(scalar, value)])],
                None => self.peek_all(state, &self.program.records.leaves(value, ty), at),
            });
        Ok(each.collect())
    }

    pub(super) fn call(&mut self, call: &Call, state: State) -> Result<Vec<State>> {
        let mut states = Vec::new();
        for (state, arguments) in self.arguments(state, call)? {
            for (state, cells) in self.invoke(call.function, state, &arguments, &call.at)? {
                let Some(result) = call.result else {
                    states.push(state);
                    continue;
                };
                let address = self.address(&state, result);
                states.extend(self.put(state, address, &self.program[result].ty, &cells, &call.at));
            }
        }
        Ok(states)
    }

    pub fn invoke(
        &mut self,
        id: FunctionId,
        state: State,
        arguments: &[Argument],
        at: &At,
    ) -> Result<Returned> {
        let (function, frame) = (&self.program[id], Frame::new(id, arguments));
        let name = &function.name;
        let is_defined = function.contract.is_some() || function.body.is_some();
        let count = function.parameters.as_ref().map(|it| it.len());
        if is_defined && count.is_none() {
            return at.place.unsupported("a call that is variadic or has no prototype");
        } else if is_defined && count != Some(arguments.len()) {
            return at.place.wrong(format_args!("`{}` has the wrong number of arguments", at.text));
        } else if let Some(contract) = &function.contract {
            return Ok(self.by_contract(contract, frame, state, arguments, at));
        } else if let Some(body) = &function.body {
            if self.frames.iter().any(|it| it.function == id) {
                return at.place.refuse(format_args!("`{name}` is recursive, and has no contract"));
            }
            let exits =
                self.enter(body.as_ref().map_err(Clone::clone)?, frame, state, arguments)?;
            return Ok(exits.into_iter().map(|(state, cells, _)| (state, cells)).collect());
        } else if let Some(external) = self.external
            && let Some(returned) = external.call(self, &state, name, arguments, at)?
        {
            return Ok(returned);
        }
        match library::call(self, state, function, arguments, at)? {
            Some(returned) => Ok(returned),
            None => at.place.refuse(format_args!("`{name}` has neither a body nor a contract")),
        }
    }

    /// Runs a body, and gives each state in which it ends, with its result and its place.
    pub fn enter(
        &mut self,
        body: &Body,
        frame: Frame,
        mut state: State,
        arguments: &[Argument],
    ) -> Result<Vec<(State, Vec<Cell>, Place)>> {
        for (&parameter, argument) in body.parameters.iter().zip(arguments) {
            self.declare(&mut state, parameter, Some(&argument.cells));
        }
        // C has `main` return 0 from its end.
        let zero = [Cell::holding(crate::types::INT, Term::int(0))];
        let function = &self.program[frame.function];
        let is_main = function.name == "main" && function.result == Type::Number(zero[0].scalar);
        body.result
            .into_iter()
            .for_each(|result| self.declare(&mut state, result, is_main.then_some(&zero)));
        self.frames.push(frame);
        let flow = self.run(&body.statements, vec![state])?;
        self.frames.pop();
        let mut exits = Vec::new();
        let ends = merge(flow.next).into_iter().map(|state| (state, body.end.clone()));
        for (state, place) in flow.returns.into_iter().chain(ends) {
            let leaves = body.result.map(|it| {
                self.program.records.leaves(self.address(&state, it), &self.program[it].ty)
            });
            let variables = Vec::from_iter(body.parameters.iter().copied().chain(body.result));
            for (state, cells) in
                self.peek_all(state, &leaves.unwrap_or_default(), &site(&place, "the result"))
            {
                exits.extend(
                    self.release(state, &variables, &cells, &place)
                        .into_iter()
                        .map(|it| (it, cells.clone(), place.clone())),
                );
            }
        }
        Ok(exits)
    }

    fn by_contract(
        &mut self,
        contract: &Contract,
        frame: Frame,
        mut state: State,
        arguments: &[Argument],
        at: &At,
    ) -> Returned {
        let (function, nothing) = (&self.program[frame.function], Case::default());
        self.relied_on.insert(frame.function);
        let is_set = Term::all(arguments.iter().flat_map(|it| &it.cells).map(|it| it.is_set));
        self.check(&mut state, Kind::Uninitialized, at, is_set);
        let claim = site(
            &at.place,
            format_args!("`{}` meets the precondition of {}", at.text, function.name),
        );
        let mut returned = Vec::new();
        for (rest, bindings) in
            self.establish(state, (&contract.require, &nothing), &frame, None, &claim)
        {
            let result = if function.result == Type::Void {
                Vec::new()
            } else {
                self.unknown(&function.name, &function.result)
            };
            let frame = Frame {
                result: result.iter().map(|it| it.value).collect(),
                ..frame.given(contract, &bindings)
            };
            let rest = State { is_exact: false, ..rest };
            let after = Vec::from_iter(
                self.assume_assertion(&rest, (&contract.ensure, &nothing), &frame)
                    .into_iter()
                    .map(|it| it.0),
            );
            let is_meant = contract.ensure.is_pure() && contract.ensure.fact().is_false();
            if function.body.is_none()
                && !is_meant
                && after.iter().all(|it| self.reasoner.oracle.refutes(it.facts))
                && matches!(self.reasoner.oracle.satisfy(rest.facts, &[]), Answer::Sat(_))
            {
                self.dead_ends.push(at.clone());
            }
            returned.extend(after.into_iter().map(|state| (state, result.clone())));
        }
        returned
    }
}
