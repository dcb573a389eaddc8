//! Terms that are written inside a quantifier, where nothing can be declared in the script.

use std::collections::HashSet;

use super::Term;
use super::term::{and, implies};

/// What an encoder would have added to its script.
#[derive(Clone, Default)]
pub struct Block {
    pub variables: Vec<Bound>,
    /// Each name with its term, which may use the names before it.
    pub definitions: Vec<(Term, Term)>,
    pub facts: Vec<Term>,
}

#[derive(Clone)]
pub struct Bound {
    pub name: Term,
    pub sort: &'static str,
    /// That it is a value of its type.
    pub fits: Term,
}

impl Block {
    /// A term that may use the definitions, made to stand without them.
    pub fn around(&self, term: &str) -> Term {
        if term.parse::<bool>().is_ok() {
            return term.to_owned();
        }
        let lets = self.definitions.iter().map(|(name, term)| format!("(let (({name} {term})) "));
        format!("{}{term}{}", String::from_iter(lets), ")".repeat(self.definitions.len()))
    }

    /// That `term` holds for all values of the variables that meet the facts.
    pub fn for_all(&self, term: &str) -> Term {
        let body = self.around(&implies(&and(self.facts.iter().cloned()), term));
        // A large array has many elements that no clause reads, and each would slow the solver.
        let words = HashSet::<_>::from_iter(body.split([' ', '(', ')']));
        let used = Vec::from_iter(self.variables.iter().filter(|it| words.contains(&*it.name)));
        if used.is_empty() {
            return body;
        }
        let binders = String::from_iter(used.iter().map(|it| format!("({} {})", it.name, it.sort)));
        let fit = and(used.iter().map(|it| it.fits.clone()));
        format!("(forall ({binders}) {})", implies(&fit, &body))
    }
}
