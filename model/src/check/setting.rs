//! Which attributes set which properties.
//!
//! HAMR knows a property by its attribute's type. It puts a usage's attributes beside those of the
//! definition, where SysML would override them, and it reads a property with two values as unset.

use hyperstep_text::nearest;

use super::members::{Feature, Layer, Members};
use super::{Checked, Checker};
use crate::error::Fault;
use crate::library::{
    self, Class, INERT_PROPERTIES, PROPERTIES, TYPED_PROPERTIES, UNSUPPORTED_PROPERTIES,
};
use crate::names::Namespace;
use crate::source::{Name, NamePath};
use crate::sysml::{Id, Kind};

/// What an attribute stands for when its type keeps HAMR from reading it.
const UNREAD: &str = "";

/// One attribute that stands for a property.
#[derive(Clone, Copy)]
pub(super) struct Setting {
    pub id: Id,
    layer: Layer,
}

impl Members<'_> {
    pub fn settings(&self, property: &str) -> &[Setting] {
        self.properties.get(property).map_or(&[], Vec::as_slice)
    }
}

/// Says why two settings of a property leave it unset.
pub(super) fn read_as_unset(property: &str, first: Setting, second: Setting) -> String {
    let twice = match first.layer.is_usage() == second.layer.is_usage() {
        true => "two attributes have its type",
        false => "it is set on both a definition and its usage",
    };
    format!("HAMR reads `{property}` as unset, since {twice}")
}

fn owner_names(classes: &[Class]) -> String {
    Vec::from_iter(classes.iter().map(|class| class.name())).join("` or `")
}

impl<'a> Checker<'a> {
    /// Adds an attribute to the properties if it stands for one, and says whether it does.
    pub(super) fn add_setting(
        &mut self,
        members: &mut Members<'a>,
        id: Id,
        layer: Layer,
    ) -> Checked<bool> {
        let Some(property) = self.property_of(members, id)? else { return Ok(false) };
        self.refuse_body(id);
        let (tree, class) = (self.tree, members.class);
        let element = &tree[id];
        if let Some(classes) = library::owners(property)
            && !classes.contains(&class)
            && element.value.is_some()
        {
            let message = format!(
                "HAMR reads `{property}` only from the `{}`, so on {class} it has no effect",
                owner_names(classes)
            );
            self.warn(element.span, message);
        }
        let redefined = element.redefines.as_ref().map(|old| old.text.as_str());
        // A port's own `Queue_Size` stands, whatever redefines it.
        let is_overridden = |earlier: &Setting| {
            property != "Queue_Size"
                && redefined == Some(tree[earlier.id].name())
                && layer.overrides(earlier.layer)
                && layer.is_usage() == earlier.layer.is_usage()
        };
        members.properties.values_mut().for_each(|all| all.retain(|it| !is_overridden(it)));
        members.properties.entry(property).or_default().push(Setting { id, layer });
        Ok(true)
    }

    /// The property that an attribute has the type of, or else the one that it redefines.
    fn property_of(&mut self, members: &Members<'a>, id: Id) -> Checked<Option<&'a str>> {
        let tree = self.tree;
        let element = &tree[id];
        let by_type = element.typing.as_ref().and_then(|path| self.property_of_type(id, path));
        let Some(old) = &element.redefines else { return Ok(by_type) };
        let has_old =
            |settings: &[Setting]| settings.iter().any(|it| tree[it.id].name() == old.text);
        let earlier = TYPED_PROPERTIES.iter().find(|name| has_old(members.settings(name)));
        let redefined = match earlier {
            Some(property) => property,
            None => self.check_property_name(members.class, old).map(|()| old.text.as_str())?,
        };
        if element.typing.is_none() || !TYPED_PROPERTIES.contains(&redefined) {
            return Ok(by_type.or(Some(redefined)));
        }
        if by_type != Some(redefined) {
            self.warn_of_other_type(id, redefined);
        }
        Ok(Some(by_type.unwrap_or(UNREAD)))
    }

    fn property_of_type(&self, scope: Id, path: &'a NamePath) -> Option<&'static str> {
        match self.resolver.resolve(scope, path, Namespace::Types) {
            Ok(id) if self.tree[id].kind == Kind::Alias => {
                self.tree[id].typing.as_ref().and_then(library::property_of_type)
            }
            Ok(_) => None,
            Err(_) => library::property_of_type(path),
        }
    }

    fn warn_of_other_type(&mut self, id: Id, property: &str) {
        let message = format!(
            "HAMR knows a property by its type, so this does not set `{property}`. Write \
             `attribute :>> {property}` with no type"
        );
        self.warn(self.tree[id].span, message);
    }

    /// Checks the name after an `attribute :>>`. One that is far from every known name is taken to
    /// belong to another tool.
    fn check_property_name(&mut self, class: Class, written: &Name) -> Checked<()> {
        let name = written.text.as_str();
        let read = PROPERTIES.iter().map(|&(name, _)| name);
        let known = read.chain(UNSUPPORTED_PROPERTIES.iter().chain(INERT_PROPERTIES).copied());
        let (message, help) = match library::owners(name) {
            Some(classes) if classes.contains(&class) => return Ok(()),
            Some(classes) => (
                format!("{class} has no `{name}`"),
                format!("set it on the `{}`", owner_names(classes)),
            ),
            None if UNSUPPORTED_PROPERTIES.contains(&name) => (
                format!("the property `{name}` is not supported"),
                "remove it: a thread runs in its slot, and reads its queues oldest first"
                    .to_owned(),
            ),
            None => match nearest(name, known) {
                Some(near) if near != name => {
                    (format!("unknown property `{name}`"), format!("did you mean `{near}`?"))
                }
                _ => return Ok(()),
            },
        };
        Err(self.error(written.span, message, help))
    }

    /// Checks an attribute of the model's own, which nothing reads, on an `owner` of this class.
    pub(super) fn annotation(&mut self, owner: Class, feature: &Feature<'a>) {
        for id in feature.declarations() {
            self.refuse_body(id);
        }
        let (name, first) = (feature.name, &self.tree[feature.first_declaration()]);
        let hides_property = library::owners(name).is_some_and(|classes| classes.contains(&owner));
        let is_unsupported = UNSUPPORTED_PROPERTIES.contains(&name)
            && !matches!(owner, Class::System | Class::Process);
        if hides_property && first.typing.is_some() && TYPED_PROPERTIES.contains(&name) {
            self.warn_of_other_type(feature.id, name);
        } else if hides_property || is_unsupported {
            self.error(
                self.tree[feature.id].name_span(),
                format!("this declares a new `{name}`, and does not set the property"),
                format!("write `attribute :>> {name}`"),
            );
        }
    }

    /// The settings that have a value, without those that are only declared.
    pub(super) fn with_values(&self, settings: &[Setting]) -> Vec<Setting> {
        let sets = |setting: &Setting| {
            let element = &self.tree[setting.id];
            element.value.is_some() || element.redefines.is_some()
        };
        settings.iter().copied().filter(sets).collect()
    }

    /// The attribute that gives a property its value, if HAMR finds exactly one.
    pub(super) fn only_setting(
        &mut self,
        settings: &[Setting],
        property: &str,
    ) -> Checked<Option<Id>> {
        let tree = self.tree;
        let (first, second) = match self.with_values(settings)[..] {
            [] => return Ok(None),
            [only] => return Ok(Some(only.id)),
            [first, second, ..] => (first, second),
        };
        let (here, there) = (tree[second.id].span, tree[first.id].span);
        if tree[first.id].name() == tree[second.id].name()
            && first.layer.is_usage() == second.layer.is_usage()
        {
            let help = "remove one, or override both in the definition that inherits them";
            let fault = Fault::new(here, format!("`{property}` is set twice"), help);
            return Err(self.report(fault.and(there, "also set here")));
        }
        let other = self.locate(there);
        let file = other.file.file_name().unwrap_or_default().display();
        let why = read_as_unset(property, first, second);
        self.warn(here, format!("{why}. Remove this one, or the one at {file}:{}", other.line));
        Ok(None)
    }
}
