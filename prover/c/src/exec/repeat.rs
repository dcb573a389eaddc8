//! Loops. One with an invariant is proved by induction, and any other is unrolled.

use hyperstep_term::{Sort, Term};

use super::assertion::{is_variable, site};
use super::{Executor, Flow, Result};
use crate::condition::Kind;
use crate::effects::Effects;
use crate::heap::{FREE, State, merge};
use crate::program::{Loop, VariableId};
use crate::report::Gap;
use crate::spec::{Assertion, Case, Resource};

/// How many rounds of a loop with no invariant are written out.
const MAX_ROUNDS: usize = 4096;
/// How many of them may unfold a predicate, and how many may ask the solver about an array of a
/// contract's. Each of these costs more than the last.
const MAX_UNFOLDING: usize = 8;
const MAX_ASKING: usize = 64;
/// Most loops have ended by then, so each of the first rounds is looked at more closely.
const EARLY_ROUNDS: usize = 8;

impl Executor<'_> {
    pub(super) fn repeat(&mut self, it: &Loop, mut states: Vec<State>) -> Result<Flow> {
        let mut exits = Flow::default();
        if let Some(invariant) = &it.invariant {
            self.gaps
                .insert(Gap::Undecided(format!("the loop at {} is not proved to end", it.place)));
            for state in states {
                let flow = self.cut(it, invariant, state)?;
                let next = exits.absorb(flow);
                exits.next.extend(next);
            }
            return Ok(exits);
        }
        let (mut unfolding, mut asking) = (0, 0);
        for round in 1..=MAX_ROUNDS + 1 {
            let before = Vec::from_iter(states.iter().map(|it| it.facts));
            let instances = Vec::from_iter(states.iter().map(|it| it.instances.clone()));
            let probes = self.reasoner.oracle.probe_count();
            let earlier = (round <= EARLY_ROUNDS).then(|| states.clone());
            states = self.round(it, states, &mut exits)?;
            if let (Some([before]), [after]) = (earlier.as_deref(), &mut states[..])
                && self.external.is_some()
                && after.is_exact
                && (&before.cells, &before.arrays) == (&after.cells, &after.arrays)
            {
                // A round that changes nothing is followed by another like it, for ever.
                self.check(
                    after,
                    Kind::Claim,
                    &site(&it.place, "the loop ends"),
                    Term::bool(false),
                );
                states.clear();
            }
            let mut arrays = states.iter().flat_map(|it| &it.arrays);
            unfolding += usize::from(states.iter().any(|it| !instances.contains(&it.instances)));
            asking += usize::from(
                self.reasoner.oracle.probe_count() > probes
                    && arrays.any(|it| it.address.root().is_none() && it.length.as_int().is_none()),
            );
            let is_long = unfolding > MAX_UNFOLDING || asking > MAX_ASKING;
            // A test that depends on the inputs may have become impossible.
            if is_long || round <= EARLY_ROUNDS || (round - 1).is_power_of_two() {
                states.retain(|it| before.contains(&it.facts) || self.reasoner.is_feasible(it));
            }
            if states.is_empty() {
                return Ok(Flow { next: merge(exits.next), ..exits });
            } else if is_long {
                return it.place.refuse(format_args!(
                    "this loop may go round {round} times or more, over memory of no fixed size, and has no invariant"
                ));
            }
            self.limit(states.len(), &it.place)?;
        }
        it.place.refuse(format_args!(
            "this loop may go round more than {MAX_ROUNDS} times, and has no invariant"
        ))
    }

    /// Runs one round of a loop, and returns the states that come back to its head.
    fn round(&mut self, it: &Loop, mut states: Vec<State>, exits: &mut Flow) -> Result<Vec<State>> {
        for part in [&it.body, &it.step] {
            let Flow { next, breaks, continues, returns } = self.run(part, states)?;
            exits.next.extend(breaks);
            exits.returns.extend(returns);
            states = merge([continues, next].concat());
        }
        Ok(states)
    }

    /// Proves a loop by its invariant, which is all that the body knows. A variable that the
    /// invariant leaves out keeps its value and cannot be written, unless the loop assigns it by
    /// name: then its value is unknown.
    fn cut(&mut self, it: &Loop, invariant: &Assertion, state: State) -> Result<Flow> {
        let (frame, mut all) = (self.frame(), Flow::default());
        let [entry, again] = ["holds on entry", "is preserved"]
            .map(|how| site(&invariant.place, format_args!("the invariant {how}")));
        for (mut rest, _) in
            self.establish(state, (invariant, &Case::default()), &frame, Some(&is_variable), &entry)
        {
            let (earlier, assigned) = (rest.facts, self.forget_assigned(it, invariant, &mut rest));
            self.loops += 1;
            rest.relock(FREE, self.loops);
            (rest.facts, rest.is_exact) = (Term::bool(true), false);
            let heads = self
                .assume_assertion(&rest, (invariant, &assigned), &frame)
                .into_iter()
                .map(|it| it.0)
                .collect();
            let mut exits = Flow::default();
            for state in self.round(it, heads, &mut exits)? {
                self.establish(
                    state,
                    (invariant, &assigned),
                    &frame,
                    Some(&|_, lock| lock != FREE),
                    &again,
                );
            }
            exits.next = merge(exits.next);
            let next = all.absorb(exits.map(|mut state| {
                state.relock(self.loops, FREE);
                state.facts = state.facts.facts().into_iter().fold(earlier, Term::then);
                vec![state]
            }));
            all.next.extend(next);
            self.loops -= 1;
        }
        Ok(all)
    }

    /// Takes out the variables that a loop assigns, and describes them with unknown values.
    fn forget_assigned(&self, it: &Loop, invariant: &Assertion, state: &mut State) -> Case {
        let mut effects = Effects::of(&it.body);
        effects.statements(&it.step);
        let written = effects.with_callees(self.program).writes.into_iter().flatten();
        let is_alive =
            |&id: &VariableId| self.program[id].storage.is_some() || state.locals.contains_key(&id);
        let roots = Vec::from_iter(written.filter(is_alive).map(|id| self.address(state, id)));
        let is_assigned = |address: Term, lock| {
            lock == FREE && address.root().is_some_and(|it| roots.contains(&it))
        };
        let resources =
            state.resources(|address, lock| address.is_some_and(|it| is_assigned(it, lock)));
        let bare = Vec::from_iter(
            invariant.names.iter().filter_map(|it| Some((self.cell_of(state, it.1)?.0, it.0))),
        );
        state.arrays.retain(|it| !is_assigned(it.address, it.lock));
        let mut case = Case { resources, ..Case::default() };
        for resource in &mut case.resources {
            let (address, value, sort) = match resource {
                Resource::Cell { address, value, .. } => (*address, value, Sort::Int),
                Resource::Array { address, values, .. } => (*address, values, Sort::Array),
                Resource::Predicate(..) => unreachable!("it has no address"),
            };
            let named = bare.iter().find(|it| it.0 == address && sort == Sort::Int).map(|it| it.1);
            if sort == Sort::Int {
                state.cells.remove_mut(&address);
            }
            if named.is_some() {
                *value = named;
            } else if let Some(value) = value {
                let name = address.root().map_or("", Term::name).split("__addr").next();
                *value = Term::variable(name.unwrap_or_default(), sort);
                case.exists.push(*value);
            }
        }
        case
    }
}
