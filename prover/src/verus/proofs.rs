//! Each condition as a proof function with an empty body.

use hyperstep_model::{Place, PortId};

use super::Crate;
use super::contracts::parameters;
use super::names::{Scope, cell_type, ident};
use crate::{Cell, Condition, Fact, Kind, Origin, Site, StatedClause, When};

impl Crate<'_> {
    /// The conditions of these kinds that belong to a property, or to none.
    pub(super) fn proofs(&self, property: Option<usize>, kinds: &[Kind]) -> String {
        let mut scope = Scope::default();
        let chosen =
            self.conditions.iter().filter(|it| it.property == property && kinds.contains(&it.kind));
        String::from_iter(chosen.map(|it| self.proof(it, &scope.claim(&self.proof_name(it)))))
    }

    fn proof_name(&self, condition: &Condition) -> String {
        let step = |index: usize| match self.composition.transitions[index].thread {
            Some(thread) => self.names.threads[thread.0].clone(),
            None => format!("t{index}"),
        };
        let port =
            |id: PortId| format!("{}_{}", self.names.threads[id.thread.0], self.system[id].name);
        let kind = match condition.kind {
            Kind::InitState => "init_state",
            Kind::PreAssert => "pre_assert",
            Kind::NextAssertTask => "next_assert_task",
            Kind::NextAssertSkip => "next_assert_skip",
            Kind::PostPre => "post_pre",
            Kind::Integration => "integration",
            Kind::NonBlocking => "non_blocking",
            Kind::Preservation => "preservation",
            Kind::Commutativity => "commutativity",
        };
        match condition.site {
            Site::Start => format!("vc_{kind}"),
            Site::Transition(index) => format!("vc_{kind}_{}", step(index)),
            Site::Pair(first, second) => format!("vc_{kind}_{}_{}", step(first), step(second)),
            Site::Connection(input) => {
                format!(
                    "vc_{kind}_{}_to_{}",
                    port(self.system[input].source.unwrap_or(input)),
                    port(input)
                )
            }
        }
    }

    fn proof(&self, condition: &Condition, name: &str) -> String {
        let states = |names: &[&str]| {
            Vec::from_iter(names.iter().map(|name| format!("{name}: SystemState"))).join(", ")
        };
        let [mut premises, mut conclusions] =
            [&condition.premises, &condition.conclusions].map(|facts| self.facts(condition, facts));
        let parameters = match (condition.site, &condition.conclusions[..]) {
            (Site::Connection(input), _) => {
                format!("wire: {}", cell_type(self.system, Cell::of(self.system, input)))
            }
            (_, [Fact::Commute(first, second)]) => {
                let [a, b] = [first, second].map(|thread| &self.names.threads[thread.0]);
                premises = vec![
                    format!("{a}_fire(st, mid_a)"),
                    format!("{b}_fire(mid_a, post_a)"),
                    format!("{b}_fire(st, mid_b)"),
                    format!("{a}_fire(mid_b, post_b)"),
                ];
                states(&["st", "mid_a", "post_a", "mid_b", "post_b"])
            }
            _ if condition.thread().is_some() => states(&["pre", "post"]),
            _ => states(&["st"]),
        };
        let [premises, conclusions] = [&mut premises, &mut conclusions].map(|terms| {
            terms.extend(terms.is_empty().then(|| "true".to_owned()));
            String::from_iter(terms.iter().map(|term| format!("        {term},\n")))
        });
        let title = condition.title(self.system);
        format!(
            "// {title}\npub proof fn {name}({parameters})\n    requires\n{premises}    ensures\n{conclusions}{{}}\n\n"
        )
    }

    /// A place's clauses are one function, so they give one term.
    fn facts(&self, condition: &Condition, facts: &[Fact]) -> Vec<String> {
        let mut terms = Vec::from_iter(facts.iter().flat_map(|fact| match fact {
            Fact::Clause(stated) => vec![self.application(condition, stated)],
            Fact::Frame(thread) => {
                let name = &self.names.threads[thread.0];
                let has_local = condition.kind == Kind::NextAssertTask;
                let scopes = has_local.then_some("local").into_iter().chain(["global"]);
                scopes.map(|scope| format!("{name}_{scope}_write_frame(pre, post)")).collect()
            }
            Fact::Commute(..) => vec!["post_a == post_b".to_owned()],
        }));
        terms.dedup();
        terms
    }

    fn application(&self, condition: &Condition, stated: &StatedClause) -> String {
        let state = |when| match (condition.thread(), when) {
            (None, _) => "st",
            (_, When::Before) => "pre",
            (_, When::After) => "post",
        };
        let thread = match stated.origin {
            Origin::Assertion(place) => {
                return self.assertion(condition, place, state(stated.when));
            }
            Origin::Initialize(thread) | Origin::Assume(thread) | Origin::Guarantee(thread) => {
                thread
            }
            Origin::Integration(port) => port.thread,
        };
        let is_it = |it: &StatedClause| {
            it.origin == stated.origin
                && (&it.clause.name, &it.clause.expr) == (&stated.clause.name, &stated.clause.expr)
        };
        let (_, name) =
            self.clauses[thread.0].iter().find(|(it, _)| is_it(it)).expect("it is the thread's");
        let arguments =
            Vec::from_iter(parameters(self.system, stated).into_iter().map(|variable| {
                let (cell, when) = stated.locate(self.system, variable);
                match condition.kind {
                    Kind::Integration => "wire".to_owned(),
                    _ => self.names.field(state(when), cell),
                }
            }));
        format!("{}::{name}({})", ident(&self.names.threads[thread.0]), arguments.join(", "))
    }

    fn assertion(&self, condition: &Condition, place: Place, state: &str) -> String {
        let property = condition.property.expect("only a property asserts");
        format!("{}({state})", self.assertion_name(property, place))
    }
}
