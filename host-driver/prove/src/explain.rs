//! Why a condition was not proved, in the model's own words.

use std::collections::BTreeMap;
use std::ops::Range;

use hyperstep_glue::{Glue, Value};
use hyperstep_hamr::Notation;
use hyperstep_model::{Composition, Location, System, ThreadId};
use hyperstep_project::ProjectDir;
use hyperstep_prover::{
    Cell, Condition, Counterexample, Fact, Kind, Origin, Refutation, Scenario, StatedClause,
    Verdict, unconstrained_cells,
};
use hyperstep_report::Decision;
use hyperstep_support::files;

/// The composition whose names for ports and state variables are shown.
type Aliases<'a> = Option<&'a Composition>;

pub struct Explainer<'a> {
    pub system: &'a System,
    pub glue: &'a Glue<'a>,
    pub dir: &'a ProjectDir,
}

impl Explainer<'_> {
    /// What came of a condition, and the lines that explain it.
    pub fn decision(&self, condition: &Condition, verdict: &Verdict) -> (Decision, Vec<String>) {
        match verdict {
            Verdict::Proved => (Decision::Proved, Vec::new()),
            Verdict::Refuted(refutation) => {
                (Decision::Refuted, self.refuted(condition, refutation))
            }
            Verdict::Vacuous(premises) => (Decision::Vacuous, self.vacuous(condition, premises)),
            Verdict::Unknown(why) => {
                (Decision::Undecided, vec![format!("the solver cannot tell: {why}")])
            }
        }
    }

    /// Why no code can meet a contract.
    pub fn unmeetable(&self, guarantees: &[StatedClause], input: &Counterexample) -> Vec<String> {
        let first = match guarantees.len() {
            0 => "no value meets the invariants of a type that it writes",
            1 => "nothing that it could write meets this:",
            _ => "nothing that it could write meets these together:",
        };
        let mut lines = vec![first.to_owned()];
        lines.extend(guarantees.iter().map(|it| self.cite(it)));
        lines.extend(self.state(None, "when it begins with:".to_owned(), &input.before));
        if !input.before.is_empty() {
            lines.push(
                "a proof would conclude that this never happens. Weaken the guarantee, or rule these \
                 values out with an `assume`"
                    .to_owned(),
            );
        }
        lines
    }

    fn vacuous(&self, condition: &Condition, premises: &[usize]) -> Vec<String> {
        let first = match premises.len() {
            0 if condition.is_start_of_empty_property(self.system) => {
                "the property asserts nothing: give it an assertion, or make it `abstract`"
            }
            0 => "no value meets the invariants of a type that it reads",
            1 => "this can never hold, and so would prove anything:",
            _ => "these can never hold together, and so would prove anything:",
        };
        let premises = premises.iter().filter_map(|&index| condition.premises[index].stated());
        [first.to_owned()].into_iter().chain(premises.map(|it| self.cite(it))).collect()
    }

    fn refuted(&self, condition: &Condition, refutation: &Refutation) -> Vec<String> {
        let system = self.system;
        let aliases = condition.composition.map(|index| &system.compositions[index]);
        let stated = match &condition.conclusions[refutation.conclusion] {
            Fact::Clause(stated) => stated,
            &Fact::Commute(first, second) => {
                return self.order(aliases, [first, second], refutation.cell);
            }
            Fact::Frame(_) => unreachable!("a write frame is only ever a premise"),
        };
        let location = &stated.clause.location;
        let span = refutation.conjunct.as_ref().filter(|span| !span.is_empty());
        let (place, words) = self.quote(location, span.unwrap_or(&location.span));
        let how = if refutation.is_undefined { "undefined" } else { "false" };
        let mut lines =
            vec![format!("{place}: {} can be {how}", self.describe(stated)), format!("  {words}")];
        let thread = condition.thread().map_or("", |thread| &system[thread].name);
        if refutation.scenario == Scenario::Idle {
            lines.push(format!("when {thread} has no event, and does not run"));
        }
        lines.extend(refutation.unseen.iter().map(|&port| {
            let name = Cell::Port(port).name(system);
            format!("it sees no event on {name}, whose thread has not yet run in this frame")
        }));
        let example = &refutation.counterexample;
        let first = match thread {
            "" => "counterexample:".to_owned(),
            _ => format!("counterexample, before {thread}:"),
        };
        lines.extend(self.state(aliases, first, &example.before));
        lines.extend(self.state(aliases, format!("after {thread}:"), &example.after));

        let unknown = unconstrained_cells(system, condition, stated);
        if !refutation.uncarried.is_empty() {
            lines.push(
                "a fact was not carried to this place. Assert it at each place up to here:".into(),
            );
            lines.extend(refutation.uncarried.iter().map(|it| self.cite(it)));
        } else if !unknown.is_empty() {
            let names = Vec::from_iter(unknown.iter().map(|&cell| self.name(aliases, cell)));
            let silence = match condition.kind {
                Kind::InitState => "no initialize or integration guarantee mentions",
                Kind::Integration => "the sender has no integration guarantee for",
                _ => "no fact was carried to this place about",
            };
            lines.push(format!("{silence} {}", names.join(", ")));
        }
        lines
    }

    fn order(&self, aliases: Aliases<'_>, pair: [ThreadId; 2], cell: Option<Cell>) -> Vec<String> {
        let system = self.system;
        let differs =
            cell.map(|it| format!("{} depends on which runs first", self.name(aliases, it)));
        let mut lines = Vec::from_iter(differs);
        for [reader, writer] in [pair, [pair[1], pair[0]]] {
            let read = Cell::read_by(system, reader).into_iter();
            lines.extend(read.filter(|cell| cell.writer(system) == Some(writer)).map(|cell| {
                format!("  {} reads {}", system[reader].name, self.name(aliases, cell))
            }));
        }
        lines.push("put them in one `sequence`, and not in two branches of a `split`".to_owned());
        lines
    }

    fn state(
        &self,
        aliases: Aliases<'_>,
        heading: String,
        values: &BTreeMap<Cell, Option<Value>>,
    ) -> Vec<String> {
        let system = self.system;
        let lines = values.iter().map(|(&cell, value)| {
            let value = match (value, cell.ty(system)) {
                (None, _) => "no event".to_owned(),
                (Some(_), None) => "an event".to_owned(),
                (Some(value), Some(ty)) => Notation { system, glue: self.glue }.show(ty, value),
            };
            format!("  {} = {value}", self.name(aliases, cell))
        });
        (!values.is_empty()).then_some(heading).into_iter().chain(lines).collect()
    }

    /// A cell, with the composition's alias if it has one.
    fn name(&self, aliases: Aliases<'_>, cell: Cell) -> String {
        let system = self.system;
        let Some(composition) = aliases else { return cell.name(system) };
        let ports = composition.ports.iter().map(|(alias, id)| (alias, Cell::of(system, *id)));
        let state = composition.state.iter().map(|(alias, id)| (alias, Cell::State(*id)));
        match ports.chain(state).find(|&(_, aliased)| aliased == cell) {
            Some((alias, _)) => format!("{alias} ({})", cell.name(system)),
            None => cell.name(system),
        }
    }

    fn describe(&self, stated: &StatedClause) -> String {
        let (system, StatedClause { origin, clause, .. }) = (self.system, stated);
        let of =
            |what, thread: ThreadId| format!("{}'s {what} {}", system[thread].name, clause.name);
        match *origin {
            Origin::Assertion(_) => {
                let properties = system.compositions.iter().flat_map(|it| &it.properties);
                let mut all = properties.flat_map(|property| &property.assertions);
                let own = all.find(|it| it.clause.location == clause.location);
                format!("the assertion {}", own.expect("a property states it").point)
            }
            Origin::Initialize(thread) => of("initialize guarantee", thread),
            Origin::Assume(thread) => of("assumption", thread),
            Origin::Guarantee(thread) => of("guarantee", thread),
            Origin::Integration(port) => of("integration clause", port.thread),
        }
    }

    fn cite(&self, stated: &StatedClause) -> String {
        let clause = &stated.clause;
        let span = Some(&clause.expr.span).filter(|span| !span.is_empty());
        let (place, words) = self.quote(&clause.location, span.unwrap_or(&clause.location.span));
        format!("  {place}: {}: {words}", self.describe(stated))
    }

    /// `file:line` of some bytes of a clause, and their text on one line.
    fn quote(&self, clause: &Location, span: &Range<usize>) -> (String, String) {
        let text = files::read_text(&clause.file).unwrap_or_default();
        let skipped = text.get(clause.span.start..span.start).unwrap_or_default();
        let line = clause.line as usize + skipped.matches('\n').count();
        let lines = text.get(span.clone()).unwrap_or_default().lines();
        let code = lines.map(|line| line.split("//").next().unwrap_or_default());
        let words = Vec::from_iter(code.flat_map(str::split_whitespace)).join(" ");
        (format!("{}:{line}", self.dir.relative(&clause.file).display()), words)
    }
}
