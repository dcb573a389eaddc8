use hyperstep_image::topology::{Domain, Link, Port};

use super::drawing::Frame;
use super::*;

/// A system of threads that each have one input and one output.
fn system(threads: usize, links: impl IntoIterator<Item = (usize, usize)>) -> Topology {
    let port = |name: &str, is_input| Port {
        name: name.to_owned(),
        is_input,
        is_event: false,
        has_data: true,
    };
    let domains = (0..threads).map(|id| Domain {
        name: format!("subsystem_process_thread_{id}"),
        note: "Rust, periodic".to_owned(),
        rank: Some(id),
        ports: vec![port("measurement", true), port("command", false)],
        budget_nanos: None,
        stack_bytes: None,
    });
    let links = links.into_iter().map(|(from, to)| Link {
        from: End { domain: from, port: 1 },
        to: End { domain: to, port: 0 },
    });
    let (name, legend, regions, clauses, texts) = Default::default();
    let (domains, links) = (domains.collect(), links.collect());
    Topology { name, legend, domains, links, regions, clauses, texts }
}

fn overlap(a: &Frame, b: &Frame) -> bool {
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height
}

/// Checks what a screen shows, and returns the width of its widest drawing.
fn check(system: &Topology, screen: &str) -> f64 {
    let diagram = Diagram::new(system, &[]);
    let shown = diagram.drawings.iter().filter(|(class, _)| ["any", screen].contains(class));
    let (mut nodes, mut links, mut widest) = (0, 0, 0.0);
    for (_, drawing) in shown {
        let view = drawing.view;
        let mut frames = Vec::from_iter(drawing.nodes.iter().map(|it| it.1));
        frames.extend(drawing.wires.iter().filter_map(|it| it.2));
        for (index, frame) in frames.iter().enumerate() {
            assert!(frame.x >= view.x && frame.x + frame.width <= view.x + view.width);
            assert!(frame.y >= view.y && frame.y + frame.height <= view.y + view.height);
            assert!(!frames[..index].iter().any(|other| overlap(frame, other)));
        }
        for (wire, path, _) in &drawing.wires {
            let numbers = path.split(['M', 'L', 'C', ' ']).skip(1).map(|it| it.parse().unwrap());
            let numbers = Vec::<f64>::from_iter(numbers);
            for (node, end) in [(wire.from, 0), (wire.to, numbers.len() - 2)] {
                let (x, y) = (numbers[end] - 2.0, numbers[end + 1] - 2.0);
                assert!(overlap(&frames[node], &Frame { x, y, width: 4.0, height: 4.0 }), "{path}");
            }
            let is_in_view =
                |at: &[f64]| overlap(&view, &Frame { x: at[0], y: at[1], width: 0.0, height: 0.0 });
            assert!(numbers.chunks(2).all(is_in_view), "{path}");
            links += wire.links.len();
        }
        links += drawing.nodes.iter().map(|(node, _)| node.notes.len() - 1).sum::<usize>();
        nodes += drawing.nodes.len();
        widest = view.width.max(widest);
    }
    assert_eq!((nodes, links), (system.domains.len(), system.links.len()));
    widest
}

#[test]
fn every_thread_and_link_is_drawn_once_and_nothing_overlaps() {
    let every_pair = (0..5).flat_map(|from| (0..5).map(move |to| (from, to)));
    for system in [system(0, []), system(1, [(0, 0)]), system(6, every_pair)] {
        assert!(check(&system, "wide") <= WIDE);
        assert!(check(&system, "narrow") <= WIDE);
    }
}

#[test]
fn sixty_threads_fit_the_page() {
    let (ring, star) = ((0..60).map(|id| (id, (id + 1) % 60)), (1..60).map(|id| (0, id)));
    for system in [system(60, []), system(60, ring)] {
        assert!(check(&system, "wide") <= WIDE);
        assert!(check(&system, "narrow") <= NARROW);
    }
    assert!(check(&system(60, star), "wide") <= WIDE);
}
