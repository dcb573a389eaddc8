//! The language of annotations.

mod assertion;
mod definition;
mod formula;
mod lexer;
mod parser;

use std::fmt::{self, Display};

use hyperstep_term::{Role, Term};

use crate::program::VariableId;
use crate::source::Place;
use crate::types::{Records, Scalar, Type};

/// Values for variables.
pub type Bindings = Vec<(Term, Term)>;

#[derive(Clone)]
pub enum Resource {
    /// One scalar in memory. If it has no value, it may be uninitialized.
    Cell {
        address: Term,
        scalar: Scalar,
        value: Option<Term>,
    },
    Array {
        address: Term,
        scalar: Scalar,
        length: Term,
        values: Option<Term>,
    },
    /// An instance of a recursive predicate. Any other predicate is written out where it is used.
    Predicate(&'static str, Vec<Term>),
}

/// One way for an assertion to hold.
#[derive(Clone, Default)]
pub struct Case {
    pub exists: Vec<Term>,
    pub resources: Vec<Resource>,
    pub facts: Vec<Term>,
}

/// Something of the program that has a value.
#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Variable(VariableId),
    Argument(usize),
    Result,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Address(VariableId),
    /// One of its scalars, by index.
    Value(Subject, usize),
}

#[derive(Clone)]
pub struct Assertion {
    pub cases: Vec<Case>,
    /// The variables that stand for something of the program.
    pub names: Vec<(Term, Meaning)>,
    /// The variables of the `exists` with which the assertion begins.
    pub outermost: Vec<Term>,
    pub place: Place,
}

pub struct Contract {
    pub require: Assertion,
    pub ensure: Assertion,
    pub place: Place,
    pub texts: [Option<String>; 2],
}

#[derive(Clone)]
pub struct Application {
    pub lemma: usize,
    /// Values for the lemma's first variables.
    pub arguments: Vec<Term>,
    pub names: Vec<(Term, Meaning)>,
    pub place: Place,
}

pub struct Predicate {
    pub name: &'static str,
    pub parameters: Vec<Term>,
    pub cases: Vec<Case>,
    pub is_recursive: bool,
}

pub struct Function {
    pub name: &'static str,
    pub parameters: Vec<Term>,
    pub body: Term,
    pub is_recursive: bool,
    /// Where it is defined, or `None` for a function of the prelude.
    pub place: Option<Place>,
}

pub enum Claim {
    Pure(Term),
    Spatial { from: Case, to: Vec<Case> },
}

pub struct Lemma {
    pub name: &'static str,
    pub variables: Vec<Term>,
    pub claim: Claim,
    pub is_axiom: bool,
    pub place: Option<Place>,
}

/// All that annotations define, each after what it uses.
#[derive(Default)]
pub struct Logic {
    pub predicates: Vec<Predicate>,
    pub functions: Vec<Function>,
    pub lemmas: Vec<Lemma>,
    /// The text of each definition, since a header may be read more than once.
    seen: Vec<(Place, String)>,
}

/// What a name of the program is to an annotation.
pub enum Known {
    Term(Term),
    Address(VariableId),
    Value(Subject, Type),
}

pub trait Names {
    /// What a name means, or why it has no meaning here.
    fn meaning(&self, name: &str) -> Result<Known, String>;
    fn ty(&self, name: &str) -> Option<Type>;
    fn records(&self) -> &Records;
}

impl Meaning {
    pub fn variable(self) -> Option<VariableId> {
        match self {
            Self::Address(id) | Self::Value(Subject::Variable(id), _) => Some(id),
            Self::Value(..) => None,
        }
    }
}

impl Logic {
    pub fn predicate(&self, name: &str) -> Option<&Predicate> {
        self.predicates.iter().find(|it| it.name == name)
    }

    pub fn function(&self, name: &str) -> Option<&Function> {
        self.functions.iter().find(|it| it.name == name)
    }
}

pub fn bind(parameters: &[Term], arguments: &[Term]) -> Bindings {
    parameters.iter().copied().zip(arguments.iter().copied()).collect()
}

impl Predicate {
    pub fn unfolded(&self, arguments: &[Term]) -> Vec<Case> {
        self.cases.iter().map(|case| case.renamed(&bind(&self.parameters, arguments))).collect()
    }
}

impl Resource {
    pub fn substitute(&self, values: &[(Term, Term)]) -> Self {
        let mut it = self.clone();
        let terms = match &mut it {
            Self::Cell { address, value, .. } => [address].into_iter().chain(value).collect(),
            Self::Array { address, length, values, .. } => {
                [address, length].into_iter().chain(values).collect()
            }
            Self::Predicate(_, arguments) => Vec::from_iter(arguments),
        };
        terms.into_iter().for_each(|term| *term = term.substitute(values));
        it
    }

    /// The terms that identify this memory, as opposed to its contents.
    pub fn extent(&self) -> Vec<Term> {
        match *self {
            Self::Cell { address, .. } => vec![address],
            Self::Array { address, length, .. } => vec![address, length],
            Self::Predicate(_, ref arguments) => arguments.iter().copied().take(1).collect(),
        }
    }

    pub fn terms(&self) -> Vec<Term> {
        match self {
            Self::Cell { value, .. } | Self::Array { values: value, .. } => {
                self.extent().into_iter().chain(*value).collect()
            }
            Self::Predicate(_, arguments) => arguments.clone(),
        }
    }
}

impl Case {
    /// The case with values for its free variables.
    pub fn substitute(&self, values: &[(Term, Term)]) -> Self {
        Self {
            exists: Vec::from_iter(
                self.exists.iter().copied().filter(|it| values.iter().all(|pair| pair.0 != *it)),
            ),
            resources: self.resources.iter().map(|it| it.substitute(values)).collect(),
            facts: self.facts.iter().map(|it| it.substitute(values)).collect(),
        }
    }

    /// Like [`Self::substitute`], and also gives the case new bound variables, which no other use
    /// of it shares.
    pub fn renamed(&self, values: &[(Term, Term)]) -> Self {
        let exists = Vec::from_iter(self.exists.iter().map(|it| it.fresh(Role::Variable)));
        Self {
            exists: exists.clone(),
            ..self.substitute(&[&bind(&self.exists, &exists), values].concat())
        }
    }

    pub fn and(&self, other: &Self) -> Self {
        Self {
            exists: [&self.exists[..], &other.exists].concat(),
            resources: [&self.resources[..], &other.resources].concat(),
            facts: [&self.facts[..], &other.facts].concat(),
        }
    }
}

impl Assertion {
    pub fn empty(place: Place) -> Self {
        Self { cases: vec![Case::default()], names: Vec::new(), outermost: Vec::new(), place }
    }

    pub fn is_pure(&self) -> bool {
        self.cases.iter().all(|case| case.resources.is_empty())
    }

    /// The formula of an assertion that describes no memory.
    pub fn fact(&self) -> Term {
        let each =
            |case: &Case| Term::all(case.facts.iter().copied()).exists(case.exists.iter().copied());
        Term::any(self.cases.iter().map(each))
    }
}

impl Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (value, rest) = match self {
            Self::Cell { address, scalar, value } => {
                (value, format!("data_at {address:#} {scalar}"))
            }
            Self::Array { address, scalar, length, values } => {
                (values, format!("array_at {address:#} {scalar} {length:#}"))
            }
            Self::Predicate(name, arguments) => {
                f.write_str(name)?;
                return arguments.iter().try_for_each(|it| write!(f, " {it:#}"));
            }
        };
        match value {
            Some(value) => write!(f, "{rest} {value:#}"),
            None => write!(f, "undef_{rest}"),
        }
    }
}

impl Case {
    /// As it is written, with one part on each line.
    pub fn lines(&self) -> Vec<String> {
        const SHOWN: usize = 40;
        let names = Vec::from_iter(self.exists.iter().take(SHOWN).map(|it| it.name()));
        let mut parts = Vec::from_iter(self.resources.iter().take(SHOWN).map(ToString::to_string));
        parts.extend(
            (self.resources.len() > SHOWN)
                .then(|| format!("... {} more", self.resources.len() - SHOWN)),
        );
        // The latest facts are the ones that matter most.
        let skipped = self.facts.len().saturating_sub(SHOWN);
        parts.extend((skipped > 0).then(|| format!("... {skipped} earlier facts")));
        parts.extend(self.facts[skipped..].iter().map(|it| format!("fact({it})")));
        let text = if parts.is_empty() { "emp".to_owned() } else { parts.join(" **\n") };
        let opening = (!names.is_empty()).then(|| format!("exists {}.", names.join(" ")));
        opening.into_iter().chain(text.lines().map(str::to_owned)).collect()
    }
}
