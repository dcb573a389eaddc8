//! The solver and the compiled observers give random expressions the same meaning.

pub mod generate;

use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;
use hyperstep_glue::{Glue, Sources, Step, Value};
use hyperstep_model::{Expr, Model, Options, PortId, PortKind, System, ThreadId, Variable};
use hyperstep_prover::Limits;
use hyperstep_prover::encode::{Binding, Encoded, Encoder, Symbolic};
use hyperstep_prover::solver::{Answer, Solver};
use hyperstep_term::{Script, Term};
use regex::Regex;

use crate::support::Project;

const EXPRESSIONS: usize = 300;
const WORLDS: usize = 4;

const THREAD: &str = "
use crate::bridge::court_judge_api::*;
pub struct court_judge;
impl court_judge {
    pub fn new() -> Self { Self }
    pub fn initialize<A: court_judge_Put_Api>(&mut self, _: &mut court_judge_Application_Api<A>) {}
    pub fn timeTriggered<A: court_judge_Full_Api>(&mut self, _: &mut court_judge_Application_Api<A>) {}
}";

/// What is on each input. An absent event has no entry.
type World = BTreeMap<PortId, Value>;

/// `None` is undefined.
type Truth = Option<bool>;

fn inputs(system: &System) -> impl Iterator<Item = (PortId, PortKind)> {
    let ports = system.threads[0].ports.iter().enumerate().filter(|(_, port)| port.name != "pick");
    ports.map(|(index, port)| (PortId { thread: ThreadId(0), index }, port.kind))
}

/// Each event is absent from one world in three.
fn world(rng: &mut Rng, system: &System, number: usize) -> World {
    let value = |(port, kind): (PortId, _)| match kind {
        PortKind::Data(ty) => Some((port, generate::value(rng, system, ty))),
        _ if (number + port.index).is_multiple_of(3) => None,
        PortKind::EventData(ty) => Some((port, generate::value(rng, system, ty))),
        PortKind::Event => Some((port, Value::Int(0))),
    };
    inputs(system).filter_map(value).collect()
}

/// Dispatches the thread once for each expression in each world, in one build.
fn observe(model: &str, system: &System, worlds: &[World]) -> Vec<Vec<Truth>> {
    let sources = Sources::default();
    let glue = Glue::new(system, &sources).unwrap();
    let (mut helpers, mut tests) = (String::new(), String::new());
    for (number, world) in worlds.iter().enumerate() {
        let puts = Vec::from_iter(world.iter().map(|(&port, it)| Step::Put(port, it.clone())));
        helpers += &glue.test_function(&format!("put{number}"), &puts);
        tests += &format!(
            "fn world{number}() {{ for pick in 0..{EXPRESSIONS} {{ put{number}(); \
             inspect::put_court_judge_pick(pick); api::hstep(1); observe::take(); }} }}\n"
        );
    }
    let project = Project::empty();
    project.write("hyperstep.toml", "version = 1\n[threads.court_judge]\ncode = \"judge.rs\"\n");
    project.write("sysml/Dice.sysml", model);
    project.write("judge.rs", THREAD);
    let uses = "use crate::system_tests::{api, inspect, observe};";
    project.write("tests.rs", format!("{uses}\n{helpers}crate::system_tests! {{ {tests} }}"));
    let run = project.test("host", &[]).ends(0, "OK");
    let note = Regex::new(r"^INFO  clause e(\d+) \(.*?\) (does not hold|is undefined)").unwrap();
    Vec::from_iter((0..worlds.len()).map(|number| {
        let mut truths = vec![Some(true); EXPRESSIONS];
        for found in
            run.lines_of(&format!("world{number}")).iter().filter_map(|it| note.captures(it))
        {
            truths[found[1].parse::<usize>().unwrap()] =
                (&found[2] == "does not hold").then_some(false);
        }
        truths
    }))
}

/// Each input's payload, and whether it is there.
struct Inputs(BTreeMap<PortId, Encoded>);

impl Binding for Inputs {
    fn read(&self, variable: Variable) -> Encoded {
        let Variable::Port(port) = variable else { panic!("the thread has no state") };
        self.0[&port].clone()
    }

    fn has_event(&self, port: PortId) -> Term {
        self.0[&port].defined
    }
}

/// The facts about the inputs, and the claim that the expression comes to `truth`. The encoder
/// folds constants, so unless `is_folded` the inputs are unknowns that the facts pin down.
fn question(
    system: &System,
    expr: &Expr,
    world: &World,
    truth: Truth,
    is_folded: bool,
) -> (Vec<Term>, Term) {
    let (mut encoder, mut bound) = (Encoder::new(system), BTreeMap::new());
    let reads = hyperstep_glue::clauses::Reads::of(expr).variables;
    for (port, kind) in inputs(system).filter(|it| reads.contains(&Variable::Port(it.0))) {
        let mut defined = Term::bool(world.contains_key(&port));
        let value = match (kind, world.get(&port)) {
            (PortKind::Event, _) => Symbolic::Parts(Vec::new()),
            (PortKind::Data(ty) | PortKind::EventData(ty), None) => encoder.declare("absent", ty),
            (PortKind::Data(ty) | PortKind::EventData(ty), Some(value)) => {
                let known = Symbolic::of(system, ty, value);
                let unknown = if is_folded { known.clone() } else { encoder.declare("input", ty) };
                for (unknown, known) in unknown.leaves().iter().zip(known.leaves()) {
                    encoder.assume(unknown.equals(known));
                }
                unknown
            }
        };
        if !is_folded {
            let flag = encoder.declare("there", hyperstep_model::Type::Bool).term();
            encoder.assume(flag.equals(defined));
            defined = flag;
        }
        bound.insert(port, Encoded { value, defined });
    }
    let Encoded { value, defined } = encoder.encode(expr, &Inputs(bound));
    let claim = match truth {
        Some(truth) => defined & value.term().equals(Term::bool(truth)),
        None => !defined,
    };
    (encoder.facts().to_vec(), claim)
}

#[test]
fn on_true_false_and_undefined() {
    let own = dirs::cache_dir().unwrap().join("hyperstep/python/bin/z3");
    let z3 = which::which(own).or_else(|_| which::which("z3")).expect("`setup` installs Z3");
    let seed = std::env::var("AGREEMENT_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut rng = Rng::with_seed(seed);
    let texts = generate::expressions(&mut rng, EXPRESSIONS);
    let text = generate::model(&texts);
    let model = Model::parse(vec![("Dice.sysml".into(), text.clone())], &Options::default());
    let system = model.unwrap().instantiate("Site").unwrap();
    let worlds = Vec::from_iter((0..WORLDS).map(|number| world(&mut rng, &system, number)));
    let observed = observe(&text, &system, &worlds);

    let mut solver = Solver::new(&z3, Limits::new(Duration::from_secs(60), None));
    let (mut agreed, mut wrong) = (BTreeMap::<Truth, usize>::new(), Vec::new());
    for (number, (world, truths)) in worlds.iter().zip(observed).enumerate() {
        for (index, case) in system.threads[0].contract.compute.cases.iter().enumerate() {
            let (truth, is_folded) = (truths[index], (number + index) % WORLDS == 0);
            let (facts, claim) = question(&system, &case.guarantee.expr, world, truth, is_folded);
            let script = |claim| {
                let mut script = Script::default();
                facts.iter().chain([&claim]).for_each(|&it| script.assert(it));
                script
            };
            // Inputs that contradicted each other would rule out both.
            let answers = [claim, !claim].map(|claim| solver.check(script(claim), &[]).unwrap());
            match answers {
                [Answer::Sat(_), Answer::Unsat] => *agreed.entry(truth).or_default() += 1,
                _ => wrong.push(format!(
                    "{} is {truth:?}, but {answers:?} in\n{}",
                    texts[index],
                    script(claim).text()
                )),
            }
        }
    }
    println!("{agreed:?}");
    assert!(wrong.is_empty(), "{} disagree:\n{}", wrong.len(), wrong.join("\n"));
    for truth in [Some(true), Some(false), None] {
        assert!(agreed[&truth] >= WORLDS * EXPRESSIONS / 8, "too few are {truth:?}: {agreed:?}");
    }
}
