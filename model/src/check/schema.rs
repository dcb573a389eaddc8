//! A schema as a net of places.

use std::collections::HashMap;

use super::{Checked, Checker, Reported};
use crate::error::Fault;
use crate::gumbo::{self, Point, Step};
use crate::limits::MAX_PLACES;
use crate::source::Name;
use crate::{Place, ThreadId, Transition};

/// A composition's `components`, by alias.
pub(super) type Components<'a> = HashMap<&'a str, Checked<ThreadId>>;

pub(super) struct Net<'a> {
    pub places: Vec<String>,
    pub transitions: Vec<Transition>,
    labels: HashMap<&'a str, Place>,
    /// The places before and after each of a thread's steps.
    steps: HashMap<ThreadId, Vec<(Place, Place)>>,
    /// Each step so far, in the schema's order.
    order: Vec<(ThreadId, &'a Name)>,
    /// Whether a step failed, so that a point may be missing for that reason alone.
    incomplete: bool,
}

impl Net<'_> {
    fn place(&mut self, name: String) -> Place {
        let index = self.places.len();
        self.places.push(if self.places.contains(&name) {
            format!("{name}_{index}")
        } else {
            name
        });
        Place(index)
    }
}

impl<'a> Checker<'a> {
    pub(super) fn net(
        &mut self,
        syntax: &'a gumbo::Composition,
        components: &Components<'a>,
    ) -> Checked<Net<'a>> {
        let mut net = Net {
            places: vec!["START".into(), "END".into()],
            transitions: Vec::new(),
            labels: HashMap::from([("START", Place::START), ("END", Place::END)]),
            steps: HashMap::new(),
            order: Vec::new(),
            incomplete: false,
        };
        let places = net.places.len() + count_places(&syntax.schema);
        if places > MAX_PLACES {
            let what = format!("the schema of `{}` has {places} places", syntax.name);
            return Err(self.report(Fault::limit(
                syntax.name.span,
                &what,
                MAX_PLACES,
                "split it into several compositions",
            )));
        }
        let last = self.sequence(&mut net, components, &syntax.schema, Place::START);
        net.transitions.push(Transition {
            thread: None,
            inputs: vec![last],
            outputs: vec![Place::END],
        });
        if net.order.is_empty() && !net.incomplete {
            return Err(self.error(
                syntax.name.span,
                format!("the schema of `{}` runs no component", syntax.name),
                "add one",
            ));
        }
        Ok(net)
    }

    /// Adds steps that start at `place`, and gives the place after them.
    fn sequence(
        &mut self,
        net: &mut Net<'a>,
        components: &Components<'a>,
        steps: &'a [Step],
        mut place: Place,
    ) -> Place {
        for step in steps {
            match step {
                Step::Label(name) => {
                    if net.labels.insert(&name.text, place).is_some() {
                        self.error(
                            name.span,
                            format!("there is already a place called `{name}`"),
                            "rename the label",
                        );
                    }
                }
                Step::Component(name) => {
                    let Ok(thread) = self.component(components, name) else {
                        net.incomplete = true;
                        continue;
                    };
                    let after = net.place(format!("after_{name}"));
                    net.transitions.push(Transition {
                        thread: Some(thread),
                        inputs: vec![place],
                        outputs: vec![after],
                    });
                    net.steps.entry(thread).or_default().push((place, after));
                    net.order.push((thread, name));
                    place = after;
                }
                Step::Split(branches) => place = self.split(net, components, branches, place),
            }
        }
        place
    }

    fn split(
        &mut self,
        net: &mut Net<'a>,
        components: &Components<'a>,
        branches: &'a [Vec<Step>],
        from: Place,
    ) -> Place {
        let entry = |branch: &Vec<Step>| match branch.first() {
            Some(Step::Component(name)) => net.place(format!("before_{name}")),
            _ => net.place("branch".into()),
        };
        let entries: Vec<_> = branches.iter().map(entry).collect();
        net.transitions.push(Transition {
            thread: None,
            inputs: vec![from],
            outputs: entries.clone(),
        });
        let first = net.order.len();
        let mut exits = Vec::new();
        for (branch, entry) in branches.iter().zip(entries) {
            let start = net.order.len();
            exits.push(self.sequence(net, components, branch, entry));
            // One completion could then fire either of two transitions.
            for &(thread, name) in &net.order[start..] {
                if let Some((_, other)) =
                    net.order[first..start].iter().find(|&&(other, _)| other == thread)
                {
                    let fault = Fault::new(
                        name.span,
                        format!("`{name}` is in two branches of one split"),
                        "keep it in one",
                    );
                    self.report(fault.and(other.span, "the other branch"));
                }
            }
        }
        let joins = net.places.iter().filter(|name| name.starts_with("post_join_")).count();
        let joined = net.place(format!("post_join_{}", joins + 1));
        net.transitions.push(Transition { thread: None, inputs: exits, outputs: vec![joined] });
        joined
    }

    pub(super) fn component(
        &mut self,
        components: &Components<'a>,
        name: &Name,
    ) -> Checked<ThreadId> {
        match components.get(name.text.as_str()) {
            Some(&thread) => thread,
            None => Err(self.unknown(
                "component",
                name,
                components.keys().copied(),
                "give it an alias under `components`",
            )),
        }
    }

    /// The place that an assertion is about.
    pub(super) fn place(
        &mut self,
        net: &Net<'a>,
        components: &Components<'a>,
        point: Point,
        name: &Name,
    ) -> Checked<Place> {
        if point == Point::At {
            let help = "`at` takes START, END or a `label` of the schema; \
                        for a component, write `before` or `after`";
            let place = net.labels.get(name.text.as_str()).copied();
            return place
                .ok_or_else(|| self.unknown("label", name, net.labels.keys().copied(), help));
        }
        match net.steps.get(&self.component(components, name)?).map(Vec::as_slice) {
            Some(&[(before, _)]) if point == Point::Before => Ok(before),
            Some(&[(_, after)]) => Ok(after),
            Some(_) => {
                let message = format!(
                    "`{} {name}` is ambiguous: the schema runs it more than once",
                    point.keyword()
                );
                Err(self.error(name.span, message, "put a `label` at the place, and write `at`"))
            }
            None if net.incomplete => Err(Reported),
            None => Err(self.error(
                name.span,
                format!("`{name}` is not in the schema"),
                "add it to the schema",
            )),
        }
    }
}

fn count_places(steps: &[Step]) -> usize {
    let count = |step: &Step| match step {
        Step::Label(_) => 0,
        Step::Component(_) => 1,
        Step::Split(branches) => {
            1 + branches.iter().map(|branch| 1 + count_places(branch)).sum::<usize>()
        }
    };
    steps.iter().map(count).sum()
}
