//! Terms as SMT-LIB. No name that a user chose reaches the solver, but those of functions.

use std::collections::HashSet;
use std::fmt::Write;

use hyperstep_prover::encode::term::{apply, integer};

use super::{Bitwise, Op, Role, Sort, Term, UNBOUNDED};

/// A query that is being written.
#[derive(Default)]
pub struct Script {
    pub text: String,
    named: HashSet<Term>,
    declared: HashSet<String>,
}

fn function_name(name: &str) -> String {
    format!("f!{name}")
}

impl Script {
    fn declare(&mut self, declaration: String) {
        if !self.declared.contains(&declaration) {
            self.text.extend([&declaration, "\n"]);
            self.declared.insert(declaration);
        }
    }

    fn sort(&mut self, sort: Sort) -> &'static str {
        match sort {
            Sort::Bool => "Bool",
            Sort::Int => "Int",
            Sort::Array => "(Array Int Int)",
            Sort::List => {
                self.declare(
                    "(declare-datatypes ((Ints 0)) (((none) (more (hd Int) (tl Ints)))))".into(),
                );
                "Ints"
            }
        }
    }

    fn binders(&mut self, variables: &[Term]) -> String {
        variables.iter().map(|it| format!("(v{} {})", it.id(), self.sort(it.sort()))).collect()
    }

    pub fn assert(&mut self, term: Term) {
        let term = self.term(term);
        _ = writeln!(self.text, "(assert {term})");
    }

    /// Asserts something for all values of its free variables, to be used where `trigger` matches.
    pub fn assert_always(&mut self, term: Term, trigger: Option<Term>) {
        let binders = self.binders(&Vec::from_iter(term.open()));
        let mut body = self.term(term);
        if binders.is_empty() {
            return self.assert(term);
        } else if let Some(trigger) = trigger {
            body = format!("(! {body} :pattern ({}))", self.term(trigger));
        }
        _ = writeln!(self.text, "(assert (forall ({binders}) {body}))");
    }

    /// Declares a function. Without a body, nothing is known of it.
    pub fn function(&mut self, name: &str, parameters: &[Term], sort: Sort, body: Option<Term>) {
        let (name, sort) = (function_name(name), self.sort(sort));
        let declaration = match body {
            None => {
                let sorts = Vec::from_iter(parameters.iter().map(|it| self.sort(it.sort())));
                format!("(declare-fun {name} ({}) {sort})", sorts.join(" "))
            }
            Some(body) => {
                let binders = self.binders(parameters);
                format!("(define-fun-rec {name} ({binders}) {sort} {})", self.inline(body))
            }
        };
        self.declare(declaration);
    }

    /// The text of a term, after what it needs has been added to the script.
    pub fn term(&mut self, term: Term) -> String {
        let is_leaf = term.operands().is_empty() && term.role().is_none();
        if is_leaf || !term.is_closed() {
            return self.spell(term, Self::term);
        }
        let name = format!("t{}", term.id());
        if !self.named.insert(term) {
            return name;
        }
        let sort = self.sort(term.sort());
        _ = match term.role() {
            Some(_) => writeln!(self.text, "(declare-const {name} {sort})"),
            None => {
                let text = self.spell(term, Self::term);
                writeln!(self.text, "(define-fun {name} () {sort} {text})")
            }
        };
        // Terms were simplified by these bounds, which the solver could not find out.
        let is_opaque = matches!(term.op(), Op::Symbol(..) | Op::Field(..) | Op::Bits(..));
        if is_opaque && term.bounds() != UNBOUNDED {
            let (low, high) = term.bounds();
            _ = writeln!(self.text, "(assert (<= {} {name} {}))", integer(low), integer(high));
        }
        name
    }

    /// A recursive definition cannot name its parts before it is made.
    fn inline(&mut self, term: Term) -> String {
        self.spell(term, Self::inline)
    }

    fn spell(&mut self, term: Term, inner: fn(&mut Self, Term) -> String) -> String {
        self.sort(term.sort());
        let operands = Vec::from_iter(term.operands().iter().map(|&it| inner(self, it)));
        let head = match term.op() {
            Op::Symbol(_, Role::Open, id) => return format!("v{id}"),
            Op::Symbol(..) => return self.term(term),
            Op::Bool(truth) => return truth.to_string(),
            Op::Int(number) => return integer(number),
            Op::Scale(by) => return format!("(* {} {})", integer(by), operands[0]),
            Op::AtMost(limit) => return format!("(<= {} {})", operands[0], integer(limit)),
            Op::Is(value) => return format!("(= {} {})", operands[0], integer(value)),
            Op::Bits(op, bits) => {
                let [left, right] =
                    [0, 1].map(|it| format!("((_ int2bv {bits}) {})", operands[it]));
                let op = match op {
                    Bitwise::And => "bvand",
                    Bitwise::Or => "bvor",
                    Bitwise::Xor => "bvxor",
                };
                return format!("(bv2nat ({op} {left} {right}))");
            }
            op @ (Op::Lambda | Op::ForAll) => {
                let word = if op == Op::Lambda { "lambda" } else { "forall" };
                return format!(
                    "({word} ({}) {})",
                    self.binders(&term.operands()[..1]),
                    operands[1]
                );
            }
            Op::Field(_, member, record) => {
                let member = String::from_iter(member.bytes().map(|byte| format!("{byte:02x}")));
                let name = format!("field!{record}!{member}");
                self.declare(format!("(declare-fun {name} (Int) Int)"));
                return apply(&name, &operands);
            }
            Op::Call(name, _) => return apply(&function_name(name), &operands),
            Op::Sum => "+",
            Op::Product => "*",
            Op::Div => "div",
            Op::Mod => "mod",
            Op::Equal => "=",
            Op::Not => "not",
            Op::And | Op::Then | Op::Implied => "and",
            Op::Ite => "ite",
            Op::Nil => "none",
            Op::Cons => "more",
            Op::Head => "hd",
            Op::Tail => "tl",
            Op::Select => "select",
        };
        apply(head, &operands)
    }
}
