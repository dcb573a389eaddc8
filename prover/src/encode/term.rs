//! SMT-LIB terms as text. Constants are folded, so that a fixed index or bound stays one.

use hyperstep_model::Type;

/// A term of one sort.
pub type Term = String;

/// `true` or `false`.
pub fn boolean(truth: bool) -> Term {
    truth.to_string()
}

/// An integer.
pub fn integer(number: i128) -> Term {
    if number < 0 { format!("(- {})", number.unsigned_abs()) } else { number.to_string() }
}

/// The integer that a term is, if it is a literal.
pub fn constant(term: &str) -> Option<i128> {
    match term.strip_prefix("(- ") {
        Some(rest) => format!("-{}", rest.strip_suffix(')')?).parse().ok(),
        None => term.parse().ok(),
    }
}

/// The conversion to a float type.
pub fn to_float(ty: Type) -> &'static str {
    if ty == Type::F32 { "(_ to_fp 8 24)" } else { "(_ to_fp 11 53)" }
}

/// A float of this type.
pub fn float(number: f64, ty: Type) -> Term {
    match ty {
        Type::F32 => format!("({} #x{:08x})", to_float(ty), (number as f32).to_bits()),
        _ => format!("({} #x{:016x})", to_float(ty), number.to_bits()),
    }
}

/// The sort of a scalar. An enum is an integer.
pub fn sort(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "Bool",
        Type::F32 => "Float32",
        Type::F64 => "Float64",
        _ => "Int",
    }
}

/// A function's application, or its name if it takes nothing.
pub fn apply(function: &str, arguments: &[Term]) -> Term {
    match arguments {
        [] => function.to_owned(),
        _ => format!("({function} {})", arguments.join(" ")),
    }
}

/// Negation.
pub fn not(term: &str) -> Term {
    term.parse().map_or_else(|_| format!("(not {term})"), |truth: bool| boolean(!truth))
}

fn join(operator: &str, unit: bool, terms: impl IntoIterator<Item = Term>) -> Term {
    let mut terms = Vec::from_iter(terms.into_iter().filter(|term| term.parse() != Ok(unit)));
    terms.dedup();
    match terms.len() {
        _ if terms.contains(&boolean(!unit)) => boolean(!unit),
        0 => boolean(unit),
        1 => terms.remove(0),
        _ => apply(operator, &terms),
    }
}

/// Conjunction.
pub fn and(terms: impl IntoIterator<Item = Term>) -> Term {
    join("and", true, terms)
}

/// Disjunction.
pub fn or(terms: impl IntoIterator<Item = Term>) -> Term {
    join("or", false, terms)
}

/// Implication.
pub fn implies(guard: &str, term: &str) -> Term {
    or([not(guard), term.to_owned()])
}

/// A choice.
pub fn ite(condition: &str, then: &str, otherwise: &str) -> Term {
    match condition {
        "false" => otherwise.to_owned(),
        _ if condition == "true" || then == otherwise => then.to_owned(),
        _ => format!("(ite {condition} {then} {otherwise})"),
    }
}

/// Identity, under which a NaN is itself.
pub fn same(left: &str, right: &str) -> Term {
    match constant(left).zip(constant(right)) {
        _ if left == right => boolean(true),
        Some((left, right)) => boolean(left == right),
        None => format!("(= {left} {right})"),
    }
}

/// `left <= right`, on integers.
pub fn at_most(left: &str, right: &str) -> Term {
    match constant(left).zip(constant(right)) {
        Some((left, right)) => boolean(left <= right),
        None => format!("(<= {left} {right})"),
    }
}

/// Whether an integer is in a range, with both its ends.
pub fn within(term: &str, low: i128, high: i128) -> Term {
    and([at_most(&integer(low), term), at_most(term, &integer(high))])
}
