//! The steps that put the real system in a state and run one entry point, or why there are none.

use std::collections::{BTreeMap, BTreeSet};

use hyperstep_glue::clauses::Reads;
use hyperstep_glue::{Step, Value};
use hyperstep_hamr::Project;
use hyperstep_model::{
    Assertion, Direction, Dispatch, Language, PortId, PortKind, System, ThreadId, Variable,
};
use hyperstep_prover_c::Trace;

/// A value for each state variable and connection that matters, or `None` for an absent event. A
/// connection's key is its output port, and an unconnected input is its own key.
pub type State = BTreeMap<Variable, Option<Value>>;

/// An assertion that is to hold after the entry point.
pub struct Watched {
    pub composition: String,
    pub property: String,
    pub assertion: Assertion,
}

pub struct Script {
    /// The thread to dispatch, or `None` to look at initialization.
    pub(super) thread: Option<ThreadId>,
    pub(super) watched: Option<Watched>,
    pub(super) setup: Vec<Step>,
    /// The ports and variables that no test can set, each with the reason. The setup instead
    /// asserts that they already have the wanted values.
    pub(super) unsettable: Vec<String>,
}

fn is_event(system: &System, port: PortId) -> bool {
    !matches!(system[port].kind, PortKind::Data(_))
}

fn connection(system: &System, port: PortId) -> PortId {
    system[port].source.unwrap_or(port)
}

fn has_code(project: &Project, thread: ThreadId) -> Result<(), String> {
    match project.threads[thread.0].is_stand_in() {
        true => Err(format!("{} is a stand-in, with no code", project.system[thread].name)),
        false => Ok(()),
    }
}

impl Script {
    /// Boots, and looks at what initialization left.
    pub fn boot(project: &Project, watched: Watched) -> Result<Self, String> {
        for variable in Reads::of(&watched.assertion.clause.expr).variables {
            match variable {
                Variable::Port(port) => {
                    has_code(project, connection(&project.system, port).thread)?
                }
                Variable::State(state) => has_code(project, state.thread)?,
                _ => {}
            }
        }
        Ok(Self { thread: None, watched: Some(watched), setup: Vec::new(), unsettable: Vec::new() })
    }

    /// A script that dispatches a thread from `state`. For a thread with several slots, `earlier`
    /// is how many of them to pass first.
    pub fn dispatch(
        project: &Project,
        (thread, earlier): (ThreadId, usize),
        state: &State,
        watched: Option<Watched>,
    ) -> Result<Self, String> {
        has_code(project, thread)?;
        let system = &project.system;
        let reads = watched.iter().flat_map(|it| Reads::of(&it.assertion.clause.expr).variables);
        let reads = BTreeSet::from_iter(reads);
        let mut setup = vec![Step::Checks(false), Step::RunToThread(thread)];
        for _ in 0..earlier {
            setup.extend([Step::Api("sstep", vec![1]), Step::RunToThread(thread)]);
        }
        let mut script = Self { thread: Some(thread), watched, setup, unsettable: Vec::new() };
        script.set_variables(system, thread, state, &reads);
        script.set_ports(system, thread, state, &reads)?;
        Ok(script)
    }

    /// Boots, and gives a C thread the inputs of each dispatch in turn. Only the last is checked.
    pub fn trace(system: &System, thread: ThreadId, trace: &Trace) -> Self {
        let mut setup = Vec::new();
        for (index, arrivals) in trace.dispatches.iter().enumerate() {
            let first = if index == 0 { Step::Checks(false) } else { Step::Api("sstep", vec![1]) };
            setup.extend([first, Step::RunToThread(thread)]);
            // Clear each event input, except where the trace wants the event that the last dispatch
            // left.
            let renewed = arrivals.iter().filter(|it| it.1.is_fresh || it.1.values.is_empty());
            let events = renewed.map(|it| *it.0).filter(|&port| is_event(system, port));
            setup.extend(events.map(Step::Clear));
            for (&port, arrival) in arrivals.iter().filter(|it| it.1.is_fresh) {
                let lost = std::iter::repeat_n(&arrival.values[0], arrival.dropped);
                let put = |value: &Value| Step::Put(connection(system, port), value.clone());
                setup.extend(lost.chain(&arrival.values).flatten().map(put));
            }
        }
        let thread = (!setup.is_empty()).then_some(thread);
        Self { thread, watched: None, setup, unsettable: Vec::new() }
    }

    fn set_variables(
        &mut self,
        system: &System,
        thread: ThreadId,
        state: &State,
        reads: &BTreeSet<Variable>,
    ) {
        for (variable, value) in state {
            let (&Variable::State(id), Some(value)) = (variable, value) else { continue };
            let why = match system[thread].language {
                _ if id.thread != thread && !reads.contains(variable) => continue,
                _ if id.thread != thread => "the state of a thread that does not run",
                Language::C => "a C thread's state",
                Language::Rust => {
                    self.setup.push(Step::PutState(id, value.clone()));
                    continue;
                }
            };
            self.setup.push(Step::GetState(id, Some(value.clone())));
            self.unsettable.push(format!("{}.{} ({why})", system[id.thread].name, system[id].name));
        }
    }

    fn set_ports(
        &mut self,
        system: &System,
        thread: ThreadId,
        state: &State,
        reads: &BTreeSet<Variable>,
    ) -> Result<(), String> {
        let value = |port| state.get(&Variable::Port(connection(system, port)));
        let is_sent = |port| matches!(value(port), Some(Some(_)));
        let ports = (0..system[thread].ports.len()).map(|index| PortId { thread, index });
        let inputs = Vec::from_iter(ports.filter(|&port| system[port].direction == Direction::In));
        let events = Vec::from_iter(inputs.iter().copied().filter(|&port| is_event(system, port)));
        if system[thread].dispatch == Dispatch::Sporadic && !events.iter().copied().any(is_sent) {
            let name = &system[thread].name;
            return Err(format!("{name} is sporadic, and no event is there to dispatch it"));
        }
        let mut wanted = BTreeSet::from_iter(inputs.iter().map(|&port| connection(system, port)));
        for variable in reads {
            let &Variable::Port(port) = variable else { continue };
            let (is_own, is_event) = (port.thread == thread, is_event(system, port));
            let name = format!("{}.{}", system[port.thread].name, system[port].name);
            match system[port].direction {
                Direction::In if is_own => {}
                Direction::In if is_event || system[port].source.is_some() => {
                    return Err(format!("no test can set what {name} held when its thread ran"));
                }
                // The assertion would see an injected event as one that the thread had sent.
                Direction::Out if is_own && is_event => {
                    if wanted.contains(&port) && is_sent(port) {
                        return Err(format!("setting {name} would hide what its thread sends"));
                    }
                }
                _ if value(port) == Some(&None) => {
                    self.setup.push(Step::Get(port, None));
                    self.unsettable.push(format!("{name} (an event cannot be unsent)"));
                }
                _ => _ = wanted.insert(port),
            }
        }
        self.setup.extend(events.into_iter().map(Step::Clear));
        let put = |port| Some(Step::Put(port, value(port)?.clone()?));
        self.setup.extend(wanted.into_iter().filter_map(put));
        Ok(())
    }

    /// The setup, and then the dispatch with the checks on.
    pub(super) fn steps(&self) -> Vec<Step> {
        let mut steps = self.setup.clone();
        if self.thread.is_some() {
            steps.extend([Step::Checks(true), Step::Api("sstep", vec![1])]);
            steps.push(Step::AssertNoViolation(self.watched.as_ref().map(|it| {
                [&it.composition, &it.property, &it.assertion.point].map(String::clone)
            })));
        }
        steps
    }
}
