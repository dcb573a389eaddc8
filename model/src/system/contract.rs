//! A thread's contract, and the functions that contracts call.

use super::{Expr, Field, Location, PortId, StateId, ThreadId, Type};

/// One named Boolean expression.
#[derive(Clone, Debug)]
pub struct Clause {
    /// Its name in the model. A place assertion has the name of the property that states it.
    pub name: String,
    /// Its description, with continuation lines joined by `\n`.
    pub description: Option<String>,
    /// What must hold.
    pub expr: Expr,
    /// The whole clause, from its keyword.
    pub location: Location,
}

/// What a thread assumes and guarantees.
#[derive(Clone, Debug, Default)]
pub struct Contract {
    /// Assumptions on inputs and guarantees on outputs.
    pub integration: Vec<Integration>,
    /// The guarantees of `initialize`. They read outputs and the state after it.
    pub initialize: Vec<Clause>,
    /// The clauses of `compute` that apply to every dispatch.
    pub compute: Compute,
    /// The `handle` clauses of a sporadic thread.
    pub handlers: Vec<Handler>,
}

/// A clause that holds of every value that passes through one port.
#[derive(Clone, Debug)]
pub struct Integration {
    /// The port. An input's clause is an assumption, and an output's a guarantee.
    pub port: PortId,
    /// The clause, over [`Variable::Subject`](super::Variable::Subject).
    pub clause: Clause,
}

/// The clauses of a `compute` section or of one of its handlers.
#[derive(Clone, Debug, Default)]
pub struct Compute {
    /// They read inputs and the state before the dispatch.
    pub assumes: Vec<Clause>,
    /// They read anything of the thread.
    pub guarantees: Vec<Clause>,
    /// The `compute_cases`.
    pub cases: Vec<Case>,
    /// Its `modifies` clause, if it has one.
    pub modifies: Option<Modifies>,
}

/// What an entry point may change.
#[derive(Clone, Debug)]
pub struct Modifies {
    /// The state variables that it lists.
    pub state: Vec<StateId>,
    /// The first name that it lists, if any.
    pub location: Option<Location>,
}

/// A guarantee that applies when its assumption held before the dispatch.
#[derive(Clone, Debug)]
pub struct Case {
    /// When it applies: `true` if the case assumes nothing.
    pub assume: Expr,
    /// The case's name, description and location, with its guarantee.
    pub guarantee: Clause,
}

/// What a sporadic thread promises about one event port's handler.
#[derive(Clone, Debug)]
pub struct Handler {
    /// The event or event data input.
    pub port: PortId,
    /// The clauses.
    pub clauses: Compute,
}

/// A GUMBO function. Its body reads its parameters alone.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its name in the model, which is unique only within its owner.
    pub name: String,
    /// Where it is declared.
    pub owner: Owner,
    /// Its parameters.
    pub parameters: Vec<Field>,
    /// The type of its result.
    pub result: Type,
    /// Its body. A `@spec` function has none.
    pub body: Option<Expr>,
    /// Its definition.
    pub location: Location,
}

/// Where a function is declared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Owner {
    /// The `library` of this package.
    Library(String),
    /// A thread. Each instance has its own copy.
    Thread(ThreadId),
    /// The system or data type with this name.
    Definition(String),
}
