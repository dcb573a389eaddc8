//! Carries out commands, and remembers them as a test's steps.

use hyperstep_glue::{Step, Value};
use hyperstep_model::{Direction, PortId, ThreadId};
use hyperstep_protocol::console::Kind;
use hyperstep_scheduler::Verb;
use hyperstep_support::Printer;

use super::command::{COMMANDS, Command};
use super::names::{Access, Holder, Names};
use crate::line::Entry;
use crate::link::Link;
use crate::subject::Subject;
use crate::tally::Tally;
use crate::trouble::Trouble;

pub struct Session<'a> {
    tally: Tally<'a>,
    names: &'a Names<'a>,
    printer: &'a Printer,
    /// The steps taken so far: one list from the boot, and another from each reset.
    stretches: Vec<Vec<Step>>,
}

impl<'a> Session<'a> {
    pub fn begin(
        link: Link<'a>,
        names: &'a Names<'a>,
        printer: &'a Printer,
    ) -> Result<Self, Trouble> {
        let tally =
            Tally::begin(link, printer, "`state` and `get` still work, and `reset` starts over")?;
        Ok(Self { tally, names, printer, stretches: vec![Vec::new()] })
    }

    fn owner(&self, slot: usize) -> &'a str {
        let system = self.names.system;
        system.schedule[slot].thread.map_or("padding", |thread| &system[thread].name)
    }

    fn record(&mut self, step: Step) {
        self.stretches.last_mut().expect("there is one from the boot").push(step);
    }

    fn step(&mut self, verb: Verb, numbers: &[u32], step: Step) -> Result<(), Trouble> {
        let was_alive = self.tally.link.is_alive();
        let outcome = self.tally.ask(Kind::Step, &[&[verb as u32], numbers].concat());
        // Record the step even if the target was lost in it, since that is the one most worth
        // repeating.
        if was_alive && !matches!(outcome, Err(Trouble::BadLine(_))) {
            self.record(step);
        }
        outcome.map(|_| self.printer.result(self.position()))
    }

    /// The indexes of an input's thread, and of the input among that thread's.
    fn input(&self, port: PortId) -> [u32; 2] {
        let earlier = self.names.system[port.thread].ports[..port.index].iter();
        [port.thread.0, earlier.filter(|port| port.direction == Direction::In).count()]
            .map(|n| n as u32)
    }

    /// Sends the request `of_port` for a port, or `of_state` for a state variable.
    fn access(
        &mut self,
        holder: Holder,
        of_port: Kind,
        of_state: Kind,
    ) -> Result<Vec<u8>, Trouble> {
        match holder {
            Holder::Port(port) => {
                self.tally.ask(of_port, &[self.names.glue.connection_index(port) as u32])
            }
            Holder::State(state) => {
                self.tally.ask(of_state, &[state.thread.0 as u32, state.index as u32])
            }
        }
    }

    fn put(&mut self, holder: Holder, value: Value) -> Result<(), Trouble> {
        self.tally.link.load(&self.names.glue.encode(self.names.ty(holder), &value))?;
        self.access(holder, Kind::Put, Kind::PutState)?;
        self.record(match holder {
            Holder::Port(port) => Step::Put(port, value),
            Holder::State(state) => Step::PutState(state, value),
        });
        Ok(())
    }

    fn get(&mut self, holder: Holder) -> Result<(), Trouble> {
        let bytes = self.access(holder, Kind::Get, Kind::GetState)?;
        let value = self.names.glue.decode(self.names.ty(holder), &bytes);
        // Count invalid bytes as a failure, since a saved test would panic on this get.
        self.tally.failures += usize::from(value.is_none() && !bytes.is_empty());
        self.record(match holder {
            Holder::Port(port) => Step::Get(port, value),
            Holder::State(state) => Step::GetState(state, value),
        });
        let text = self.show(holder, &bytes, "nothing unread");
        self.printer.result(format_args!("{} = {text}", self.names.name(holder)));
        Ok(())
    }

    /// The values in `bytes`, or `otherwise` if it has none.
    fn show(&self, holder: Holder, bytes: &[u8], otherwise: &str) -> String {
        let (names, ty) = (self.names, self.names.ty(holder));
        let values =
            bytes.chunks(names.glue.size(ty)).map(|bytes| match names.glue.decode(ty, bytes) {
                _ if names.is_pure_event(holder) => "an event".to_owned(),
                Some(value) => names.notation().show(ty, &value),
                None => format!("bytes that are no {}: {bytes:?}", names.system.type_name(ty)),
            });
        if bytes.is_empty() {
            format!("({otherwise})")
        } else {
            Vec::from_iter(values).join(", then ")
        }
    }

    fn show_state(&mut self, only: Option<ThreadId>) -> Result<(), Trouble> {
        let names = self.names;
        self.printer.result(self.position());
        for thread in names.threads().filter(|&thread| only.is_none_or(|only| only == thread)) {
            self.printer.result(&names.system[thread].name);
            for holder in names.holders_of(thread) {
                let (role, otherwise) = match holder {
                    Holder::State(_) => ("state", "not exposed"),
                    Holder::Port(port) => match names.system[port].direction {
                        Direction::In => ("in", "nothing pending"),
                        Direction::Out => ("out", "nothing sent"),
                    },
                };
                let bytes = match holder {
                    Holder::Port(port) if names.is_event_input(port) => {
                        self.tally.ask(Kind::PeekPending, &self.input(port))?
                    }
                    _ => self.access(holder, Kind::Peek, Kind::PeekState)?,
                };
                let text = self.show(holder, &bytes, otherwise);
                self.printer.result(format_args!("  {role:5} {} = {text}", names.name(holder)));
            }
        }
        Ok(())
    }
}

impl<'a> Subject<'a> for Session<'a> {
    const COMMANDS: &'static [Entry] = &COMMANDS;
    const VALUES: &'static str =
        "Values: 7, 0x1f, 1.5, true, Member, { a: 1, b: 2 }, [1, 2], [12: 8, ..]";
    type Command = Command;

    fn parse(&self, entry: &Entry, arguments: &str) -> Result<Command, String> {
        Command::parse(entry, arguments, self.names)
    }

    fn position(&self) -> String {
        format!(
            "hp={} slot={} next={}",
            self.tally.hp,
            self.tally.slot,
            self.owner(self.tally.slot as usize)
        )
    }

    fn obey(&mut self, command: Command) -> Result<(), Trouble> {
        match command {
            Command::Api(verb, numbers) => {
                self.step(verb, &numbers.clone(), Step::Api(verb.api_name(), numbers))?
            }
            Command::RunToThread(thread) => {
                let channel = self.names.system[thread].domain;
                self.step(Verb::RunToThread, &[channel], Step::RunToThread(thread))?;
            }
            Command::Get(holder) => self.get(holder)?,
            Command::Put(holder, value) => self.put(holder, value)?,
            Command::Clear(port) => {
                self.tally.ask(Kind::Clear, &self.input(port))?;
                self.record(Step::Clear(port));
            }
            Command::State(only) => self.show_state(only)?,
            Command::Schedule => {
                for slot in 0..self.names.system.schedule.len() {
                    let mark = if slot == self.tally.slot as usize { " (next)" } else { "" };
                    self.printer.result(format_args!("slot {slot}: {}{mark}", self.owner(slot)));
                }
            }
            Command::Reset => {
                self.tally.ask(Kind::Reset, &[])?;
                self.stretches.push(Vec::new());
                self.printer.result(self.position());
            }
        }
        Ok(())
    }

    fn completer(&self) -> impl Fn(&[&str]) -> Vec<String> + use<'a> {
        let (names, spaced) = (self.names, |word: &str| format!("{word} "));
        move |words| match *words {
            ["get"] => names.all(Access::Get).map(spaced).collect(),
            ["put"] => names.all(Access::Put).map(spaced).collect(),
            ["clear"] => names.all(Access::Clear).map(spaced).collect(),
            ["state" | "run_to_thread"] => names.thread_names().map(spaced).collect(),
            ["put", name, ..] if let Ok(holder) = names.find(name, Access::Put) => {
                names.notation().words(names.ty(holder))
            }
            _ => Vec::new(),
        }
    }

    fn tests(&self) -> (String, usize) {
        let stretches = self.stretches.iter().filter(|steps| !steps.is_empty());
        let tests = Vec::from_iter(
            (1..).zip(stretches).map(|(n, steps)| (format!("session_{n}"), &steps[..])),
        );
        (self.names.glue.test_file("console", &tests), tests.len())
    }

    fn into_tally(self) -> Tally<'a> {
        self.tally
    }
}
