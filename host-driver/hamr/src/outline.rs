//! A system as text: its threads, connections, schedule and contracts.

use std::fmt::{self, Display};
use std::path::Path;

use hyperstep_model::{Clause, Compute, Direction, PortId, PortKind, System, Thread, ThreadId};
use hyperstep_text::sections;

/// What `hyperstep check` prints.
pub struct Outline<'a> {
    /// The system to show.
    pub system: &'a System,
    /// The folder that paths are shown from.
    pub root: &'a Path,
}

impl Display for Outline<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "System {}", self.system.name)?;
        f.write_str(&sections([
            ("Threads", self.threads()),
            ("Connections", self.connections()),
            ("Schedule", self.schedule()),
            ("Contracts", self.contracts()),
        ]))
    }
}

impl Outline<'_> {
    fn threads(&self) -> Vec<String> {
        let row = |Thread { name, language, dispatch, domain, .. }: &Thread| {
            format!("{name}\t{language:?}\t{dispatch:?}\tdomain {domain}")
        };
        self.system.threads.iter().map(row).collect()
    }

    fn connections(&self) -> Vec<String> {
        let system = self.system;
        let ports = system.threads.iter().enumerate().flat_map(|(thread, found)| {
            (0..found.ports.len()).map(move |index| PortId { thread: ThreadId(thread), index })
        });
        let name = |port: PortId| format!("{}.{}", system[port.thread].name, system[port].name);
        let sources: std::collections::BTreeSet<_> =
            ports.clone().filter_map(|port| system[port].source).collect();
        let row = |id: PortId| {
            let port = &system[id];
            let (from, to) = match port.direction {
                Direction::In => (port.source.map_or("(unconnected)".to_owned(), name), name(id)),
                Direction::Out if sources.contains(&id) => return None,
                Direction::Out => (name(id), "(unconnected)".to_owned()),
            };
            let kind = match port.kind {
                PortKind::Data(ty) => format!("data {}", system.type_name(ty)),
                PortKind::EventData(ty) => format!("event data {}", system.type_name(ty)),
                PortKind::Event => "event".to_owned(),
            };
            Some(match port.queue_size {
                1 => format!("{from}\t-> {to}\t{kind}"),
                depth => format!("{from}\t-> {to}\t{kind}, queue of {depth}"),
            })
        };
        ports.filter_map(row).collect()
    }

    fn schedule(&self) -> Vec<String> {
        let slots = self.system.schedule.iter().enumerate().map(|(index, slot)| {
            let name = slot.thread.map_or("(padding)", |thread| &self.system[thread].name);
            format!("{index}\t{name}\t{:?}", std::time::Duration::from_nanos(slot.nanos))
        });
        slots.collect()
    }

    fn contracts(&self) -> Vec<String> {
        let mut rows = Vec::new();
        let mut add = |owner: &str, kind: &str, clause: &Clause| {
            let (file, line) = (&clause.location.file, clause.location.line);
            let file = file.strip_prefix(self.root).unwrap_or(file).display();
            rows.push(format!("{owner}\t{kind}\t{}\t{file}:{line}", clause.name));
        };
        for ty in &self.system.types {
            let name = format!("{}::{}", ty.package, ty.name);
            ty.invariants.iter().for_each(|clause| add(&name, "invariant", clause));
        }
        for Thread { name, contract, .. } in &self.system.threads {
            contract.integration.iter().for_each(|one| add(name, "integration", &one.clause));
            contract.initialize.iter().for_each(|clause| add(name, "initialize", clause));
            let handlers = contract.handlers.iter().map(|handler| {
                (format!("handle {}: ", self.system[handler.port].name), &handler.clauses)
            });
            for (prefix, section) in
                [(String::new(), &contract.compute)].into_iter().chain(handlers)
            {
                let Compute { assumes, guarantees, cases, .. } = section;
                let mut add = |kind, clause| add(name, &format!("{prefix}{kind}"), clause);
                assumes.iter().for_each(|clause| add("assume", clause));
                guarantees.iter().for_each(|clause| add("guarantee", clause));
                cases.iter().for_each(|case| add("case", &case.guarantee));
            }
        }
        for composition in &self.system.compositions {
            for property in &composition.properties {
                let name = format!("{}/{}", composition.name, property.name);
                property.assertions.iter().for_each(|one| add(&name, &one.point, &one.clause));
            }
        }
        rows
    }
}
