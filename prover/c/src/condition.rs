//! Verification conditions.

use std::collections::HashMap;
use std::rc::Rc;

use hyperstep_term::Term;

use crate::heap::State;
use crate::program::At;
use crate::spec::Case;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Overflow,
    Division,
    Shift,
    Bounds,
    Pointer,
    Alignment,
    Uninitialized,
    Read,
    Write,
    Locked,
    Overlap,
    Scope,
    Format,
    /// A string that is printed ends in a NUL.
    Terminated,
    /// C's own `assert`.
    Assert,
    /// An annotation, or a clause of the model. The site's text says which.
    Claim,
}

/// An entailment on one path.
#[derive(Clone)]
pub struct Obligation {
    /// The state that the path has reached, which is the left side of the entailment.
    pub state: State,
    /// The right side of the entailment, if that is more than the goal.
    pub wanted: Option<Rc<[Case]>>,
    /// What is left for the solver: that these facts give this goal.
    pub facts: Term,
    pub goal: Term,
    /// What is wrong with the memory, if the goal is only that the path is impossible.
    pub flaw: Option<String>,
}

/// One check at one place in the code, with an obligation for each path that gets there.
pub struct Condition {
    pub kind: Kind,
    pub at: At,
    pub obligations: Vec<Obligation>,
}

#[derive(Default)]
pub struct Conditions {
    pub all: Vec<Condition>,
    positions: HashMap<(Kind, At), usize>,
}

impl Obligation {
    pub fn new(state: &State, goal: Term) -> Self {
        Self { state: state.clone(), wanted: None, facts: state.facts, goal, flaw: None }
    }

    /// What a counterexample satisfies.
    pub fn failure(&self) -> Term {
        self.facts & !self.goal
    }
}

impl Condition {
    pub fn title(&self) -> String {
        let text = &self.at.text;
        match self.kind {
            Kind::Overflow => format!("no signed overflow in `{text}`"),
            Kind::Division => format!("no division by zero in `{text}`"),
            Kind::Shift => format!("the shift `{text}` is in range"),
            Kind::Bounds => format!("`{text}` is in bounds"),
            Kind::Pointer => format!("the pointers in `{text}` are valid"),
            Kind::Alignment => format!("the pointer in `{text}` is aligned for its new type"),
            Kind::Uninitialized => format!("`{text}` is initialized"),
            Kind::Read => format!("ownership of the cell that `{text}` reads"),
            Kind::Write => format!("ownership of the cell that `{text}` writes"),
            Kind::Locked => {
                format!("`{text}` writes nothing constant, or left out of a loop's invariant")
            }
            Kind::Overlap => format!("the objects of `{text}` do not overlap"),
            Kind::Scope => format!("`{text}` is owned at the end of its scope"),
            Kind::Format => format!("the arguments of `{text}` match its format"),
            Kind::Terminated => format!("each string in `{text}` is owned, initialized and ends"),
            Kind::Assert => format!("`{text}` holds"),
            Kind::Claim => text.clone(),
        }
    }
}

impl Conditions {
    pub fn add(&mut self, kind: Kind, at: &At, obligation: Obligation) {
        let position = *self.positions.entry((kind, at.clone())).or_insert(self.all.len());
        if position == self.all.len() {
            self.all.push(Condition { kind, at: at.clone(), obligations: Vec::new() });
        }
        self.all[position].obligations.push(obligation);
    }
}
