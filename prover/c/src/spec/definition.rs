//! Predicates, functions and lemmas.

use hyperstep_term::{Sort, Term};

use super::parser::{Parser, Result};
use super::{Case, Claim, Function, Known, Lemma, Logic, Names, Predicate, Resource};
use crate::source::{Annotation, Place, Refusal};
use crate::types::{Records, Type};

/// The definitions that every file has. Their lemmas are proved like any others, whenever a
/// condition uses their functions.
const PRELUDE: [(&str, &str); 10] = [
    ("function", "APPEND xs ys := xs == [] ? ys : HD xs :: APPEND (TL xs) ys"),
    ("function", "REVERSE xs := xs == [] ? [] : REVERSE (TL xs) ++ [HD xs]"),
    ("function", "LENGTH xs := xs == [] ? 0 : 1 + LENGTH (TL xs)"),
    ("lemma", "append_nil: forall xs. xs ++ [] == xs"),
    ("lemma", "append_append: forall xs ys zs. (xs ++ ys) ++ zs == xs ++ ys ++ zs"),
    ("lemma", "reverse_append: forall xs ys. REVERSE (xs ++ ys) == REVERSE ys ++ REVERSE xs"),
    ("lemma", "reverse_reverse: forall xs. REVERSE (REVERSE xs) == xs"),
    ("lemma", "length_positive: forall xs. LENGTH xs >= (xs == [] ? 0 : 1)"),
    ("lemma", "length_append: forall xs ys. LENGTH (xs ++ ys) == LENGTH xs + LENGTH ys"),
    ("lemma", "length_reverse: forall xs. LENGTH (REVERSE xs) == LENGTH xs"),
];

impl Names for Records {
    fn meaning(&self, name: &str) -> Result<Known> {
        Err(format!("`{name}` is not defined"))
    }

    fn ty(&self, _: &str) -> Option<Type> {
        None
    }

    fn records(&self) -> &Records {
        self
    }
}

impl Logic {
    pub fn prelude() -> Self {
        let (mut logic, place) = (Self::default(), Place { file: "".into(), line: 0 });
        for (kind, text) in PRELUDE {
            let annotation =
                Annotation { kind: kind.into(), text: text.into(), place: place.clone(), next: 0 };
            logic.define(&annotation, &Records::default()).expect("it is well formed");
        }
        logic.functions.iter_mut().for_each(|it| it.place = None);
        logic.lemmas.iter_mut().for_each(|it| it.place = None);
        logic
    }

    pub fn define(
        &mut self,
        annotation: &Annotation,
        names: &dyn Names,
    ) -> std::result::Result<(), Refusal> {
        let (key, place) = ((annotation.place.clone(), annotation.text.clone()), &annotation.place);
        if self.seen.contains(&key) {
            return Ok(());
        }
        self.seen.push(key);
        match annotation.kind.as_str() {
            "predicate" => self
                .predicates
                .push(self.parse(annotation, names, |it| it.closed(Parser::predicate))?),
            "function" => self
                .functions
                .push(self.parse(annotation, names, |it| it.closed(|it| it.function(place)))?),
            kind => {
                self.lemmas.push(self.parse(annotation, names, |it| {
                    it.closed(|it| it.lemma(place, kind == "axiom"))
                })?)
            }
        }
        Ok(())
    }
}

impl Parser<'_> {
    /// A definition is used far from the variables that it could see.
    fn closed<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let result = rule(self)?;
        match self.names.first() {
            Some((name, _)) => {
                Err(format!("a definition cannot use `{name}`: make it a parameter"))
            }
            None => Ok(result),
        }
    }

    fn head(&mut self) -> Result<(&'static str, Vec<Term>)> {
        let name = &*self.new_name()?.to_owned().leak();
        self.own = Some((name, Vec::new()));
        let parameters = self.binders(":=")?;
        Ok(self.own.insert((name, parameters)).clone())
    }

    fn predicate(&mut self) -> Result<Predicate> {
        let ((name, parameters), cases) = (self.head()?, self.cases()?);
        let recurs = |case: &&Case| {
            case.resources
                .iter()
                .any(|it| matches!(it, Resource::Predicate(inner, _) if *inner == name))
        };
        let has_cell =
            |case: &Case| case.resources.iter().any(|it| matches!(it, Resource::Cell { .. }));
        let recursive = Vec::from_iter(cases.iter().filter(recurs));
        if self.is_recursive {
            return Err(format!("`{name}` is a predicate, and cannot be part of a term"));
        } else if recursive.len() == cases.len() {
            return Err(format!(
                "`{name}` is ill-founded: it has no case that does not use `{name}`"
            ));
        } else if !recursive.iter().all(|case| has_cell(case)) {
            return Err(format!(
                "`{name}` is ill-founded: a case uses `{name}` again, and owns no cell"
            ));
        }
        Ok(Predicate { name, parameters, is_recursive: !recursive.is_empty(), cases })
    }

    fn function(&mut self, place: &Place) -> Result<Function> {
        let ((name, parameters), body) = (self.head()?, self.formula()?);
        if self.is_recursive && body.sort() != self.sort_at(0) {
            self.settle(0, body.sort());
            return Err(format!("the results of `{name}` are of different sorts"));
        }
        Ok(Function {
            name,
            parameters,
            body,
            is_recursive: self.is_recursive,
            place: Some(place.clone()),
        })
    }

    fn lemma(&mut self, place: &Place, is_axiom: bool) -> Result<Lemma> {
        let name = &*self.word()?.to_owned().leak();
        if self.logic.lemmas.iter().any(|it| it.name == name) {
            return Err(format!("the name `{name}` is taken"));
        }
        self.expect(":")?;
        let mut variables = if self.eat("forall") { self.binders(".")? } else { Vec::new() };
        let claim = if self.has("|--") {
            let Ok([mut from]) = <[Case; 1]>::try_from(self.cases()?) else {
                return Err("the left side of a lemma has one case".to_owned());
            };
            variables.append(&mut from.exists);
            self.expect("|--")?;
            Claim::Spatial { from, to: self.cases()? }
        } else {
            let formula = self.formula()?;
            Claim::Pure(self.sorted(formula, Sort::Bool)?)
        };
        Ok(Lemma { name, variables, claim, is_axiom, place: Some(place.clone()) })
    }
}
