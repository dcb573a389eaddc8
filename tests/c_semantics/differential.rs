//! Random functions, proved and run. `C_SEMANTICS_SEED` gives other ones.

use fastrand::Rng;
use regex::Regex;

use super::generate::{Arguments, Function, PARAMETERS};
use super::native;
use crate::support::{Outcome, Project};

const FUNCTIONS: usize = 48;
const RUNS: usize = 300;
/// How many of them are checked for an exact result.
const SAMPLES: usize = 24;
/// What the solver may spend on a question. A time would make the results depend on the machine.
const RESOURCES: &str = "2000000";

fn functions() -> (Vec<Function>, Rng) {
    let seed = std::env::var("C_SEMANTICS_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut rng = Rng::with_seed(seed);
    ((0..FUNCTIONS).map(|_| Function::random(&mut rng)).collect(), rng)
}

fn calls(functions: &[Function], rng: &mut Rng) -> Vec<(usize, Arguments)> {
    let numbers = (0..FUNCTIONS).flat_map(|number| [number; RUNS]);
    numbers.map(|number| (number, functions[number].arguments(rng))).collect()
}

fn specified(function: &Function, name: &str, ranges: [(i128, i128); 3], ensure: &str) -> String {
    let facts = PARAMETERS.iter().zip(ranges);
    let facts = facts.map(|(it, (low, high))| format!("{low} <= {it} && {it} <= {high}"));
    let (require, definition) = (Vec::from_iter(facts).join(" && "), function.definition(name));
    format!("[[cst::require(`fact({require})`)]] [[cst::ensure(`fact({ensure})`)]]\n{definition}")
}

/// What the prover said of many functions.
struct Verdicts(Outcome);

impl Verdicts {
    fn of(source: &str) -> Self {
        let project = Project::empty();
        project.write("random.c", source);
        let outcome = project.run(&["prove", "random.c", "--resource-limit", RESOURCES]);
        assert!(outcome.stdout.contains("The proof trusts"), "{source}{outcome}");
        Self(outcome)
    }

    fn is_proved(&self, name: &str) -> bool {
        self.0.stdout.lines().any(|line| line.starts_with(&format!("ok   {name}: ")))
    }

    /// The paragraph about each condition of a function that has a counterexample.
    fn refutations(&self, name: &str) -> Vec<&str> {
        let is_own = |it: &&str| it.starts_with(&format!("FAIL {name}: random.c:"));
        self.0
            .stdout
            .split("\n\n")
            .filter(is_own)
            .filter(|it| !it.contains("cannot tell"))
            .collect()
    }
}

/// The arguments that a refutation names, in place of some others.
fn counterexample(refutation: &str, mut arguments: Arguments) -> Arguments {
    let values = refutation.split_once("counterexample: ").unwrap_or_default().1;
    for found in Regex::new(r"\b([abc])__pre = (-?\d+)").unwrap().captures_iter(values) {
        let index = PARAMETERS.iter().position(|it| **it == found[1]).unwrap();
        arguments[index] = found[2].parse().unwrap();
    }
    arguments
}

#[test]
fn nothing_that_is_proved_fails_when_it_runs() {
    let (functions, mut rng) = functions();
    let sources = Vec::from_iter(functions.iter().enumerate().map(|(number, it)| {
        let ensure = it.limit.map_or("true".to_owned(), |limit| format!("__return <= {limit}"));
        specified(it, &format!("f{number}"), it.parameters.map(|it| (it.low, it.high)), &ensure)
    }));
    let (verdicts, mut calls) = (Verdicts::of(&sources.concat()), calls(&functions, &mut rng));
    for (number, function) in functions.iter().enumerate() {
        for refutation in verdicts.refutations(&format!("f{number}")) {
            calls.push((number, counterexample(refutation, function.arguments(&mut rng))));
        }
    }
    let proved = Vec::from_iter((0..FUNCTIONS).map(|it| verdicts.is_proved(&format!("f{it}"))));
    let (mut trips, mut fails) = ([false; FUNCTIONS], [false; FUNCTIONS]);
    for (&(number, arguments), result) in calls.iter().zip(native::run(&functions, &calls)) {
        let holds = result.is_some_and(|it| functions[number].limit.is_none_or(|most| it <= most));
        let source = &sources[number];
        assert!(holds || !proved[number], "{arguments:?} gives {result:?} in the proved\n{source}");
        trips[number] |= result.is_none();
        fails[number] |= !holds;
    }
    let [proved, trip, fail] =
        [&proved[..], &trips, &fails].map(|all| all.iter().filter(|&&it| it).count());
    let figures = format!("of {FUNCTIONS}, {proved} are proved, {fail} fail, {trip} trip UBSan");
    println!("{figures}");
    assert!(3 * proved >= FUNCTIONS && 3 * trip >= FUNCTIONS, "{figures}");
}

#[test]
fn the_result_that_is_proved_is_the_one_that_a_run_gives() {
    let (functions, mut rng) = functions();
    let calls = calls(&functions, &mut rng);
    let results = calls.iter().zip(native::run(&functions, &calls));
    let mut runs = Vec::from_iter(results.filter_map(|(call, result)| Some((*call, result?))));
    runs.dedup_by_key(|((number, _), _)| *number);
    runs.truncate(SAMPLES);
    // A precondition leaves the arithmetic to the solver, and a call leaves it to the simplifier.
    let sources = Vec::from_iter(runs.iter().map(|&((number, arguments), result)| {
        let (function, [a, b, c]) = (&functions[number], arguments.map(|it| it as u64));
        let mut source = function.definition(&format!("f{number}"));
        for (name, claim) in [("right", result), ("wrong", result + 1)] {
            let (ensure, ty) = (format!("__return == {claim}"), function.result.name);
            let exactly = arguments.map(|it| (it, it));
            source += &specified(function, &format!("{name}_given{number}"), exactly, &ensure);
            source += &format!(
                "[[cst::ensure(`fact({ensure})`)]]\n\
                 {ty} {name}_called{number}(void) {{ return f{number}({a}ul, {b}ul, {c}ul); }}\n"
            );
        }
        source
    }));
    let (verdicts, mut exact) = (Verdicts::of(&sources.concat()), 0);
    let is_denied = |name: &str| {
        verdicts.refutations(name).iter().any(|it| it.contains("the postcondition holds"))
    };
    for (((number, _), _), source) in runs.iter().zip(&sources) {
        for way in ["given", "called"] {
            let [right, wrong] = ["right", "wrong"].map(|it| format!("{it}_{way}{number}"));
            assert!(!verdicts.is_proved(&wrong), "{wrong} is proved in\n{source}");
            assert!(!is_denied(&right), "{right} is refuted in\n{source}");
            exact += usize::from(verdicts.is_proved(&right) && is_denied(&wrong));
        }
    }
    // The rest have behaviour that is undefined, which the compiler folded away before UBSan saw it.
    let figures = format!("{exact} of {} results are exact", 2 * runs.len());
    println!("{figures}");
    assert!(10 * exact >= 9 * 2 * SAMPLES, "{figures}");
}
