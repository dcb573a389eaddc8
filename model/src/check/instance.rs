//! The tree of instances under a root.

use std::collections::HashMap;

use super::connection::Wiring;
use super::members::{Feature, Members};
use super::{Checked, Checker, Reported};
use crate::error::Fault;
use crate::library::Class;
use crate::limits::{MAX_INSTANCES, MAX_NESTING};
use crate::source::Name;
use crate::sysml::{Id, Kind};

/// One instance of a component.
pub(super) struct Instance<'a> {
    /// The part, or the root's definition.
    pub id: Id,
    pub parent: Option<usize>,
    pub members: Members<'a>,
    /// Indices into [`Instances::all`].
    pub parts: HashMap<&'a str, Checked<usize>>,
    /// Indices into the [`Wiring`].
    pub ports: HashMap<&'a str, Checked<usize>>,
}

/// Every instance under a root, the root first.
#[derive(Default)]
pub(super) struct Instances<'a> {
    pub all: Vec<Instance<'a>>,
    pub wiring: Wiring<'a>,
}

impl<'a> Instances<'a> {
    /// An instance and those that contain it, from the inside out.
    pub fn containers(&self, index: usize) -> impl Iterator<Item = &Instance<'a>> {
        std::iter::successors(self.all.get(index), |instance| Some(&self.all[instance.parent?]))
    }

    pub fn of_class(&self, class: Class) -> impl Iterator<Item = (usize, &Instance<'a>)> {
        self.all.iter().enumerate().filter(move |(_, instance)| instance.members.class == class)
    }
}

impl<'a> Checker<'a> {
    /// Whether a definition is a system with a processor. If an error hides the answer, a
    /// definition that looks like a root counts as one, so that the error is reported and the
    /// system is not skipped.
    pub(super) fn is_root(&mut self, id: Id) -> bool {
        let tree = self.tree;
        let scope = tree[id].parent.unwrap_or(Id::TOP);
        let is_other =
            |base| matches!(self.class_of(scope, base), Ok(Some(it)) if it != Class::System);
        if tree[id].bases.iter().any(is_other) {
            return false;
        }
        let parts: Vec<_> = match self.members_of_definition(id) {
            Ok(members) => {
                let inherited = members.features.iter().flat_map(Feature::declarations);
                inherited.chain(tree[id].members.iter().copied()).collect()
            }
            Err(Reported) => tree[id].members.clone(),
        };
        let allocates = parts.iter().any(|&part| tree[part].kind == Kind::Allocation);
        parts.into_iter().filter(|&part| tree[part].kind == Kind::Part).any(|part| {
            tree[part].typing.as_ref().is_some_and(|path| match self.class_of(part, path) {
                Ok(Some(class)) => class == Class::Processor,
                Ok(None) | Err(Reported) => allocates,
            })
        })
    }

    pub(super) fn root(&mut self, id: Id) -> Checked<()> {
        let element = &self.tree[id];
        self.identifier(element.name(), element.name_span());
        let members = self.members_of_definition(id)?;
        if members.class != Class::System {
            return Err(self.error(
                element.span,
                format!("`{}` is not a `System`", element.name()),
                "make it specialize `System`",
            ));
        }
        let mut instances = Instances::default();
        self.instance(&mut instances, id, None, members);
        if self.instantiated > MAX_INSTANCES {
            let what = "the system has too many parts, ports, connections and attributes";
            return Err(self.report(Fault::limit(
                element.span,
                what,
                MAX_INSTANCES,
                "test a smaller system",
            )));
        }
        let threads = self.threads(&instances)?;
        self.compositions(&instances, &threads);
        Ok(())
    }

    fn instance(
        &mut self,
        instances: &mut Instances<'a>,
        id: Id,
        parent: Option<usize>,
        mut members: Members<'a>,
    ) -> usize {
        let class = members.class;
        if !matches!(class, Class::System | Class::Thread) {
            self.refuse_blocks(&members);
        }
        let features = std::mem::take(&mut members.features);
        let index = instances.all.len();
        instances.all.push(Instance {
            id,
            parent,
            members,
            parts: HashMap::new(),
            ports: HashMap::new(),
        });

        let is_container = matches!(class, Class::System | Class::Process);
        let mut links = Vec::new();
        for feature in &features {
            match feature.kind {
                _ if self.instantiated > MAX_INSTANCES => return index,
                Kind::Part => {
                    let part = self.part(instances, index, feature);
                    instances.all[index].parts.insert(feature.name, part);
                }
                Kind::Port if is_container || class == Class::Thread => {
                    let port = self.port(&mut instances.wiring, index, feature);
                    instances.all[index].ports.insert(feature.name, port);
                }
                Kind::Connection | Kind::Allocation if is_container => links.push(feature),
                _ => self.refuse_stray(class, feature),
            }
        }
        for link in links {
            if self.instantiated <= MAX_INSTANCES {
                self.link(instances, index, link).ok();
            }
        }
        instances.all[index].members.features = features;
        index
    }

    fn part(
        &mut self,
        instances: &mut Instances<'a>,
        parent: usize,
        feature: &Feature<'a>,
    ) -> Checked<usize> {
        let element = &self.tree[feature.id];
        let members = self.members_of_feature(feature, None)?;
        let (outer, inner) = (instances.all[parent].members.class, members.class);
        if !matches!(
            (outer, inner),
            (Class::System, Class::System | Class::Process | Class::Processor | Class::Platform)
                | (Class::Process, Class::Thread)
                | (Class::Processor | Class::Platform, Class::Platform)
        ) {
            let message = format!("{} inside {} is not supported", inner, outer);
            let help =
                "a system holds systems, processes and a processor, and a process holds one thread";
            return Err(self.error(element.span, message, help));
        }
        if let Some(value) = &element.value {
            return Err(self.error(
                value.span,
                "binding a part to another is not supported",
                "remove the value",
            ));
        }
        let is_same = |outer: &Instance<'_>| {
            members.definition.is_some() && outer.members.definition == members.definition
        };
        if instances.containers(parent).any(is_same) {
            let message = format!("`{}` makes its system contain itself", feature.name);
            return Err(self.error(element.span, message, "remove the cycle"));
        }
        if instances.containers(parent).count() == MAX_NESTING {
            return Err(self.report(Fault::limit(
                element.span,
                "parts are nested too deeply",
                MAX_NESTING,
                "flatten the system",
            )));
        }
        Ok(self.instance(instances, feature.id, Some(parent), members))
    }

    /// The instance that a path of parts leads to.
    pub(super) fn descend<'n>(
        &mut self,
        instances: &Instances<'a>,
        from: usize,
        path: impl IntoIterator<Item = &'n Name>,
    ) -> Checked<usize> {
        path.into_iter().try_fold(from, |index, name| {
            let instance = &instances.all[index];
            self.member_named("part", instance, &instance.parts, name)
        })
    }

    /// One of an instance's parts or ports.
    pub(super) fn member_named(
        &mut self,
        what: &str,
        instance: &Instance<'a>,
        table: &HashMap<&'a str, Checked<usize>>,
        name: &Name,
    ) -> Checked<usize> {
        match table.get(name.text.as_str()) {
            Some(&found) => found,
            None if instance.members.incomplete => Err(Reported),
            None => {
                let owner = self.tree[instance.members.definition.unwrap_or(instance.id)].name();
                Err(self.unknown(
                    what,
                    name,
                    table.keys().copied(),
                    &format!("declare it in `{owner}`"),
                ))
            }
        }
    }
}
