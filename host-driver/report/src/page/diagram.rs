//! The system's domains and their links, drawn so that they fit the page.
//!
//! Each connected group of domains is drawn on its own, and the browser puts the drawings side by
//! side as it does words. A page has no script with which to draw again, so a group is drawn once
//! for a wide screen and once for a narrow one.

mod drawing;
mod routes;

use std::collections::BTreeMap;

use drawing::{Drawing, Flow, Group, Node, Style, Wire};
use hyperstep_image::topology::{End, Topology};

/// The widest drawings, in pixels, whose text is still legible when they are scaled to fit.
const WIDE: f64 = 1400.0;
const NARROW: f64 = 440.0;

/// The ways to draw a group, the most telling first.
const STYLES: [Style; 5] = [
    Style { flow: Flow::Right, names_ports: true },
    Style { flow: Flow::Down, names_ports: true },
    Style { flow: Flow::Right, names_ports: false },
    Style { flow: Flow::Down, names_ports: false },
    Style { flow: Flow::Column, names_ports: false },
];

pub struct Diagram<'a> {
    pub system: &'a Topology,
    /// Each drawing, with the CSS class of the screens that show it.
    pub drawings: Vec<(&'static str, Drawing<'a>)>,
}

impl<'a> Diagram<'a> {
    pub fn new(system: &'a Topology, culprits: &[&str]) -> Self {
        let drawings = groups(system).into_iter().flat_map(|members| {
            let group = group(system, &members, culprits);
            fit(STYLES.iter().map(|&style| group.draw(style)))
        });
        Self { system, drawings: drawings.collect() }
    }

    /// The ports that send to one, by their full names.
    pub fn senders(&self, domain: usize, port: usize) -> Vec<String> {
        let links = self.system.links.iter().filter(|link| link.to == End { domain, port });
        links.map(|link| full_name(self.system, link.from)).collect()
    }
}

/// Takes for each screen the first drawing that fits it, or else the narrowest.
fn fit<'a>(drawings: impl Iterator<Item = Drawing<'a>>) -> Vec<(&'static str, Drawing<'a>)> {
    // Each drawing that is kept is narrower than all before it.
    let mut kept = Vec::<Drawing>::new();
    for drawing in drawings {
        let width = drawing.view.width;
        kept.extend(kept.last().is_none_or(|last| width < last.view.width).then_some(drawing));
        if width <= NARROW {
            break;
        }
    }
    let narrow = kept.pop().expect("there is a style");
    match kept.into_iter().find(|drawing| drawing.view.width <= WIDE) {
        Some(wide) => vec![("wide", wide), ("narrow", narrow)],
        None => vec![("any", narrow)],
    }
}

/// The domains of each connected group, in the order of their ranks. The largest group is first.
fn groups(system: &Topology) -> Vec<Vec<usize>> {
    let mut leaders = Vec::from_iter(0..system.domains.len());
    for link in &system.links {
        let (old, new) = (leaders[link.from.domain], leaders[link.to.domain]);
        leaders.iter_mut().filter(|leader| **leader == old).for_each(|leader| *leader = new);
    }
    let mut order = Vec::from_iter(0..system.domains.len());
    order.sort_by_key(|&id| system.domains[id].rank.unwrap_or(usize::MAX));
    let mut groups = Vec::<Vec<usize>>::new();
    for id in order {
        match groups.iter_mut().find(|group| leaders[group[0]] == leaders[id]) {
            Some(group) => group.push(id),
            None => groups.push(vec![id]),
        }
    }
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    groups
}

/// Makes a node of each member, and one wire of all the links of a kind from one to another.
fn group<'a>(system: &'a Topology, members: &[usize], culprits: &[&str]) -> Group<'a> {
    let mut nodes = Vec::from_iter(members.iter().map(|&id| {
        let (name, note) = (&*system.domains[id].name, system.domains[id].note.clone());
        Node { name, notes: vec![note], has_failed: culprits.contains(&name) }
    }));
    let mut wires = BTreeMap::new();
    let index = |end: End| members.iter().position(|&id| id == end.domain);
    for link in &system.links {
        let Some((from, to)) = index(link.from).zip(index(link.to)) else { continue };
        let [port, receiver] =
            [link.from, link.to].map(|end| &system.domains[end.domain].ports[end.port]);
        if from == to {
            nodes[from].notes.push(format!("↻ {} → {}", port.name, receiver.name));
            continue;
        }
        let is_event = port.is_event;
        let empty = Wire { from, to, is_event, ports: Vec::new(), links: Vec::new() };
        let wire = wires.entry((from, to, is_event)).or_insert(empty);
        if !wire.ports.contains(&&*port.name) {
            wire.ports.push(&port.name);
        }
        wire.links.push([link.from, link.to].map(|end| full_name(system, end)).join(" → "));
    }
    Group { nodes, wires: wires.into_values().collect() }
}

fn full_name(system: &Topology, End { domain, port }: End) -> String {
    let domain = &system.domains[domain];
    format!("{}.{}", domain.name, domain.ports[port].name)
}

#[cfg(test)]
mod tests;
