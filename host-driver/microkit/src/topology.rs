//! Describes a system to the reports.

use hyperstep_image::topology::{Domain, End, Link, Port, Topology};

use crate::design::Design;

pub fn of(design: &Design) -> Topology {
    let Design { system, roles, .. } = design;
    let domains = system.domains.iter().enumerate().map(|(index, domain)| {
        let kind = match (roles.is_real(index), domain.is_passive) {
            (false, _) => "stand-in, ",
            (true, true) => "passive, ",
            (true, false) => "",
        };
        let interrupts =
            domain.interrupts.iter().map(|it| port(format!("interrupt {}", it.id), true, true));
        Domain {
            name: domain.name.clone(),
            note: format!("{kind}priority {}", domain.priority),
            // Calls go up in priority, and so from left to right.
            rank: Some(domain.priority.into()),
            ports: interrupts.collect(),
            budget_nanos: None,
            stack_bytes: None,
        }
    });
    let (name, domains) = (design.name.clone(), domains.collect());
    let legend =
        "Domains by priority. Dashed wires are channels, and solid ones shared memory.".to_owned();
    let (links, regions, clauses, texts) = Default::default();
    let mut topology = Topology { name, legend, domains, links, regions, clauses, texts };

    for (own, other) in (0..system.domains.len()).flat_map(|domain| system.ends_of(domain)) {
        for (verb, _) in
            [("call", own.calls), ("notify", own.notifies)].into_iter().filter(|it| it.1)
        {
            let [from, to] = [own, other].map(|end| (end.domain, format!("{verb} {}", end.id)));
            link(&mut topology, from, to, true);
        }
    }
    let maps = system
        .domains
        .iter()
        .enumerate()
        .flat_map(|(index, it)| it.maps.iter().map(move |map| (index, map)));
    for (writer, written) in maps.clone().filter(|(_, map)| map.is_writable) {
        // Two domains that both write a region get one wire.
        let readers = maps.clone().filter(|&(reader, map)| {
            map.region == written.region
                && reader != writer
                && (!map.is_writable || reader > writer)
        });
        let name = &system.regions[written.region].name;
        readers.for_each(|(reader, _)| {
            link(&mut topology, (writer, name.clone()), (reader, name.clone()), false)
        });
    }
    topology
}

fn port(name: String, is_input: bool, is_event: bool) -> Port {
    Port { name, is_input, is_event, has_data: !is_event }
}

/// Links two domains' ports with these names, and adds those that are not there yet.
fn link(topology: &mut Topology, from: (usize, String), to: (usize, String), is_event: bool) {
    let [from, to] = [(from, false), (to, true)].map(|((domain, name), is_input)| {
        let ports = &mut topology.domains[domain].ports;
        let known = ports.iter().position(|it| it.name == name && it.is_input == is_input);
        let port = known.unwrap_or_else(|| {
            ports.push(port(name, is_input, is_event));
            ports.len() - 1
        });
        End { domain, port }
    });
    topology.links.push(Link { from, to });
}
