//! Declarations of types, variables and functions, and their linkage.

use lang_c::ast::{self, Declaration, FunctionDefinition, Initializer, StorageClassSpecifier};
use lang_c::span::{Node, Span};

use super::types::Declared;
use super::{Current, Lowerer, Name, Result};
use crate::effects::Effects;
use crate::program::{Body, Function, FunctionId, Static, Stmt, VariableId};
use crate::source::{Cause, Place};
use crate::types::Type;

type Storage<'a> = Option<&'a StorageClassSpecifier>;

impl Lowerer<'_> {
    pub(super) fn declaration(&mut self, declaration: &Node<Declaration>) -> Result<()> {
        let specifiers = self.specifiers(&declaration.node.specifiers)?;
        let (base, storage) = (self.base(&specifiers)?, specifiers.storage);
        for Node { node, span } in &declaration.node.declarators {
            let declared = self.declared(&specifiers, &base, Some(&node.declarator))?;
            let (name, initializer) =
                (declared.name.unwrap_or_default(), node.initializer.as_ref());
            if storage == Some(&StorageClassSpecifier::Typedef) {
                if let Type::Struct(record) = declared.ty
                    && let record = &mut self.program.records.0[record]
                    && record.name.is_empty()
                {
                    record.name = name.to_owned().leak();
                }
                self.bind(name, Name::Type(declared.object_type(), declared.is_const));
            } else if matches!(declared.ty, Type::Function(..)) {
                let id = self.function(&declared, storage, self.place(*span))?;
                if declaration.node.declarators.len() == 1 {
                    self.contract(id, &declared, declaration.span.start..declaration.span.end)?;
                }
            } else if self.current.is_none()
                || matches!(
                    storage,
                    Some(StorageClassSpecifier::Static | StorageClassSpecifier::Extern)
                )
            {
                self.lasting(&declared, storage, initializer, *span)?;
            } else {
                let id = self.variable(Some(name), declared.object_type());
                self.bind(name, Name::Variable(id));
                self.locals.push(id);
                self.out.push(Stmt::Declare(id));
                let at = self.at(*span);
                if let Some(initializer) = initializer {
                    self.with_temporaries(&at.place, |this| {
                        this.initialize(id, &initializer.node, &at)
                    })?;
                }
                self.size(&self.program[id].ty, &at.place)?;
                self.out.extend(declared.is_const.then_some(Stmt::MakeConst(id)));
            }
        }
        Ok(())
    }

    /// A variable that lasts for the whole run, and has no definition yet.
    pub(super) fn new_static(
        &mut self,
        name: Option<&str>,
        ty: Type,
        is_const: bool,
    ) -> VariableId {
        let id = self.variable(name, ty);
        let address = crate::heap::address_of(&self.program[id]);
        self.program.variables[id.0].storage =
            Some(Static { address, is_const, initializer: None });
        id
    }

    /// Gives a static variable the initializer that `lower` makes.
    pub(super) fn define_static(
        &mut self,
        id: VariableId,
        place: &Place,
        lower: impl FnOnce(&mut Self) -> Result<()>,
    ) {
        let current = self.current.take();
        let stores = self.capture(|this| {
            this.with_temporaries(place, lower)?;
            // GCC folds a `const` variable here, but initializers are run in no particular order.
            let is_lasting = |it: VariableId| this.program[it].storage.is_some();
            if Effects::of(&this.out).reads.iter().any(|it| it.is_none_or(is_lasting)) {
                return place.unsupported("a static's initializer that reads a variable");
            }
            this.size(&this.program[id].ty, place)
        });
        self.current = current;
        let storage = self.program.variables[id.0].storage.as_mut().expect("it is static");
        storage.initializer = Some(stores.map(|it| it.1));
    }

    fn lasting(
        &mut self,
        declared: &Declared<'_>,
        storage: Storage<'_>,
        initializer: Option<&Node<Initializer>>,
        span: Span,
    ) -> Result<()> {
        let (name, ty, at) =
            (declared.name.unwrap_or_default(), declared.object_type(), self.at(span));
        let is_static = storage == Some(&StorageClassSpecifier::Static);
        let known = match self.scopes[0].names.get(name) {
            _ if is_static && self.current.is_some() => None,
            Some(&Name::Variable(id)) => Some(id),
            _ => self.linker.variables.get(name).copied().filter(|_| !is_static),
        };
        let id =
            known.unwrap_or_else(|| self.new_static(Some(name), ty.clone(), declared.is_const));
        if !is_static && known.is_none() {
            self.linker.variables.insert(name.to_owned(), id);
        }
        self.bind(name, Name::Variable(id));
        let variable = &mut self.program.variables[id.0];
        let is_as_const =
            variable.storage.as_ref().is_some_and(|it| it.is_const == declared.is_const);
        match (&variable.ty, &ty) {
            (old, new) if is_as_const && old.is_compatible(new) => {}
            (Type::Array(old, _), Type::Array(new, None))
                if is_as_const && old.is_compatible(new) => {}
            (Type::Array(old, None), Type::Array(new, _))
                if is_as_const && old.is_compatible(new) =>
            {
                variable.ty = ty
            }
            _ => return at.place.doubtful(format_args!("`{name}` has a second type")),
        }
        let is_defined = variable.storage.as_ref().is_some_and(|it| it.initializer.is_some());
        match initializer {
            Some(it) => {
                self.define_static(id, &at.place, |this| this.initialize(id, &it.node, &at))
            }
            None if is_defined || storage == Some(&StorageClassSpecifier::Extern) => {}
            None => self.define_static(id, &at.place, |_| Ok(())),
        }
        Ok(())
    }

    fn function(
        &mut self,
        declared: &Declared<'_>,
        storage: Storage<'_>,
        place: Place,
    ) -> Result<FunctionId> {
        let name = declared.name.unwrap_or_default();
        let Type::Function(result, parameters) = declared.ty.clone() else {
            return place.unsupported("this kind of function");
        };
        let is_static = storage == Some(&StorageClassSpecifier::Static);
        let known = match self.scopes[0].names.get(name) {
            Some(&Name::Function(id)) => Some(id),
            _ => self.program.exported.get(name).copied().filter(|_| !is_static),
        };
        let id = known.unwrap_or(FunctionId(self.program.functions.len()));
        if known.is_none() {
            self.program.functions.push(Function {
                name: name.to_owned(),
                place: place.clone(),
                result: (*result).clone(),
                parameters: None,
                contract: None,
                body: None,
                is_own: false,
            });
            self.program.exported.extend((!is_static).then(|| (name.to_owned(), id)));
        }
        self.bind(name, Name::Function(id));
        let function = &mut self.program.functions[id.0];
        function.parameters = function.parameters.take().or(parameters.clone());
        let agree = function.parameters.as_ref().zip(parameters).is_none_or(|(old, new)| {
            old.len() == new.len() && old.iter().zip(&*new).all(|(a, b)| a.is_compatible(b))
        });
        if !function.result.is_compatible(&result) || !agree {
            return place.doubtful(format_args!("`{name}` has a second type"));
        }
        let refusal = declared.flaw.as_ref().and_then(|flaw| place.unsupported::<()>(flaw).err());
        self.linker.flaws.extend(refusal.map(|it| (id, it)));
        Ok(id)
    }

    pub(super) fn definition(&mut self, definition: &Node<FunctionDefinition>) -> Result<()> {
        let Node { node, span } = definition;
        let specifiers = self.specifiers(&node.specifiers)?;
        let base = self.base(&specifiers)?;
        let mut declared = self.declared(&specifiers, &base, Some(&node.declarator))?;
        let place = self.place(node.declarator.span);
        if let (Type::Function(_, parameters @ None), None) = (&mut declared.ty, &declared.flaw) {
            *parameters = Some([].into());
        }
        if !node.declarations.is_empty() {
            return place.unsupported("a definition in the old style");
        }
        let id = self.function(&declared, specifiers.storage, place.clone())?;
        if self.program[id].body.is_some() {
            let what = format_args!("a second definition of `{}`", self.program[id].name);
            // An attribute such as `weak`, or `inline`, can make that right.
            let is_inline = node
                .specifiers
                .iter()
                .any(|it| matches!(it.node, ast::DeclarationSpecifier::Function(_)));
            return match is_inline || self.linker.flaws.iter().any(|it| it.0 == id) {
                true => place.unsupported(what),
                false => place.doubtful(format_args!("this is {what}")),
            };
        }
        let start = self.source.token_from(node.statement.span.start);
        // One that stands just inside the brace belongs to the first statement.
        self.contract(id, &declared, span.start..start + 1)?;
        let body = match self.body(id, &declared, &node.statement, &place) {
            Err(refusal) if refusal.cause == Cause::Annotation => return Err(refusal),
            Ok(body) => self.refuse_unused(start..span.end).map(|()| Ok(body))?,
            refused => refused,
        };
        self.annotations.retain(|next, _| !(start..span.end).contains(next));
        let function = &mut self.program.functions[id.0];
        function.is_own = place.file == self.source.file();
        (function.body, function.place) = (Some(body), place);
        Ok(())
    }

    fn body(
        &mut self,
        id: FunctionId,
        declared: &Declared<'_>,
        statement: &Node<ast::Statement>,
        place: &Place,
    ) -> Result<Body> {
        let result = match self.program[id].result.clone() {
            Type::Void => None,
            ty => Some(self.size(&ty, place).map(|_| self.variable(None, ty))?),
        };
        let parameters = Vec::from_iter(
            declared.parameters.iter().map(|it| (it.name.map(str::to_owned), it.object_type())),
        );
        let (mut variables, end) = (Vec::new(), self.end(statement.span));
        self.current = Some(Current { id, parameters: parameters.clone(), result });
        let block = self.block(end.clone(), |this| {
            for (name, ty) in parameters {
                this.size(&ty, place)?;
                variables.push(this.variable(name.as_deref(), ty));
                this.bind(
                    &name.unwrap_or_default(),
                    Name::Variable(variables[variables.len() - 1]),
                );
            }
            let constants = variables.iter().zip(&declared.parameters).filter(|it| it.1.is_const);
            this.out.extend(constants.map(|it| Stmt::MakeConst(*it.0)));
            this.statement(statement)
        });
        self.current = None;
        Ok(Body { parameters: variables, result, statements: vec![block?], end })
    }
}
