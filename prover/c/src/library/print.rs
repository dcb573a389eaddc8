//! What printing needs: arguments that match their format, and strings that end.

use std::sync::LazyLock;

use hyperstep_term::{Op, Sort, Term};
use regex::bytes::Regex;

use crate::condition::Kind;
use crate::exec::{Argument, Executor, Result};
use crate::heap::{Found, State};
use crate::program::At;
use crate::types::{CHAR, Scalar, Type};

static CONVERSION: LazyLock<Regex> = LazyLock::new(|| {
    let parts = r"(?<width>\*|\d*)(?:\.(?<precision>\*|\d*))?(?<size>[hljztL]*)(?<letter>.?)";
    Regex::new(&format!(r"(?s-u)%[-+ #0]*{parts}")).expect("valid")
});

/// Leaves the conditions of a call to a function that prints.
pub fn check(
    executor: &mut Executor<'_>,
    state: &mut State,
    name: &str,
    arguments: &[Argument],
    at: &At,
) -> Result<()> {
    let strings = match (name, arguments) {
        ("puts" | "microkit_dbg_puts", [text]) => vec![(text, None)],
        ("printf", [format, rest @ ..]) => {
            let mut strings = Vec::new();
            check_string(executor, state, format, None, at);
            // A choice between formats is one term, and each must fit.
            for (guard, address) in choices(format.value()) {
                let mut path = state.assuming(guard);
                if !executor.reasoner.is_feasible(&path) {
                    continue;
                }
                let Some(text) = constant(&path, address) else {
                    return at.place.unsupported("a format that is not a constant");
                };
                match printed_strings(&text, rest, at)? {
                    Some(own) if guard.is_true() => strings = own,
                    Some(own) => {
                        for (string, most) in own {
                            check_string(executor, &mut path, string, most, at);
                        }
                    }
                    None => executor.check(&mut path, Kind::Format, at, Term::bool(false)),
                }
            }
            strings
        }
        _ => Vec::new(),
    };
    for (string, most) in strings {
        check_string(executor, state, string, most, at);
    }
    Ok(())
}

/// The addresses that a pointer is a choice of, each with when it is the one.
fn choices(pointer: Term) -> Vec<(Term, Term)> {
    let (Op::Ite, &[test, then, otherwise]) = (pointer.op(), pointer.operands()) else {
        return vec![(Term::bool(true), pointer)];
    };
    let side = |test: Term, side| choices(side).into_iter().map(move |it| (test & it.0, it.1));
    side(test, then).chain(side(!test, otherwise)).filter(|it| !it.0.is_false()).collect()
}

/// The bytes of a string, if all are known.
fn constant(state: &State, address: Term) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    loop {
        let cell = state.cells.get(&(address + Term::int(bytes.len() as i128)))?;
        match cell.value.as_int()? {
            0 => return Some(bytes),
            byte => bytes.push(byte as u8),
        }
    }
}

/// An argument of `%s`, with its precision. A negative one counts as none.
type Printed<'a> = (&'a Argument, Option<Term>);

/// The strings among the arguments of a format, or `None` if the arguments do not match it.
fn printed_strings<'a>(
    format: &[u8],
    arguments: &'a [Argument],
    at: &At,
) -> Result<Option<Vec<Printed<'a>>>> {
    let is_integer = |it: &Argument, bytes| matches!(it.ty, Type::Number(scalar) if scalar.promoted().size() == bytes);
    let (mut arguments, mut strings) = (arguments.iter(), Vec::new());
    for conversion in CONVERSION.captures_iter(format).filter(|it| &it[0] != b"%%") {
        let mut numbers = [None; 2];
        for (number, name) in numbers.iter_mut().zip(["width", "precision"]) {
            *number = match conversion.name(name).map(|it| it.as_bytes()) {
                Some(b"*") => match arguments.next() {
                    Some(it) if is_integer(it, 4) => Some(it.value()),
                    _ => return Ok(None),
                },
                Some(digits) => {
                    let add = |sum: i32, digit: &u8| {
                        sum.saturating_mul(10).saturating_add((digit - b'0').into())
                    };
                    Some(Term::int(digits.iter().fold(0, add).into()))
                }
                None => None,
            };
        }
        let Some(argument) = arguments.next() else { return Ok(None) };
        let matches = match (&conversion["size"], &conversion["letter"]) {
            (_, b"n") | (b"l", b"s" | b"c") => {
                let conversion = String::from_utf8_lossy(&conversion[0]);
                return at.place.unsupported(format_args!("`{conversion}` in a format"));
            }
            (b"" | b"h" | b"hh", [b'd' | b'i' | b'u' | b'o' | b'x' | b'X']) | (b"", b"c") => {
                is_integer(argument, 4)
            }
            (b"l" | b"ll" | b"j" | b"z" | b"t", [b'd' | b'i' | b'u' | b'o' | b'x' | b'X']) => {
                is_integer(argument, 8)
            }
            (b"", b"p") => matches!(argument.ty, Type::Pointer(_)),
            (b"", b"s") => {
                strings.push((argument, numbers[1]));
                character(argument).is_some()
            }
            _ => false,
        };
        if !matches {
            return Ok(None);
        }
    }
    Ok(Some(strings))
}

/// The type of the characters that an argument points to, if it does.
fn character(argument: &Argument) -> Option<Scalar> {
    let Type::Pointer(ty) = &argument.ty else { return None };
    match ty.element() {
        Type::Void => Some(CHAR),
        ty => ty.scalar().filter(|it| matches!(it, Scalar::Int { bits: 8, .. })),
    }
}

fn check_string(
    executor: &mut Executor<'_>,
    state: &mut State,
    string: &Argument,
    most: Option<Term>,
    at: &At,
) {
    // The runtime's name for the thread is a string, though no contract can own it.
    let variables = executor.program.variables.iter();
    let named = variables.filter(|it| it.name.as_deref() == Some("microkit_name"));
    let name = named.flat_map(|it| &it.storage).find(|it| it.initializer.is_none());
    let is_name = |address: Term| name.is_some_and(|it| it.address == address);
    let goal = |state: &State| {
        let Some(scalar) = character(string) else { return Term::bool(false) };
        Term::all(choices(string.value()).into_iter().map(|(guard, address)| {
            guard.implies(match is_name(address) && !state.cells.contains_key(&address) {
                true => Term::bool(true),
                false => is_terminated(state, address, scalar, most),
            })
        }))
    };
    executor.check_unfolded(state, string.value(), &goal, Kind::Terminated, at);
}

/// That the characters from an address on are owned and initialized, up to a NUL or `most` of them.
fn is_terminated(state: &State, address: Term, scalar: Scalar, most: Option<Term>) -> Term {
    let is_cut = |count: Term| most.map_or(Term::bool(false), |it| it.equals(count));
    let in_arrays = state.arrays.iter().filter(|it| it.scalar == scalar).map(|array| {
        let ((is_inside, first), count) = (array.index(address), Term::variable("n", Sort::Int));
        let last = array.element(first + count);
        let is_nul = (first + count).lt(array.length) & last.is_set & !last.value.truth();
        let are_read = Term::int(0).le(count)
            & (first + count).le(array.length)
            & count.each_below(|k| array.element(first + k).is_set);
        is_inside & (are_read & (is_nul | is_cut(count))).exists([count])
    });

    // One cell after another, for as many as the object can have.
    let near =
        state.cells.iter().filter(|it| it.1.scalar == scalar && it.0.root() == address.root());
    let longest = near.count().max(state.holders(address, scalar).len());
    let (mut endings, mut is_reached) = (Vec::from_iter(in_arrays), Term::bool(true));
    for count in (0..=longest as i128).map(Term::int) {
        endings.push(is_reached & is_cut(count));
        let found = Found { state: state.clone(), holders: state.holders(address + count, scalar) };
        let Some(cell) = found.read() else { break };
        // As a path's facts, each step adds one node and does not copy those before it.
        is_reached = is_reached.then(found.is_owned() & cell.is_set);
        endings.push(is_reached & !cell.value.truth());
        if cell.value.as_int() == Some(0) {
            break;
        }
    }
    Term::any(endings)
}
