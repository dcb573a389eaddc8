//! Specifiers and declarators, as types.

use std::rc::Rc;

use lang_c::ast::*;
use lang_c::span::{Node, Span};

use super::{Lowerer, Name, Result, Scope};
use crate::types::{Scalar, Type};

/// Attributes that change nothing that a run can see.
const HARMLESS: &str = "always_inline cold deprecated fallthrough format hot noinline nothrow \
    unused used warn_unused_result";
/// Attributes that make code run, or one name mean another, even if nothing uses the declaration.
/// So the declaration itself is refused.
const ALWAYS_REFUSED: [&str; 6] =
    ["alias", "constructor", "destructor", "ifunc", "section", "weakref"];

/// What a declaration says before its declarators.
#[derive(Default)]
pub struct Specifiers<'a> {
    pub storage: Option<&'a StorageClassSpecifier>,
    words: Vec<&'a Node<TypeSpecifier>>,
    qualifiers: Vec<&'a TypeQualifier>,
    /// What is not supported about the thing that is declared.
    pub flaw: Option<Rc<str>>,
}

pub struct Declared<'a> {
    pub name: Option<&'a str>,
    pub ty: Type,
    pub is_const: bool,
    pub flaw: Option<Rc<str>>,
    /// The last list of parameters, which is the function's own.
    pub parameters: Vec<Declared<'a>>,
    /// Whether a pointer in it is `restrict`.
    pub is_restricted: bool,
}

fn qualified(ty: Type, qualifiers: &[&TypeQualifier]) -> Type {
    match qualifiers {
        _ if qualifiers.contains(&&TypeQualifier::Volatile) => {
            Type::Unsupported("`volatile`".into())
        }
        _ if qualifiers.contains(&&TypeQualifier::Atomic) => Type::Unsupported("`_Atomic`".into()),
        _ => ty,
    }
}

impl Declared<'_> {
    /// The type, for anything but a function or its parameter.
    pub fn object_type(&self) -> Type {
        let flaw = self.flaw.clone().or(self.is_restricted.then(|| "`restrict`".into()));
        flaw.map_or(self.ty.clone(), Type::Unsupported)
    }
}

impl Lowerer<'_> {
    fn flaw(&self, extensions: &[Node<Extension>]) -> Result<Option<Rc<str>>> {
        let mut flaw = None;
        for extension in extensions {
            let Extension::Attribute(attribute) = &extension.node else {
                return self.place(extension.span).unsupported("an assembler name");
            };
            let name = attribute.name.node.trim_matches('_');
            let what = format!("the attribute `{name}`");
            if ALWAYS_REFUSED.contains(&name) {
                return self.place(extension.span).unsupported(what);
            } else if !HARMLESS.split_whitespace().any(|it| it == name) {
                flaw = Some(what.into());
            }
        }
        Ok(flaw)
    }

    pub(super) fn specifiers<'a>(
        &self,
        all: &'a [Node<DeclarationSpecifier>],
    ) -> Result<Specifiers<'a>> {
        let mut found = Specifiers::default();
        for specifier in all {
            let flaw = match &specifier.node {
                DeclarationSpecifier::StorageClass(it)
                    if it.node == StorageClassSpecifier::ThreadLocal =>
                {
                    Some("`_Thread_local`".into())
                }
                DeclarationSpecifier::Function(it) if it.node == FunctionSpecifier::Noreturn => {
                    Some("`_Noreturn`".into())
                }
                DeclarationSpecifier::Alignment(_) => Some("`_Alignas`".into()),
                DeclarationSpecifier::Extension(extensions) => self.flaw(extensions)?,
                other => {
                    match other {
                        DeclarationSpecifier::StorageClass(it) => found.storage = Some(&it.node),
                        DeclarationSpecifier::TypeSpecifier(it) => found.words.push(it),
                        DeclarationSpecifier::TypeQualifier(it) => found.qualifiers.push(&it.node),
                        _ => {}
                    }
                    None
                }
            };
            found.flaw = found.flaw.or(flaw);
        }
        Ok(found)
    }

    pub(super) fn member_specifiers<'a>(
        &self,
        all: &'a [Node<SpecifierQualifier>],
    ) -> Result<Specifiers<'a>> {
        let mut found = Specifiers::default();
        for specifier in all {
            match &specifier.node {
                SpecifierQualifier::TypeSpecifier(it) => found.words.push(it),
                SpecifierQualifier::TypeQualifier(it) => found.qualifiers.push(&it.node),
                SpecifierQualifier::Extension(it) => found.flaw = found.flaw.or(self.flaw(it)?),
            }
        }
        Ok(found)
    }

    /// The type that specifiers name. This defines their structs and enums.
    pub(super) fn base(&mut self, specifiers: &Specifiers<'_>) -> Result<Type> {
        let has = |word| specifiers.words.iter().any(|it| it.node == word);
        let mut ty = None;
        for word in &specifiers.words {
            use TypeSpecifier::*;
            let found = match &word.node {
                Char | Short | Int | Long | Signed | Unsigned => continue,
                Void => Type::Void,
                Bool => Type::Number(Scalar::Bool),
                Float | Double | Complex | TS18661Float(_) => {
                    Type::Unsupported("floating point".into())
                }
                Atomic(_) => Type::Unsupported("`_Atomic`".into()),
                // Its operand may have effects, if it has the type of an array.
                TypeOf(_) if self.current.is_some() => {
                    return self.place(word.span).unsupported("`typeof`");
                }
                TypeOf(_) => Type::Unsupported("`typeof`".into()),
                Struct(it) => self.record(it, specifiers.flaw.clone())?,
                Enum(it) => self.enumeration(&it.node, specifiers.flaw.clone()),
                TypedefName(name) => match self.lookup(&name.node.name) {
                    Some(Name::Type(ty, _)) => ty.clone(),
                    _ => Type::Unsupported(format!("the type `{}`", name.node.name).into()),
                },
            };
            ty = Some(found);
        }
        let sizes =
            [(TypeSpecifier::Char, 8), (TypeSpecifier::Short, 16), (TypeSpecifier::Long, 64)];
        let bits = sizes.into_iter().find(|it| has(it.0.clone())).map_or(32, |it| it.1);
        let signed = has(TypeSpecifier::Signed) || bits > 8 && !has(TypeSpecifier::Unsigned);
        let longs = specifiers.words.iter().filter(|it| it.node == TypeSpecifier::Long).count();
        let integer = if longs == 2 { Type::LongLong } else { Type::Number };
        Ok(qualified(ty.unwrap_or(integer(Scalar::Int { signed, bits })), &specifiers.qualifiers))
    }

    pub(super) fn declared<'a>(
        &mut self,
        specifiers: &Specifiers<'_>,
        base: &Type,
        mut declarator: Option<&'a Node<Declarator>>,
    ) -> Result<Declared<'a>> {
        let names_const = |word: &&Node<TypeSpecifier>| {
            matches!(&word.node, TypeSpecifier::TypedefName(name)
                if matches!(self.lookup(&name.node.name), Some(Name::Type(_, true))))
        };
        let mut it = Declared {
            name: None,
            ty: base.clone(),
            is_const: specifiers.qualifiers.contains(&&TypeQualifier::Const)
                || specifiers.words.iter().any(names_const),
            flaw: specifiers.flaw.clone(),
            parameters: Vec::new(),
            is_restricted: specifiers.qualifiers.contains(&&TypeQualifier::Restrict),
        };
        while let Some(Node { node, .. }) = declarator.take() {
            it.flaw = it.flaw.or(self.flaw(&node.extensions)?);
            let is_prefix = |it: &&Node<_>| matches!(it.node, DerivedDeclarator::Pointer(_));
            let (prefixes, suffixes): (Vec<_>, Vec<_>) = node.derived.iter().partition(is_prefix);
            for derived in prefixes.into_iter().chain(suffixes.into_iter().rev()) {
                self.derive(&mut it, &derived.node)?;
            }
            match &node.kind.node {
                DeclaratorKind::Abstract => {}
                DeclaratorKind::Identifier(name) => it.name = Some(&name.node.name),
                DeclaratorKind::Declarator(inner) => declarator = Some(inner),
            }
        }
        Ok(it)
    }

    fn derive<'a>(&mut self, it: &mut Declared<'a>, derived: &'a DerivedDeclarator) -> Result<()> {
        let inner = Rc::new(it.ty.clone());
        it.ty = match derived {
            DerivedDeclarator::Pointer(all) | DerivedDeclarator::Block(all) => {
                let mut qualifiers = Vec::new();
                for qualifier in all {
                    match &qualifier.node {
                        PointerQualifier::TypeQualifier(one) => qualifiers.push(&one.node),
                        PointerQualifier::Extension(list) => {
                            it.flaw = self.flaw(list)?.or(it.flaw.take())
                        }
                    }
                }
                it.is_const = qualifiers.contains(&&TypeQualifier::Const);
                it.is_restricted |= qualifiers.contains(&&TypeQualifier::Restrict);
                match *inner {
                    Type::Function(..) => Type::Unsupported("a pointer to a function".into()),
                    _ => qualified(Type::Pointer(inner), &qualifiers),
                }
            }
            DerivedDeclarator::Array(array) => {
                it.is_restricted |=
                    array.node.qualifiers.iter().any(|it| it.node == TypeQualifier::Restrict);
                let length = match &array.node.size {
                    ArraySize::Unknown => Some(None),
                    ArraySize::VariableExpression(expr) => {
                        self.constant(expr).ok().and_then(|it| it.try_into().ok()).map(Some)
                    }
                    _ => None,
                };
                // The length is evaluated, even if nothing of this type is ever used.
                let what = "an array whose length is `static` or no constant";
                match length {
                    Some(length) => Type::Array(inner, length),
                    None if self.current.is_some() => {
                        return self.place(array.span).unsupported(what);
                    }
                    None => Type::Unsupported(it.flaw.insert(what.into()).clone()),
                }
            }
            DerivedDeclarator::KRFunction(_) => {
                it.parameters.clear();
                Type::Function(inner, None)
            }
            DerivedDeclarator::Function(function) => {
                self.scopes.push(Scope::default());
                let parameters = function.node.parameters.iter().map(|it| self.parameter(&it.node));
                let parameters = parameters.collect::<Result<_>>();
                if self.has_own_types() {
                    it.flaw = Some("a type that is first declared among parameters".into());
                }
                self.scopes.pop();
                it.parameters = parameters?;
                it.parameters.retain(|parameter| parameter.ty != Type::Void);
                let types = it.parameters.iter().map(|parameter| parameter.ty.clone());
                let is_fixed = function.node.ellipsis == Ellipsis::None;
                it.flaw = it.flaw.take().or((!is_fixed).then(|| "a variadic function".into()));
                Type::Function(inner, is_fixed.then(|| types.collect()))
            }
        };
        Ok(())
    }

    fn parameter<'a>(&mut self, parameter: &'a ParameterDeclaration) -> Result<Declared<'a>> {
        let specifiers = self.specifiers(&parameter.specifiers)?;
        let base = self.base(&specifiers)?;
        let mut it = self.declared(&specifiers, &base, parameter.declarator.as_ref())?;
        // The `const` of an array is that of its elements, and not of the pointer that it becomes.
        it.is_const &= !matches!(it.ty, Type::Array(..));
        it.ty = match (it.ty, it.flaw.clone().or(self.flaw(&parameter.extensions)?)) {
            (_, Some(flaw)) => Type::Unsupported(flaw),
            (Type::Array(element, _), _) => Type::Pointer(element),
            (ty, _) => ty,
        };
        it.name.into_iter().for_each(|name| self.bind(name, Name::Parameter));
        Ok(it)
    }

    pub(super) fn type_name(&mut self, name: &Node<TypeName>) -> Result<Type> {
        let specifiers = self.member_specifiers(&name.node.specifiers)?;
        let base = self.base(&specifiers)?;
        Ok(self.declared(&specifiers, &base, name.node.declarator.as_ref())?.object_type())
    }

    /// What a value of the type is made of, if it is a scalar.
    pub(super) fn scalar(&self, ty: &Type, span: Span) -> Result<Scalar> {
        let place = self.place(span);
        self.size(ty, &place)?;
        ty.scalar().map_or_else(|| place.unsupported("this use of a struct"), Ok)
    }
}
