//! Prints terms for messages, in the syntax of C annotations.

use std::fmt::{self, Display};

use super::{Bitwise, Op, Term};

/// A term shares its parts, so its text can be exponentially long. This many are shown.
const SHOWN: usize = 120;

/// How tightly an operator binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Any,
    Or,
    And,
    Comparison,
    List,
    Sum,
    Product,
    Application,
    Atom,
}

struct Writer {
    left: usize,
}

impl Writer {
    fn at(&mut self, term: Term, wanted: Level) -> String {
        let Some(left) = self.left.checked_sub(1) else { return "...".to_owned() };
        self.left = left;
        let (text, level) = self.bare(term);
        if level < wanted { format!("({text})") } else { text }
    }

    fn infix(&mut self, terms: &[Term], sign: &str, level: Level, inner: Level) -> (String, Level) {
        let shown = &terms[..terms.len().min(self.left + 2)];
        (Vec::from_iter(shown.iter().map(|&it| self.at(it, inner))).join(sign), level)
    }

    fn apply(&mut self, name: &str, operands: &[Term]) -> (String, Level) {
        let (operands, level) = self.infix(operands, " ", Level::Application, Level::Atom);
        (format!("{name} {operands}"), level)
    }

    fn binder(&mut self, word: &str, variables: &[Term], body: Term) -> (String, Level) {
        let binders = String::from_iter(variables.iter().map(|it| format!("{word}{it}. ")));
        (binders + &self.at(body, Level::Any), Level::Any)
    }

    /// `term - constant`, compared with 0, with nothing negative on either side.
    fn compare(&mut self, term: Term, sign: &str, constant: i128) -> (String, Level) {
        let mut left = term.linear();
        left.multiples.retain(|_, count| *count > 0);
        let left = left.term();
        let right = left - term;
        let sides = match right.as_int().is_some() || constant >= 0 {
            true => [left, right + Term::int(constant)],
            false => [left - Term::int(constant), right],
        };
        self.infix(&sides, sign, Level::Comparison, Level::List)
    }

    fn negation(&mut self, term: Term) -> (String, Level) {
        match (term.op(), term.operands()) {
            (Op::AtMost(0), &[term]) => self.compare(term, " > ", 0),
            (Op::AtMost(limit), &[term]) => self.compare(term, " >= ", limit + 1),
            (Op::Is(value), &[term]) => self.compare(term, " != ", value),
            (Op::Equal, sides) => self.infix(sides, " != ", Level::Comparison, Level::List),
            (Op::And, terms) => {
                let terms = Vec::from_iter(terms.iter().map(|&it| !it));
                self.infix(&terms, " || ", Level::Or, Level::And)
            }
            (Op::ForAll, [bound @ .., body]) => self.binder("exists ", bound, !*body),
            _ => (format!("!{}", self.at(term, Level::Atom)), Level::Application),
        }
    }

    fn sum(&mut self, terms: &[Term]) -> (String, Level) {
        let is_negative = |term: &Term| matches!(term.op(), Op::Int(..0) | Op::Scale(..0));
        let mut terms = terms.to_vec();
        terms.sort_by_key(is_negative);
        let mut text = self.at(terms[0], Level::Sum);
        for term in &terms[1..] {
            let (sign, term) = if is_negative(term) { (" - ", -*term) } else { (" + ", *term) };
            text.extend([sign, &self.at(term, Level::Product)]);
        }
        (text, Level::Sum)
    }

    fn bare(&mut self, term: Term) -> (String, Level) {
        use Level::*;
        let operands = term.operands();
        match term.op() {
            Op::Symbol(name, ..) => (name.to_owned(), Atom),
            Op::Bool(truth) => (truth.to_string(), Atom),
            Op::Int(number) => (format!("{number}i"), if number < 0 { Product } else { Atom }),
            Op::Sum => self.sum(operands),
            Op::Scale(-1) => (format!("-{}", self.at(operands[0], Application)), Product),
            Op::Scale(by) => self.infix(&[Term::int(by), operands[0]], " * ", Product, Application),
            Op::Product => self.infix(operands, " * ", Product, Application),
            Op::Div => self.apply("DIV", operands),
            Op::Mod => self.apply("MOD", operands),
            Op::Bits(Bitwise::And, _) => self.infix(operands, " & ", Any, Application),
            Op::Bits(Bitwise::Or, _) => self.infix(operands, " | ", Any, Application),
            Op::Bits(Bitwise::Xor, _) => self.infix(operands, " ^ ", Any, Application),
            Op::Field(owner, member, _) => {
                let (text, level) = self.apply("field_addr", operands);
                (format!("{text} T{owner} F{member}"), level)
            }
            Op::AtMost(-1) => self.compare(operands[0], " < ", 0),
            Op::AtMost(limit) => self.compare(operands[0], " <= ", limit),
            Op::Is(value) => self.compare(operands[0], " == ", value),
            Op::Equal => self.infix(operands, " == ", Comparison, List),
            Op::Not => self.negation(operands[0]),
            Op::And | Op::Then => self.infix(operands, " && ", And, And),
            Op::Implied => self.bare(operands[0]),
            Op::Ite => {
                let [test, then, otherwise] = [0, 1, 2].map(|it| self.at(operands[it], Or));
                (format!("{test} ? {then} : {otherwise}"), Any)
            }
            Op::Nil => ("[]".to_owned(), Atom),
            Op::Cons => self.infix(operands, " :: ", List, Sum),
            Op::Head => self.apply("HD", operands),
            Op::Tail => self.apply("TL", operands),
            Op::Select => {
                (format!("{}[{}]", self.at(operands[0], Atom), self.at(operands[1], Any)), Atom)
            }
            op @ (Op::Lambda | Op::ForAll) => {
                let (body, bound) = operands.split_last().expect("a binder has a body");
                self.binder(if op == Op::Lambda { "\\" } else { "forall " }, bound, *body)
            }
            // Annotations have no syntax for floats.
            Op::Float(op) => self.apply(&format!("{op:?}"), operands),
            Op::Call("APPEND", _) => self.infix(operands, " ++ ", List, Sum),
            Op::Call(name, _) | Op::Uninterpreted(name, _) => self.apply(name, operands),
        }
    }
}

/// `{:#}` adds the parentheses that the term needs as a predicate's argument.
impl Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = if f.alternate() { Level::Atom } else { Level::Any };
        f.write_str(&Writer { left: SHOWN }.at(*self, level))
    }
}
