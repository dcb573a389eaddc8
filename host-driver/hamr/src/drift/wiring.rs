//! Compares the model's connections with the memory that the tree's threads share.
//!
//! Regions' names are ignored, since they differ in a tree that came from a twin model. What is
//! compared is the region that each queue's variable points to, and who can write it.

use std::collections::BTreeSet;

use hyperstep_model::{Direction, Port, PortId, System, ThreadId};

use super::{Comparison, is_for_monitors, payload};
use crate::tree::{Map, ProtectionDomain};

/// The size of the counter of sent values at the start of each of HAMR's queues.
const COUNTER_BYTES: u64 = 8;

/// A port's end of one queue. An output has a queue for each depth among its readers.
#[derive(Clone, Copy)]
struct End<'a> {
    port: PortId,
    depth: usize,
    map: &'a Map,
}

/// The depths of a port's queues.
pub fn depths(system: &System, id: PortId) -> BTreeSet<usize> {
    let ports = system.threads.iter().flat_map(|thread| &thread.ports);
    let readers = ports.filter(|port| port.source == Some(id));
    let depths = BTreeSet::from_iter(readers.map(|port| port.queue_size));
    if depths.is_empty() { BTreeSet::from([system[id].queue_size]) } else { depths }
}

/// The port and the depth of the queue that a variable points to, if it has the name of such a one.
pub fn queue_of(variable: &str) -> Option<(&str, usize)> {
    let (port, depth) = variable.rsplit_once("_queue_")?;
    Some((port, depth.parse().ok()?)).filter(|_| !is_for_monitors(port))
}

/// The name of the variable that points to a port's queue.
pub fn variable(port: &Port, depth: usize) -> String {
    format!("{}_queue_{depth}", port.name)
}

impl<'a> Comparison<'a> {
    pub(super) fn wiring(&mut self) {
        let (system, description) = (self.system, self.description);
        let mut unread = Vec::from_iter(&description.unread);
        let mut ends = Vec::new();
        for (index, thread) in system.threads.iter().enumerate() {
            if let Some(domain) = description.domains.get(self.name(thread)) {
                unread.extend(&domain.unread);
                ends.extend(self.ends(ThreadId(index), domain));
            }
        }
        for place in unread {
            let what = "this mapping is conditional or computed, so the wiring cannot be compared";
            self.add(place, what.to_owned());
        }
        let mut measured = BTreeSet::new();
        for &end in &ends {
            self.writers(end, &ends);
            if measured.insert(&end.map.region) {
                self.region(end);
            }
        }
    }

    fn port_name(&self, port: PortId) -> String {
        format!("{}.{}", self.name(&self.system[port.thread]), self.system[port].name)
    }

    /// Finds the map of each of a thread's queues, and reports what is left over on either side.
    fn ends(&mut self, thread: ThreadId, domain: &'a ProtectionDomain) -> Vec<End<'a>> {
        let (system, mut ends) = (self.system, Vec::new());
        let addresses = self.glue[thread.0].as_ref().map(|glue| glue.addresses.clone());
        let addresses = addresses.unwrap_or_default();
        for (index, port) in system[thread].ports.iter().enumerate() {
            let id = PortId { thread, index };
            for depth in depths(system, id) {
                let variable = variable(port, depth);
                // Microkit sets the variable if a map names it. Otherwise the variable keeps the
                // address that the glue gives it.
                let named =
                    domain.maps.iter().rfind(|map| map.variable.as_ref() == Some(&variable));
                let at = |&address| domain.maps.iter().find(|map| map.address == Some(address));
                match named.or_else(|| addresses.get(&variable).and_then(at)) {
                    Some(map) => ends.push(End { port: id, depth, map }),
                    None => {
                        let port = self.port_name(id);
                        let what = format!("the tree maps no queue of {depth} for the port {port}");
                        self.add(&domain.place, what);
                    }
                }
            }
        }
        for map in &domain.maps {
            if let Some((port, depth)) = map.variable.as_deref().and_then(queue_of)
                && !ends.iter().any(|end| std::ptr::eq(end.map, map))
            {
                let thread = self.name(&system[thread]);
                let what = format!(
                    "a queue of {depth} for {thread}.{port} is in the tree, but not in the model"
                );
                self.add(&map.place, what);
            }
        }
        ends
    }

    /// Checks that an end's region is written by the port that the model says, and by no other.
    fn writers(&mut self, end: End<'a>, ends: &[End<'a>]) {
        let (system, map, name) = (self.system, end.map, self.port_name(end.port));
        let is_output = |end: &End| system[end.port].direction == Direction::Out;
        if map.is_writable != is_output(&end) {
            let what = match map.is_writable {
                true => format!("the input {name} is mapped writable"),
                false => format!("the output {name} is mapped read-only"),
            };
            self.add(&map.place, what);
        }
        let outputs = ends.iter().filter(|it| is_output(it) && it.map.region == map.region);
        let queue = |port, depth| match depth == end.depth {
            true => self.port_name(port),
            false => format!("{} (a queue of {depth})", self.port_name(port)),
        };
        let mut theirs = Vec::from_iter(outputs.map(|it| queue(it.port, it.depth)));
        // A map that is no port's end can write too, such as one of a driver that the user added.
        for (owner, domain) in &self.description.domains {
            let is_other_writer = |other: &Map| {
                other.region == map.region
                    && other.is_writable
                    && !ends.iter().any(|end| std::ptr::eq(end.map, other))
            };
            theirs.extend(domain.maps.iter().any(is_other_writer).then(|| owner.clone()));
        }
        let writer = if is_output(&end) { Some(end.port) } else { system[end.port].source };
        // The model leaves an unconnected input to its environment, which need not be a thread.
        if writer.is_none() && !ends.iter().any(|it| is_output(it) && it.map.region == map.region) {
            return;
        }
        let ours = Vec::from_iter(writer.map(|port| self.port_name(port)));
        let [ours, theirs] = [ours, theirs].map(|writers| match writers.is_empty() {
            true => "written by nothing".to_owned(),
            false => format!("written by {}", writers.join(" and ")),
        });
        self.compare(&map.place, &format!("the queue of {name}"), &ours, &theirs);
    }

    /// Checks that an end's region is declared, and holds its queue.
    fn region(&mut self, End { port, depth, map }: End<'a>) {
        let (system, name) = (self.system, self.port_name(port));
        let Some(region) = self.description.regions.get(&map.region) else {
            return self.add(&map.place, format!("the region of {name} is not declared"));
        };
        // A plain event is sent as one byte. The ring has a spare element, which is being written.
        let value = payload(&system[port]).map_or(1, |ty| ty.bytes(&system.types)) as u64;
        let needed = COUNTER_BYTES + (depth as u64 + 1) * value;
        let what = match region.bytes {
            Some(bytes) if bytes >= needed => return,
            Some(bytes) => format!("the region of {name} has {bytes} bytes"),
            None => format!("the size of the region of {name} is not a plain number"),
        };
        self.add(&region.place, format!("{what}, and its queue needs {needed} bytes"));
    }
}
