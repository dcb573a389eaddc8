//! Guesses values for variables from an equation. The equation still has to be proved.

use hyperstep_term::{Op, Role, Term};

use crate::spec::Bindings;

pub fn solve(fact: Term) -> Bindings {
    match (fact.op(), fact.operands()) {
        (Op::Is(value), &[term]) => unify(term, Term::int(value)),
        (Op::Equal, &[a, b]) if b.is_closed() => unify(a, b),
        (Op::Equal, &[a, b]) if a.is_closed() => unify(b, a),
        _ => Vec::new(),
    }
}

/// Values that may make `pattern` equal to `value`, which has no variables.
pub fn unify(pattern: Term, value: Term) -> Bindings {
    match (pattern.op(), pattern.operands()) {
        _ if pattern.is_closed() => Vec::new(),
        (Op::Symbol(_, Role::Variable, _), _) => vec![(pattern, value)],
        (Op::Sum | Op::Scale(_), _) => {
            let open = Vec::from_iter(
                pattern.linear().multiples.into_iter().filter(|it| !it.0.is_closed()),
            );
            let [(term, factor)] = open[..] else { return Vec::new() };
            let rest = (value - pattern + term * Term::int(factor)) * Term::int(factor.signum());
            unify(term, rest.floor_div(Term::int(factor.abs())))
        }
        (Op::Cons, &[head, tail]) => {
            let first = unify(head, value.head());
            let rest = unify(tail.substitute(&first), value.tail());
            [first, rest].concat()
        }
        (op @ (Op::Call(..) | Op::Field(..)), operands) if op == value.op() => {
            operands.iter().zip(value.operands()).fold(Vec::new(), |known, (&pattern, &value)| {
                let more = unify(pattern.substitute(&known), value);
                [known, more].concat()
            })
        }
        (Op::Call("REVERSE", sort), &[list]) => {
            unify(list, Term::call("REVERSE", vec![value], sort))
        }
        _ => Vec::new(),
    }
}
