//! Turns one condition into terms, and into the scripts that ask the solver about it.

mod feasibility;

use std::collections::BTreeMap;

use hyperstep_glue::Value;
use hyperstep_model::{Direction, Dispatch, Expr, PortId, Split, System, ThreadId, Type, Variable};
use hyperstep_term::{Script, Term};

use crate::encode::{self, Binding, Encoded, Encoder, Symbolic};
use crate::schedule::unseen_events;
use crate::solver::Sexp;
use crate::state::ports;
use crate::{Cell, Condition, Counterexample, Fact, Kind, Origin, StatedClause, When};

/// A way in which the running system takes a condition's step. It must hold in each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scenario {
    /// As the condition states it.
    StatedClause,
    /// A sporadic thread has no event, so its slot runs nothing and its guarantees do not apply.
    Idle,
}

impl Scenario {
    /// The scenarios in which a condition must hold.
    pub fn all(system: &System, condition: &Condition) -> Vec<Self> {
        let is_sporadic = |thread: ThreadId| system[thread].dispatch == Dispatch::Sporadic;
        let is_task = condition.kind == Kind::NextAssertTask;
        let may_idle = is_task && condition.thread().is_some_and(is_sporadic);
        [Self::StatedClause].into_iter().chain(may_idle.then_some(Self::Idle)).collect()
    }
}

#[derive(Clone)]
struct CellValue {
    is_present: Term,
    value: Symbolic,
}

impl CellValue {
    fn same_as(&self, other: &Self) -> Term {
        let pairs = self.leaves().into_iter().zip(other.leaves());
        Term::all(pairs.map(|(left, right)| left.equals(right)))
    }

    fn leaves(&self) -> Vec<Term> {
        [vec![self.is_present], self.value.leaves()].concat()
    }
}

/// One conjunct of a conclusion.
pub(crate) struct Goal {
    /// An index into the conclusions.
    pub conclusion: usize,
    pub conjunct: Option<Expr>,
    /// For commutativity, the cell that must come out the same.
    pub cell: Option<Cell>,
    /// The event ports that this goal treats as empty. See [`unseen_events`].
    pub unseen: Vec<PortId>,
    pub holds: Term,
    pub defined: Term,
}

/// A condition's terms. Only the cells that it reads are declared, and a write frame is met by
/// giving both states the same terms.
pub(crate) struct Query<'a> {
    system: &'a System,
    scenario: Scenario,
    written: Vec<Cell>,
    encoder: Encoder<'a>,
    cells: BTreeMap<(Cell, When), CellValue>,
    /// A term for each of the condition's premises.
    pub premises: Vec<Term>,
    pub goals: Vec<Goal>,
}

impl<'a> Query<'a> {
    pub fn new(system: &'a System, condition: &Condition, scenario: Scenario) -> Self {
        let written = condition.thread().map_or(Vec::new(), |it| Cell::written_by(system, it));
        let (cells, premises, goals) = Default::default();
        let encoder = Encoder::new(system);
        let mut query = Self { system, scenario, written, encoder, cells, premises, goals };
        for premise in &condition.premises {
            let term = match (premise, scenario) {
                (&Fact::Frame(thread), Scenario::Idle) => query.has_no_events(thread),
                (Fact::Clause(stated), _)
                    if scenario != Scenario::Idle || stated.when == When::Before =>
                {
                    query.holds(stated)
                }
                _ => Term::bool(true),
            };
            query.premises.push(term);
        }
        for (conclusion, fact) in condition.conclusions.iter().enumerate() {
            match fact {
                Fact::Clause(stated) => {
                    query.conclude(conclusion, stated, &[]);
                    let unseen = unseen_events(system, condition, stated);
                    if !unseen.is_empty() {
                        query.conclude(conclusion, stated, &unseen);
                    }
                }
                &Fact::Commute(first, second) => query.commute(conclusion, [first, second]),
                Fact::Frame(_) => unreachable!("a write frame is only ever a premise"),
            }
        }
        query
    }

    /// The script that asserts these terms, and what is known of the values that they read.
    pub fn script(&self, terms: impl IntoIterator<Item = Term>) -> Script {
        let mut script = Script::default();
        self.encoder.facts().iter().copied().chain(terms).for_each(|term| script.assert(term));
        script
    }

    /// The script of the premises and these terms.
    pub fn assuming(&self, terms: impl IntoIterator<Item = Term>) -> Script {
        self.script(self.premises.iter().copied().chain(terms))
    }

    /// The script that is unsatisfiable if the condition holds.
    pub fn refutation(&self) -> Script {
        self.assuming([!Term::all(self.goals.iter().map(|goal| goal.holds))])
    }

    /// The terms whose values make a counterexample.
    pub fn wanted(&self) -> Vec<Term> {
        self.cells.values().flat_map(CellValue::leaves).collect()
    }

    pub fn counterexample(&self, values: Vec<Sexp>) -> Option<Counterexample> {
        let (mut values, mut found) = (values.into_iter(), Counterexample::default());
        for &(cell, when) in self.cells.keys() {
            let is_present = values.next()?.boolean()?;
            let value = match cell.ty(self.system) {
                Some(ty) => encode::decode(self.system, ty, &mut values)?,
                None => Value::Parts(Vec::new()),
            };
            let state = if when == When::Before { &mut found.before } else { &mut found.after };
            state.insert(cell, is_present.then_some(value));
        }
        Some(found)
    }

    pub fn holds(&mut self, stated: &StatedClause) -> Term {
        self.clause(stated, &stated.clause.expr, &[]).holds()
    }

    fn content(&mut self, cell: Cell, when: When) -> CellValue {
        let (system, is_event) = (self.system, cell.is_event(self.system));
        if when == When::After {
            let is_written = self.written.contains(&cell);
            if !is_written || self.scenario != Scenario::StatedClause {
                let mut content = self.content(cell, When::Before);
                if is_written && is_event {
                    content.is_present = Term::bool(false);
                }
                return content;
            }
        }
        if let Some(content) = self.cells.get(&(cell, when)) {
            return content.clone();
        }
        let name =
            format!("{}{}", if when == When::After { "post." } else { "" }, cell.name(system));
        let is_present = match is_event {
            true => self.encoder.declare(&format!("{name}.sent"), Type::Bool).term(),
            false => Term::bool(true),
        };
        let value = cell.ty(system).map_or(Symbolic::Parts(Vec::new()), |ty| {
            let value = self.encoder.declare(&name, ty);
            let invariants = self.encoder.invariants(&value, ty);
            self.encoder.assume(is_present.implies(invariants));
            value
        });
        let content = CellValue { is_present, value };
        self.cells.insert((cell, when), content.clone());
        content
    }

    fn has_no_events(&mut self, thread: ThreadId) -> Term {
        let system = self.system;
        let inputs = ports(system, thread).filter(|&id| system[id].direction == Direction::In);
        let events = inputs.map(|id| Cell::of(system, id)).filter(|cell| cell.is_event(system));
        Term::all(events.map(|cell| !self.content(cell, When::Before).is_present))
    }

    /// A clause, or a conjunct of it.
    fn clause(&mut self, stated: &StatedClause, expr: &Expr, unseen: &[PortId]) -> Encoded {
        let system = self.system;
        let reads = stated.reads(system).into_iter();
        let contents = reads.map(|(cell, when)| ((cell, when), self.content(cell, when))).collect();
        let reader = CellBinding { system, stated, contents, unseen };
        let encoded = self.encoder.encode(expr, &reader);
        let Origin::Integration(_) = stated.origin else { return encoded };
        let is_present = reader.content(Variable::Subject).is_present;
        let value = Symbolic::Scalar(is_present.implies(encoded.value.term()));
        Encoded { value, defined: is_present.implies(encoded.defined) }
    }

    fn conclude(&mut self, conclusion: usize, stated: &StatedClause, unseen: &[PortId]) {
        for conjunct in stated.clause.expr.conjuncts(Split::Exact) {
            let encoded = self.clause(stated, &conjunct, unseen);
            let (holds, defined) = (encoded.holds(), encoded.defined);
            self.goals.push(Goal {
                conclusion,
                conjunct: Some(conjunct),
                cell: None,
                unseen: unseen.to_vec(),
                holds,
                defined,
            });
        }
    }

    fn commute(&mut self, conclusion: usize, [first, second]: [ThreadId; 2]) {
        let [one, other] = [[first, second], [second, first]].map(|order| {
            let mut state = BTreeMap::new();
            order.into_iter().for_each(|thread| self.fire(thread, &mut state));
            state
        });
        for (&cell, content) in &one {
            let (holds, defined) = (content.same_as(&other[&cell]), Term::bool(true));
            self.goals.push(Goal {
                conclusion,
                conjunct: None,
                cell: Some(cell),
                unseen: Vec::new(),
                holds,
                defined,
            });
        }
    }

    /// Makes all that a thread writes an unknown function of all that it can read.
    fn fire(&mut self, thread: ThreadId, changed: &mut BTreeMap<Cell, CellValue>) {
        let (system, mut scope) = (self.system, Vec::new());
        for cell in Cell::read_by(system, thread) {
            let CellValue { is_present, value } =
                changed.get(&cell).cloned().unwrap_or_else(|| self.content(cell, When::Before));
            scope.extend([Symbolic::Scalar(is_present), value]);
        }
        for (index, cell) in Cell::written_by(system, thread).into_iter().enumerate() {
            let mut action = |part: &str, ty| {
                self.encoder.uninterpreted(&format!("action{}.{index}{part}", thread.0), &scope, ty)
            };
            let is_present = match cell.is_event(system) {
                true => action(".sent", Type::Bool).term(),
                false => Term::bool(true),
            };
            let value = cell.ty(system).map_or(Symbolic::Parts(Vec::new()), |ty| action("", ty));
            changed.insert(cell, CellValue { is_present, value });
        }
    }
}

struct CellBinding<'a> {
    system: &'a System,
    stated: &'a StatedClause,
    contents: BTreeMap<(Cell, When), CellValue>,
    unseen: &'a [PortId],
}

impl CellBinding<'_> {
    fn content(&self, variable: Variable) -> CellValue {
        let mut content = self.contents[&self.stated.locate(self.system, variable)].clone();
        if matches!(variable, Variable::Port(id) if self.unseen.contains(&id)) {
            content.is_present = Term::bool(false);
        }
        content
    }
}

impl Binding for CellBinding<'_> {
    fn read(&self, variable: Variable) -> Encoded {
        let CellValue { is_present, value } = self.content(variable);
        Encoded { value, defined: is_present }
    }

    fn has_event(&self, port: PortId) -> Term {
        self.content(Variable::Port(port)).is_present
    }
}

/// A condition as a file for any SMT solver. It holds if every answer is `unsat`.
pub fn smt2(system: &System, condition: &Condition) -> String {
    let heading = condition.name(system).replace(char::is_control, " ");
    let checks = Scenario::all(system, condition).into_iter().map(|scenario| {
        format!("{}(check-sat)\n", Query::new(system, condition, scenario).refutation().text())
    });
    let checks = Vec::from_iter(checks).join("(reset)\n");
    format!("; {heading}\n; It holds if every answer is unsat.\n{checks}")
}
