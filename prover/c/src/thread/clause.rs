//! The model's clauses as terms. The system prover's encoder gives them their meaning, and its
//! SMT-LIB is read back here.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use hyperstep_model::{Clause, PortId, System, Type, Variable};
use hyperstep_prover::encode::{
    Binding, Encoded, Encoder, Subject, Symbolic, leaf_types, part_types, range,
};
use hyperstep_prover::solver::Sexp;

use crate::term::{Sort, Term};

/// The values that clauses read, each as its scalars.
#[derive(Clone, Default)]
pub struct Values {
    pub scalars: BTreeMap<Variable, Vec<Term>>,
    /// Whether each event port has one.
    pub events: BTreeMap<PortId, Term>,
}

impl Values {
    /// The same, but with this event on a port.
    pub fn with_event(&self, port: PortId, scalars: &[Term]) -> Self {
        let mut values = self.clone();
        values.scalars.insert(Variable::Port(port), scalars.to_vec());
        values.events.insert(port, Term::bool(true));
        values
    }
}

/// How the title of a condition ends if a type's invariants are part of it.
pub const MEETS_INVARIANTS: &str = "and meets its invariants";

struct Translator<'a> {
    system: &'a System,
    encoder: Encoder<'a>,
    known: HashMap<String, Term>,
    /// Those with parameters.
    macros: HashMap<String, (Vec<String>, Sexp)>,
}

struct Named {
    values: BTreeMap<Variable, Symbolic>,
    events: BTreeMap<PortId, String>,
}

impl Binding for Named {
    fn read(&self, variable: Variable) -> Encoded {
        let event = if let Variable::Port(port) = variable { self.events.get(&port) } else { None };
        Encoded {
            value: self.values[&variable].clone(),
            defined: event.cloned().unwrap_or("true".into()),
        }
    }

    fn has_event(&self, port: PortId) -> String {
        self.events[&port].clone()
    }
}

/// That a clause is defined and true. It has no term if it uses floats or a `@spec` function.
pub fn holds(system: &System, clause: &Clause, values: &Values) -> Option<Term> {
    let mut translator = Translator::new(system);
    let mut named = Named { values: BTreeMap::new(), events: BTreeMap::new() };
    for (&variable, scalars) in &values.scalars {
        let ty = match variable {
            Variable::Port(port) => hyperstep_glue::payload(&system[port]),
            Variable::State(id) | Variable::PreState(id) => system[id].ty,
            _ => unreachable!("a thread has only these"),
        };
        named.values.insert(variable, translator.symbolic(ty, scalars));
    }
    named.events.extend(values.events.iter().map(|(&port, &has)| (port, translator.name(has))));
    let text = translator.encoder.encode(&clause.expr, &named).holds();
    translator.finish(&text)
}

/// The same for an integration clause, about one value.
pub fn holds_of(system: &System, clause: &Clause, ty: Type, scalars: &[Term]) -> Option<Term> {
    let mut translator = Translator::new(system);
    let value = translator.symbolic(ty, scalars);
    let text = translator.encoder.encode(&clause.expr, &Subject(&value)).holds();
    translator.finish(&text)
}

/// That scalars are a value of a type, which meets its invariants.
pub fn is_valid(system: &System, ty: Type, scalars: &[Term]) -> Option<Term> {
    let mut translator = Translator::new(system);
    let value = translator.symbolic(ty, scalars);
    let text = translator.encoder.invariants(&value, ty);
    let ranges = leaf_types(system, ty).into_iter().map(|ty| range(system, ty).unwrap_or((0, 1)));
    Some(
        Term::all(scalars.iter().zip(ranges).map(|(it, range)| it.within(range)))
            & translator.finish(&text)?,
    )
}

/// What [`is_valid`] demands of a value, in words.
pub fn validity_title(system: &System, ty: Type) -> String {
    fn has_invariants(system: &System, ty: Type) -> bool {
        let mut parts = part_types(system, ty);
        parts.dedup();
        matches!(ty, Type::Data(id) if !system[id].invariants.is_empty())
            || parts.into_iter().any(|part| has_invariants(system, part))
    }
    match has_invariants(system, ty) {
        true => format!("is of its type, {MEETS_INVARIANTS}"),
        false => "is of its type".to_owned(),
    }
}

/// Which of a value's scalars make up each of its strings.
pub fn strings(system: &System, ty: Type) -> Vec<Range<usize>> {
    fn visit(system: &System, ty: Type, next: &mut usize, found: &mut Vec<Range<usize>>) {
        let (start, parts) = (*next, part_types(system, ty));
        *next += usize::from(parts.is_empty());
        parts.into_iter().for_each(|part| visit(system, part, next, found));
        found.extend(hyperstep_glue::is_string(system, ty).then_some(start..*next));
    }
    let mut found = Vec::new();
    visit(system, ty, &mut 0, &mut found);
    found
}

/// The encoder bounds every result by 128 bits, which most are seen to fit.
fn at_most(a: Term, b: Term) -> Term {
    let is_true = a == Term::int(i128::MIN) && b.bounds().0 > i128::MIN
        || b == Term::int(i128::MAX) && a.bounds().1 < i128::MAX;
    if is_true { Term::bool(true) } else { a.le(b) }
}

fn word(it: &Sexp) -> Option<&str> {
    if let Sexp::Atom(word) = it { Some(word) } else { None }
}

impl<'a> Translator<'a> {
    fn new(system: &'a System) -> Self {
        Self {
            system,
            encoder: Encoder::new(system),
            known: HashMap::new(),
            macros: HashMap::new(),
        }
    }

    fn name(&mut self, term: Term) -> String {
        let name = format!("c!!{}", term.id());
        self.known.insert(name.clone(), term);
        name
    }

    fn symbolic(&mut self, ty: Type, scalars: &[Term]) -> Symbolic {
        let mut scalars = scalars.iter();
        Symbolic::build(self.system, ty, &mut |ty| {
            let scalar = *scalars.next().expect("the value has the type");
            self.name(if ty == Type::Bool { scalar.truth() } else { scalar })
        })
    }

    fn finish(mut self, text: &str) -> Option<Term> {
        for line in self.encoder.script().to_owned().lines() {
            let command = Sexp::parse(line)?;
            let [keyword, Sexp::Atom(name), parameters, _, body] = command.items() else {
                return None;
            };
            (word(keyword)? == "define-fun").then_some(())?;
            let parameters =
                parameters.items().iter().map(|it| Some(word(it.items().first()?)?.to_owned()));
            match parameters.collect::<Option<Vec<_>>>()? {
                none if none.is_empty() => {
                    _ = self.term(body, &[]).map(|it| self.known.insert(name.clone(), it))?
                }
                parameters => _ = self.macros.insert(name.clone(), (parameters, body.clone())),
            }
        }
        self.term(&Sexp::parse(text)?, &[])
    }

    fn term(&self, it: &Sexp, scope: &[(&str, Term)]) -> Option<Term> {
        if let Some(constant) = it.integer().map(Term::int).or(it.boolean().map(Term::bool)) {
            return Some(constant);
        } else if let Some(name) = word(it) {
            return scope
                .iter()
                .rfind(|it| it.0 == name)
                .map(|it| it.1)
                .or(self.known.get(name).copied());
        }
        let (head, rest) = it.items().split_first()?;
        if let (binder @ ("forall" | "let"), [pairs, body]) = (word(head)?, rest) {
            let [pair] = pairs.items() else { return None };
            let [Sexp::Atom(name), value] = pair.items() else { return None };
            let bound = if binder == "let" {
                self.term(value, scope)?
            } else {
                Term::variable("i", Sort::Int)
            };
            let body = self.term(body, &[scope, &[(name, bound)]].concat())?;
            return Some(if binder == "let" { body } else { body.for_all([bound]) });
        }
        let operands = rest.iter().map(|it| self.term(it, scope)).collect::<Option<Vec<_>>>()?;
        Some(match (word(head)?, &operands[..]) {
            ("and", _) => Term::all(operands),
            ("or", _) => Term::any(operands),
            ("not", &[a]) => !a,
            ("=>", [guards @ .., last]) => Term::all(guards.iter().copied()).implies(*last),
            ("ite", &[test, a, b]) => test.choose(a, b),
            ("=", &[a, b]) => a.equals(b),
            ("<=", _) => Term::all(operands.windows(2).map(|it| at_most(it[0], it[1]))),
            (">=", &[a, b]) => at_most(b, a),
            ("+", &[a, b]) => a + b,
            ("-", &[a]) => -a,
            ("-", &[a, b]) => a - b,
            ("*", &[a, b]) => a * b,
            ("div", &[a, b]) => a.floor_div(b),
            ("mod", &[a, b]) => a.modulo(b),
            ("abs", &[a]) => a.is_negative().choose(-a, a),
            (name, _) => {
                let (parameters, body) = self.macros.get(name)?;
                self.term(
                    body,
                    &Vec::from_iter(parameters.iter().map(String::as_str).zip(operands)),
                )?
            }
        })
    }
}
