//! The threads side by side in the order of the schedule, with their connections.
//!
//! A wire to the next thread goes straight there. Any other has a lane of its own: below the
//! threads if it goes forward, and above them if it feeds back.

use hyperstep_image::topology::{End, Topology};

/// The width of a character, and the other measures, in pixels.
const CHARACTER: usize = 8;
const ROW: usize = 20;
const HEADER: usize = 46;
const LANE: usize = 9;
const MARGIN: usize = 16;

pub struct Diagram<'a> {
    pub name: &'a str,
    pub legend: &'a str,
    pub width: usize,
    pub height: usize,
    /// Where the threads' upper edges are.
    pub top: usize,
    pub nodes: Vec<Node<'a>>,
    pub wires: Vec<Wire>,
}

pub struct Node<'a> {
    pub name: &'a str,
    pub note: &'a str,
    pub has_failed: bool,
    pub x: usize,
    pub width: usize,
    pub height: usize,
    pub pins: Vec<Pin<'a>>,
}

pub struct Pin<'a> {
    id: End,
    pub name: &'a str,
    pub is_input: bool,
    pub is_event: bool,
    pub x: usize,
    pub y: usize,
}

pub struct Wire {
    pub path: String,
    pub title: String,
    pub is_event: bool,
}

/// A connection, with the columns of its ends.
struct Link {
    ports: [End; 2],
    from: usize,
    to: usize,
}

impl Link {
    fn is_direct(&self) -> bool {
        self.to == self.from + 1
    }

    fn feeds_back(&self) -> bool {
        self.to <= self.from
    }
}

impl<'a> Diagram<'a> {
    pub fn new(system: &'a Topology, culprits: &[&str]) -> Self {
        let mut order = Vec::from_iter(0..system.domains.len());
        order.sort_by_key(|&id| system.domains[id].rank.unwrap_or(usize::MAX));
        let links = links(system, &order);
        let top = MARGIN + LANE * links.iter().filter(|link| link.feeds_back()).count();

        // Gap `n` is left of column `n`. Each wire that turns in it has a track there. Those that
        // leave come first, so that none runs along one that arrives at the same height.
        let mut tracks = vec![0; order.len() + 1];
        let mut claim = |gap: usize, link: &Link| {
            tracks[gap] += usize::from(!link.is_direct());
            tracks[gap]
        };
        let outs = Vec::from_iter(links.iter().map(|link| claim(link.from + 1, link)));
        let backs = Vec::from_iter(links.iter().map(|link| claim(link.to, link)));
        let (mut x, mut gaps, mut nodes) = (0, Vec::new(), Vec::new());
        for (column, tracks) in tracks.iter().enumerate() {
            gaps.push(x + 2);
            x += if column == 0 || column == order.len() { MARGIN } else { 2 * MARGIN }
                + LANE * tracks;
            x += 8;
            if let Some(&id) = order.get(column) {
                let node = Node::new(system, id, (x, top), culprits);
                x += node.width;
                nodes.push(node);
            }
        }

        let bottom = top + nodes.iter().map(|node| node.height).max().unwrap_or(0);
        let (mut above, mut below) = (top - 4, bottom + 4);
        let wires = Vec::from_iter(links.iter().zip(outs).zip(backs).map(|((link, out), back)| {
            let [start, end] = [(link.from, 0), (link.to, 1)].map(|(column, side)| {
                let pin = nodes[column].pins.iter().find(|pin| pin.id == link.ports[side]);
                pin.expect("a node has a pin for each port")
            });
            let ((x, y), (tip, level)) = ((start.x, start.y), (end.x - 4, end.y));
            let path = if link.is_direct() {
                let middle = x.midpoint(tip);
                format!("M{x} {y}C{middle} {y} {middle} {level} {} {level}H{tip}", tip - 6)
            } else {
                let lane = if link.feeds_back() { &mut above } else { &mut below };
                *lane = if link.feeds_back() { *lane - LANE } else { *lane + LANE };
                let (out, back) = (gaps[link.from + 1] + LANE * out, gaps[link.to] + LANE * back);
                format!("M{x} {y}H{out}V{lane}H{back}V{level}H{tip}")
            };
            let [from, to] = link.ports.map(|End { domain, port }| {
                let domain = &system.domains[domain];
                format!("{}.{}", domain.name, domain.ports[port].name)
            });
            Wire { path, title: format!("{from} → {to}"), is_event: start.is_event }
        }));
        Self {
            name: &system.name,
            legend: &system.legend,
            width: x,
            height: below + MARGIN,
            top,
            nodes,
            wires,
        }
    }
}

/// The system's connections, sorted by the column in which they end.
fn links(system: &Topology, order: &[usize]) -> Vec<Link> {
    let column = |end: End| order.iter().position(|&id| id == end.domain);
    let links = system.links.iter().filter_map(|link| {
        Some(Link { ports: [link.from, link.to], from: column(link.from)?, to: column(link.to)? })
    });
    let mut links = Vec::from_iter(links);
    links.sort_by_key(|link| link.to);
    links
}

impl<'a> Node<'a> {
    fn new(system: &'a Topology, id: usize, (x, top): (usize, usize), culprits: &[&str]) -> Self {
        let (thread, note) = (&system.domains[id], &system.domains[id].note);
        let texts = thread.ports.iter().map(|port| &port.name).chain([&thread.name, note]);
        let width = 24 + CHARACTER * texts.map(|text| text.chars().count()).max().unwrap_or(0);
        let mut ports = Vec::from_iter(thread.ports.iter().enumerate());
        ports.sort_by_key(|(_, port)| !port.is_input);
        let pins = Vec::from_iter(ports.into_iter().enumerate().map(|(row, (index, port))| {
            let is_input = port.is_input;
            Pin {
                id: End { domain: id, port: index },
                name: &port.name,
                is_input,
                is_event: port.is_event,
                x: if is_input { x } else { x + width },
                y: top + HEADER + ROW * row + ROW / 2,
            }
        }));
        let (name, height) = (&*thread.name, HEADER + ROW * pins.len() + 8);
        Self { name, note, has_failed: culprits.contains(&name), x, width, height, pins }
    }
}
