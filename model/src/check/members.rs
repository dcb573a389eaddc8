//! Inheritance and redefinition: all that a definition or a usage has, wherever it is written.

use std::collections::HashMap;

use super::lookup::Definition;
use super::setting::Setting;
use super::{Checked, Checker, Reported, all};
use crate::error::Fault;
use crate::gumbo::{self, Block};
use crate::library::Class;
use crate::limits::MAX_NESTING;
use crate::source::NamePath;
use crate::sysml::{Id, Kind};

/// The features that the library declares, which a model redefines to give a payload's or an
/// element's type.
const LIBRARY_FEATURES: [&str; 2] = ["type", "Base_Type"];

/// A definition or a usage, flattened.
pub(super) struct Members<'a> {
    pub class: Class,
    /// The most specific definition, unless it is the library's.
    pub definition: Option<Id>,
    /// Parts, ports, connections and plain attributes, in HAMR's order: its own, and then those of
    /// each base in turn. A redefinition keeps the place of what it redefines.
    pub features: Vec<Feature<'a>>,
    /// For each property, the attributes that stand for it and that no other overrides.
    pub properties: HashMap<&'a str, Vec<Setting>>,
    /// Each GUMBO block, with the element that carries it.
    pub blocks: Vec<(Id, &'a Block)>,
    /// Whether a member was refused, so that a name may be unknown for that reason alone.
    pub incomplete: bool,
}

/// A usage and its redefinitions.
pub(super) struct Feature<'a> {
    pub name: &'a str,
    pub kind: Kind,
    /// The most specific declaration.
    pub id: Id,
    /// The declarations that it redefines, the earliest first.
    redefined: Vec<Id>,
    layer: Layer,
}

/// One definition or usage among those that are flattened together.
#[derive(Clone, Copy)]
pub(super) struct Layer {
    index: usize,
    /// For a definition, the set of the layers that it specializes.
    ancestors: Option<u64>,
}

impl Layer {
    pub fn is_usage(self) -> bool {
        self.ancestors.is_none()
    }

    /// Whether what it declares can redefine what `other` declares.
    pub fn overrides(self, other: Self) -> bool {
        other.index < self.index && self.ancestors.is_none_or(|set| set >> other.index & 1 == 1)
    }
}

impl Feature<'_> {
    pub fn first_declaration(&self) -> Id {
        self.redefined.first().copied().unwrap_or(self.id)
    }

    pub fn declarations(&self) -> impl DoubleEndedIterator<Item = Id> {
        self.redefined.iter().copied().chain([self.id])
    }
}

/// A definition and its ancestors, each once and after its own bases.
#[derive(Default)]
struct Ancestry {
    class: Option<Class>,
    /// Each with the set of the layers that it specializes, one bit for each.
    layers: Vec<(Id, u64)>,
    /// The same definitions, each before its own bases.
    own_first: Vec<Id>,
    /// The definitions whose bases are being followed.
    open: Vec<Id>,
}

const _: () = assert!(MAX_NESTING <= u64::BITS as usize);

impl<'a> Checker<'a> {
    pub(super) fn members_of_definition(&mut self, id: Id) -> Checked<Members<'a>> {
        let mut ancestry = Ancestry::default();
        self.inherit(id, &mut ancestry)?;
        self.flatten(id, &ancestry, [])
    }

    /// The members of a feature's type, and those that its declarations add. `untyped` is the class
    /// of one that needs no type.
    pub(super) fn members_of_feature(
        &mut self,
        feature: &Feature<'a>,
        untyped: Option<Class>,
    ) -> Checked<Members<'a>> {
        let tree = self.tree;
        let mut ancestry: Option<Ancestry> = None;
        for id in feature.declarations() {
            let Some(path) = &tree[id].typing else {
                continue;
            };
            let mut next = Ancestry::default();
            self.specialize(id, path, &mut next)?;
            // A new type must specialize the old one, or the old one's contract would be dropped.
            let keeps =
                |&(base, _): &(Id, u64)| next.layers.iter().any(|&(layer, _)| layer == base);
            if ancestry.is_some_and(|old| old.class != next.class || !old.layers.iter().all(keeps))
            {
                return Err(self.widened(feature, path));
            }
            ancestry = Some(next);
        }
        let ancestry = ancestry.unwrap_or(Ancestry { class: untyped, ..Ancestry::default() });
        self.flatten(feature.id, &ancestry, feature.declarations())
    }

    /// The class of a definition, with no look at its members.
    pub(super) fn class_of(&mut self, scope: Id, path: &'a NamePath) -> Checked<Option<Class>> {
        let mut ancestry = Ancestry::default();
        self.specialize(scope, path, &mut ancestry)?;
        Ok(ancestry.class)
    }

    /// Checks that data which is redefined with another type keeps the invariants of its first
    /// type.
    pub(super) fn require_narrowing(
        &mut self,
        feature: &Feature<'a>,
        (old_scope, old): (Id, &'a NamePath),
        (scope, path): (Id, &'a NamePath),
    ) -> Checked<()> {
        let Definition::Model(base) = self.definition(old_scope, old)? else { return Ok(()) };
        let mut ancestry = Ancestry::default();
        match self.definition(scope, path)? {
            Definition::Model(same) if same == base => return Ok(()),
            Definition::Model(id) if self.tree[id].kind == Kind::Definition => {
                self.specialize(scope, path, &mut ancestry)?;
            }
            _ => {}
        }
        match ancestry.layers.iter().any(|&(layer, _)| layer == base) {
            true => Ok(()),
            false => Err(self.widened(feature, path)),
        }
    }

    fn widened(&mut self, feature: &Feature<'a>, path: &NamePath) -> Reported {
        let (new, name) = (&path.last, &feature.name);
        let message = format!("`{new}` does not specialize the type that `{name}` already has");
        self.error(path.span(), message, "a redefinition can only narrow a type")
    }

    /// Adds what `path` names, and gives the set of its layers.
    fn specialize(
        &mut self,
        scope: Id,
        path: &'a NamePath,
        ancestry: &mut Ancestry,
    ) -> Checked<u64> {
        match self.definition(scope, path)? {
            Definition::Library(class) => match ancestry.class.replace(class) {
                // An array is `Data` too.
                Some(Class::Array) if class == Class::Struct => ancestry.class = Some(Class::Array),
                Some(Class::Struct) if class == Class::Array => {}
                Some(other) if other != class => {
                    let id = ancestry.open.first().copied().unwrap_or(scope);
                    let message =
                        format!("`{}` is both {} and {}", self.tree[id].name(), other, class);
                    return Err(self.error(
                        self.tree[id].name_span(),
                        message,
                        "keep one of its bases",
                    ));
                }
                _ => {}
            },
            Definition::Model(id) if ancestry.open.contains(&id) => {
                // Wherever the cycle is entered, the same member of it is blamed.
                let first = ancestry
                    .open
                    .iter()
                    .skip_while(|&&open| open != id)
                    .min()
                    .copied()
                    .unwrap_or(id);
                let message = format!("`{}` inherits from itself", self.tree[first].name());
                return Err(self.error(
                    self.tree[first].span,
                    message,
                    "remove one `:>` of the cycle",
                ));
            }
            Definition::Model(id) if self.tree[id].kind == Kind::Definition => {
                return self.inherit(id, ancestry);
            }
            Definition::Model(_) => {
                let message = format!("`{}` cannot be used here", path.last);
                return Err(self.error(path.span(), message, "name a `part def` or a `port def`"));
            }
        }
        Ok(0)
    }

    fn inherit(&mut self, id: Id, ancestry: &mut Ancestry) -> Checked<u64> {
        if let Some(layer) = ancestry.layers.iter().position(|&(known, _)| known == id) {
            return Ok(ancestry.layers[layer].1 | 1 << layer);
        }
        let element = &self.tree[id];
        if ancestry.layers.len() + ancestry.open.len() == MAX_NESTING {
            let span = self.tree[ancestry.open.first().copied().unwrap_or(id)].span;
            return Err(self.report(Fault::limit(
                span,
                "the definition has too many ancestors",
                MAX_NESTING,
                "merge some of them",
            )));
        }
        ancestry.open.push(id);
        ancestry.own_first.push(id);
        let mut ancestors = 0;
        for base in &element.bases {
            ancestors |= self.specialize(element.parent.unwrap_or(Id::TOP), base, ancestry)?;
        }
        ancestry.open.pop();
        ancestry.layers.push((id, ancestors));
        Ok(ancestors | 1 << (ancestry.layers.len() - 1))
    }

    fn flatten(
        &mut self,
        id: Id,
        ancestry: &Ancestry,
        usages: impl IntoIterator<Item = Id>,
    ) -> Checked<Members<'a>> {
        let tree = self.tree;
        let definition = ancestry.layers.last().map(|&(id, _)| id);
        let Some(class) = ancestry.class else {
            let element = &tree[definition.unwrap_or(id)];
            if self.report_deferred(&element.faults) {
                return Err(Reported);
            }
            let (lack, help) = match definition {
                Some(_) => (
                    "specializes nothing of the AADL library",
                    "add a base, such as `:> Thread` or `:> Data`",
                ),
                None => ("has no type", "give it one after a `:`"),
            };
            return Err(self.error(element.span, format!("`{}` {lack}", element.name()), help));
        };
        let mut members = Members {
            class,
            definition,
            features: Vec::new(),
            properties: HashMap::new(),
            blocks: Vec::new(),
            incomplete: false,
        };
        let mut by_name = HashMap::new();
        let definitions = ancestry.layers.iter().map(|&(id, ancestors)| (id, Some(ancestors)));
        let usages = usages.into_iter().map(|usage| (usage, None));
        for (index, (owner, ancestors)) in definitions.chain(usages).enumerate() {
            let layer = Layer { index, ancestors };
            members.incomplete |= self.report_deferred(&tree[owner].faults);
            self.instantiated += tree[owner].members.len();
            for block in &tree[owner].blocks {
                members.incomplete |= self.report_deferred(&block.faults);
                members.blocks.push((owner, block));
            }
            let added = all(tree[owner]
                .members
                .iter()
                .map(|&member| self.add(&mut members, &mut by_name, member, layer)));
            members.incomplete |= added.is_err();
        }
        members.features.sort_by_cached_key(|feature| {
            let owner = tree[feature.first_declaration()].parent;
            ancestry.own_first.iter().position(|&definition| Some(definition) == owner)
        });
        Ok(members)
    }

    fn add(
        &mut self,
        members: &mut Members<'a>,
        by_name: &mut HashMap<&'a str, usize>,
        id: Id,
        layer: Layer,
    ) -> Checked<()> {
        let tree = self.tree;
        let element = &tree[id];
        let (name, kind) = (element.name(), element.kind);
        if matches!(
            kind,
            Kind::Package
                | Kind::Alias
                | Kind::Definition
                | Kind::Enumeration
                | Kind::ForeignDefinition
        ) {
            return Ok(());
        }
        if self.report_deferred(&element.faults) {
            return Err(Reported);
        }
        let is_feature =
            |name: &str| by_name.contains_key(name) || LIBRARY_FEATURES.contains(&name);
        let redefined = element.redefines.as_ref().map_or(name, |old| &old.text);
        if matches!(kind, Kind::Attribute | Kind::Plain)
            && !is_feature(redefined)
            && self.add_setting(members, id, layer)?
        {
            return Ok(());
        }
        let existing = by_name.get(name).map(|&index| &mut members.features[index]);
        match (&element.redefines, existing) {
            (Some(old), _) if old.text != name => {
                let message = format!("renaming `{old}` in a redefinition is not supported");
                return Err(self.error(
                    element.span,
                    message,
                    format!("write `:>> {old}` with no new name"),
                ));
            }
            (Some(_), Some(feature))
                if layer.overrides(feature.layer)
                    && (kind == feature.kind || kind == Kind::Plain) =>
            {
                feature.redefined.push(std::mem::replace(&mut feature.id, id));
                feature.layer = layer;
                return Ok(());
            }
            (_, Some(feature)) => {
                let fault = Fault::new(
                    element.name_span(),
                    format!("`{name}` is declared twice"),
                    "rename one, or redefine an inherited one with `:>>`",
                );
                return Err(
                    self.report(fault.and(tree[feature.id].name_span(), "first declared here"))
                );
            }
            (Some(_), None) if LIBRARY_FEATURES.contains(&name) => {}
            (Some(old), None) => {
                let known = by_name.keys().copied().chain(LIBRARY_FEATURES);
                return Err(self.unknown(
                    "inherited feature",
                    old,
                    known,
                    "to declare a new one, remove `:>>`",
                ));
            }
            (None, None) => {}
        }
        if !name.is_empty() {
            by_name.insert(name, members.features.len());
        }
        members.features.push(Feature { name, kind, id, redefined: Vec::new(), layer });
        Ok(())
    }

    pub(super) fn refuse_blocks(&mut self, members: &Members<'a>) {
        for (_, block) in &members.blocks {
            self.report(gumbo::misplaced(block.head, &members.class.to_string()));
        }
    }

    /// Refuses a feature that its owner cannot have, unless it is an attribute that only annotates.
    pub(super) fn refuse_stray(&mut self, owner: Class, feature: &Feature<'a>) {
        let element = &self.tree[feature.id];
        if feature.kind == Kind::Attribute {
            self.annotation(owner, feature);
        } else {
            let help = "systems hold systems, processes and processors; a process holds one thread; \
                        each has ports, and only systems and processes have connections";
            self.error(element.span, format!("{} cannot have this member", owner), help);
        }
    }
}
