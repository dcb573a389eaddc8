//! Gives each annotation to what it is about, with the names that are in scope there.

use std::ops::Range;

use hyperstep_term::Term;

use super::types::Declared;
use super::{Lowerer, Name, Result};
use crate::program::{FunctionId, Stmt};
use crate::source::{Annotation, DEFINITIONS};
use crate::spec::{self, Assertion, Contract, Known, Subject};
use crate::types::{Records, Type};

/// The names of a program, as one annotation sees them.
struct Names<'a> {
    lowerer: &'a Lowerer<'a>,
    parameters: &'a [(Option<String>, Type)],
    /// In a contract, a parameter's name means its argument, and no variable has a value.
    is_contract: bool,
    result: Option<&'a Type>,
    /// The variables that the function's `require` binds.
    logical: &'a [Term],
}

impl spec::Names for Names<'_> {
    fn meaning(&self, name: &str) -> std::result::Result<Known, String> {
        let parameter = |name: &str| {
            let index = self.parameters.iter().position(|it| it.0.as_deref() == Some(name))?;
            Some(Known::Value(Subject::Argument(index), self.parameters[index].1.clone()))
        };
        let lowerer = self.lowerer;
        if let Some(&variable) = self.logical.iter().find(|it| it.name() == name) {
            let is_local = !self.is_contract
                && lowerer.scopes[1..].iter().any(|it| it.names.contains_key(name));
            return match is_local || parameter(name).is_some() {
                true => Err(format!(
                    "`{name}` is both a variable of the function and one of its `require`: rename one"
                )),
                false => Ok(Known::Term(variable)),
            };
        } else if name == "__return" {
            let result = self.result.filter(|&ty| *ty != Type::Void);
            let known = result.map(|ty| Known::Value(Subject::Result, ty.clone()));
            return known
                .ok_or("only the `ensure` of a function with a result has `__return`".into());
        } else if let Some(stem) = name.strip_suffix("__pre") {
            return parameter(stem)
                .ok_or(format!("`{stem}` is no parameter, so there is no `{name}`"));
        } else if let Some(stem) = name.strip_suffix("__addr") {
            return match lowerer.lookup(stem) {
                _ if self.is_contract && parameter(stem).is_some() => {
                    Err(format!("a parameter has no address outside its function: write `{stem}`"))
                }
                Some(&Name::Variable(id)) => Ok(Known::Address(id)),
                _ => Err(format!("there is no variable `{stem}` here")),
            };
        }
        match lowerer.lookup(name) {
            _ if let (true, Some(known)) = (self.is_contract, parameter(name)) => Ok(known),
            Some(&Name::Constant(value)) => Ok(Known::Term(Term::int(value))),
            Some(Name::Variable(_)) if self.is_contract => {
                Err(format!("a contract reads `{name}` through `data_at {name}__addr`"))
            }
            Some(&Name::Variable(id)) => {
                Ok(Known::Value(Subject::Variable(id), lowerer.program[id].ty.clone()))
            }
            _ => Err(format!("`{name}` is not defined")),
        }
    }

    fn ty(&self, name: &str) -> Option<Type> {
        self.lowerer.tagged_or_named(name)
    }

    fn records(&self) -> &Records {
        &self.lowerer.program.records
    }
}

impl Lowerer<'_> {
    /// Removes and returns the annotations of these kinds that come before a token in this range.
    fn take(&mut self, range: Range<usize>, kinds: &[&str]) -> Vec<Annotation> {
        let lists = self.annotations.range_mut(range).map(|it| it.1);
        lists.flat_map(|list| list.extract_if(.., |it| kinds.contains(&&*it.kind))).collect()
    }

    fn names(&self) -> Names<'_> {
        let parameters = self.current.as_ref().map_or(&[][..], |it| &it.parameters);
        let contract = self.current.as_ref().and_then(|it| self.program[it.id].contract.as_ref());
        let logical = contract.map_or(&[][..], |it| &it.require.outermost);
        Names { lowerer: self, parameters, is_contract: false, result: None, logical }
    }

    pub(super) fn refuse_unused(&self, range: Range<usize>) -> Result<()> {
        let Some(stray) = self.annotations.range(range).flat_map(|it| it.1).next() else {
            return Ok(());
        };
        let home = match stray.kind.as_str() {
            "require" | "ensure" => "after the parameters of a function",
            "invariant" => "between a loop's head and its body",
            "assert" | "apply" => "where a statement can",
            _ => "outside any function",
        };
        stray.place.misannotated(format_args!("`cst::{}` must stand {home}", stray.kind))
    }

    /// Takes the definitions up to an offset.
    pub(super) fn definitions(&mut self, end: usize) -> Result<()> {
        for annotation in self.take(0..end.saturating_add(1), &DEFINITIONS) {
            let mut logic = std::mem::take(&mut self.program.logic);
            if annotation.kind == "static_invariant" {
                let invariant = logic.assertion(&annotation, &self.names())?;
                if !invariant.is_pure() {
                    return annotation.place.misannotated("a `static_invariant` has only facts");
                }
                self.program.static_invariants.push(invariant);
            } else {
                logic.define(&annotation, &Names { is_contract: true, ..self.names() })?;
            }
            self.program.logic = logic;
        }
        Ok(())
    }

    pub(super) fn contract(
        &mut self,
        id: FunctionId,
        declared: &Declared<'_>,
        range: Range<usize>,
    ) -> Result<()> {
        let [require, ensure] = ["require", "ensure"].map(|kind| self.take(range.clone(), &[kind]));
        let Some(first) = require.iter().chain(&ensure).next() else { return Ok(()) };
        if let Some(second) = require.get(1).or(ensure.get(1)) {
            return second
                .place
                .misannotated(format_args!("a second `{}`: join them with `**`", second.kind));
        }
        let function = &self.program[id];
        let texts = [&require, &ensure].map(|it| it.first().map(|it| it.text.clone()));
        match &function.contract {
            // A header is read once for each translation unit.
            Some(known) if known.place == first.place && known.texts == texts => return Ok(()),
            Some(known) => {
                let why =
                    format_args!("`{}` has a contract already, at {}", function.name, known.place);
                return first.place.misannotated(why);
            }
            None => {}
        }
        let parameters = Vec::from_iter(
            declared.parameters.iter().map(|it| (it.name.map(str::to_owned), it.ty.clone())),
        );
        let parse = |annotation: Option<&Annotation>, result, logical| {
            let names = Names {
                lowerer: self,
                parameters: &parameters,
                is_contract: true,
                result,
                logical,
            };
            let empty = || Ok(Assertion::empty(first.place.clone()));
            annotation.map_or_else(empty, |it| self.program.logic.assertion(it, &names))
        };
        let required = parse(require.first(), None, &[])?;
        let ensure = parse(ensure.first(), Some(&function.result), &required.outermost)?;
        let contract =
            Contract { require: required.clone(), ensure, place: first.place.clone(), texts };
        self.program.functions[id.0].contract = Some(contract);
        Ok(())
    }

    pub(super) fn invariant(&mut self, range: Range<usize>) -> Result<Option<Assertion>> {
        match &self.take(range, &["invariant"])[..] {
            [] => Ok(None),
            [only] => self.program.logic.assertion(only, &self.names()).map(Some),
            [_, second, ..] => {
                second.place.misannotated("a second `invariant`: join them with `**`")
            }
        }
    }

    /// Adds the assertions and lemmas that stand before the token at an offset.
    pub(super) fn inline_annotations(&mut self, offset: usize) -> Result<()> {
        for annotation in self.take(offset..offset + 1, &["assert", "apply"]) {
            let (logic, names) = (&self.program.logic, self.names());
            let hint = match annotation.kind.as_str() {
                "assert" => Stmt::Assert(logic.assertion(&annotation, &names)?),
                _ => Stmt::Apply(logic.application(&annotation, &names)?),
            };
            self.line(&annotation.place, "before");
            self.out.push(hint);
            self.line(&annotation.place, "after");
        }
        Ok(())
    }
}
