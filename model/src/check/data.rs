//! Data types.

use std::collections::HashMap;

use super::layout::Layout;
use super::lookup::Definition;
use super::members::{Feature, Members};
use super::{Checked, Checker, Reported, all};
use crate::error::Fault;
use crate::gumbo::{self, Block};
use crate::library::Class;
use crate::limits::{MAX_ARRAY_LENGTH, MAX_NESTING, MAX_TYPE_BYTES};
use crate::source::{NamePath, Span};
use crate::sysml::{Id, Kind};
use crate::{DataType, Field, Shape, Type, TypeId};

/// The ways to declare a field, in the order in which HAMR lays them out.
const FIELD_KINDS: [Kind; 3] = [Kind::Plain, Kind::Part, Kind::Attribute];

/// The checker's knowledge of data types.
#[derive(Default)]
pub(super) struct Types<'a> {
    /// The type that each definition was checked to be. The key `None` stands for `String`.
    known: HashMap<Option<Id>, Checked<TypeId>>,
    /// One for each of the system's types.
    facts: Vec<TypeFacts>,
    by_generated_name: HashMap<String, TypeId>,
    /// The definitions whose fields are being checked.
    open: Vec<Id>,
    /// The invariants that are still to be checked. They wait until their type is complete, since
    /// they can call functions over that very type.
    pub unchecked: Vec<(TypeId, Vec<(Id, &'a Block)>)>,
}

struct TypeFacts {
    definition: Option<Id>,
    layout: Layout,
    /// The index of each field or member.
    indices: HashMap<String, usize>,
}

impl<'a> Checker<'a> {
    /// The type of a function's parameter or result.
    pub(super) fn any_type(&mut self, scope: Id, path: &'a NamePath) -> Checked<Type> {
        match self.definition(scope, path)? {
            Definition::Library(Class::Scalar(ty)) => Ok(ty),
            Definition::Library(Class::String) => {
                self.named_type(None, path.span()).map(Type::Data)
            }
            Definition::Model(id)
                if matches!(self.tree[id].kind, Kind::Definition | Kind::Enumeration) =>
            {
                self.named_type(Some(id), path.span()).map(Type::Data)
            }
            _ => Err(self.not_a_type(&path.last.text, path.span())),
        }
    }

    /// The type of a port, a field or a state variable.
    pub(super) fn stored_type(&mut self, scope: Id, path: &'a NamePath) -> Checked<Type> {
        match self.any_type(scope, path)? {
            Type::Integer => Err(self.error(
                path.span(),
                "an `Integer` has no size, so it cannot be stored",
                "use a type such as `Integer_32`",
            )),
            ty => Ok(ty),
        }
    }

    /// The type of a field, a payload or an array's element.
    pub(super) fn feature_type(&mut self, feature: &Feature<'a>) -> Checked<Type> {
        let tree = self.tree;
        let mut found = None;
        for id in feature.declarations() {
            self.refuse_body(id);
            if let Some(value) = &tree[id].value {
                self.error(
                    value.span,
                    "an initial value is not supported",
                    "remove it: data starts as zeros",
                );
            }
            let Some(path) = &tree[id].typing else { continue };
            if let Some(earlier) = found.replace((id, path)) {
                self.require_narrowing(feature, earlier, (id, path))?;
            }
        }
        let (id, path) = found.ok_or_else(|| {
            self.error(
                tree[feature.id].span,
                format!("`{}` has no type", feature.name),
                "give it one after a `:`",
            )
        })?;
        self.stored_type(id, path)
    }

    /// The index of a struct's field or an enumeration's member.
    pub(super) fn index_in(&self, id: TypeId, name: &str) -> Option<usize> {
        self.types.facts[id.0].indices.get(name).copied()
    }

    pub(super) fn type_name(&self, ty: Type) -> String {
        self.system.type_name(ty)
    }

    fn not_a_type(&mut self, name: &str, span: Span) -> Reported {
        let help = "use one of `Base_Types`, an `enum def`, \
                    or a `part def` that specializes `Data`, `Struct` or `Array`";
        self.error(span, format!("`{name}` is not a supported data type"), help)
    }

    pub(super) fn named_type(&mut self, definition: Option<Id>, user: Span) -> Checked<TypeId> {
        if let Some(&known) = self.types.known.get(&definition) {
            self.failed |= known.is_err();
            return known;
        }
        let outcome = match definition {
            None => {
                let shape =
                    Shape::Array { element: Type::Char, length: self.model.options.string_length };
                self.add_type(None, "Base_Types".into(), "String".into(), shape, user)
            }
            Some(id) if self.types.open.contains(&id) => {
                let message = format!("`{}` contains itself", self.tree[id].name());
                return Err(self.error(
                    user,
                    message,
                    "a type must have a fixed size: remove the cycle",
                ));
            }
            Some(_) if self.types.open.len() == MAX_NESTING => {
                return Err(self.nested_too_deeply(user));
            }
            Some(id) => {
                self.types.open.push(id);
                let outcome = self.define_type(id);
                self.types.open.pop();
                outcome
            }
        };
        self.types.known.insert(definition, outcome);
        outcome
    }

    fn nested_too_deeply(&mut self, span: Span) -> Reported {
        self.report(Fault::limit(
            span,
            "data types are nested too deeply",
            MAX_NESTING,
            "flatten them",
        ))
    }

    fn define_type(&mut self, id: Id) -> Checked<TypeId> {
        let element = &self.tree[id];
        let span = element.name_span();
        let (shape, blocks, data_size) = if element.kind == Kind::Enumeration {
            (self.enumeration(id)?, Vec::new(), None)
        } else {
            let members = self.members_of_definition(id)?;
            let shape = match members.class {
                Class::Struct => self.structure(&members, id)?,
                Class::Array => self.array(&members, id)?,
                _ => return Err(self.not_a_type(element.name(), span)),
            };
            if members.incomplete {
                return Err(Reported);
            }
            let data_size = self.bytes(&members, "Data_Size")?;
            (shape, members.blocks, data_size)
        };
        let package = self.package_name(element.parent.unwrap_or(Id::TOP), span);
        let name = self.identifier(element.name(), span);
        let ty = self.add_type(Some(id), package, name, shape, span)?;
        self.types.unchecked.push((ty, blocks));
        let bytes = self.system[ty].bytes;
        if let Some((given, span)) = data_size.filter(|&(given, _)| given != bytes as u64) {
            let name = element.name();
            self.error(
                span,
                format!("the `Data_Size` is {given} bytes, but `{name}` takes {bytes}"),
                format!(
                    "write `{bytes} [byte]`, which is its size in C with padding, or remove it"
                ),
            );
        }
        Ok(ty)
    }

    fn enumeration(&mut self, id: Id) -> Checked<Shape> {
        let tree = self.tree;
        let element = &tree[id];
        let refused = self.report_deferred(&element.faults);
        for block in &element.blocks {
            self.report(gumbo::misplaced(block.head, "an enumeration"));
        }
        if element.members.is_empty() && !refused {
            return Err(self.error(
                element.name_span(),
                format!("`{}` has no members", element.name()),
                "add at least one",
            ));
        }
        self.require_distinct(
            "member",
            element.members.iter().filter_map(|&member| tree[member].name.as_ref()),
        );
        let names = element.members.iter().map(|&id| {
            let member = &tree[id];
            self.report_deferred(&member.faults);
            self.refuse_body(id);
            if member.kind != Kind::Plain || member.value.is_some() || member.typing.is_some() {
                self.error(
                    member.span,
                    "an enumeration's member can only be a name",
                    "members count from 0, in their order",
                );
            }
            self.identifier(member.name(), member.name_span())
        });
        Ok(Shape::Enum(names.collect()))
    }

    fn structure(&mut self, members: &Members<'a>, id: Id) -> Checked<Shape> {
        let tree = self.tree;
        if members.features.is_empty() && !members.incomplete {
            let help = "add a field, or use one of `Base_Types`";
            return Err(self.error(
                tree[id].name_span(),
                format!("`{}` has no fields", tree[id].name()),
                help,
            ));
        }
        let fields = self.in_field_order(members, id).into_iter().map(|feature| {
            let element = &tree[feature.id];
            if !FIELD_KINDS.contains(&feature.kind) {
                return Err(self.error(
                    element.span,
                    "a data type cannot have this member",
                    "declare a field with `part` or `attribute`",
                ));
            }
            Ok(Field {
                name: self.identifier(feature.name, element.name_span()),
                ty: self.feature_type(feature)?,
            })
        });
        all(fields).map(Shape::Struct)
    }

    /// A struct's features in the order of HAMR's layout, with a warning if that moves any.
    fn in_field_order<'m>(&mut self, members: &'m Members<'a>, id: Id) -> Vec<&'m Feature<'a>> {
        let mut fields = Vec::from_iter(&members.features);
        fields.sort_by_key(|field| FIELD_KINDS.iter().position(|&kind| kind == field.kind));
        let moved = fields.iter().zip(&members.features).find(|(now, was)| now.id != was.id);
        if let Some((moved, _)) = moved {
            let message = format!(
                "HAMR lays out `{}` as `{}`: fields with no keyword, then parts, then attributes. \
                 Declare them in that order",
                self.tree[id].name(),
                Vec::from_iter(fields.iter().map(|field| field.name)).join("`, `")
            );
            self.warn(self.tree[moved.id].span, message);
        }
        fields
    }

    fn array(&mut self, members: &Members<'a>, id: Id) -> Checked<Shape> {
        self.require_literal(members, "Array_Size_Kind", "Fixed");
        let mut element = None;
        for feature in &members.features {
            match feature.name {
                "Base_Type" => element = Some(self.feature_type(feature)),
                _ => self.refuse_stray(members.class, feature),
            }
        }
        let dimensions = self.integer_property(members, "Dimensions");
        let length =
            self.required(dimensions, members, id, "Dimensions = 8").and_then(|(length, span)| {
                match usize::try_from(length) {
                    Ok(0) => Err(self.error(
                        span,
                        "an array cannot be empty",
                        "give it at least one element",
                    )),
                    Ok(length @ ..=MAX_ARRAY_LENGTH) => Ok(length),
                    _ => Err(self.report(Fault::limit(
                        span,
                        "the array has too many elements",
                        MAX_ARRAY_LENGTH,
                        "make it shorter",
                    ))),
                }
            });
        let element = match element {
            Some(element) => element?,
            None if members.incomplete => return Err(Reported),
            None => {
                let message = format!("`{}` has no `Base_Type`", self.tree[id].name());
                return Err(self.error(
                    self.tree[id].name_span(),
                    message,
                    "add, for example, `part :>> Base_Type : Unsigned_8;`",
                ));
            }
        };
        Ok(Shape::Array { element, length: length? })
    }

    fn add_type(
        &mut self,
        definition: Option<Id>,
        package: String,
        name: String,
        shape: Shape,
        span: Span,
    ) -> Checked<TypeId> {
        let layout = Layout::of(&shape, |id| self.types.facts[id.0].layout);
        if layout.bytes > MAX_TYPE_BYTES {
            let what = format!("`{name}` takes {} bytes", layout.bytes);
            return Err(self.report(Fault::limit(span, &what, MAX_TYPE_BYTES, "make it smaller")));
        }
        if layout.depth > MAX_NESTING {
            return Err(self.nested_too_deeply(span));
        }
        let id = TypeId(self.system.types.len());
        let generated = format!("{package}_{name}");
        if let Some(&other) = self.types.by_generated_name.get(&generated) {
            let message = format!(
                "this type and `{}` are both `{generated}` in generated code",
                self.type_name(Type::Data(other))
            );
            return Err(self.error(span, message, "rename one of them"));
        }
        self.types.by_generated_name.insert(generated, id);
        let indices = match &shape {
            Shape::Enum(members) => members.iter().cloned().zip(0..).collect(),
            Shape::Struct(fields) => {
                fields.iter().map(|field| field.name.clone()).zip(0..).collect()
            }
            Shape::Array { .. } => HashMap::new(),
        };
        self.types.facts.push(TypeFacts { definition, layout, indices });
        let location = definition.map(|id| self.locate(self.tree[id].span));
        let (bytes, invariants) = (layout.bytes, Vec::new());
        self.system.types.push(DataType { package, name, shape, bytes, invariants, location });
        Ok(id)
    }

    /// Adds the types that only threads' code may use. They are outside the root, so one that
    /// does not check is left out, with no error.
    pub(super) fn unused_types(&mut self) {
        let tree = self.tree;
        for (id, element) in tree.iter() {
            let is_data = |base| {
                matches!(
                    self.class_of(element.parent.unwrap_or(id), base),
                    Ok(Some(Class::Struct | Class::Array))
                )
            };
            if element.kind != Kind::Enumeration && !element.bases.iter().any(is_data) {
                continue;
            }
            let (types, functions) = (self.system.types.len(), self.system.functions.len());
            self.failed = false;
            let outcome = self.named_type(Some(id), element.span);
            self.invariants();
            if outcome.is_err() || self.failed {
                self.system.functions.truncate(functions);
                for (ty, facts) in
                    self.system.types.drain(types..).zip(self.types.facts.drain(types..))
                {
                    self.types.known.remove(&facts.definition);
                    self.types.by_generated_name.remove(&format!("{}_{}", ty.package, ty.name));
                }
                self.types.known.insert(Some(id), Err(Reported));
            }
        }
    }
}
