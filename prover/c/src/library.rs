//! The functions of a thread's small C library.

mod print;

use hyperstep_term::{Sort, Term};

use crate::condition::Kind;
use crate::exec::{Argument, Executor, Result, Returned};
use crate::heap::{Holder, State, same};
use crate::program::{At, Function};
use crate::report::Gap;
use crate::spec::{Case, Resource};
use crate::types::{CHAR, Scalar, Type};

const PRINTERS: &str =
    "printf puts putchar microkit_dbg_putc microkit_dbg_puts microkit_dbg_put8 microkit_dbg_put32";

fn prints(name: &str) -> bool {
    PRINTERS.split_whitespace().any(|it| it == name)
}

pub fn only_reads(name: &str) -> bool {
    prints(name) || name == "assert"
}

/// Whether a function of this name treats its `void *` arguments as plain bytes.
pub fn is_on_bytes(name: &str) -> bool {
    matches!(name, "memcpy" | "memmove" | "memset")
}

/// Executes a call, if the function is one of this library.
pub fn call(
    executor: &mut Executor<'_>,
    mut state: State,
    function: &Function,
    arguments: &[Argument],
    at: &At,
) -> Result<Option<Returned>> {
    let states = match (function.name.as_str(), arguments) {
        (name, _) if prints(name) => {
            print::check(executor, &mut state, name, arguments, at)?;
            let result =
                (function.result != Type::Void).then(|| executor.unknown(name, &function.result));
            return Ok(Some(vec![(state, result.unwrap_or_default())]));
        }
        ("assert", [condition]) => {
            executor.check(&mut state, Kind::Assert, at, condition.value().truth());
            return Ok(Some(vec![(state, Vec::new())]));
        }
        ("memset", [to, byte, bytes]) => {
            let to = Block::new(executor, to, bytes, at)?;
            to.check_const_members(executor, &mut state);
            to.fill(executor, state, byte.value())?
        }
        (name @ ("memcpy" | "memmove"), [to, from, bytes]) => {
            let (to, from) =
                (Block::new(executor, to, bytes, at)?, Block::new(executor, from, bytes, at)?);
            to.check_const_members(executor, &mut state);
            to.copy(executor, state, &from, name == "memmove")?
        }
        _ => return Ok(None),
    };
    Ok(Some(states.into_iter().map(|it| (it, arguments[0].cells.clone())).collect()))
}

/// Whole elements of the type that a pointer has.
struct Block<'a> {
    address: Term,
    element: &'a Type,
    bytes: Term,
    size: Term,
    /// The array that it is, if its length is a constant.
    whole: Option<Type>,
    at: &'a At,
}

impl<'a> Block<'a> {
    fn new(
        executor: &Executor<'_>,
        pointer: &'a Argument,
        bytes: &Argument,
        at: &'a At,
    ) -> Result<Self> {
        let layout = |ty| {
            executor
                .program
                .records
                .layout(ty)
                .or_else(|what| at.place.unsupported(format_args!("`{}` on {what}", at.text)))
        };
        let element = if let Type::Pointer(ty) = &pointer.ty { ty.element() } else { &Type::Void };
        let (size, bytes) = (layout(element)?.size as i128, bytes.value());
        let whole = bytes.as_int().filter(|&it| it > 0 && it % size == 0);
        let whole = whole.map(|it| Type::Array(element.clone().into(), Some((it / size) as usize)));
        let whole = whole.filter(|ty| executor.program.records.layout(ty).is_ok());
        Ok(Self { address: pointer.value(), element, bytes, size: Term::int(size), whole, at })
    }

    fn unsupported<T>(&self, what: &str) -> Result<T> {
        self.at.place.unsupported(format_args!("`{}`, which {what},", self.at.text))
    }

    /// Checks that a write of it changes no `const` member, which only allocated memory allows.
    fn check_const_members(&self, executor: &mut Executor<'_>, state: &mut State) {
        let records = &executor.program.records;
        let has_const =
            |ty: &Type| matches!(*ty, Type::Struct(it) if !records.0[it].constants.is_empty());
        if !records.contains(self.element, &has_const) {
            return;
        }
        if self.address.root().is_some() {
            executor.check(state, Kind::Locked, self.at, !self.bytes.truth());
        } else {
            executor.gaps.insert(Gap::Undecided(format!(
                "`{}` ({}) is not proved to write no `const` member of a variable",
                self.at.text, self.at.place
            )));
        }
    }

    fn array(&self, values: Option<Term>) -> Result<Resource> {
        let (Some(scalar), Some(0)) =
            (self.element.scalar(), self.bytes.modulo(self.size).as_int())
        else {
            return self.unsupported("may cover a part of an element or some number of structs");
        };
        Ok(Resource::Array {
            address: self.address,
            scalar,
            length: self.bytes.floor_div(self.size),
            values,
        })
    }

    /// Takes some arrays, and gives others in their place.
    fn exchange(
        &self,
        executor: &mut Executor<'_>,
        state: State,
        taken: Case,
        given: Vec<Resource>,
    ) -> Vec<State> {
        let at =
            crate::exec::site(&self.at.place, format_args!("`{}` has its arrays", self.at.text));
        let (given, paths) = (
            Case { resources: given, ..Case::default() },
            executor.prove_cases(state, &[taken], None, &at),
        );
        paths
            .into_iter()
            .map(|(rest, found)| executor.reasoner.produce(rest, &given.substitute(&found)).0)
            .collect()
    }

    fn fill(&self, executor: &mut Executor<'_>, state: State, byte: Term) -> Result<Vec<State>> {
        let byte = byte.wrapped(CHAR.range());
        let value = match self.element.scalar() {
            _ if byte.as_int() == Some(0) => byte,
            Some(scalar @ Scalar::Int { bits, .. }) => {
                (byte * Term::int(((1 << bits) - 1) / 255)).wrapped(scalar.range())
            }
            _ => return self.unsupported("fills more than integers with a byte that is not 0"),
        };
        if let Some(ty) = &self.whole {
            return Ok(executor.fill(state, self.address, ty, value, self.at));
        }
        let taken = Case { resources: vec![self.array(None)?], ..Case::default() };
        Ok(self.exchange(executor, state, taken, vec![self.array(Some(Term::array(|_| value)))?]))
    }

    fn copy(
        &self,
        executor: &mut Executor<'_>,
        mut state: State,
        from: &Self,
        may_overlap: bool,
    ) -> Result<Vec<State>> {
        if self.element.of_value() != from.element.of_value() {
            return self.unsupported("takes bytes of one type for another");
        }
        let (records, is_pointer) =
            (&executor.program.records, |ty: &Type| ty.scalar() == Some(Scalar::Pointer));
        if is_pointer(self.element)
            || records.is_ambiguous(self.element) && records.contains(self.element, &is_pointer)
        {
            executor.note_pointers(self.at);
        }
        let Some(ty) = &self.whole else {
            if may_overlap {
                return self.unsupported("has a length that is no constant");
            }
            let values = Term::variable("copied", Sort::Array);
            let taken = Case {
                exists: vec![values],
                resources: vec![from.array(Some(values))?, self.array(None)?],
                facts: Vec::new(),
            };
            return Ok(self.exchange(
                executor,
                state,
                taken,
                vec![from.array(Some(values))?, self.array(Some(values))?],
            ));
        };
        if !may_overlap {
            let goal = self.is_apart(executor, &state, from, ty);
            executor.check(&mut state, Kind::Overlap, self.at, goal);
        }
        Ok(executor.copy(state, self.address, from.address, ty, self.at))
    }

    /// That the first cell of each is none of the other's.
    fn is_apart(&self, executor: &Executor<'_>, state: &State, other: &Self, ty: &Type) -> Term {
        let [ours, theirs] =
            [self, other].map(|it| executor.program.records.leaves(it.address, ty));
        let mut shared = Vec::new();
        for ((first, scalar), rest) in [(ours[0], &theirs), (theirs[0], &ours)] {
            for (guard, holder) in state.holders(first, scalar) {
                let is_there = |&(address, _): &(Term, Scalar)| match holder {
                    Holder::Cell(_) => state
                        .holders(address, scalar)
                        .iter()
                        .find(|it| it.1 == holder)
                        .map_or(Term::bool(false), |it| it.0),
                    Holder::Element(..) => same(first, address),
                };
                shared
                    .push(guard & Term::any(rest.iter().filter(|it| it.1 == scalar).map(is_there)));
            }
        }
        !Term::any(shared)
    }
}
