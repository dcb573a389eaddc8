//! Prints terms as SMT-LIB. No other code writes a term or a declaration for the solver.

use std::fmt::{Display, Write};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Bitwise, FloatOp, Op, Precision, Role, Sort, Term, UNBOUNDED};

/// A subterm whose text is longer than this gets a name, so that a term which uses it many times
/// does not grow exponentially.
const LONGEST_UNNAMED: usize = 60;

/// The declarations and assertions of one question to the solver.
///
/// Symbols are declared when a term first uses them. Only the names of functions and of
/// [`Term::named`] symbols reach the solver: all else is numbered in order of use.
#[derive(Default)]
pub struct Script {
    text: String,
    /// The name or short text of each symbol, variable and closed term that has been printed.
    printed: FxHashMap<Term, String>,
    declarations: FxHashSet<String>,
    name_count: usize,
    has_recursive_definition: bool,
}

/// Where the long subterms of a term are given their names.
#[derive(Clone, Copy, PartialEq)]
enum Naming {
    /// In the script if they have no free variable, and otherwise in a `let`.
    Global,
    /// Always in a `let`. The body of a recursive function may call it before the script has it.
    Local,
}

impl Script {
    /// The commands so far, one a line.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether the script has a `define-fun-rec`.
    pub fn has_recursive_definition(&self) -> bool {
        self.has_recursive_definition
    }

    /// Sets one of the solver's options.
    pub fn set_option(&mut self, name: &str, value: impl Display) {
        _ = writeln!(self.text, "(set-option :{name} {value})");
    }

    /// The text of a closed term, for a `get-value`. What it uses is added to the script.
    pub fn text_of(&mut self, term: Term) -> String {
        self.print(term, Naming::Global)
    }

    /// Asserts a closed formula.
    pub fn assert(&mut self, term: Term) {
        if !term.is_true() {
            let text = self.print(term, Naming::Global);
            _ = writeln!(self.text, "(assert {text})");
        }
    }

    /// Asserts a formula for all values of its free variables. The solver uses an instance of it
    /// wherever `trigger` matches.
    pub fn assert_for_all(&mut self, term: Term, trigger: Option<Term>) {
        if term.is_closed() {
            return self.assert(term);
        }
        let binders = self.binders(&Vec::from_iter(term.free_variables()));
        let mut body = self.print(term, Naming::Global);
        if let Some(trigger) = trigger {
            body = format!("(! {body} :pattern ({}))", self.print(trigger, Naming::Global));
        }
        _ = writeln!(self.text, "(assert (forall ({binders}) {body}))");
    }

    /// Declares the function that [`Term::call`] calls by this name. Without a body, the solver
    /// knows nothing of it.
    pub fn function(&mut self, name: &str, parameters: &[Term], sort: Sort, body: Option<Term>) {
        let name = function_name(name);
        let Some(body) = body else { return self.declare_function(&name, parameters, sort) };
        let (sort, binders) = (self.sort(sort), self.binders(parameters));
        let body = self.print(body, Naming::Local);
        self.define_recursive(&name, &binders, sort, &body);
    }

    fn declare(&mut self, declaration: String) {
        if !self.declarations.contains(&declaration) {
            self.text.extend([&declaration, "\n"]);
            self.declarations.insert(declaration);
        }
    }

    fn declare_function(&mut self, name: &str, operands: &[Term], sort: Sort) {
        let sorts = Vec::from_iter(operands.iter().map(|it| self.sort(it.sort()))).join(" ");
        let sort = self.sort(sort);
        self.declare(format!("(declare-fun {name} ({sorts}) {sort})"));
    }

    fn define_recursive(&mut self, name: &str, binders: &str, sort: &str, body: &str) {
        self.has_recursive_definition = true;
        self.declare(format!("(define-fun-rec {name} ({binders}) {sort} {body})"));
    }

    fn sort(&mut self, sort: Sort) -> &'static str {
        match sort {
            Sort::Bool => "Bool",
            Sort::Int => "Int",
            Sort::Float(Precision::Single) => "Float32",
            Sort::Float(Precision::Double) => "Float64",
            Sort::Array => "(Array Int Int)",
            Sort::List => {
                self.declare(
                    "(declare-datatypes ((Ints 0)) (((none) (more (hd Int) (tl Ints)))))".into(),
                );
                "Ints"
            }
        }
    }

    fn new_name(&mut self, prefix: char) -> String {
        self.name_count += 1;
        format!("{prefix}{}", self.name_count)
    }

    fn binders(&mut self, variables: &[Term]) -> String {
        let binder = |&it: &Term| format!("({} {})", self.symbol(it), self.sort(it.sort()));
        variables.iter().map(binder).collect()
    }

    /// The name of a symbol or a variable. A symbol is declared on its first use.
    fn symbol(&mut self, term: Term) -> String {
        if let Some(name) = self.printed.get(&term) {
            return name.clone();
        }
        let name = match term.role() {
            Some(Role::Named) => term.name().to_owned(),
            Some(Role::Variable) => self.new_name('v'),
            _ => self.new_name('c'),
        };
        if term.is_closed() {
            let sort = self.sort(term.sort());
            _ = writeln!(self.text, "(declare-const {name} {sort})");
            self.assert_bounds(term, &name);
        }
        self.printed.insert(term, name.clone());
        name
    }

    /// Terms were simplified by this term's bounds, so the solver must know them too.
    fn assert_bounds(&mut self, term: Term, text: &str) {
        let (low, high) = term.bounds();
        if (low, high) != UNBOUNDED {
            _ = writeln!(self.text, "(assert (<= {} {text} {}))", integer(low), integer(high));
        }
    }

    /// The text of a term, after what it needs has been added to the script.
    fn print(&mut self, root: Term, naming: Naming) -> String {
        let (mut texts, mut lets) = (FxHashMap::<Term, String>::default(), Vec::new());
        // A binder's body is printed by a call of its own, so that its `let`s are in the binder.
        let is_entered = |it: Term| !it.op().is_binder() && !self.printed.contains_key(&it);
        for term in Term::subterms_through([root], is_entered) {
            if term.role().is_some() {
                self.symbol(term);
            }
            if self.printed.contains_key(&term) {
                continue;
            }
            let mut text =
                if let (true, [variables @ .., body]) = (term.op().is_binder(), term.operands()) {
                    let word = if term.op() == Op::Lambda { "lambda" } else { "forall" };
                    format!("({word} ({}) {})", self.binders(variables), self.print(*body, naming))
                } else {
                    let text = |it| texts.get(it).unwrap_or_else(|| &self.printed[it]).clone();
                    let operands = Vec::from_iter(term.operands().iter().map(text));
                    self.operation(term, &operands)
                };
            if naming == Naming::Global && term.is_closed() {
                self.define(term, text);
                continue;
            } else if text.len() > LONGEST_UNNAMED && term != root {
                let name = self.new_name('l');
                lets.push(format!("(let (({name} {text})) "));
                text = name;
            }
            texts.insert(term, text);
        }
        let text = texts.get(&root).unwrap_or_else(|| &self.printed[&root]);
        format!("{}{text}{}", lets.concat(), ")".repeat(lets.len()))
    }

    /// Records the text of a closed term, under a name if it is long.
    fn define(&mut self, term: Term, mut text: String) {
        if text.len() > LONGEST_UNNAMED {
            let (name, sort) = (self.new_name('t'), self.sort(term.sort()));
            _ = writeln!(self.text, "(define-fun {name} () {sort} {text})");
            text = name;
        }
        // The solver can work out the bounds of any other operation from those of its operands.
        if matches!(term.op(), Op::Field(..) | Op::Bits(..)) {
            self.assert_bounds(term, &text);
        }
        self.printed.insert(term, text);
    }

    /// The text of a term that is neither a symbol nor a binder, given the texts of its operands.
    fn operation(&mut self, term: Term, operands: &[String]) -> String {
        // This declares the sort of lists before a constructor uses it.
        self.sort(term.sort());
        let head = match term.op() {
            Op::Symbol(..) | Op::Lambda | Op::ForAll => unreachable!("`print` handles these"),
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
            Op::Float(op) => return self.float_operation(op, term, operands),
            Op::Field(_, member, record) => {
                let member = String::from_iter(member.bytes().map(|byte| format!("{byte:02x}")));
                let name = format!("field!{record}!{member}");
                self.declare_function(&name, term.operands(), Sort::Int);
                return apply(&name, operands);
            }
            Op::Call(name, _) => return apply(&function_name(name), operands),
            Op::Uninterpreted(name, sort) => {
                self.declare_function(name, term.operands(), sort);
                name
            }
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
        apply(head, operands)
    }

    fn float_operation(&mut self, op: FloatOp, term: Term, operands: &[String]) -> String {
        let head = match op {
            FloatOp::Constant(precision, bits) => {
                let digits = if precision == Precision::Single { 8 } else { 16 };
                return format!("({} #x{bits:0digits$x})", to_float(precision));
            }
            FloatOp::Convert(precision) => {
                let operand = match term.operands()[0].sort() {
                    Sort::Int => apply("(_ int2bv 128)", operands),
                    _ => operands[0].clone(),
                };
                return format!("({} RNE {operand})", to_float(precision));
            }
            FloatOp::ToInt(width) => {
                let bits = format!("((_ fp.to_sbv {width}) RTZ {})", operands[0]);
                let is_negative = format!("(bvslt {bits} (_ bv0 {width}))");
                return format!("(ite {is_negative} (- (bv2nat (bvneg {bits}))) (bv2nat {bits}))");
            }
            FloatOp::Power => {
                let Sort::Float(precision) = term.sort() else { unreachable!("it is a float") };
                let sort = self.sort(term.sort());
                let name = format!("power!{sort}");
                let one = self.print(Term::float(1.0, precision), Naming::Local);
                let body = format!("(ite (<= n 0) {one} (fp.mul RNE ({name} x (- n 1)) x))");
                self.define_recursive(&name, &format!("(x {sort}) (n Int)"), sort, &body);
                return apply(&name, operands);
            }
            FloatOp::Negate => "fp.neg",
            FloatOp::Add => "fp.add RNE",
            FloatOp::Subtract => "fp.sub RNE",
            FloatOp::Multiply => "fp.mul RNE",
            FloatOp::Divide => "fp.div RNE",
            FloatOp::Truncate => "fp.roundToIntegral RTZ",
            FloatOp::Less => "fp.lt",
            FloatOp::LessOrEqual => "fp.leq",
            FloatOp::Equal => "fp.eq",
            FloatOp::IsZero => "fp.isZero",
            FloatOp::IsInfinite => "fp.isInfinite",
        };
        apply(head, operands)
    }
}

fn function_name(name: &str) -> String {
    format!("f!{name}")
}

fn integer(number: i128) -> String {
    if number < 0 { format!("(- {})", number.unsigned_abs()) } else { number.to_string() }
}

fn to_float(precision: Precision) -> &'static str {
    match precision {
        Precision::Single => "(_ to_fp 8 24)",
        Precision::Double => "(_ to_fp 11 53)",
    }
}

/// A function's application, or its name alone if it has no operands.
fn apply(function: &str, operands: &[String]) -> String {
    match operands {
        [] => function.to_owned(),
        _ => format!("({function} {})", operands.join(" ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn asserting(term: Term) -> String {
        let mut script = Script::default();
        script.assert(term);
        script.text
    }

    /// A term of 40 operations that would have 2^40 if it were written out.
    fn squared_often(term: Term) -> Term {
        (0..40).fold(term, |it, _| it * it).equals(Term::int(7))
    }

    #[test]
    fn a_symbol_is_declared_once_with_its_bounds() {
        let level = || Term::named("level!1", Sort::Int, (-1, 9));
        assert_eq!(
            asserting((level() * level()).le(Term::int(3))),
            "(declare-const level!1 Int)\n(assert (<= (- 1) level!1 9))\n\
             (assert (<= (* level!1 level!1) 3))\n"
        );
    }

    #[test]
    fn a_shared_subterm_is_printed_once() {
        let variable = Term::variable("i", Sort::Int);
        let quantified = asserting(squared_often(variable).for_all([variable]));
        assert!(quantified.len() < 2000, "{quantified}");
        assert!(quantified.contains("(forall ((v1 Int)) (let (("), "{quantified}");
        let closed = asserting(squared_often(Term::unknown("n", UNBOUNDED)));
        assert!(closed.len() < 4000 && !closed.contains("(let "), "{closed}");
    }

    #[test]
    fn the_same_question_has_the_same_text() {
        let question = || {
            let (index, limit) = (Term::variable("i", Sort::Int), Term::unknown("n", (0, 9)));
            asserting((index * index).le(limit).for_all([index]))
        };
        assert_eq!(question(), question());
    }

    #[test]
    fn a_recursive_function_is_not_called_before_its_definition() {
        let (mut script, parameter) = (Script::default(), Term::variable("n", Sort::Int));
        let body = squared_often(Term::call("F", vec![Term::int(0)], Sort::Int));
        script.function("F", &[parameter], Sort::Int, Some(body.choose(parameter, -parameter)));
        assert!(script.has_recursive_definition());
        assert_eq!(script.text.lines().count(), 1, "{}", script.text);
    }
}
