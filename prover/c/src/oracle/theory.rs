//! What the solver is told about recursive functions.

use std::collections::BTreeSet;

use hyperstep_term::{Op, Role, Script, Sort, Term};

use crate::spec::{Claim, Function, Logic, bind};

/// How many times a call is replaced by its function's body.
const UNFOLDINGS: usize = 2;
/// How many instances of lemmas one question may use.
const INSTANCES: u32 = 2000;

#[derive(Clone, Copy, PartialEq)]
pub enum Theory {
    /// The solver is told nothing about the functions.
    Opaque,
    /// What the calls in the formula unfold to.
    Unfolded,
    /// The unfolded calls, the lemmas, and how functions act on an empty list and on a longer one.
    Lemmas,
    /// The functions' definitions. Only with these does a model mean anything.
    Exact,
}

fn calls(terms: impl IntoIterator<Item = Term>) -> impl Iterator<Item = (Term, &'static str)> {
    Term::subterms(terms)
        .into_iter()
        .filter_map(|it| if let Op::Call(name, _) = it.op() { Some((it, name)) } else { None })
}

/// The first call that has all of a claim's variables and no arithmetic, and is in no other such.
fn trigger(claim: Term) -> Option<Term> {
    let is_plain =
        |it: Term| it.is_closed() || matches!(it.op(), Op::Call(..) | Op::Cons | Op::Symbol(..));
    let covers = |call: &Term| {
        call.free_variables().eq(claim.free_variables())
            && Term::subterms([*call]).into_iter().all(is_plain)
    };
    let all = Vec::from_iter(calls([claim]).map(|it| it.0).filter(covers));
    let is_inner = |call: &Term| {
        all.iter().any(|other| other != call && Term::subterms([*other]).contains(call))
    };
    all.iter().copied().find(|call| !is_inner(call))
}

/// Whether a claim can say anything of these functions.
fn is_relevant(claim: Term, names: &BTreeSet<&str>) -> bool {
    match trigger(claim) {
        Some(trigger) => calls([trigger]).all(|it| names.contains(it.1)),
        None => calls([claim]).any(|it| names.contains(it.1)),
    }
}

impl Function {
    fn equation(&self, arguments: &[Term]) -> (Term, Term) {
        let call = Term::call(self.name, arguments.to_vec(), self.body.sort());
        (call.equals(self.body.substitute(&bind(&self.parameters, arguments))), call)
    }
}

impl Theory {
    pub fn write(
        self,
        script: &mut Script,
        logic: &Logic,
        lemmas: usize,
        formula: Term,
        wanted: &[Term],
    ) {
        let function = |name| logic.function(name).expect("it was parsed");
        let mut names =
            BTreeSet::from_iter(calls(wanted.iter().copied().chain([formula])).map(|it| it.1));
        let stated = logic.lemmas[..lemmas].iter().filter(|_| self == Self::Lemmas);
        let mut unused =
            Vec::from_iter(stated.filter_map(|it| {
                if let Claim::Pure(claim) = it.claim { Some(claim) } else { None }
            }));
        let mut claims = Vec::new();
        loop {
            for it in logic.functions.iter().rev() {
                if names.contains(it.name) {
                    names.extend(calls([it.body]).map(|it| it.1));
                }
            }
            let Some(position) = unused.iter().position(|&it| is_relevant(it, &names)) else {
                break;
            };
            let claim = unused.remove(position);
            names.extend(calls([claim]).map(|it| it.1));
            claims.push(claim);
        }
        // Lemmas may match each other's instances for ever.
        let is_matching = self == Self::Lemmas && !names.is_empty();
        script.set_option("smt.mbqi", !is_matching);
        script.set_option("smt.qi.max_instances", if is_matching { INSTANCES } else { u32::MAX });
        let functions = || logic.functions.iter().filter(|it| names.contains(it.name));
        for it in functions() {
            script.function(
                it.name,
                &it.parameters,
                it.body.sort(),
                (self == Self::Exact).then_some(it.body),
            );
        }
        script.assert(formula);
        if matches!(self, Self::Opaque | Self::Exact) {
            return;
        }
        let (mut known, mut latest) = (BTreeSet::new(), vec![formula]);
        for _ in 0..UNFOLDINGS {
            let new = calls(latest).filter(|it| it.0.is_closed() && known.insert(it.0));
            latest = new.map(|(call, name)| function(name).equation(call.operands()).0).collect();
            latest.iter().for_each(|&it| script.assert(it));
        }
        for it in functions().filter(|_| self == Self::Lemmas) {
            let Some(position) = it.parameters.iter().position(|it| it.sort() == Sort::List) else {
                continue;
            };
            let longer =
                Term::variable("x", Sort::Int).cons(it.parameters[position].fresh(Role::Variable));
            for list in [Term::nil(), longer] {
                let mut arguments = it.parameters.clone();
                arguments[position] = list;
                let (equation, call) = it.equation(&arguments);
                script.assert_for_all(
                    equation,
                    Some(call).filter(|call| call.free_variables().eq(equation.free_variables())),
                );
            }
        }
        claims.into_iter().for_each(|claim| script.assert_for_all(claim, trigger(claim)));
    }
}
