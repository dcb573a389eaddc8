//! Random traffic on a port means the same to the runtime, the system prover and the C prover.
//!
//! One sender feeds two readers. The runtime's queues and observers play the traffic, and each prover's
//! own model of ports must then account for what they did. `AGREEMENT_SEED` picks other traffic.

mod runtime;
mod traffic;

use std::collections::{BTreeMap, VecDeque};
use std::fmt::Write;
use std::path::Path;
use std::time::Duration;

use fastrand::Rng;
use hyperstep_model::{PortId, System, ThreadId, Variable};
use hyperstep_prover::{self as prover, Limits, Verdict};
use hyperstep_term::Term;

use self::runtime::{Dispatch, Run};
use self::traffic::{Call, Kind, Traffic, UNTOUCHED};
use super::Thread;
use super::api::Api;
use super::entry::Runner;
use super::waiting::Waiting;
use crate::heap::{Reasoner, merge};
use crate::lower::lower;
use crate::oracle::Oracle;
use crate::source::Source;
use crate::types::SIZE;

const CASES: usize = 160;
/// How many runs each proof is held against. A run is far cheaper than a proof.
const RUNS: usize = 12;

/// How often each situation came up, so that the test cannot pass for want of them.
type Tally = BTreeMap<&'static str, usize>;

fn count(tally: &mut Tally, what: &'static str, has_happened: bool) {
    *tally.entry(what).or_default() += usize::from(has_happened);
}

/// Whether the system prover promises, with no caveat, that the two aliases agree.
fn is_promised(system: &System, z3: &Path, limits: &Limits) -> bool {
    let conditions = prover::conditions(system);
    let is_proved = |verdict: &Verdict| matches!(verdict, Verdict::Proved);
    prover::schedule_flaws(system, 0, &[0]).is_empty()
        && prover::trust(system, &conditions).unchecked.is_empty()
        && prover::decide(system, &conditions, z3, limits)
            .unwrap()
            .iter()
            .all(|it| is_proved(&it.0))
}

/// A reader that makes the same calls, and puts the number of the last one that gave something else
/// than it did in the runtime.
fn c_code(traffic: &Traffic, name: &str, dispatches: &[Dispatch]) -> String {
    let ty = if traffic.is_enum { "unsigned" } else { "int" };
    let (parameter, poll_parameter, argument, poll_argument) = match traffic.kind {
        Kind::Event => ("void".to_owned(), String::new(), "", ""),
        _ => (format!("{ty} *"), format!(", {ty} *"), "&value", ", &value"),
    };
    let mut code = format!(
        "_Bool get_x({parameter}); _Bool get_x_poll(unsigned long *{poll_parameter});
         _Bool x_is_empty(void); unsigned long get_x_num_invalid(void); _Bool put_wrong(int *);
         static int turn;
         void {name}_initialize(void) {{}}
         void {name}_timeTriggered(void) {{ int wrong = 0; {ty} value; unsigned long dropped;\n"
    );
    for (turn, dispatch) in dispatches.iter().enumerate() {
        _ = writeln!(code, "if (turn == {turn}) {{");
        for (number, (call, reply)) in (1..).zip(&dispatch.calls) {
            let call = match call {
                Call::Get => format!("get_x({argument})"),
                Call::Poll => format!("get_x_poll(&dropped{poll_argument})"),
                Call::IsEmpty => "x_is_empty()".to_owned(),
                Call::NumInvalid => "get_x_num_invalid()".to_owned(),
            };
            let runtime::Reply { result, value, dropped } = reply;
            _ = writeln!(
                code,
                "value = {UNTOUCHED}; dropped = {UNTOUCHED}; \
                 if ({call} != {result} || value != {value} || dropped != {dropped}) wrong = {number};"
            );
        }
        code += "}\n";
    }
    code + "turn++; put_wrong(&wrong); }\n"
}

/// Turns traffic into the C prover's inputs. It knows nothing of the runtime's queues.
#[derive(Default)]
struct Inbox {
    values: VecDeque<u32>,
    dropped: usize,
    last_got: u32,
}

impl Inbox {
    /// What waits at this dispatch. It then removes what the dispatch takes.
    fn waiting(&mut self, traffic: &Traffic, depth: usize, dispatch: &Dispatch) -> Waiting {
        self.values.extend(&dispatch.arrivals);
        self.dropped += self.values.drain(..self.values.len().saturating_sub(depth)).len();
        let at = |index| self.values.get(index).copied();
        let valid = |index| at(index).filter(|&it| traffic.is_valid(it));
        let absent = if traffic.kind == Kind::Data { self.last_got } else { 0 };
        let is_stale = !self.values.is_empty() && dispatch.arrivals.is_empty();
        let waiting = Waiting {
            count: Term::int(self.values.len() as i128),
            values: (0..depth)
                .map(|it| vec![Term::int(valid(it).unwrap_or(absent).into())])
                .collect(),
            are_valid: (0..depth).map(|it| Term::bool(valid(it) == at(it))).collect(),
            dropped: Term::int(self.dropped as i128),
            is_stale: (traffic.kind != Kind::Data && depth == 1).then(|| Term::bool(is_stale)),
        };
        for _ in dispatch.calls.iter().filter(|it| matches!(it.0, Call::Get | Call::Poll)) {
            let taken = self.values.pop_front().filter(|&it| traffic.is_valid(it));
            (self.last_got, self.dropped) = (taken.unwrap_or(self.last_got), 0);
        }
        waiting
    }
}

/// That the prover's unknown inputs are these.
fn is_instance(any: &Waiting, known: &Waiting) -> Term {
    let terms = |it: &Waiting| {
        let numbers = [it.count, it.dropped].into_iter().chain(it.values.concat());
        Vec::from_iter(numbers.chain(it.are_valid.clone()).chain(it.is_stale))
    };
    let (any, known) = (terms(any), terms(known));
    assert_eq!(any.len(), known.len(), "the prover has another shape for this input");
    Term::all(any.into_iter().zip(known).map(|(any, known)| any.equals(known)))
}

/// Runs one reader in the C prover, which must allow the traffic and give what the runtime gave.
fn check_c(traffic: &Traffic, system: &System, reader: usize, run: &Run, reasoner: Reasoner<'_>) {
    let (id, dispatches) = (ThreadId(reader + 1), &run.readers[reader]);
    let (name, [input, wrong]) =
        (&system[id].name, [0, 1].map(|index| PortId { thread: id, index }));
    let source = Source::new(&c_code(traffic, name, dispatches), str::to_owned).unwrap();
    let program = lower(&[source]).unwrap();
    let thread = Thread { system, id, name, root: Path::new("") };
    let runner = Runner::new(thread, &program, reasoner).unwrap();

    let boot = runner.boot_api(None);
    let mut state = runner.initialize(&mut runner.executor(&boot)).unwrap().remove(0);
    let (mut inbox, mut instances) = (Inbox::default(), Vec::new());
    for (turn, dispatch) in dispatches.iter().enumerate() {
        let context = format!("dispatch {turn} of {name}, {dispatch:?}, in {traffic:?}");
        let (any, waiting) = (
            runner.api(Some(SIZE.range().1)),
            inbox.waiting(traffic, traffic.depths[reader], dispatch),
        );
        instances.push(is_instance(&any.inputs[&input], &waiting));
        let api = Api { inputs: BTreeMap::from([(input, waiting)]), ..any };

        let seen = api.seen();
        let is_there = seen.events.get(&input).is_none_or(|it| it.as_bool().unwrap());
        let value = seen.scalars[&Variable::Port(input)][0].as_int().unwrap() as u32;
        assert_eq!(is_there.then_some(value), dispatch.seen, "what a clause sees at {context}");

        let after = runner.dispatch(&mut runner.executor(&api), &api, None, state).unwrap();
        state = merge(after).pop().unwrap_or_else(|| panic!("the prover rules out {context}"));
        let differing = runner.ghosts.ports[&wrong].values(&state)[0].as_int();
        assert_eq!(differing, Some(0), "the number of a call that differs at {context}");
    }
    assert!(
        !reasoner.oracle.refutes(Term::all(instances) & state.facts),
        "no input of {name} is {traffic:?}"
    );
}

#[test]
fn the_runtime_and_both_provers_agree_on_ports() {
    let own = dirs::cache_dir().unwrap().join("hyperstep/python/bin/z3");
    let z3 = which::which(own).or_else(|_| which::which("z3")).expect("`setup` installs Z3");
    let limits = Limits::new(Duration::from_secs(600), Some(10_000_000));
    // No reader has annotations, so all of them can share one solver.
    let logic = lower(&[]).unwrap().logic;
    let oracle = Oracle::new(&logic, &z3, &limits);
    let reasoner = Reasoner { logic: &logic, oracle: &oracle };
    let seed = std::env::var("AGREEMENT_SEED").map_or(1, |seed| seed.parse().unwrap());
    let (mut rng, mut tally) = (Rng::with_seed(seed), Tally::new());
    for _ in 0..CASES {
        let traffic = Traffic::random(&mut rng);
        let system = traffic.system();
        let run = runtime::play(&traffic, &system, &mut rng);
        for reader in 0..traffic.depths.len() {
            check_c(&traffic, &system, reader, &run, reasoner);
        }
        // A system proof is about senders that keep their contracts.
        if !traffic.sends_invalid {
            let is_promised = is_promised(&system, &z3, &limits);
            let runs = (0..RUNS).map(|_| runtime::play(&traffic, &system, &mut rng));
            let difference = runs.flat_map(|it| it.aliases).find(|[sent, got]| sent != got);
            let differ = difference.is_some();
            assert!(!(is_promised && differ), "proved equal, but {difference:?} in {traffic:?}");
            let is_event = traffic.kind != Kind::Data;
            count(&mut tally, "proved of data", is_promised && !is_event);
            count(&mut tally, "proved of events", is_promised && is_event);
            count(&mut tally, "aliases that differ", differ);
        }
        for dispatch in run.readers.iter().flatten() {
            let replies = || dispatch.calls.iter().map(|(call, reply)| (*call, reply));
            let takes =
                replies().any(|it| matches!(it.0, Call::Get | Call::Poll) && it.1.result == 1);
            count(&mut tally, "an event that only a get sees", takes && dispatch.seen.is_none());
            let has_lost = replies().any(|it| ![0, UNTOUCHED].contains(&it.1.dropped));
            count(&mut tally, "overwritten events", has_lost);
            let has_counted = replies().any(|it| it.0 == Call::NumInvalid && it.1.result > 0);
            count(&mut tally, "invalid values", has_counted);
        }
    }
    oracle.finish().unwrap();
    println!("{tally:?}");
    assert!(tally.values().all(|&count| count >= 5), "some situation is too rare: {tally:?}");
}
