//! Plays traffic through the queues and the observers that run on a target.

use std::fmt::Arguments;

use fastrand::Rng;
use hyperstep_glue::{Glue, Sources, payload};
use hyperstep_model as model;
use hyperstep_observers::table::{
    Alias, Clause, Composition, Invariants, Port, Slot, Source, System, Thread, Transition, Type,
};
use hyperstep_observers::{Admission, Cell, Layers, Name, Observer, Reporter, Violation};
use hyperstep_ports::board::{Bytes, Region};
use hyperstep_ports::{Input, Queue, Wire};

use super::traffic::{Call, Kind, Traffic, UNTOUCHED};

const FRAMES: u32 = 5;
/// Every value is one word, whatever the port's type.
const WORD: Type = Type::of::<u32>(&[], &[]);

/// What a call returned, and what it left in its out-parameters.
#[derive(Debug)]
pub struct Reply {
    pub result: u64,
    pub value: u32,
    pub dropped: u32,
}

/// One dispatch of a reader.
#[derive(Debug)]
pub struct Dispatch {
    /// What was put since its previous one.
    pub arrivals: Vec<u32>,
    /// What its clauses saw.
    pub seen: Option<u32>,
    pub calls: Vec<(Call, Reply)>,
}

#[derive(Default)]
pub struct Run {
    pub readers: [Vec<Dispatch>; 2],
    /// In each frame, the aliases of the output and of the first input, where the property reads them.
    pub aliases: Vec<[Option<u32>; 2]>,
}

/// The tables have no clause, so there is nothing to report.
struct Silence;

impl Reporter for Silence {
    fn violation(&mut self, _: Violation<Name>, what: hyperstep_protocol::Violation<'_>) -> bool {
        panic!("{what}")
    }

    fn note(&mut self, note: Arguments<'_>) {
        panic!("{note}")
    }

    fn data(&mut self, data: hyperstep_protocol::Data<'_>) {
        panic!("{data}")
    }

    fn allowed(&mut self, _: &'static Clause, how: Arguments<'_>) {
        panic!("{how}")
    }
}

fn leak<T>(items: impl IntoIterator<Item = T>) -> &'static [T] {
    Vec::from_iter(items).leak()
}

fn memory(bytes: usize) -> Region {
    Region::over(leak(vec![std::cell::Cell::new(0); bytes.div_ceil(8)]))
}

fn cell() -> Cell {
    Cell::new(memory(Cell::room(WORD.size)), 0, WORD.size)
}

fn word(bytes: &Bytes) -> u32 {
    u32::decode(bytes).unwrap()
}

fn port<End>(traffic: &Traffic, end: End) -> &'static [Port<End>] {
    let is_event = traffic.kind != Kind::Data;
    leak([Port { name: "x", is_event, ty: &WORD, end, cell: cell(), clauses: &[] }])
}

fn thread(inputs: &'static [Port<Input>], outputs: &'static [Port<Queue>]) -> Thread {
    Thread {
        name: "",
        channel: 0,
        is_sporadic: false,
        is_stand_in: false,
        budget_nanos: None,
        stack_bytes: 0,
        mailbox: memory(0),
        inputs,
        outputs,
        state: &[],
        initialize: &[],
        assumes: &[],
        guarantees: &[],
    }
}

fn composition(schema: &model::Composition) -> Composition {
    let bits = |places: &[model::Place]| places.iter().map(|it| 1 << it.0).sum();
    let transitions = (0..schema.places.len()).map(|place| {
        let step = schema.transitions.iter().find(|it| it.inputs.contains(&model::Place(place)))?;
        let (inputs, outputs) = (bits(&step.inputs), bits(&step.outputs));
        Some(Transition { thread: step.thread.map(|it| it.0), inputs, outputs })
    });
    let alias = |of| leak([Alias { name: "", of, cell: cell() }]);
    Composition {
        name: "c",
        marking: memory(8),
        transitions: leak(transitions),
        aliases: leak([alias(Source::Output(0)), alias(Source::Input(0)), &[], &[]]),
        properties: &[],
    }
}

fn tables(traffic: &Traffic, system: &model::System) -> System {
    let sources = Sources::default();
    let rules = Glue::new(system, &sources).unwrap().rules(payload(&system.threads[0].ports[0]));
    let queue =
        Queue::new(memory(Queue::room(WORD.size, 4)), 0, WORD.size, 4).with_rules(rules.leak());
    let [first, second] = traffic.depths.map(|depth| {
        thread(port(traffic, Input::new(queue, depth, memory(Input::room(WORD.size)))), &[])
    });
    System {
        threads: leak([thread(&[], port(traffic, queue)), first, second, thread(&[], &[])]),
        connections: &[],
        slots: leak(traffic.schedule.iter().map(|&it| Slot { thread: Some(it), nanos: 1 })),
        compositions: leak([composition(&system.compositions[0])]),
        tracking: memory(System::OWN_TRACKING),
        doubtful: &[],
        counters: 0,
        named: &[],
        invariants: Invariants::Allowed,
    }
}

/// Makes a call as a C thread's glue does.
fn reply(kind: Kind, input: &Input, call: Call) -> Reply {
    let mut reply = Reply { result: 0, value: UNTOUCHED, dropped: UNTOUCHED };
    match call {
        Call::IsEmpty => reply.result = input.is_empty().into(),
        Call::NumInvalid => reply.result = input.num_invalid(),
        _ if kind == Kind::Data => {
            let (value, is_fresh) = input.sample();
            (reply.value, reply.result) = (word(value), is_fresh.into());
        }
        _ => {
            let Some((value, dropped)) = input.take() else { return reply };
            reply.result = value.is_some().into();
            reply.value = value.filter(|_| kind == Kind::EventData).map_or(UNTOUCHED, word);
            reply.dropped = if call == Call::Poll { dropped as u32 } else { UNTOUCHED };
        }
    }
    reply
}

pub fn play(traffic: &Traffic, system: &model::System, rng: &mut Rng) -> Run {
    let system: &System = Box::leak(Box::new(tables(traffic, system)));
    let layers = Layers { gumbo: false, sysverif: true };
    let observer = Observer { system, live: layers, on: layers };
    let send = |values: Vec<u32>, arrivals: &mut [Vec<u32>; 2]| {
        values.iter().for_each(|value| system.threads[0].outputs[0].end.put(value));
        arrivals.iter_mut().for_each(|it| it.extend(&values));
    };
    let (mut run, mut arrivals) = (Run::default(), Default::default());
    send(traffic.puts(rng, true), &mut arrivals);
    observer.boot(&mut Silence);
    for hp in 0..FRAMES {
        for (slot, &thread) in (0..).zip(&traffic.schedule) {
            assert_eq!(observer.admit(thread, hp, slot, &mut Silence), Admission::Dispatch);
            if thread == 0 {
                send(traffic.puts(rng, false), &mut arrivals);
            }
            for input in system.threads[thread].inputs {
                let calls = traffic.calls(rng).into_iter();
                run.readers[thread - 1].push(Dispatch {
                    arrivals: std::mem::take(&mut arrivals[thread - 1]),
                    seen: input.cell.get().map(word),
                    calls: calls
                        .map(|call| (call, reply(traffic.kind, &input.end, call)))
                        .collect(),
                });
            }
            observer.complete(thread, hp, slot, &mut Silence);
            if slot as usize == traffic.watched_slot {
                let aliases = system.compositions[0].aliases;
                run.aliases.push([0, 1].map(|thread| aliases[thread][0].cell.get().map(word)));
            }
        }
    }
    run
}
