//! Searches for a run from the start that breaks a condition.

use std::collections::HashMap;

use hyperstep_glue::Value;
use hyperstep_model::{Direction, Type};
use hyperstep_prover::encode::{decode, leaf_types};
use hyperstep_prover::solver::{Answer, Sexp};
use hyperstep_term::Term;

use super::api::Api;
use super::entry::Runner;
use super::ports::{Ghost, is_data};
use super::{Arrival, Trace};
use crate::condition::{Condition, Kind, Obligation};
use crate::decide::Decision;
use crate::heap::merge;
use crate::report::{Finding, Outcome};

/// How many dispatches a run may have, and how many events it may drop at once.
const DISPATCHES: usize = 24;
const DROPPED: i128 = 8;

impl Runner<'_> {
    /// The shortest run for each condition, and how many dispatches were tried.
    pub fn search(
        &self,
        wanted: &[&Condition],
        has_changing_state: bool,
    ) -> (Vec<Option<Trace>>, usize) {
        let (mut traces, mut states) = (vec![None; wanted.len()], Vec::new());
        let count = if has_changing_state { DISPATCHES } else { 1 };
        let mut apis = vec![self.boot_api(None)];
        for depth in 0..=count {
            if traces.iter().all(Option::is_some) {
                break;
            }
            apis.push(self.api(Some(DROPPED)));
            let (api, mut executor) = (&apis[depth], self.executor(&apis[depth]));
            let next = match depth {
                0 => self.initialize(&mut executor),
                _ => states
                    .into_iter()
                    .map(|it| self.dispatch(&mut executor, api, apis.last(), it))
                    .collect::<Result<Vec<_>, _>>()
                    .map(|it| it.concat()),
            };
            for (trace, wanted) in traces.iter_mut().zip(wanted).filter(|it| it.0.is_none()) {
                let same = executor
                    .conditions
                    .all
                    .iter()
                    .filter(|it| (it.kind, &it.at) == (wanted.kind, &wanted.at));
                let exact = same.flat_map(|it| &it.obligations).filter(|it| it.state.is_exact);
                if let Decision::Fails(obligation) = self.reasoner.decide(exact) {
                    *trace = self.trace(&apis[1..=depth], obligation, wanted.kind == Kind::Claim);
                }
            }
            match next.map(merge) {
                Ok(next) if next.len() <= 16 => states = next,
                _ => return (traces, depth),
            }
        }
        (traces, count)
    }

    /// What fails in a run from the start before it reaches code that is not supported.
    pub fn early_faults(&self) -> Vec<Finding> {
        let group = &self.ghosts.thread.system[self.ghosts.thread.id].name;
        let apis = [self.boot_api(None), self.api(Some(DROPPED))];
        let mut executors = apis.each_ref().map(|it| self.executor(it));
        let states = self.initialize(&mut executors[0]).unwrap_or_default();
        for state in states.into_iter().filter(|_| self.is_dispatched()) {
            _ = self.dispatch(&mut executors[1], &apis[1], None, state);
        }
        let mut findings = Vec::new();
        for (depth, executor) in executors.iter().enumerate() {
            for condition in &executor.conditions.all {
                let exact = condition.obligations.iter().filter(|it| it.state.is_exact);
                let Decision::Fails(obligation) = self.reasoner.decide(exact) else { continue };
                findings.push(Finding {
                    group: group.clone(),
                    place: condition.at.place.clone(),
                    title: condition.title(),
                    outcome: Outcome::Refuted,
                    lines: Vec::new(),
                    trace: self.trace(&apis[1..=depth], obligation, condition.kind == Kind::Claim),
                });
            }
        }
        findings
    }

    fn trace(&self, apis: &[Api<'_>], obligation: &Obligation, has_outputs: bool) -> Option<Trace> {
        let (system, state) = (self.ghosts.thread.system, &obligation.state);
        let inputs = apis.iter().flat_map(|it| it.inputs.values());
        let mut terms = Vec::new();
        for waiting in inputs.clone() {
            let truths = waiting.are_valid.iter().chain(&waiting.is_stale).map(|it| it.number());
            terms.extend([waiting.count, waiting.dropped].into_iter().chain(truths));
            terms.extend(waiting.values.concat());
        }
        let ghosts = self.ghosts.ports.values().chain(self.ghosts.state.values());
        terms.extend(ghosts.flat_map(|it| it.values(state).into_iter().chain([it.counted(state)])));
        // A test can put a value, but cannot keep the real sender from putting one, or put an
        // invalid one.
        let data = apis.iter().flat_map(|it| &it.inputs).filter(|it| is_data(system, *it.0));
        let are_valid = Term::all(inputs.flat_map(|it| it.are_valid.clone()));
        let are_fresh = Term::all(data.map(|it| it.1.count.truth()));
        let wishes = [are_valid & are_fresh, are_valid, Term::bool(true)];
        let answers = wishes.into_iter().find_map(|wish| {
            match self.reasoner.oracle.satisfy(obligation.failure() & wish, &terms) {
                Answer::Sat(answers) => Some(answers),
                _ => None,
            }
        })?;
        let model = HashMap::<_, _>::from_iter(terms.into_iter().zip(answers));
        let number = |term: Term| usize::try_from(model[&term].integer()?).ok();
        let value = |ty: Type, scalars: &[Term]| -> Option<Value> {
            let leaves = scalars.iter().zip(leaf_types(system, ty)).map(|(it, ty)| {
                match (ty, number(*it)) {
                    (Type::Bool, Some(bit @ 0..2)) => Sexp::Atom((bit == 1).to_string()),
                    _ => model[it].clone(),
                }
            });
            decode(system, ty, &mut Vec::from_iter(leaves).into_iter())
        };
        let mut trace = Trace::default();
        for api in apis {
            let arrivals = api.inputs.iter().map(|(&port, waiting)| {
                let (count, ty) = (number(waiting.count)?, self.ghosts.ports[&port].ty);
                let shown = if is_data(system, port) { 1 } else { count };
                let is_true = |truth: Term| number(truth.number()) == Some(1);
                let each = waiting.values[..shown].iter().zip(&waiting.are_valid);
                let values = each.map(|(it, &is_valid)| match is_true(is_valid) || count == 0 {
                    true => value(ty, it).map(Some),
                    false => Some(None),
                });
                let values = values.collect::<Option<_>>()?;
                let is_fresh = count > 0 && !waiting.is_stale.is_some_and(is_true);
                let dropped = if is_data(system, port) { 0 } else { number(waiting.dropped)? };
                Some((port, Arrival { values, is_fresh, dropped }))
            });
            trace.dispatches.push(arrivals.collect::<Option<_>>()?);
        }
        let last = |ghost: &Ghost| {
            (number(ghost.counted(state)) != Some(0), value(ghost.ty, &ghost.values(state)))
        };
        for (port, ghost) in self.ghosts.in_direction(Direction::Out).filter(|_| has_outputs) {
            match last(ghost) {
                (false, _) if !is_data(system, port) => _ = trace.outputs.insert(port, None),
                (_, value) => trace.outputs.extend(value.map(|it| (port, Some(it)))),
            }
        }
        for (&variable, ghost) in self.ghosts.state.iter().filter(|_| has_outputs) {
            let (is_published, value) = last(ghost);
            trace.state.extend(value.filter(|_| is_published).map(|it| (variable, it)));
        }
        Some(trace)
    }
}
