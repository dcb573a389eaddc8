//! Tokens, scopes and sorts.
//!
//! A variable is an integer until it is used as something else. Then the text is parsed again.

use std::collections::HashMap;

use hyperstep_term::{Sort, Term};

use super::lexer::{self, Kind, Token};
use super::{Logic, Meaning, Names};
use crate::source::{Annotation, Refusal};

pub type Result<T> = std::result::Result<T, String>;

const RESERVED: &str = "exists forall fact emp data_at undef_data_at array_at undef_array_at \
    field_addr sizeof true false HD TL DIV MOD";
const MAX_DEPTH: usize = 200;

pub struct Parser<'a> {
    pub logic: &'a Logic,
    pub program: &'a dyn Names,
    tokens: &'a [Token<'a>],
    pub position: usize,
    depth: usize,
    /// The bound variables, innermost last.
    pub scope: Vec<Term>,
    pub names: Vec<(Term, Meaning)>,
    /// The predicate or function that is being defined, with its parameters.
    pub own: Option<(&'static str, Vec<Term>)>,
    pub is_recursive: bool,
    /// Which token gave each term whose sort is a guess.
    pub guessed: HashMap<Term, usize>,
    sorts: &'a mut HashMap<usize, Sort>,
}

impl Logic {
    pub(super) fn parse<T>(
        &self,
        annotation: &Annotation,
        program: &dyn Names,
        rule: impl Fn(&mut Parser<'_>) -> Result<T>,
    ) -> std::result::Result<T, Refusal> {
        let refuse = |why| {
            annotation.place.misannotated(format_args!("in `cst::{}`: {why}", annotation.kind))
        };
        let tokens = match lexer::tokens(&annotation.text) {
            Ok(tokens) => tokens,
            Err(text) => return refuse(format!("`{text}` means nothing here")),
        };
        let mut sorts = HashMap::new();
        loop {
            let known = sorts.len();
            let mut parser = Parser {
                logic: self,
                program,
                tokens: &tokens,
                position: 0,
                depth: 0,
                scope: Vec::new(),
                names: Vec::new(),
                own: None,
                is_recursive: false,
                guessed: HashMap::new(),
                sorts: &mut sorts,
            };
            let result = rule(&mut parser).and_then(|it| match parser.peek() {
                None => Ok(it),
                Some(_) => parser.unexpected("the end"),
            });
            if sorts.len() == known {
                return result.or_else(refuse);
            }
        }
    }
}

fn described(sort: Sort) -> &'static str {
    match sort {
        Sort::Bool => "a truth value",
        Sort::Int => "an integer",
        Sort::Float(_) => "a float",
        Sort::List => "a list",
        Sort::Array => "an array",
    }
}

impl<'a> Parser<'a> {
    pub fn peek(&self) -> Option<Token<'a>> {
        self.tokens.get(self.position).copied()
    }

    /// Whether this is among the tokens that are left.
    pub fn has(&self, text: &str) -> bool {
        self.tokens[self.position..].iter().any(|it| it.text == text)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek().is_some_and(|it| it.text == text);
        self.position += usize::from(is_next);
        is_next
    }

    pub fn unexpected<T>(&self, wanted: &str) -> Result<T> {
        let found = self.peek().map_or("the end".to_owned(), |it| format!("`{}`", it.text));
        let before = &self.tokens[self.position.saturating_sub(4)..self.position];
        let before = Vec::from_iter(before.iter().map(|it| it.text)).join(" ");
        let after = if before.is_empty() { before } else { format!(" after `{before}`") };
        Err(format!("expected {wanted}{after}, but found {found}"))
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { self.unexpected(&format!("`{text}`")) }
    }

    pub fn word(&mut self) -> Result<&'a str> {
        let word = self.peek().filter(|it| it.kind == Kind::Word);
        let word = word.map_or_else(|| self.unexpected("a name"), Ok)?;
        self.position += 1;
        Ok(word.text)
    }

    /// A name for something new.
    pub fn new_name(&mut self) -> Result<&'a str> {
        let name = self.word()?;
        let is_defined =
            self.logic.predicate(name).is_some() || self.logic.function(name).is_some();
        let is_own = self.own.as_ref().is_some_and(|it| it.0 == name);
        let is_special = name == "__return" || name.ends_with("__pre") || name.ends_with("__addr");
        if is_defined || is_own || is_special || RESERVED.split_whitespace().any(|it| it == name) {
            return Err(format!("the name `{name}` is taken"));
        }
        Ok(name)
    }

    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(format!("it is nested more than {MAX_DEPTH} deep"));
        }
        let outer = self.scope.len();
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        self.scope.truncate(outer);
        result
    }

    pub fn sort_at(&self, token: usize) -> Sort {
        self.sorts.get(&token).copied().unwrap_or(Sort::Int)
    }

    /// Fixes the sort of the variable at a token, unless it was fixed before.
    pub fn settle(&mut self, token: usize, sort: Sort) {
        self.sorts.entry(token).or_insert(sort);
    }

    /// Puts the names up to `end` in scope.
    pub fn binders(&mut self, end: &str) -> Result<Vec<Term>> {
        let mut variables = Vec::<Term>::new();
        while !self.eat(end) {
            if self.peek().is_none_or(|it| it.kind != Kind::Word) {
                return self.unexpected(&format!("a name or `{end}`"));
            }
            let (token, name) = (self.position, self.new_name()?);
            if variables.iter().any(|it| it.name() == name) {
                return Err(format!("`{name}` is bound twice"));
            }
            let variable = Term::variable(name, self.sort_at(token));
            self.guessed.insert(variable, token);
            variables.push(variable);
        }
        self.scope.extend(&variables);
        Ok(variables)
    }

    /// As in C, a truth value is 0 or 1, and an integer is true unless it is 0.
    pub fn sorted(&mut self, term: Term, sort: Sort) -> Result<Term> {
        match (term.sort(), sort) {
            (found, _) if found == sort => Ok(term),
            (Sort::Bool, Sort::Int) => Ok(term.number()),
            (Sort::Int, Sort::Bool) => Ok(term.truth()),
            (found, _) => {
                if let Some(&token) = self.guessed.get(&term) {
                    self.settle(token, sort);
                }
                Err(format!(
                    "`{term}` is {}, where {} is needed",
                    described(found),
                    described(sort)
                ))
            }
        }
    }

    pub fn atom_of(&mut self, sort: Sort) -> Result<Term> {
        let atom = self.atom()?;
        self.sorted(atom, sort)
    }

    pub fn arguments(&mut self, parameters: &[Term]) -> Result<Vec<Term>> {
        let argument = |&parameter: &Term| {
            let atom = self.atom()?;
            if let (Sort::List | Sort::Array, Some(&token)) =
                (atom.sort(), self.guessed.get(&parameter))
            {
                self.settle(token, atom.sort());
            }
            self.sorted(atom, parameter.sort())
        };
        parameters.iter().map(argument).collect()
    }
}
