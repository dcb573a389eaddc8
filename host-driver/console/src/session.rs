//! Carries out commands, and remembers them as a test's steps.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use hyperstep_glue::{Step, Value};
use hyperstep_model::{Direction, PortId, ThreadId};
use hyperstep_protocol::console::Kind;
use hyperstep_scheduler::Verb;
use hyperstep_support::Printer;
use hyperstep_text::counted;
use hyperstep_verdict::Verdict;

use crate::command::{COMMANDS, Command};
use crate::link::{Answer, Link};
use crate::names::{Holder, Names};
use crate::trouble::Trouble;

pub struct Session<'a> {
    link: Link<'a>,
    names: &'a Names<'a>,
    printer: &'a Printer,
    hp: u32,
    slot: u32,
    commands: usize,
    violations: usize,
    /// How many commands met a fault, or failed otherwise.
    failures: usize,
    /// The steps taken so far: one list from the boot, and another from each reset.
    stretches: Vec<Vec<Step>>,
    /// The files that this session has saved, with their text. `save` overwrites a file only if it
    /// is one of these and is unchanged.
    saved: Vec<(PathBuf, String)>,
}

impl<'a> Session<'a> {
    pub fn begin(
        mut link: Link<'a>,
        names: &'a Names<'a>,
        printer: &'a Printer,
    ) -> Result<Self, Trouble> {
        let Answer { hp, slot, violations, failures, .. } = link.greeting()?;
        Ok(Self {
            link,
            names,
            printer,
            hp,
            slot,
            commands: 0,
            violations: violations as usize,
            failures: usize::from(failures > 0),
            stretches: vec![Vec::new()],
            saved: Vec::new(),
        })
    }

    pub fn end(mut self) -> Result<Verdict, Trouble> {
        self.ask(Kind::Figures, &[])?;
        self.link.close()?;
        let faults = [(self.violations, "violation"), (self.failures, "failed command")];
        let faults = faults.into_iter().filter(|&(count, _)| count > 0);
        let faults = Vec::from_iter(faults.map(|(count, noun)| counted(count, noun))).join(" and ");
        let commands = counted(self.commands, "command");
        Ok(match faults.is_empty() {
            true => Verdict::passed(&format!("no violation or fault in {commands}")),
            false => Verdict::failed(&format!("{faults} in {commands}")),
        })
    }

    pub fn is_unused(&self) -> bool {
        self.commands == 0
    }

    fn owner(&self, slot: usize) -> &'a str {
        let system = self.names.system;
        system.schedule[slot].thread.map_or("padding", |thread| &system[thread].name)
    }

    pub fn position(&self) -> String {
        format!("hp={} slot={} next={}", self.hp, self.slot, self.owner(self.slot as usize))
    }

    pub fn obey(&mut self, command: Command) -> Result<(), Trouble> {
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
                self.ask(Kind::Clear, &self.input(port))?;
                self.record(Step::Clear(port));
            }
            Command::State(only) => self.show_state(only)?,
            Command::Schedule => {
                for slot in 0..self.names.system.schedule.len() {
                    let mark = if slot == self.slot as usize { " (next)" } else { "" };
                    self.printer.result(format_args!("slot {slot}: {}{mark}", self.owner(slot)));
                }
            }
            Command::Reset => {
                self.ask(Kind::Reset, &[])?;
                self.stretches.push(Vec::new());
                self.printer.result(self.position());
            }
            Command::Save(file) => self.save(file)?,
            Command::Help => {
                for (name, usage, job) in COMMANDS {
                    self.printer.result(format_args!("{:22}{job}", format!("{name} {usage}")));
                }
                self.printer.result(
                    "Values: 7, 0x1f, 1.5, true, Member, { a: 1, b: 2 }, [1, 2], [12: 8, ..]",
                );
            }
            Command::Quit => {}
        }
        self.commands += 1;
        Ok(())
    }

    fn ask(&mut self, kind: Kind, numbers: &[u32]) -> Result<Vec<u8>, Trouble> {
        let Answer { hp, slot, violations, failures, bytes } = self.link.ask(kind, numbers)?;
        (self.hp, self.slot) = (hp, slot);
        self.violations += violations as usize;
        if failures > 0 {
            self.failures += 1;
            self.printer.diagnostic("note: `state` and `get` still work, and `reset` starts over");
        }
        Ok(bytes)
    }

    fn record(&mut self, step: Step) {
        self.stretches.last_mut().expect("there is one from the boot").push(step);
    }

    fn step(&mut self, verb: Verb, numbers: &[u32], step: Step) -> Result<(), Trouble> {
        let was_alive = self.link.is_alive();
        let outcome = self.ask(Kind::Step, &[&[verb as u32], numbers].concat());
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
                self.ask(of_port, &[self.names.glue.connection_index(port) as u32])
            }
            Holder::State(state) => {
                self.ask(of_state, &[state.thread.0 as u32, state.index as u32])
            }
        }
    }

    fn put(&mut self, holder: Holder, value: Value) -> Result<(), Trouble> {
        self.link.load(&self.names.glue.encode(self.names.ty(holder), &value))?;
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
        self.failures += usize::from(value.is_none() && !bytes.is_empty());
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
                        self.ask(Kind::PeekPending, &self.input(port))?
                    }
                    _ => self.access(holder, Kind::Peek, Kind::PeekState)?,
                };
                let text = self.show(holder, &bytes, otherwise);
                self.printer.result(format_args!("  {role:5} {} = {text}", names.name(holder)));
            }
        }
        Ok(())
    }

    /// Writes the session as tests, to a file or to standard output. A test starts from a reset and
    /// cannot do another, so each `reset` begins a new test.
    fn save(&mut self, file: Option<PathBuf>) -> Result<(), String> {
        let stretches = self.stretches.iter().filter(|steps| !steps.is_empty());
        let tests = Vec::from_iter(
            (1..).zip(stretches).map(|(n, steps)| (format!("session_{n}"), &steps[..])),
        );
        if tests.is_empty() {
            return Err("nothing has been done, so there is nothing to save".to_owned());
        }
        let text = self.names.glue.test_file("console", &tests);
        let Some(file) = file else {
            self.printer.result(text.trim_end());
            return Ok(());
        };
        let now = std::fs::read_to_string(&file).unwrap_or_default();
        let is_own = self.saved.contains(&(file.clone(), now));
        let opened = if is_own { File::create(&file) } else { File::create_new(&file) };
        let written = opened.and_then(|mut opened| opened.write_all(text.as_bytes()));
        written.map_err(|error| format!("cannot save to {}: {error}", file.display()))?;
        self.printer.result(format_args!(
            "saved {} to {}",
            counted(tests.len(), "test"),
            file.display()
        ));
        self.saved.push((file, text));
        Ok(())
    }
}
