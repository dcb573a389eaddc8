//! Forward execution: each statement takes states to states, and leaves conditions behind.

mod assertion;
mod call;
mod expr;
mod memory;
mod pointer;
mod repeat;

use std::collections::BTreeSet;

pub use assertion::site;
pub use call::{Argument, ExternalCalls, Frame, Returned};

use hyperstep_term::Term;

use crate::condition::{Conditions, Kind, Obligation};
use crate::heap::{Lock, Reasoner, State, merge};
use crate::program::{At, FunctionId, Program, Stmt};
use crate::report::Gap;
use crate::source::{Place, Refusal};

pub type Result<T> = std::result::Result<T, Refusal>;

/// How many unmerged paths there may be at once, and how many statements may run in all.
const MAX_PATHS: usize = 512;
const MAX_STEPS: usize = 4_000_000;

/// The states after some statements, grouped by how control leaves them.
#[derive(Default)]
struct Flow {
    next: Vec<State>,
    breaks: Vec<State>,
    continues: Vec<State>,
    returns: Vec<(State, Place)>,
}

pub struct Executor<'a> {
    pub program: &'a Program,
    pub reasoner: Reasoner<'a>,
    pub conditions: Conditions,
    /// What gives a meaning to functions that have neither a body nor a contract.
    pub external: Option<&'a dyn ExternalCalls>,
    /// The functions whose contracts were relied on.
    pub relied_on: BTreeSet<FunctionId>,
    pub gaps: BTreeSet<Gap>,
    /// The trusted calls after which nothing is possible.
    pub dead_ends: Vec<At>,
    /// A line, and the states that were seen there.
    pub watch: Option<(Place, Vec<(&'static str, State)>)>,
    frames: Vec<Frame>,
    /// The addresses of the `const` locals. They have no lock, so that a contract can borrow them.
    const_locals: BTreeSet<Term>,
    /// How many loops with invariants are around the statement.
    pub loops: Lock,
    steps: usize,
}

impl Flow {
    /// Takes over the states that leave `other` by a jump, and returns those that fall through.
    fn absorb(&mut self, other: Self) -> Vec<State> {
        self.breaks.extend(other.breaks);
        self.continues.extend(other.continues);
        self.returns.extend(other.returns);
        other.next
    }

    fn map(self, mut change: impl FnMut(State) -> Vec<State>) -> Self {
        let [next, breaks, continues] = [self.next, self.breaks, self.continues]
            .map(|it| it.into_iter().flat_map(&mut change).collect());
        let mut returns = Vec::new();
        for (state, place) in self.returns {
            returns.extend(change(state).into_iter().map(|it| (it, place.clone())));
        }
        Self { next, breaks, continues, returns }
    }
}

impl<'a> Executor<'a> {
    pub fn new(program: &'a Program, reasoner: Reasoner<'a>) -> Self {
        let (conditions, external, relied_on, gaps, dead_ends, watch, frames) = Default::default();
        Self {
            program,
            reasoner,
            conditions,
            external,
            relied_on,
            gaps,
            dead_ends,
            watch,
            frames,
            const_locals: BTreeSet::new(),
            loops: 0,
            steps: 0,
        }
    }

    /// Records a condition to prove, and goes on as if it held.
    pub fn check(&mut self, state: &mut State, kind: Kind, at: &At, goal: Term) {
        if !goal.is_true() && !state.is_dead() {
            self.conditions.add(kind, at, Obligation::new(state, goal));
            state.imply(goal);
        }
    }

    fn run(&mut self, statements: &[Stmt], mut states: Vec<State>) -> Result<Flow> {
        let mut flow = Flow::default();
        for statement in statements {
            states.retain(|it| !it.is_dead());
            if states.is_empty() {
                break;
            }
            self.steps += states.len();
            states = flow.absorb(self.step(statement, states)?);
        }
        flow.next = states;
        Ok(flow)
    }

    fn limit(&self, paths: usize, place: &Place) -> Result<()> {
        match (paths > MAX_PATHS, self.steps > MAX_STEPS) {
            (true, _) => {
                place.refuse(format_args!("more than {MAX_PATHS} paths differ in their pointers"))
            }
            (_, true) => place.refuse(format_args!(
                "it takes more than {MAX_STEPS} steps: give its loops invariants"
            )),
            _ => Ok(()),
        }
    }

    fn step(&mut self, statement: &Stmt, states: Vec<State>) -> Result<Flow> {
        let mut flow = Flow::default();
        match statement {
            Stmt::Line(place, when) => {
                self.limit(states.len(), place)?;
                if let Some((_, seen)) = self.watch.as_mut().filter(|it| it.0 == *place) {
                    seen.extend(states.iter().map(|it| (*when, it.clone())));
                }
                flow.next = states;
            }
            Stmt::Block(variables, body, end) => {
                flow =
                    self.run(body, states)?.map(|state| self.release(state, variables, &[], end));
                if !variables.is_empty() {
                    flow.next = merge(flow.next);
                }
            }
            Stmt::If(test, then, otherwise) => {
                let tested = self.eval_each(states, test)?;
                let side = |truth| {
                    Vec::from_iter(
                        tested
                            .iter()
                            .map(|it| it.0.assuming(it.1.truth().equals(Term::bool(truth)))),
                    )
                };
                let mut next = flow.absorb(self.run(then, side(true))?);
                next.extend(flow.absorb(self.run(otherwise, side(false))?));
                flow.next = merge(next);
            }
            Stmt::Switch(value, arms) => {
                let (tested, mut falling) = (self.eval_each(states, value)?, Vec::new());
                let all = Vec::from_iter(arms.iter().flat_map(|arm| arm.0.iter().copied()));
                let entering = |labels: &[Option<i128>]| {
                    Vec::from_iter(tested.iter().map(|(state, value)| {
                        let is_among = |labels: &[Option<i128>]| {
                            Term::any(
                                labels.iter().flatten().map(|&it| value.equals(Term::int(it))),
                            )
                        };
                        state.assuming(
                            is_among(labels) | Term::bool(labels.contains(&None)) & !is_among(&all),
                        )
                    }))
                };
                for (labels, body) in arms {
                    falling =
                        flow.absorb(self.run(body, merge([falling, entering(labels)].concat()))?);
                }
                let passing = if all.contains(&None) { Vec::new() } else { entering(&[None]) };
                flow.next = merge([std::mem::take(&mut flow.breaks), falling, passing].concat());
            }
            Stmt::CheckOnly(body) => {
                self.run(body, states.clone())?;
                flow.next = states;
            }
            Stmt::Loop(it) => return self.repeat(it, states),
            Stmt::Break => flow.breaks = states,
            Stmt::Continue => flow.continues = states,
            Stmt::Return(place) => {
                flow.returns = states.into_iter().map(|it| (it, place.clone())).collect()
            }
            _ => {
                for state in states {
                    flow.next.extend(self.simple(statement, state)?);
                }
            }
        }
        Ok(flow)
    }

    /// A statement that cannot jump.
    fn simple(&mut self, statement: &Stmt, mut state: State) -> Result<Vec<State>> {
        let mut next = Vec::new();
        match statement {
            &Stmt::Declare(variable) => {
                self.declare(&mut state, variable, None);
                next.push(state);
            }
            &Stmt::MakeConst(variable) => {
                self.const_locals.insert(self.address(&state, variable));
                next.push(state);
            }
            Stmt::Evaluate(expr) => next.extend(self.eval(state, expr)?.into_iter().map(|it| it.0)),
            Stmt::Store { address, scalar, value, at } => {
                for (state, [address, value]) in self.eval_pair(state, [address, value])? {
                    next.extend(self.write(
                        state,
                        address,
                        crate::heap::Cell::holding(*scalar, value),
                        at,
                    ));
                }
            }
            Stmt::Copy { to, from, ty, at } => {
                for (state, [to, from]) in self.eval_pair(state, [to, from])? {
                    next.extend(self.copy(state, to, from, ty, at));
                }
            }
            Stmt::Zero(variable, at) => {
                let address = self.address(&state, *variable);
                next = self.fill(state, address, &self.program[*variable].ty, Term::int(0), at);
            }
            Stmt::Call(call) => next = merge(self.call(call, state)?),
            Stmt::Assert(assertion) => next = self.assert(assertion, state)?,
            Stmt::Apply(application) => next = self.apply(application, state)?,
            _ => unreachable!("it can jump"),
        }
        Ok(next)
    }
}
