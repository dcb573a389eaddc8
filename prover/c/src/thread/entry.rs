//! Runs a thread's entry points between what its contract assumes and what it guarantees.

use std::collections::BTreeSet;

use hyperstep_glue::clauses::{self, Reads};
use hyperstep_model::{Clause, Direction, Dispatch, PortId, PortKind, Variable};
use hyperstep_term::Term;

use super::Thread;
use super::api::{self, Api};
use super::clause::{self, Values};
use super::ports::{Ghosts, claim, is_data};
use crate::condition::Kind;
use crate::effects::Effects;
use crate::exec::{Executor, Result, site};
use crate::heap::{Cell, Reasoner, State, merge};
use crate::program::{FunctionId, Program};
use crate::source::Place;
use crate::types::{CHAR, Scalar};

pub struct Runner<'a> {
    pub ghosts: Ghosts<'a>,
    pub program: &'a Program,
    pub reasoner: Reasoner<'a>,
    initialize: FunctionId,
    /// What a dispatch calls, each with the port that must have an event.
    handlers: Vec<(Option<PortId>, FunctionId)>,
    pub effects: Effects,
    /// The state before initialization.
    start: State,
    /// The cells of the variables that last and can change.
    statics: Vec<(Term, Scalar)>,
    pub place: Place,
}

impl<'a> Runner<'a> {
    pub fn new(thread: Thread<'a>, program: &'a Program, reasoner: Reasoner<'a>) -> Result<Self> {
        let (mut ghosts, system) = (Ghosts::new(thread)?, thread.system);
        let place = thread.place(&system[thread.id].location);
        let defined = |name: String| match program.exported.get(&name) {
            Some(&id) if program[id].body.is_some() => Ok(id),
            _ => place.doubtful(format_args!("its code does not define `{name}`")),
        };
        api::refuse_replacements(&ghosts, program)?;
        let initialize = defined(format!("{}_initialize", thread.name))?;
        let handlers = match system[thread.id].dispatch {
            Dispatch::Periodic => vec![(None, defined(format!("{}_timeTriggered", thread.name))?)],
            Dispatch::Sporadic => (system[thread.id].triggers.iter())
                .map(|&it| Ok((Some(it), defined(format!("handle_{}", system[it].name))?)))
                .collect::<Result<_>>()?,
        };
        let calls = handlers.iter().map(|it| it.1).chain([initialize]).collect();
        let mut effects = Effects { calls, ..Effects::default() }.with_callees(program);
        ghosts.add_invalid_counts(|name| {
            program.exported.get(name).is_some_and(|it| effects.calls.contains(it))
        });
        for &(_, meaning) in program.static_invariants.iter().flat_map(|it| &it.names) {
            effects.names.extend(meaning.variable());
        }
        for variable in effects.names.iter().map(|&it| &program[it]) {
            let name = variable.name.as_deref().filter(|&it| it != "microkit_name");
            if let (Some(name), Some(None)) =
                (name, variable.storage.as_ref().map(|it| &it.initializer))
            {
                return program[initialize]
                    .place
                    .refuse(format_args!("its code does not define `{name}`"));
            }
        }
        let (mut start, variables) =
            Executor::new(program, reasoner).with_statics(effects.clone(), |_| true)?;
        if start.is_dead() {
            return program[initialize].place.wrong("the initializer of a static is undefined");
        }
        let named = effects.names.iter().map(|&it| &program[it]);
        let named = named.filter(|it| it.name.as_deref() == Some("microkit_name"));
        for storage in named.flat_map(|it| &it.storage).filter(|it| it.initializer.is_none()) {
            for (index, byte) in thread.name.bytes().chain([0]).enumerate() {
                let cell = Cell::holding(CHAR, Term::int(byte.into()));
                start.cells.insert_mut(storage.address + Term::int(index as i128), cell);
            }
        }
        let lasting = variables.iter().filter_map(|&it| {
            Some((program[it].storage.as_ref().filter(|it| !it.is_const)?, &program[it].ty))
        });
        let statics =
            lasting.flat_map(|(storage, ty)| program.records.leaves(storage.address, ty)).collect();
        for ghost in ghosts.ports.values().chain(ghosts.state.values()) {
            ghost.start(&mut start);
        }
        Ok(Self { ghosts, program, reasoner, initialize, handlers, effects, start, statics, place })
    }

    pub fn api(&self, most_dropped: Option<i128>) -> Api<'_> {
        Api { ghosts: &self.ghosts, inputs: self.ghosts.inputs(most_dropped), is_boot: false }
    }

    pub fn boot_api(&self, most_dropped: Option<i128>) -> Api<'_> {
        Api { is_boot: true, ..self.api(most_dropped) }
    }

    /// A sporadic thread with no event input is only initialized.
    pub fn is_dispatched(&self) -> bool {
        !self.handlers.is_empty()
    }

    pub fn executor<'b>(&'b self, api: &'b Api<'b>) -> Executor<'b> {
        let mut executor = Executor::new(self.program, self.reasoner);
        executor.external = Some(api);
        executor
    }

    fn call(
        &self,
        executor: &mut Executor<'_>,
        id: FunctionId,
        state: State,
    ) -> Result<Vec<State>> {
        let at = site(&self.program[id].place, &self.program[id].name);
        Ok(executor.invoke(id, state, &[], &at)?.into_iter().map(|it| it.0).collect())
    }

    /// The states after initialization.
    pub fn initialize(&self, executor: &mut Executor<'_>) -> Result<Vec<State>> {
        let (system, id) = (self.ghosts.thread.system, self.ghosts.thread.id);
        let (contract, mut states) = (&system[id].contract, Vec::new());
        let all = [
            contract.initialize.clone(),
            clauses::assumes(system, id),
            clauses::guarantees(system, id),
        ]
        .concat();
        let read = BTreeSet::from_iter(all.iter().flat_map(|it| Reads::of(&it.expr).variables));
        for state in merge(self.call(executor, self.initialize, self.start.clone())?) {
            for (&variable, ghost) in &self.ghosts.state {
                let is_read = read.contains(&Variable::State(variable))
                    || read.contains(&Variable::PreState(variable));
                if is_read && !self.reasoner.proves(&state, ghost.counted(&state).truth()) {
                    let name = &system[variable].name;
                    let why = format_args!(
                        "nothing ties the state variable {name} to the code: initialization does not always call `put_sv_{name}`"
                    );
                    return self.program[self.initialize].place.refuse(why);
                }
            }
            // The first dispatch's checks would see an event that the thread no longer has.
            for (port, ghost) in
                self.ghosts.in_direction(Direction::In).filter(|it| it.1.unread.is_some())
            {
                if !self.reasoner.proves(&state, !ghost.counted(&state).truth()) {
                    let what = format!(
                        "an initialization that takes an event from {}, which a clause reads",
                        system[port].name
                    );
                    return self.program[self.initialize].place.unsupported(&what);
                }
            }
            for (port, ghost) in
                self.ghosts.in_direction(Direction::Out).filter(|it| is_data(system, it.0))
            {
                for (at, goal) in self.ghosts.demands(port, &ghost.values(&state))? {
                    claim(executor, &state, &at, goal);
                }
            }
            states.extend(self.finish(
                executor,
                state,
                (None, Values::default()),
                ("initialize guarantee", &contract.initialize),
            )?);
        }
        Ok(states)
    }

    /// That each published state variable is a value of its type.
    fn state_demands(&self, state: &State) -> Result<Vec<(String, Term)>> {
        let (system, id) = (self.ghosts.thread.system, self.ghosts.thread.id);
        let each = self.ghosts.state.iter().map(|(&variable, ghost)| {
            let valid = self.ghosts.translated(
                clause::is_valid(system, ghost.ty, &ghost.values(state)),
                &system[id].location,
            )?;
            let title =
                format!("{} {}", system[variable].name, clause::validity_title(system, ghost.ty));
            Ok((title, ghost.counted(state).truth().implies(valid)))
        });
        each.collect()
    }

    /// Adds what a dispatch may assume, and gives what its clauses read of the time before it.
    pub fn assume(&self, api: &Api<'_>, state: &mut State) -> Result<Values> {
        let (system, id) = (self.ghosts.thread.system, self.ghosts.thread.id);
        let (mut values, mut facts) = (api.seen(), Vec::new());
        for (&port, waiting) in &api.inputs {
            let (ghost, is_data) = (&self.ghosts.ports[&port], is_data(system, port));
            for (value, index) in waiting.values.iter().zip(0..) {
                let is_there = Term::bool(is_data) | waiting.delivers(Term::int(index));
                facts.extend(
                    self.ghosts.demands(port, value)?.into_iter().map(|it| is_there.implies(it.1)),
                );
            }
            if is_data {
                let pairs = waiting.values[0].iter().zip(ghost.values(state));
                let is_same = Term::all(pairs.map(|(now, seen)| now.equals(seen)));
                facts.push(waiting.delivers(Term::int(0)) | is_same);
            }
            if let Some((is_stale, unread)) = waiting.is_stale.zip(ghost.unread) {
                facts.push(
                    is_stale.implies(state.cells[&unread].value.truth() & waiting.count.truth()),
                );
            }
        }
        if system[id].dispatch == Dispatch::Sporadic {
            facts
                .push(Term::any(system[id].triggers.iter().map(|it| api.inputs[it].count.truth())));
        }
        // Each of these was a condition of the entry point before.
        for (port, ghost) in
            self.ghosts.in_direction(Direction::Out).filter(|it| is_data(system, it.0))
        {
            facts.extend(
                self.ghosts.demands(port, &ghost.values(state))?.into_iter().map(|it| it.1),
            );
        }
        facts.extend(self.state_demands(state)?.into_iter().map(|it| it.1));
        values.scalars.extend(
            self.ghosts.state.iter().map(|(&id, it)| (Variable::PreState(id), it.values(state))),
        );
        for clause in clauses::assumes(system, id) {
            facts.push(self.holds_of_queue(Some(api), &clause, &values)?);
            // A stale event met such a clause when it was new.
            if let [Variable::Port(port)] = Vec::from_iter(Reads::of(&clause.expr).variables)[..]
                && let waiting = &api.inputs[&port]
                && let Some(is_stale) = waiting.is_stale
            {
                let held =
                    self.ghosts.holds(&clause, &values.with_event(port, &waiting.values[0]))?;
                facts.push((is_stale & waiting.delivers(Term::int(0))).implies(held));
            }
        }
        facts.into_iter().for_each(|fact| state.assume(fact));
        Ok(values)
    }

    /// That a clause holds, and if it reads a deep input alone, of each later event there too.
    fn holds_of_queue(
        &self,
        api: Option<&Api<'_>>,
        clause: &Clause,
        values: &Values,
    ) -> Result<Term> {
        let mut terms = vec![self.ghosts.holds(clause, values)?];
        let port = clauses::queue_of(self.ghosts.thread.system, clause);
        if let Some((&port, waiting)) = port.and_then(|it| api?.inputs.get_key_value(&it)) {
            for (value, index) in waiting.values.iter().zip(0..).skip(1) {
                let holds = self.ghosts.holds(clause, &values.with_event(port, value))?;
                terms.push(waiting.delivers(Term::int(index)).implies(holds));
            }
        }
        Ok(Term::all(terms))
    }

    /// Records which queues of one still hold their event. Code that always takes it needs no
    /// invariant to show that.
    fn note_unread(&self, api: &Api<'_>, state: &mut State) {
        for (port, ghost) in self.ghosts.in_direction(Direction::In) {
            let Some(address) = ghost.unread else { continue };
            let is_left = ghost.counted(state).lt(api.inputs[&port].count);
            let is_left = is_left & Term::bool(!self.reasoner.proves(state, !is_left));
            state.cells.insert_mut(address, Cell::holding(Scalar::Bool, is_left.number()));
        }
    }

    /// The states after a dispatch. What it leaves unread is among the `next` inputs, if given.
    pub fn dispatch(
        &self,
        executor: &mut Executor<'_>,
        api: &Api<'_>,
        next: Option<&Api<'_>>,
        mut state: State,
    ) -> Result<Vec<State>> {
        let (system, id) = (self.ghosts.thread.system, self.ghosts.thread.id);
        let before = self.assume(api, &mut state)?;
        let mut states = vec![state];
        for &(port, handler) in &self.handlers {
            for state in std::mem::take(&mut states) {
                let has = port.map_or(Term::bool(true), |it| {
                    self.ghosts.ports[&it].counted(&state).lt(api.inputs[&it].count)
                });
                states.extend(self.call(executor, handler, state.assuming(has))?);
                states.push(state.assuming(!has));
            }
            states = merge(states);
        }
        for (&port, next) in next.iter().flat_map(|it| &it.inputs) {
            for state in &mut states {
                let taken = self.ghosts.ports[&port].counted(state);
                state.assume(api.inputs[&port].leads_to(taken, next, is_data(system, port)));
            }
        }
        states.iter_mut().for_each(|state| self.note_unread(api, state));
        let guarantees = clauses::guarantees(system, id);
        let ends = states.into_iter().map(|it| {
            self.finish(executor, it, (Some(api), before.clone()), ("guarantee", &guarantees))
        });
        Ok(ends.collect::<Result<Vec<_>>>()?.concat())
    }

    /// Leaves the guarantees as conditions, and makes the state ready for the next dispatch.
    fn finish(
        &self,
        executor: &mut Executor<'_>,
        state: State,
        (api, mut values): (Option<&Api<'_>>, Values),
        (what, guarantees): (&str, &[Clause]),
    ) -> Result<Vec<State>> {
        let system = self.ghosts.thread.system;
        for (port, ghost) in self.ghosts.in_direction(Direction::Out) {
            values.scalars.insert(Variable::Port(port), ghost.values(&state));
            values
                .events
                .extend((!is_data(system, port)).then(|| (port, ghost.counted(&state).truth())));
        }
        values.scalars.extend(
            self.ghosts.state.iter().map(|(&id, it)| (Variable::State(id), it.values(&state))),
        );
        for clause in guarantees {
            let goal = self.holds_of_queue(api, clause, &values)?;
            claim(executor, &state, &self.ghosts.site(what, clause), goal);
        }
        for (title, goal) in self.state_demands(&state)?.into_iter().filter(|it| !it.1.is_true()) {
            claim(executor, &state, &site(&self.place, title), goal);
        }
        let mut states = Vec::new();
        for (mut state, cells) in
            executor.peek_all(state, &self.statics, &site(&self.place, "the thread's statics"))
        {
            // A callee's contract may have made arrays of them. What else it gave is never used again.
            state.arrays.clear();
            state.instances.clear();
            let kept = self
                .start
                .cells
                .iter()
                .map(|(&at, &cell)| (at, state.cells.get(&at).copied().unwrap_or(cell)));
            state.cells = kept.collect();
            for (&(address, scalar), cell) in self.statics.iter().zip(cells) {
                executor.check(
                    &mut state,
                    Kind::Uninitialized,
                    &site(&self.place, address),
                    cell.is_set,
                );
                state.cells.insert_mut(address, Cell::holding(scalar, cell.value));
            }
            for (&port, ghost) in &self.ghosts.ports {
                let values = if matches!(system[port].kind, PortKind::Data(_)) {
                    ghost.values(&state)
                } else {
                    ghost.zeros()
                };
                ghost.set(&mut state, Term::int(0), &values);
            }
            for invariant in &self.program.static_invariants {
                let at = site(&invariant.place, "the static invariant holds");
                claim(executor, &state, &at, executor.fact(invariant, &state));
            }
            states.push(state);
        }
        Ok(states)
    }
}
