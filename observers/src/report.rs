//! Violations, and how they are worded.

use core::fmt::{self, Debug, Display, Write};

use hyperstep_board::Bytes;
use hyperstep_protocol::{self as protocol, BrokenClause, Data, MAX_LINE, Position};

use crate::Cell;
use crate::eval::{Eval, Undefined};
use crate::outcome::Outcome;
use crate::table::{Clause, Type};

/// Which check was violated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A thread's `initialize` guarantees.
    IepPost,
    /// A thread's assumptions.
    CepPre,
    /// A thread's guarantees.
    CepPost,
    /// A property's assertion at a place.
    SysAssert,
    /// The schedule is no order that a schema allows.
    Schedule,
}

/// One violation. `T` is how threads are named.
#[derive(Clone, Copy, Debug)]
pub struct Violation<T> {
    /// The check.
    pub kind: Kind,
    /// The thread, for the GUMBO layer.
    pub thread: Option<T>,
    /// The composition, for the system layer.
    pub composition: &'static str,
    /// The property, for a system assertion.
    pub property: &'static str,
    /// The assertion's point, as the model spells it.
    pub point: &'static str,
    /// The hyperperiod.
    pub hp: u32,
    /// The slot.
    pub slot: u32,
}

impl<T> Violation<T> {
    pub(crate) fn new(kind: Kind, at: Position) -> Self {
        let (hp, slot) = match at {
            Position::Init => (0, 0),
            Position::Slot { hp, slot } => (hp, slot),
        };
        Self { kind, thread: None, composition: "", property: "", point: "", hp, slot }
    }

    /// The same violation, with its thread named in another way.
    pub fn map<U>(self, rename: impl FnOnce(T) -> U) -> Violation<U> {
        let Self { kind, thread, composition, property, point, hp, slot } = self;
        Violation { kind, thread: thread.map(rename), composition, property, point, hp, slot }
    }
}

/// A violation that a test causes on purpose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expect<T> {
    /// This thread's assumptions.
    CepPre(T),
    /// This thread's guarantees.
    CepPost(T),
    /// This composition's property, at any of its points.
    SysAssert(&'static str, &'static str),
}

impl<T: PartialEq + Copy> Expect<T> {
    /// Whether `violation` is one of these.
    pub fn matches(self, violation: &Violation<T>) -> bool {
        match self {
            Self::CepPre(thread) => {
                (violation.kind, violation.thread) == (Kind::CepPre, Some(thread))
            }
            Self::CepPost(thread) => {
                (violation.kind, violation.thread) == (Kind::CepPost, Some(thread))
            }
            Self::SysAssert(composition, property) => {
                (violation.kind, violation.composition, violation.property)
                    == (Kind::SysAssert, composition, property)
            }
        }
    }

    /// The same expectation, with its thread named in another way.
    pub fn map<U>(self, rename: impl FnOnce(T) -> U) -> Expect<U> {
        match self {
            Self::CepPre(thread) => Expect::CepPre(rename(thread)),
            Self::CepPost(thread) => Expect::CepPost(rename(thread)),
            Self::SysAssert(composition, property) => Expect::SysAssert(composition, property),
        }
    }
}

/// A thread's name. It prints as the variant of the generated `Thread` does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Name(pub &'static str);

impl Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

/// Where the observers' findings go.
pub trait Reporter {
    /// Reports a violation, and returns whether the test did not expect it. `what` is the line to
    /// print.
    fn violation(&mut self, violation: Violation<Name>, what: protocol::Violation<'_>) -> bool;

    /// Reports a note for people to read.
    fn note(&mut self, note: fmt::Arguments<'_>);

    /// Reports a fact for the driver to parse.
    fn data(&mut self, data: Data<'_>);

    /// Reports that a value broke an invariant that is allowed to break. `how` describes the
    /// breach.
    fn allowed(&mut self, invariant: &'static Clause, how: fmt::Arguments<'_>);
}

/// Formats text, and stops at the first piece that does not fit in a line.
pub(crate) fn clipped(text: fmt::Arguments<'_>) -> heapless::String<MAX_LINE> {
    let mut start = heapless::String::new();
    // An error only means that the rest does not fit.
    let _ = start.write_fmt(text);
    start
}

/// A value with its name.
#[derive(Clone, Copy)]
pub(crate) struct Value {
    pub name: &'static str,
    pub ty: &'static Type,
    pub bytes: &'static Bytes,
}

impl Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.ty.show)(self.bytes, f)
    }
}

/// What a cell holds, as the user reads it. An event is an `Option`.
pub(crate) struct Content {
    pub ty: &'static Type,
    pub cell: Cell,
    pub is_event: bool,
}

impl Display for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.cell.get().map(|bytes| Value { name: "", ty: self.ty, bytes }) {
            Some(value) if !self.is_event => write!(f, "{value:?}"),
            value => write!(f, "{value:?}"),
        }
    }
}

/// One reason for a violation.
#[derive(Clone, Copy)]
pub(crate) enum Breach {
    Clause { clause: &'static Clause, undefined: Option<Undefined>, subject: Option<Value> },
    Invalid(Value),
    Undeliverable(Value),
    TooManyPuts { port: &'static str, limit: usize },
}

impl Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Clause { clause, undefined, subject } => {
                write!(f, "clause {} ({}) ", clause.name, clause.place)?;
                match undefined {
                    Some(why) => write!(f, "is undefined: {why}")?,
                    None => f.write_str("does not hold")?,
                }
                subject.map_or(Ok(()), |value| write!(f, ", for {} = {value:?}", value.name))
            }
            Self::Invalid(value) => {
                write!(f, "{} holds bytes that are no value of its type: {value:?}", value.name)
            }
            Self::Undeliverable(value) => write!(
                f,
                "{} was put an invalid value, which a get drops (an enum out of range, a Boolean \
                 other than 0 or 1, or a string with no NUL): {value:?}",
                value.name
            ),
            Self::TooManyPuts { port, limit } => write!(
                f,
                "{port} was put more than {limit} times in one dispatch, so not every value could be checked"
            ),
        }
    }
}

/// The reasons that one check has found. The first few are kept.
///
/// The list is made at the first breach, since the compiler would clear all of an empty one's memory.
#[derive(Default)]
pub(crate) struct Breaches(Option<heapless::Vec<Breach, 8>>);

impl Breaches {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    fn all(&self) -> impl Iterator<Item = &Breach> {
        self.0.iter().flatten()
    }

    #[cold]
    pub fn add(&mut self, breach: Breach) {
        // A breach that does not fit is dropped. The check still fails, since the list is not
        // empty.
        let _ = self.0.get_or_insert_default().push(breach);
    }

    #[cold]
    pub fn add_too_many_puts(&mut self, port: &'static str, limit: usize) {
        let is_known =
            |it: &Breach| matches!(it, Breach::TooManyPuts { port: known, .. } if *known == port);
        if !self.all().any(is_known) {
            self.add(Breach::TooManyPuts { port, limit });
        }
    }

    /// Evaluates clauses over `bytes`, which are `subject` or a part of it.
    #[inline(always)]
    pub fn judge(&mut self, clauses: &'static [Clause], bytes: &Bytes, subject: Option<Value>) {
        for clause in clauses {
            match (clause.outcome)(bytes) {
                Ok(Outcome { holds: true, exercised }) => clause.count_held(exercised),
                outcome => self.add_clause(clause, outcome, subject),
            }
        }
    }

    /// Takes in a clause that is false or undefined, unless that only leaves it unchecked.
    #[cold]
    fn add_clause(
        &mut self,
        clause: &'static Clause,
        outcome: Eval<Outcome>,
        subject: Option<Value>,
    ) {
        if outcome.is_err_and(Undefined::is_excused) {
            return;
        }
        clause.count_broken(outcome.map_or(0, |it| it.exercised));
        if !self.has(clause) {
            self.add(Breach::Clause { clause, undefined: outcome.err(), subject });
        }
    }

    /// The broken clauses, each with its breach.
    pub fn clauses(&self) -> impl Iterator<Item = (&'static Clause, &Breach)> {
        self.all().filter_map(|breach| match breach {
            &Breach::Clause { clause, .. } => Some((clause, breach)),
            _ => None,
        })
    }

    pub fn has(&self, clause: &Clause) -> bool {
        self.clauses().any(|(known, _)| core::ptr::eq(known, clause))
    }

    /// Prints a note for each breach. For an unexpected violation, it also tells the driver each
    /// broken clause.
    pub fn explain(&self, is_unexpected: bool, reporter: &mut impl Reporter) {
        for breach in self.all() {
            reporter.note(format_args!("{breach}"));
            if let (true, Breach::Clause { clause, undefined, subject }) = (is_unexpected, breach) {
                let undefined = undefined.map(|why| clipped(format_args!("{why}")));
                let subject = subject.map(|it| clipped(format_args!("{} = {it:?}", it.name)));
                reporter.data(Data::Broken(BrokenClause {
                    name: clause.name,
                    place: clause.place,
                    undefined: &undefined.unwrap_or_default(),
                    subject: &subject.unwrap_or_default(),
                }));
            }
        }
    }
}
