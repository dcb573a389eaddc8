//! What a proof of a project says of each clause. It errs towards saying less.

use hyperstep_glue::Entry;
use hyperstep_model::{Direction, System, ThreadId};
use hyperstep_project::ProjectDir;
use hyperstep_prover::{Condition, Kind, Site};
use hyperstep_report::{Evidence, Standing};
use hyperstep_text::paths;

use crate::finding::Finding;
use crate::threads::Conformance;

/// All that a proof has decided.
pub struct Basis<'a> {
    pub system: &'a System,
    pub conditions: &'a [Condition],
    /// One for each of the conditions, and then one for each composition's schedule.
    pub findings: &'a [Finding],
    pub threads: &'a [Conformance],
    /// The contracts that no code can meet, each under its thread's name.
    pub unmeetable: &'a [Finding],
}

impl Basis<'_> {
    pub fn evidence(&self, clause: &Entry, dir: &ProjectDir) -> Evidence {
        Evidence {
            kind: clause.kind.to_owned(),
            owner: clause.owner.clone(),
            name: clause.name.clone(),
            file: paths::portable(&clause.location.file, &dir.root).display().to_string(),
            line: clause.location.line,
            tested: false,
            fuzzed: false,
            proof: self.standing(clause),
        }
    }

    fn standing(&self, Entry { kind, owner, location, .. }: &Entry) -> Option<Standing> {
        let system = self.system;
        let thread = || system.threads.iter().position(|it| it.name == *owner).map(ThreadId);
        match *kind {
            "assertion" => self.of_property(owner),
            // One that the manifest allows to break is no longer in the system.
            "invariant" => {
                let mut kept = system.types.iter().flat_map(|it| &it.invariants);
                kept.any(|it| it.location == *location).then_some(Standing::Assumed)
            }
            "assume" => Some(self.of_assumptions(thread()?)),
            "integration" => {
                let all = &system[thread()?].contract.integration;
                let port = all.iter().find(|it| it.clause.location == *location)?.port;
                if system[port].direction == Direction::Out {
                    return Some(self.of_guarantees(port.thread));
                }
                // An input that nothing feeds has no condition.
                let own = self.all_hold(|it| it.site == Site::Connection(port));
                Some(own.map_or(Standing::Assumed, |holds| self.given_contracts(holds)))
            }
            _ => Some(self.of_guarantees(thread()?)),
        }
    }

    /// Whether each of the chosen conditions is proved, unless there are none.
    fn all_hold(&self, is_chosen: impl Fn(&Condition) -> bool) -> Option<bool> {
        let chosen = self.conditions.iter().zip(self.findings).filter(|it| is_chosen(it.0));
        chosen.map(|(_, finding)| finding.is_proved()).reduce(|all, next| all && next)
    }

    /// What follows from the threads' contracts is not proved while any of those is in doubt.
    fn given_contracts(&self, holds: bool) -> Standing {
        let is_sound = |it: &Conformance| self.of_guarantees(it.thread) != Standing::Unproved;
        if holds && self.threads.iter().all(is_sound) {
            Standing::Proved
        } else {
            Standing::Unproved
        }
    }

    fn of_guarantees(&self, thread: ThreadId) -> Standing {
        match self.unmeetable.iter().any(|it| it.group == self.system[thread].name) {
            true => Standing::Unproved,
            false => self.threads[thread.0].standing(),
        }
    }

    /// A property is one induction, so it needs all of its own conditions, those that its
    /// composition shares, and a schedule that conforms. `None` if it was not tried.
    fn of_property(&self, group: &str) -> Option<Standing> {
        let first = self.conditions.iter().find(|it| it.group(self.system) == group)?;
        let holds = self.all_hold(|it| {
            it.composition == first.composition
                && (it.property.is_none() || it.property == first.property)
        })?;
        let (schedules, name) =
            (&self.findings[self.conditions.len()..], &first.schema(self.system).name);
        let conforms = schedules.iter().any(|it| it.group == *name && it.is_proved());
        Some(self.given_contracts(holds && conforms))
    }

    /// A thread's assumptions are proved by a property that gives them before each of its slots.
    fn of_assumptions(&self, thread: ThreadId) -> Standing {
        let system = self.system;
        let is_before_thread = |it: &&Condition| match (it.kind, it.site) {
            (Kind::PreAssert, Site::Transition(step)) => {
                it.schema(system).transitions[step].thread == Some(thread)
            }
            _ => false,
        };
        let before = Vec::from_iter(self.conditions.iter().filter(is_before_thread));
        let slots = system.schedule.iter().filter(|slot| slot.thread == Some(thread)).count();
        let gives_them = |it: &&Condition| !it.conclusions.is_empty();
        let covering = before
            .chunk_by(|a, b| (a.composition, a.property) == (b.composition, b.property))
            .filter(|own| own.len() >= slots && own.iter().all(gives_them));
        let standings =
            Vec::from_iter(covering.filter_map(|own| self.of_property(&own[0].group(system))));
        match standings[..] {
            [] => Standing::Assumed,
            _ if standings.contains(&Standing::Proved) => Standing::Proved,
            _ => Standing::Unproved,
        }
    }
}
