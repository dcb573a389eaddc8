//! Places the boxes and wires of one connected group, with Dagre's layered layout. Dagre is given
//! only numbers, so no name of the user's can mean anything to it.

use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, RankDir};

use super::routes::{self, Route};

/// Measures in pixels, which suit the fonts that `page.css` gives a drawing.
const NAME_CHARACTER: f64 = 7.6;
const NOTE_CHARACTER: f64 = 6.7;
const LINE: f64 = 15.0;
const PADDING: f64 = 10.0;
const LANE: f64 = 10.0;
const MARGIN: f64 = 4.0;

#[derive(Clone, Copy)]
pub struct Style {
    pub flow: Flow,
    pub names_ports: bool,
}

/// Where later nodes lie.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Right,
    Down,
    /// Down, with one node in each row. It leaves no room for the names of ports.
    Column,
}

/// What is to be drawn.
pub struct Group<'a> {
    pub nodes: Vec<Node<'a>>,
    pub wires: Vec<Wire<'a>>,
}

#[derive(Clone)]
pub struct Node<'a> {
    pub name: &'a str,
    pub notes: Vec<String>,
    pub has_failed: bool,
}

/// The links of one kind from one node to another.
#[derive(Clone)]
pub struct Wire<'a> {
    pub from: usize,
    pub to: usize,
    pub is_event: bool,
    /// The names of the ports that send.
    pub ports: Vec<&'a str>,
    /// Each link, in words.
    pub links: Vec<String>,
}

pub struct Drawing<'a> {
    /// What holds all of it.
    pub view: Frame,
    pub nodes: Vec<(Node<'a>, Frame)>,
    /// Each wire with its SVG path, and the place of its ports' names if they are shown.
    pub wires: Vec<(Wire<'a>, String, Option<Frame>)>,
}

/// A rectangle, by its upper left corner.
#[derive(Clone, Copy)]
pub struct Frame {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Frame {
    fn around(x: Option<f64>, y: Option<f64>, width: f64, height: f64) -> Self {
        let corner = |centre: Option<f64>, size: f64| (centre.unwrap_or(0.0) - size / 2.0).round();
        Self { x: corner(x, width), y: corner(y, height), width, height }
    }

    /// The smallest frame that holds all of them, with a margin.
    fn enclosing(frames: &[Self]) -> Self {
        let most = |of: fn(&Self) -> f64| frames.iter().map(of).fold(f64::MIN, f64::max) + MARGIN;
        let (x, y) = (-most(|it| -it.x), -most(|it| -it.y));
        let (right, bottom) = (most(|it| it.x + it.width), most(|it| it.y + it.height));
        Self { x, y, width: right - x, height: bottom - y }
    }

    pub fn centre(&self) -> f64 {
        self.x + self.width / 2.0
    }

    /// The middle of a line of text, when that many lines are centred in the frame.
    pub fn level(&self, line: usize, lines: usize) -> f64 {
        self.y + (self.height - LINE * lines as f64) / 2.0 + LINE * (line as f64 + 0.5)
    }
}

impl Wire<'_> {
    /// Its ends in the layout. All edges run from the earlier node to the later, so that it is the
    /// wires against the nodes' order that are drawn as feedback.
    fn edge(&self) -> [String; 2] {
        [self.from.min(self.to), self.from.max(self.to)].map(|index| index.to_string())
    }
}

impl<'a> Group<'a> {
    pub fn draw(&self, style: Style) -> Drawing<'a> {
        let mut graph = self.graph(style);
        let options = LayoutOptions {
            rankdir: if style.flow == Flow::Right { RankDir::LR } else { RankDir::TB },
            nodesep: 20.0,
            edgesep: LANE,
            ranksep: 52.0,
            ..LayoutOptions::default()
        };
        dagre::layout(&mut graph, Some(options));

        let mut frames = Vec::from_iter((0..self.nodes.len()).map(|index| {
            let it = graph.node(&index.to_string()).expect("a layout keeps its nodes");
            Frame::around(it.x, it.y, it.width, it.height)
        }));
        let (mut routes, mut labels) = (Vec::new(), Vec::new());
        for (index, wire) in self.wires.iter().enumerate() {
            let [from, to] = wire.edge();
            let it = graph.edge(&from, &to, Some(&index.to_string()));
            let it = it.expect("a layout keeps its edges");
            // The first and the last point are on the nodes' borders.
            let between = it.points.iter().skip(1).take(it.points.len().saturating_sub(2));
            let via = between.map(|point| Frame::around(Some(point.x), Some(point.y), 0.0, 0.0));
            routes.push(Route { from: wire.from, to: wire.to, via: via.collect() });
            labels.push(style.names_ports.then(|| Frame::around(it.x, it.y, it.width, it.height)));
        }
        if style.flow == Flow::Column {
            straighten(&mut frames, &mut routes);
        }
        let nodes = self.nodes.iter().cloned().zip(frames.clone()).collect();
        frames.extend(labels.iter().flatten());
        let paths = routes::paths(&routes, &frames, style.flow == Flow::Right);
        frames.extend(routes.iter().flat_map(|route| &route.via));
        let wires = self.wires.iter().zip(paths).zip(labels);
        let wires = wires.map(|((wire, path), label)| (wire.clone(), path, label)).collect();
        Drawing { view: Frame::enclosing(&frames), nodes, wires }
    }

    fn graph(&self, style: Style) -> Graph<NodeLabel, EdgeLabel> {
        let options = GraphOptions { directed: true, multigraph: true, compound: true };
        let mut graph = Graph::with_options(options);
        for (index, Node { name, notes, .. }) in self.nodes.iter().enumerate() {
            let text = widest(&[name], NAME_CHARACTER).max(widest(notes, NOTE_CHARACTER));
            let (width, height) = (text + 2.0 * PADDING, LINE * (1 + notes.len()) as f64 + PADDING);
            graph.set_node(index.to_string(), Some(NodeLabel { width, height, ..<_>::default() }));
        }
        for (index, wire) in self.wires.iter().enumerate() {
            let mut label = EdgeLabel { labelpos: LabelPos::Center, ..EdgeLabel::default() };
            if style.names_ports {
                label.width = widest(&wire.ports, NOTE_CHARACTER) + MARGIN;
                label.height = LINE * wire.ports.len() as f64;
            }
            let [from, to] = wire.edge();
            graph.set_edge(from, to, Some(label), Some(&index.to_string()));
        }
        if style.flow == Flow::Column {
            // Edges that are not drawn put each node below the one before.
            for index in 1..self.nodes.len() {
                let [from, to] = [index - 1, index].map(|index| index.to_string());
                graph.set_edge(from, to, Some(EdgeLabel::default()), None);
            }
        }
        graph
    }
}

/// Centres a column's nodes, which the layout staggers, and packs the wires that pass each node
/// beside it, in the order that the layout gave them.
fn straighten(nodes: &mut [Frame], routes: &mut [Route]) {
    let beside = |node: &Frame, point: &Frame| (node.y..=node.y + node.height).contains(&point.y);
    for route in &mut *routes {
        route.via.retain(|point| nodes.iter().any(|node| beside(node, point)));
    }
    let edge = (nodes.iter().map(|node| node.width).fold(0.0, f64::max) / 2.0).ceil();
    for node in nodes {
        let points = routes.iter_mut().flat_map(|route| &mut route.via);
        let mut points = Vec::from_iter(points.filter(|point| beside(node, point)));
        points.sort_by(|one, other| one.x.total_cmp(&other.x));
        let left = points.partition_point(|point| point.x < node.x);
        for (index, point) in points.into_iter().enumerate() {
            let lane = index as f64 - left as f64 + 0.5;
            point.x = edge.copysign(lane) + LANE * lane;
        }
        node.x = -(node.width / 2.0).round();
    }
}

fn widest(lines: &[impl AsRef<str>], character: f64) -> f64 {
    let characters = lines.iter().map(|line| line.as_ref().chars().count()).max().unwrap_or(0);
    (characters as f64 * character).ceil()
}
