//! Turns a layout's way points into curves that pass behind no box.
//!
//! Boxes lie in layers. A wire crosses each layer straight, in the room that the layout has left
//! for it, and bends only between layers.

use std::fmt::Write;

use super::drawing::Frame;

/// A wire between two boxes.
pub struct Route {
    pub from: usize,
    pub to: usize,
    /// The points between them, from the earlier box to the later.
    pub via: Vec<Frame>,
}

/// A frame's extent along the flow, from layer to layer, and across it.
#[derive(Clone, Copy)]
struct Extent {
    along: [f64; 2],
    across: [f64; 2],
}

/// An SVG path for each route. The routes' ends are indexes of `boxes`.
pub fn paths(routes: &[Route], boxes: &[Frame], flows_right: bool) -> Vec<String> {
    let extent = |frame: &Frame| {
        let (x, y) = ([frame.x, frame.x + frame.width], [frame.y, frame.y + frame.height]);
        if flows_right { Extent { along: x, across: y } } else { Extent { along: y, across: x } }
    };
    let boxes = Vec::from_iter(boxes.iter().map(extent));
    // The extent of the layer in which a place lies, if any box is in that layer.
    let layer = |at: f64| {
        let around = boxes.iter().map(|it| it.along).filter(|it| (it[0]..=it[1]).contains(&at));
        around.reduce(|one, other| [one[0].min(other[0]), one[1].max(other[1])])
    };
    let ends = |route: &Route| [route.from.min(route.to), route.from.max(route.to)];
    // Where a route meets its earlier box, at side 0, or its later one. The wires at one side of a
    // box are spread over it in the order in which they head off.
    let pin = |index: usize, side: usize| {
        let node = ends(&routes[index])[side];
        let heading = |index: usize| {
            let next = [routes[index].via.first(), routes[index].via.last()][side];
            (next.map_or(0, |it| extent(it).across[0] as i64), index)
        };
        let all = (0..routes.len()).filter(|&other| ends(&routes[other])[side] == node);
        let before = all.clone().filter(|&other| heading(other) < heading(index)).count();
        let (Extent { along, across: [low, high] }, all) = (boxes[node], all.count());
        let across = low + (high - low) * (before + 1) as f64 / (all + 1) as f64;
        let layer = layer(along[0].midpoint(along[1])).unwrap_or(along);
        (if side == 0 { [along[1], layer[1]] } else { [layer[0], along[0]] }, across)
    };
    Vec::from_iter(routes.iter().enumerate().map(|(index, route)| {
        let via = route.via.iter().map(extent);
        let via = via.filter_map(|it| Some((layer(it.along[0])?, it.across[0])));
        let mut runs =
            Vec::from_iter([pin(index, 0)].into_iter().chain(via).chain([pin(index, 1)]));
        if route.from > route.to {
            runs.reverse();
            runs.iter_mut().for_each(|(along, _)| along.reverse());
        }
        curve(&runs, flows_right)
    }))
}

/// Joins straight runs with curves. A run has its start and end along the flow, and its place across.
fn curve(runs: &[([f64; 2], f64)], flows_right: bool) -> String {
    /// How far before a run a curve ends, so that an arrow's head lies on a straight line.
    const LEAD: f64 = 7.0;
    let at = |along: f64, across: f64| match flows_right {
        true => format!("{along:.0} {across:.0}"),
        false => format!("{across:.0} {along:.0}"),
    };
    let ([start, end], across) = runs[0];
    let mut path = format!("M{}L{}", at(start, across), at(end, across));
    for (&([_, left], from), &([start, end], to)) in runs.iter().zip(&runs[1..]) {
        let reached = start - LEAD.copysign(start - left);
        let middle = left.midpoint(reached);
        let points = [at(middle, from), at(middle, to), at(reached, to)].join(" ");
        _ = write!(path, "C{points}L{}", at(end, to));
    }
    path
}
