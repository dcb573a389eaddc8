//! Sections and their clauses.

use hyperstep_text::suggest;

use super::{Parsed, Parser};
use crate::error::Fault;
use crate::gumbo::{Clause, Clauses, Declaration, Expr, Function};
use crate::source::{Name, Span};

const SECTIONS: [&str; 8] = [
    "library",
    "state",
    "functions",
    "invariants",
    "integration",
    "initialize",
    "compute",
    "composition",
];

const ITEMS: [&str; 8] =
    ["def", "inv", "assume", "guarantee", "modifies", "compute_cases", "case", "handle"];

fn is_section(word: &str) -> bool {
    SECTIONS.contains(&word)
}

impl Parser<'_> {
    pub(super) fn sections(&mut self) {
        while !self.at_end() {
            if self.at("composition") {
                self.section_keyword();
                // A composition has a `state` section of its own, which must not end the skipping.
                let resumes = |word: &str| word == "composition" || word == "functions";
                let composition = self.recovering(Self::composition, resumes);
                self.block.compositions.extend(composition);
            } else {
                self.recovering(Self::section, is_section);
            }
        }
    }

    fn section_keyword(&mut self) {
        let token = self.bump();
        self.block.sections.push(Name { text: token.text.to_owned(), span: token.span });
    }

    fn section(&mut self) -> Parsed<()> {
        let keyword = self.peek().text;
        if !is_section(keyword) {
            return Err(self.not_a_section());
        }
        self.section_keyword();
        match keyword {
            "state" => {
                while self.is_name(0) && self.nth(1).text == ":" {
                    let variable = self.declaration()?;
                    self.expect(";")?;
                    self.block.state.push(variable);
                }
            }
            "functions" => {
                let functions = self.items(&["def", "@"], Self::function);
                self.block.functions.extend(functions);
            }
            "invariants" => {
                let invariants = self.items(&["inv"], Self::clause);
                self.block.invariants.extend(invariants);
            }
            "integration" => {
                let clauses = self.items(&["assume", "guarantee"], Self::clause);
                self.block.integration.extend(clauses);
            }
            "initialize" => {
                let mut clauses = std::mem::take(&mut self.block.initialize);
                self.general_clauses(&mut clauses);
                self.block.initialize = clauses;
            }
            "compute" => self.compute()?,
            // `library` only marks the block.
            _ => {}
        }
        Ok(())
    }

    fn not_a_section(&self) -> Box<Fault> {
        let token = self.peek();
        let word = token.text;
        let (message, help) = if ITEMS.contains(&word) {
            let help = match word {
                "def" => "put it under `functions`",
                "inv" => "put it under `invariants`",
                "case" => "put it under `compute_cases`",
                "compute_cases" | "handle" => "put it under `compute`",
                _ => {
                    "put it under its section, before any `compute_cases`; a case has one `guarantee`"
                }
            };
            (format!("`{word}` cannot stand here"), help.to_owned())
        } else if self.is_name(0) {
            let sections = format!("the sections are `{}`", SECTIONS.join("`, `"));
            let help = suggest(word, SECTIONS.into_iter().chain(ITEMS), &sections);
            (format!("unknown GUMBO section or clause `{word}`"), help)
        } else {
            return self.expected("a section or a clause");
        };
        Box::new(Fault::new(token.span, message, help))
    }

    /// The items that start with one of `keywords`.
    fn items<T>(&mut self, keywords: &[&str], item: impl Fn(&mut Self) -> Parsed<T>) -> Vec<T> {
        let mut items = Vec::new();
        while keywords.contains(&self.peek().text) {
            items.extend(self.recovering(&item, |word| is_section(word) || ITEMS.contains(&word)));
        }
        items
    }

    fn declaration(&mut self) -> Parsed<Declaration> {
        let name = self.name()?;
        self.expect(":")?;
        Ok(Declaration { name, ty: self.path("::")? })
    }

    fn function(&mut self) -> Parsed<Function> {
        let start = self.peek().span;
        let annotated = self.eat("@");
        let is_spec = annotated && self.eat("spec");
        if annotated && !is_spec && !self.eat("pure") && !self.eat("strictpure") {
            return Err(self.expected("`spec`"));
        }
        self.expect("def")?;
        let name = self.name()?;
        let parameters = self.parenthesized(Self::declaration)?;
        self.expect(":")?;
        let result = self.path("::")?;
        self.callees.clear();
        let body = if self.eat(":=") { Some(self.expr()?) } else { None };
        self.expect(";")?;
        if is_spec && body.is_some() {
            let message = format!("the `@spec` function `{name}` has a body");
            return Err(Box::new(Fault::new(
                name.span,
                message,
                "remove either `@spec` or the body",
            )));
        }
        let callees = std::mem::take(&mut self.callees);
        Ok(Function { name, parameters, result, body, callees, span: self.since(start) })
    }

    /// A keyword, a name, perhaps a description, and an expression.
    pub(super) fn clause(&mut self) -> Parsed<Clause> {
        let keyword = self.bump();
        let (name, description) = self.heading()?;
        let expr = self.statement()?;
        let is_assumption = keyword.text == "assume";
        Ok(Clause { is_assumption, name, description, expr, span: self.since(keyword.span) })
    }

    fn heading(&mut self) -> Parsed<(Name, Option<String>)> {
        let heading = (self.name()?, self.description());
        self.expect(":")?;
        Ok(heading)
    }

    fn statement(&mut self) -> Parsed<Expr> {
        let expr = self.expr()?;
        self.expect(";")?;
        Ok(expr)
    }

    fn compute(&mut self) -> Parsed<()> {
        let mut clauses = std::mem::take(&mut self.block.compute);
        self.general_clauses(&mut clauses);
        self.cases(&mut clauses);
        self.block.compute = clauses;
        while self.eat("handle") {
            let port = self.name()?;
            self.expect(":")?;
            let mut clauses = Clauses::default();
            self.general_clauses(&mut clauses);
            self.cases(&mut clauses);
            self.block.handlers.push((port, clauses));
        }
        Ok(())
    }

    fn general_clauses(&mut self, clauses: &mut Clauses) {
        while matches!(self.peek().text, "modifies" | "assume" | "guarantee") {
            for names in self.items(&["modifies"], Self::modifies) {
                clauses.modifies.get_or_insert_default().extend(names);
            }
            clauses.general.extend(self.items(&["assume", "guarantee"], Self::clause));
        }
    }

    fn modifies(&mut self) -> Parsed<Vec<Name>> {
        self.bump();
        let names =
            if self.at("(") { self.parenthesized(Self::name)? } else { self.list(Self::name)? };
        self.expect(";")?;
        Ok(names)
    }

    fn cases(&mut self, clauses: &mut Clauses) {
        while self.eat("compute_cases") {
            while self.at("case") {
                let start = self.bump().span;
                let resumes = |word: &str| is_section(word) || word == "case" || word == "handle";
                clauses.cases.extend(self.recovering(|parser| parser.case(start), resumes));
            }
        }
    }

    fn case(&mut self, start: Span) -> Parsed<(Option<Expr>, Clause)> {
        let (name, description) = self.heading()?;
        let assume = if self.eat("assume") { Some(self.statement()?) } else { None };
        self.expect("guarantee")?;
        let expr = self.statement()?;
        Ok((
            assume,
            Clause { is_assumption: false, name, description, expr, span: self.since(start) },
        ))
    }
}
