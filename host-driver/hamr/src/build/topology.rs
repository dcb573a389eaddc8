//! Describes a model's system to the crates that know no model.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry::Vacant;
use std::path::Path;

use hyperstep_glue::{Entry, Glue};
use hyperstep_image::topology::{Domain, End, Excerpt, Link, Port, Topology};
use hyperstep_model::{Direction, Dispatch, Language, Location, PortKind, System, ThreadId};
use hyperstep_support::files;
use hyperstep_text::paths;
use miette::Result;

/// The topology of a system whose files are shown relative to `root`.
pub fn topology(system: &System, root: &Path, glue: &Glue<'_>) -> Result<Topology> {
    let shown = |file: &Path| paths::portable(file, root);
    let (mut clauses, mut texts) = (Vec::new(), BTreeMap::new());
    for Entry { kind, owner, name, location, description, side } in glue.clauses() {
        let Location { file, line, span } = location;
        for file in side.iter().map(|(file, _)| file).chain([file]) {
            if let Vacant(text) = texts.entry(shown(file)) {
                text.insert(files::read_text(file)?);
            }
        }
        let side = side.as_ref().and_then(|(file, span)| texts[&shown(file)].get(span.clone()));
        clauses.push(Excerpt {
            kind: (*kind).to_owned(),
            owner: owner.clone(),
            name: name.clone(),
            file: shown(file),
            line: *line,
            span: span.clone(),
            description: description.clone(),
            side: side.map(|text| Vec::from_iter(text.split_whitespace()).join(" ")),
        });
    }
    Ok(Topology {
        name: system.name.clone(),
        legend: "Threads and their connections. Dashed wires carry events.".to_owned(),
        domains: (0..system.threads.len()).map(|index| domain(system, ThreadId(index))).collect(),
        links: links(system),
        regions: glue.regions(),
        clauses,
        texts,
    })
}

fn domain(system: &System, id: ThreadId) -> Domain {
    let thread = &system[id];
    let language = if thread.language == Language::Rust { "Rust" } else { "C" };
    let dispatch = if thread.dispatch == Dispatch::Periodic { "periodic" } else { "sporadic" };
    let ports = thread.ports.iter().map(|port| Port {
        name: port.name.clone(),
        is_input: port.direction == Direction::In,
        is_event: !matches!(port.kind, PortKind::Data(_)),
        has_data: port.kind != PortKind::Event,
    });
    Domain {
        name: thread.name.clone(),
        note: format!("{language}, {dispatch}"),
        rank: system.schedule.iter().position(|slot| slot.thread == Some(id)),
        ports: ports.collect(),
        budget_nanos: thread.execution_nanos,
        stack_bytes: Some(thread.stack_bytes),
    }
}

fn links(system: &System) -> Vec<Link> {
    let mut links = Vec::new();
    for (domain, thread) in system.threads.iter().enumerate() {
        for (port, input) in thread.ports.iter().enumerate() {
            let from = input.source.map(|it| End { domain: it.thread.0, port: it.index });
            links.extend(from.map(|from| Link { from, to: End { domain, port } }));
        }
    }
    links
}
