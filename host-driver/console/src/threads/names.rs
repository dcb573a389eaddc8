//! The names that commands take, which are those of a test's accessors.

use std::collections::BTreeMap;

use hyperstep_glue::{Glue, payload};
use hyperstep_hamr::{Code, Notation, Project};
use hyperstep_model::{Direction, PortId, PortKind, StateId, System, ThreadId, Type};
use hyperstep_text::suggest;

/// A port or a state variable.
#[derive(Clone, Copy)]
pub enum Holder {
    Port(PortId),
    State(StateId),
}

/// What a command does with a name.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Get,
    Put,
    Clear,
}

pub struct Names<'a> {
    pub system: &'a System,
    pub glue: &'a Glue<'a>,
    code: &'a [Code],
    holders: BTreeMap<String, Holder>,
}

impl<'a> Names<'a> {
    pub fn of(project: &'a Project, glue: &'a Glue<'a>) -> Self {
        let system = &project.system;
        let mut names = Self { system, glue, code: &project.threads, holders: BTreeMap::new() };
        let holders = names.threads().flat_map(|thread| names.holders_of(thread));
        names.holders = holders.map(|holder| (names.name(holder), holder)).collect();
        names
    }

    pub fn notation(&self) -> Notation<'a> {
        Notation { system: self.system, glue: self.glue }
    }

    pub fn threads(&self) -> impl Iterator<Item = ThreadId> + use<> {
        (0..self.system.threads.len()).map(ThreadId)
    }

    pub fn holders_of(&self, thread: ThreadId) -> impl Iterator<Item = Holder> + use<> {
        let ports = (0..self.system[thread].ports.len()).map(move |index| PortId { thread, index });
        let state =
            (0..self.system[thread].state.len()).map(move |index| StateId { thread, index });
        ports.map(Holder::Port).chain(state.map(Holder::State))
    }

    pub fn name(&self, holder: Holder) -> String {
        match holder {
            Holder::Port(port) => self.glue.port_name(port),
            Holder::State(state) => self.glue.state_name(state),
        }
    }

    pub fn ty(&self, holder: Holder) -> Type {
        match holder {
            Holder::Port(port) => payload(&self.system[port]),
            Holder::State(state) => self.system[state].ty,
        }
    }

    pub fn is_pure_event(&self, holder: Holder) -> bool {
        matches!(holder, Holder::Port(port) if self.system[port].kind == PortKind::Event)
    }

    pub fn is_event_input(&self, port: PortId) -> bool {
        let port = &self.system[port];
        port.direction == Direction::In && !matches!(port.kind, PortKind::Data(_))
    }

    /// Why a test has no such accessor, if it has none.
    fn obstacle(&self, holder: Holder, access: Access) -> Option<String> {
        match (holder, access) {
            (Holder::Port(port), Access::Clear) if self.is_event_input(port) => None,
            (_, Access::Clear) => Some("is no event input, so it cannot be cleared".to_owned()),
            (Holder::Port(port), _) => self.system[port].source.map(|source| {
                format!("is connected, so it goes by its source, `{}`", self.glue.port_name(source))
            }),
            (Holder::State(state), Access::Put)
                if matches!(self.code[state.thread.0], Code::C(_)) =>
            {
                Some("cannot be set, since its thread has no Rust code".to_owned())
            }
            (Holder::State(_), _) => None,
        }
    }

    pub fn all(&self, access: Access) -> impl Iterator<Item = &str> {
        let holders = self.holders.iter();
        let fit = holders.filter(move |(_, holder)| self.obstacle(**holder, access).is_none());
        fit.map(|(name, _)| name.as_str())
    }

    pub fn find(&self, name: &str, access: Access) -> Result<Holder, String> {
        let &holder = self.holders.get(name).ok_or_else(|| {
            let help = suggest(name, self.all(access), "`state` lists them");
            format!("there is no port or state variable {name:?}; {help}")
        })?;
        self.obstacle(holder, access).map_or(Ok(holder), |why| Err(format!("`{name}` {why}")))
    }

    pub fn thread_names(&self) -> impl Iterator<Item = &str> {
        self.system.threads.iter().map(|thread| thread.name.as_str())
    }

    /// A thread, by its name or by its channel's.
    pub fn thread(&self, name: &str) -> Result<ThreadId, String> {
        let find = |name: &str| self.thread_names().position(|other| other == name);
        let index = find(name).or_else(|| find(name.strip_suffix("_MON")?));
        index.map(ThreadId).ok_or_else(|| {
            let help = suggest(name, self.thread_names(), "`schedule` lists them");
            format!("there is no thread {name:?}; {help}")
        })
    }
}
