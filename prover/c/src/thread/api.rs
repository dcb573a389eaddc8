//! The port API, as specified calls.

use std::collections::BTreeMap;

use hyperstep_glue::clauses;
use hyperstep_model::{Direction, PortId, PortKind, Variable};
use hyperstep_term::Term;

use super::clause::Values;
use super::ports::{Ghost, Ghosts, claim, is_data};
use super::waiting::Waiting;
use crate::exec::{Argument, Executor, ExternalCalls, Result, Returned};
use crate::heap::{Cell, State};
use crate::program::{At, Program};
use crate::types::{SIZE, Scalar, Type};

/// The library's functions that the runtime or the compiler calls unasked.
const RUNTIME: [&str; 8] =
    ["bcmp", "memcmp", "memcpy", "memmove", "memset", "putchar", "strlen", "vprintf"];

/// The API during one entry point.
pub struct Api<'a> {
    pub ghosts: &'a Ghosts<'a>,
    pub inputs: BTreeMap<PortId, Waiting>,
    /// Whether the entry point is initialization.
    pub is_boot: bool,
}

fn answer(states: Vec<State>, truth: Term) -> Returned {
    states.into_iter().map(|it| (it, vec![Cell::holding(Scalar::Bool, truth.number())])).collect()
}

/// The name of each function that the glue defines.
fn functions(ghosts: &Ghosts<'_>) -> Vec<String> {
    let system = ghosts.thread.system;
    let ports =
        ghosts.ports.keys().flat_map(|&id| match (&system[id].name, system[id].direction) {
            (name, Direction::Out) => vec![format!("put_{name}")],
            (name, _) if is_data(system, id) => vec![format!("get_{name}")],
            (name, _) => {
                vec![format!("get_{name}"), format!("get_{name}_poll"), format!("{name}_is_empty")]
            }
        });
    let typed = ghosts
        .in_direction(Direction::In)
        .map(|it| &system[it.0])
        .filter(|it| it.kind != PortKind::Event);
    let ports = ports.chain(typed.map(|it| format!("get_{}_num_invalid", it.name)));
    ports.chain(ghosts.state.keys().map(|&id| format!("put_sv_{}", system[id].name))).collect()
}

/// Refuses code that gives its own meaning to a port function, or to one that the runtime calls.
pub fn refuse_replacements(ghosts: &Ghosts<'_>, program: &Program) -> Result<()> {
    let ports = functions(ghosts);
    for (name, function) in program.exported.iter().map(|(name, &id)| (name, &program[id])) {
        let is_runtime = RUNTIME.contains(&name.as_str())
            || ["hyperstep_", "microkit_"].iter().any(|it| name.starts_with(it));
        if function.body.is_some() && ports.contains(name) {
            return function.place.doubtful(format_args!("the glue defines `{name}` too"));
        } else if function.body.is_some() && is_runtime {
            return function.place.refuse(format_args!("the code replaces `{name}`"));
        } else if function.contract.is_some() && ports.contains(name) {
            return function.place.misannotated(format_args!("the code gives `{name}` a contract"));
        }
    }
    Ok(())
}

impl Api<'_> {
    /// What clauses read of the inputs.
    pub fn seen(&self) -> Values {
        let mut values = Values::default();
        for (&port, waiting) in &self.inputs {
            values.scalars.insert(Variable::Port(port), waiting.values[0].clone());
            if !is_data(self.ghosts.thread.system, port) {
                values.events.insert(port, waiting.has_event());
            }
        }
        values
    }

    /// What must hold of a value that is put: the port's demands, and the guarantees on a deep
    /// queue.
    fn put_conditions(&self, port: PortId, value: &[Term]) -> Result<Vec<(At, Term)>> {
        let (ghosts, system) = (self.ghosts, self.ghosts.thread.system);
        let mut owed = ghosts.demands(port, value)?;
        let (what, guarantees) = match self.is_boot {
            true => ("initialize guarantee", system[port.thread].contract.initialize.clone()),
            false => ("guarantee", clauses::guarantees(system, port.thread)),
        };
        for clause in guarantees.iter().filter(|it| clauses::queue_of(system, it) == Some(port)) {
            let values = self.seen().with_event(port, value);
            owed.push((ghosts.site(what, clause), ghosts.holds(clause, &values)?));
        }
        Ok(owed)
    }

    fn allow(executor: &Executor<'_>, arguments: &[Argument], count: usize, at: &At) -> Result<()> {
        match (executor.loops, arguments.len() == count) {
            (0, true) => Ok(()),
            (0, false) => at.place.wrong("the port function is declared with another type"),
            _ => at.place.unsupported("a port function inside a loop with an invariant"),
        }
    }

    /// The cells that a pointer leads to, which must be laid out as the ghost's are.
    fn leaves(
        executor: &Executor<'_>,
        pointer: &Argument,
        ghost: &Ghost,
        at: &At,
    ) -> Result<Vec<(Term, Scalar)>> {
        let ty = if let Type::Pointer(ty) = &pointer.ty { ty } else { &Type::Void };
        let leaves = executor.program.records.leaves(pointer.value(), ty);
        match leaves.iter().map(|it| it.1).eq(ghost.leaves.iter().map(|it| it.1)) {
            true => Ok(leaves),
            false => at.place.wrong("the port function is declared with another type"),
        }
    }

    fn get(
        &self,
        executor: &mut Executor<'_>,
        state: &State,
        id: PortId,
        [dropped, to]: [Option<&Argument>; 2],
        at: &At,
    ) -> Result<Returned> {
        let (ghost, waiting) = (&self.ghosts.ports[&id], &self.inputs[&id]);
        let (taken, is_data) = (ghost.counted(state), is_data(self.ghosts.thread.system, id));
        let (has, delivers) = (taken.lt(waiting.count), waiting.delivers(taken));
        let values = waiting.value(taken);
        let leaves =
            to.map(|to| Self::leaves(executor, to, ghost, at)).transpose()?.unwrap_or_default();
        let writes =
            leaves.iter().zip(&values).map(|(it, &value)| (it.0, Cell::holding(it.1, value)));
        let lost = Cell::holding(SIZE, taken.truth().choose(Term::int(0), waiting.dropped));
        let lost = Vec::from_iter(dropped.map(|it| (it.value(), lost)));
        let writes = Vec::from_iter(lost.iter().copied().chain(writes));
        if is_data {
            let mut state = state.clone();
            ghost.set(&mut state, taken + has.number(), &values);
            ghost.count_invalid(&mut state, has & !delivers);
            return Ok(answer(executor.write_all(state, writes, at), delivers));
        }
        let mut states = Vec::new();
        for (is_valid, writes) in [(true, writes), (false, lost)] {
            let mut taking =
                state.assuming(has).assuming(if is_valid { delivers } else { !delivers });
            if !taking.is_dead() && (is_valid || delivers != has) {
                ghost.set_count(&mut taking, taken + Term::int(1));
                ghost.count_invalid(&mut taking, Term::bool(!is_valid));
                states.extend(executor.write_all(taking, writes, at));
            }
        }
        states.push(state.assuming(!has));
        Ok(answer(states, delivers))
    }

    /// Executes a put. An uninitialized part of the value is sent as arbitrary bytes.
    fn put(
        &self,
        executor: &mut Executor<'_>,
        state: &State,
        ghost: &Ghost,
        from: Option<&Argument>,
        at: &At,
    ) -> Result<Vec<State>> {
        let leaves = from
            .map(|from| Self::leaves(executor, from, ghost, at))
            .transpose()?
            .unwrap_or_default();
        let reads = executor.peek_all(state.clone(), &leaves, at).into_iter();
        let put = reads.map(|(mut state, cells)| {
            ghost.set(&mut state, Term::int(1), &Vec::from_iter(cells.iter().map(Cell::or_any)));
            state
        });
        Ok(put.collect())
    }
}

impl ExternalCalls for Api<'_> {
    fn call(
        &self,
        executor: &mut Executor<'_>,
        state: &State,
        name: &str,
        arguments: &[Argument],
        at: &At,
    ) -> Result<Option<Returned>> {
        let (system, ghosts) = (self.ghosts.thread.system, self.ghosts);
        if !functions(ghosts).iter().any(|it| it == name) {
            return Ok(None);
        }
        let port = |direction, prefix: &str, suffix: &str| {
            let stem = name.strip_prefix(prefix)?.strip_suffix(suffix)?;
            ghosts.in_direction(direction).find(|it| system[it.0].name == stem)
        };
        let variable = ghosts
            .state
            .iter()
            .find(|it| name.strip_prefix("put_sv_") == Some(&system[*it.0].name));
        let [get, poll, is_empty] = [("get_", ""), ("get_", "_poll"), ("", "_is_empty")]
            .map(|it| port(Direction::In, it.0, it.1));
        let put = port(Direction::Out, "put_", "");
        let counted = port(Direction::In, "get_", "_num_invalid").and_then(|it| it.1.invalid);
        if let Some(address) = counted.filter(|_| get.is_none()) {
            Self::allow(executor, arguments, 0, at)?;
            return Ok(Some(vec![(state.clone(), vec![state.cells[&address]])]));
        }
        let Some((id, _)) = get.or(poll).or(is_empty).or(put) else {
            let Some((_, ghost)) = variable else { return Ok(None) };
            Self::allow(executor, arguments, 1, at)?;
            return Ok(Some(answer(
                self.put(executor, state, ghost, arguments.first(), at)?,
                Term::bool(true),
            )));
        };
        let (ghost, payloads) =
            (&ghosts.ports[&id], usize::from(system[id].kind != PortKind::Event));
        Ok(Some(if get.is_some() {
            Self::allow(executor, arguments, payloads, at)?;
            self.get(executor, state, id, [None, arguments.first()], at)?
        } else if poll.is_some() {
            Self::allow(executor, arguments, payloads + 1, at)?;
            self.get(executor, state, id, [arguments.first(), arguments.get(1)], at)?
        } else if is_empty.is_some() {
            Self::allow(executor, arguments, 0, at)?;
            answer(vec![state.clone()], self.inputs[&id].count.le(ghost.counted(state)))
        } else {
            Self::allow(executor, arguments, payloads, at)?;
            let states = self.put(executor, state, ghost, arguments.first(), at)?;
            for state in &states {
                for (at, goal) in self.put_conditions(id, &ghost.values(state))? {
                    claim(executor, state, &at, goal);
                }
            }
            answer(states, Term::bool(true))
        }))
    }
}
