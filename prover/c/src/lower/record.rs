//! Structs and enums, and their tags.

use std::rc::Rc;

use lang_c::ast::{
    EnumType, StructDeclaration, StructKind, StructType, TranslationUnit, TypeName, TypeSpecifier,
};
use lang_c::span::{Node, Span};
use lang_c::visit::{self, Visit};

use super::{Lowerer, Name, Result};
use crate::types::{INT, Members, Record, Type, UNSIGNED};

/// Finds a tag or an enum that is defined in the name of a type, as in a cast or after `sizeof`.
#[derive(Default)]
struct NestedTypeFinder {
    depth: usize,
    found: Option<Span>,
}

impl<'a> Visit<'a> for NestedTypeFinder {
    fn visit_type_name(&mut self, name: &'a TypeName, span: &'a Span) {
        self.depth += 1;
        visit::visit_type_name(self, name, span);
        self.depth -= 1;
    }

    fn visit_type_specifier(&mut self, specifier: &'a TypeSpecifier, span: &'a Span) {
        let defines = match specifier {
            TypeSpecifier::Enum(it) => !it.node.enumerators.is_empty(),
            TypeSpecifier::Struct(it) => {
                it.node.identifier.is_some() && it.node.declarations.is_some()
            }
            _ => false,
        };
        self.found = self.found.or((defines && self.depth > 0).then_some(*span));
        visit::visit_type_specifier(self, specifier, span);
    }
}

impl Lowerer<'_> {
    /// Refuses a type that is defined in an expression. Its name could hide another from a place
    /// that is never lowered, such as `_Static_assert`.
    pub(super) fn refuse_nested_types(&self, unit: &TranslationUnit) -> Result<()> {
        let mut finder = NestedTypeFinder::default();
        finder.visit_translation_unit(unit);
        let refuse = |span| self.place(span).unsupported("a type that is defined in an expression");
        finder.found.map_or(Ok(()), refuse)
    }

    fn tag(&self, name: &str) -> Option<Type> {
        self.scopes.iter().rev().find_map(|scope| scope.tags.get(name)).cloned()
    }

    /// Whether the innermost scope has declared a tag, or a member of an enum.
    pub(super) fn has_own_types(&self) -> bool {
        let (own, outer) = self.scopes.split_last().expect("the file's never ends");
        let is_outer = |tag, ty| outer.iter().any(|scope| scope.tags.get(tag) == Some(ty));
        own.tags.iter().any(|(tag, ty)| !is_outer(tag, ty))
            || own.names.values().any(|it| matches!(it, Name::Constant(_) | Name::Unsupported(_)))
    }

    pub(super) fn tagged_or_named(&self, name: &str) -> Option<Type> {
        self.tag(name).or(match self.lookup(name) {
            Some(Name::Type(ty, _)) => Some(ty.clone()),
            _ => None,
        })
    }

    pub(super) fn enumeration(&mut self, it: &EnumType, mut flaw: Option<Rc<str>>) -> Type {
        let tag = it.identifier.as_ref().map(|it| &it.node.name);
        if it.enumerators.is_empty() {
            let known = tag.and_then(|tag| self.tag(tag));
            return known.unwrap_or(Type::Unsupported("an enum with no members".into()));
        }
        let (mut next, mut scalar) = (Some(0), UNSIGNED);
        for enumerator in &it.enumerators {
            if let Some(expr) = &enumerator.node.expression {
                next = self.constant(expr).ok();
            }
            let meaning = match next.filter(|&it| i32::try_from(it).is_ok()) {
                Some(value) => Name::Constant(value),
                None => {
                    Name::Unsupported(flaw.insert("an enum member that is no `int`".into()).clone())
                }
            };
            self.bind(&enumerator.node.identifier.node.name, meaning);
            scalar = if next < Some(0) { INT } else { scalar };
            next = next.map(|value| value + 1);
        }
        let first = it.enumerators[0].node.identifier.node.name.as_str();
        let ty = flaw.map_or(Type::Enum(scalar, first.into()), Type::Unsupported);
        self.scope().tags.extend(tag.map(|tag| (tag.clone(), ty.clone())));
        ty
    }

    fn new_record(&mut self, name: &str) -> usize {
        let members = Err(format!("`struct {name}`, which is not defined,").into());
        self.program.records.0.push(Record {
            name: name.to_owned().leak(),
            members,
            constants: Vec::new(),
            is_ambiguous: false,
        });
        self.program.records.0.len() - 1
    }

    pub(super) fn record(&mut self, it: &Node<StructType>, flaw: Option<Rc<str>>) -> Result<Type> {
        if it.node.kind.node == StructKind::Union {
            // It may define other types.
            _ = self.members(it.node.declarations.as_deref().unwrap_or_default())?;
            return Ok(Type::Unsupported("a union".into()));
        }
        let tag = it.node.identifier.as_ref().map(|it| it.node.name.as_str());
        let record = tag.map(|tag| {
            let known = match it.node.declarations {
                Some(_) => self.scope().tags.get(tag).cloned(),
                None => self.tag(tag),
            };
            let record = match (known, self.linker.records.get(tag)) {
                (Some(Type::Struct(record)), _) => record,
                (_, Some(&shared)) if self.scopes.len() == 1 => shared,
                _ => self.new_record(tag),
            };
            if self.scopes.len() == 1 {
                self.linker.records.insert(tag.to_owned(), record);
            }
            self.scope().tags.insert(tag.to_owned(), Type::Struct(record));
            record
        });
        let Some(declarations) = &it.node.declarations else {
            let unread = || self.place(it.span).unsupported("an attribute after `struct`");
            return record.map_or_else(unread, |record| Ok(Type::Struct(record)));
        };
        let (members, constants) = self.members(declarations)?;
        let members = members.and_then(|members| flaw.map_or(Ok(members), Err));
        // One header gives each translation unit its own copy of a struct with no tag.
        let records = &self.program.records.0;
        let is_same = |it: &Record| it.members == members && it.constants == constants;
        let twin = records.iter().position(|it| it.members.is_ok() && is_same(it));
        let twin = twin.filter(|twin| !self.linker.records.values().any(|it| it == twin));
        let record = record.or(twin).unwrap_or_else(|| self.new_record(""));
        let known = &mut self.program.records.0[record];
        if known.members.is_ok() && !is_same(known) {
            let what = format!("a second definition of `struct {}`", tag.unwrap_or_default());
            return self.place(it.span).unsupported(what);
        }
        (known.members, known.constants) = (members, constants);
        known.is_ambiguous |= !self.defined.insert(record);
        Ok(Type::Struct(record))
    }

    /// A struct's members, and the positions of those that are `const`.
    fn members(
        &mut self,
        declarations: &[Node<StructDeclaration>],
    ) -> Result<(Members, Vec<usize>)> {
        let (mut members, mut constants, mut flaw) = (Vec::new(), Vec::new(), None);
        for declaration in declarations {
            let StructDeclaration::Field(field) = &declaration.node else { continue };
            let specifiers = self.member_specifiers(&field.node.specifiers)?;
            let base = self.base(&specifiers)?;
            if field.node.declarators.is_empty() {
                flaw = Some("a member with no name");
            }
            for member in &field.node.declarators {
                let declared =
                    self.declared(&specifiers, &base, member.node.declarator.as_ref())?;
                constants.extend(declared.is_const.then_some(members.len()));
                match declared.name.filter(|_| member.node.bit_width.is_none()) {
                    Some(name) => members.push((&*name.to_owned().leak(), declared.object_type())),
                    None => flaw = Some("a bit-field"),
                }
            }
        }
        let flaw = flaw.or(members.is_empty().then_some("an empty struct"));
        Ok((flaw.map_or(Ok(members), |what| Err(what.into())), constants))
    }
}
