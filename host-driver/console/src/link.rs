//! Requests to the controller, and their answers. What it prints meanwhile is shown as it comes.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Write;
use std::time::Duration;

use hyperstep_protocol::console::{CHUNK, Kind, Message, REQUEST};
use hyperstep_protocol::{Data, Note, Topic};
use hyperstep_runner::{Console, Figures, Received, Relay, Seen, Symbols, Wait};
use hyperstep_support::Context;
use hyperstep_verdict::{Event, Lines, Verdict};
use miette::{Report, miette};

use crate::trouble::Trouble;

pub struct Link<'a> {
    cx: &'a Context,
    target: Box<dyn Console + 'a>,
    symbols: Symbols<'a>,
    log: File,
    figures: &'a mut Figures,
    /// The boot's ID, until the target has printed it. What comes before that is old output.
    awaited: Option<String>,
    /// The time limit of one command.
    limit: Duration,
    /// What passes on the output of shipped domains.
    relay: Option<Relay>,
    lines: Lines,
    unread: VecDeque<String>,
    /// Once the target takes no more requests, the reason.
    end: Option<Trouble>,
}

pub struct Answer {
    pub hp: u32,
    pub slot: u32,
    pub violations: u32,
    pub failures: u32,
    /// The values that were asked for, one after another.
    pub bytes: Vec<u8>,
}

fn lost(why: &str) -> Trouble {
    Trouble::lost(&Report::msg(why.to_owned()))
}

fn damaged() -> Trouble {
    lost("its answer was damaged on the way")
}

impl<'a> Link<'a> {
    pub fn new(
        cx: &'a Context,
        target: Box<dyn Console + 'a>,
        symbols: Symbols<'a>,
        log: File,
        figures: &'a mut Figures,
        id: String,
        limit: Duration,
    ) -> Self {
        Self {
            cx,
            target,
            symbols,
            log,
            figures,
            awaited: Some(id),
            limit,
            relay: None,
            lines: Lines::default(),
            unread: VecDeque::new(),
            end: None,
        }
    }

    pub fn with_relay(self, relay: Option<Relay>) -> Self {
        Self { relay, ..self }
    }

    /// Waits for what the controller says when it is ready.
    pub fn greeting(&mut self) -> Result<Answer, Trouble> {
        self.answer(false)
    }

    /// Sends the value that the next request will put. Chunks that are all zeros are left out.
    pub fn load(&mut self, value: &[u8]) -> Result<(), Trouble> {
        for (index, chunk) in value.chunks(CHUNK).enumerate() {
            if chunk.iter().any(|&byte| byte != 0) {
                self.exchange(&Message::part(index * CHUNK, chunk.iter().copied()))?;
            }
        }
        Ok(())
    }

    pub fn is_alive(&self) -> bool {
        self.end.is_none()
    }

    pub fn close(mut self) -> Result<(), Trouble> {
        self.target.close().map_err(|error| Trouble::lost(&error))
    }

    pub fn exchange(&mut self, request: &Message) -> Result<Answer, Trouble> {
        self.end.clone().map_or(Ok(()), Err)?;
        let has_value = matches!(
            request.kind,
            Kind::Get
                | Kind::GetState
                | Kind::Peek
                | Kind::PeekPending
                | Kind::PeekState
                | Kind::Call
        );
        let sent = self.target.send(&format!("{}{request}\n", char::from(REQUEST)));
        let answer =
            sent.map_err(|error| Trouble::lost(&error)).and_then(|()| self.answer(has_value));
        if let Err(end @ Trouble::Ended(..)) = &answer {
            self.end = Some(end.clone());
        }
        answer
    }

    /// Reads the answer to a request. Pass `lacks_parts` as true if it should carry a value. A
    /// value comes in parts and ends with an empty one, so that a lost part is noticed.
    fn answer(&mut self, mut lacks_parts: bool) -> Result<Answer, Trouble> {
        let mut wait = Wait::for_limit(self.limit, &*self.target);
        let (mut bytes, mut failure) = (Vec::new(), None);
        loop {
            let line = self.line(&mut wait)?;
            let line = self.symbols.resolve(&line);
            let event = Event::parse(&line);
            if self.awaited.is_none() {
                self.figures.see(&event);
            }
            match event {
                Event::Fault(fault) => return Err(lost(&fault.text)),
                Event::Info(_)
                    if self
                        .awaited
                        .as_deref()
                        .is_some_and(|id| event.note() == Some(Note::Run(id))) =>
                {
                    self.awaited = None
                }
                _ if self.awaited.is_some() => {}
                Event::Boot(_) => return Err(lost("it booted again")),
                Event::Info(_) if matches!(event.note(), Some(Note::Run(_))) => {
                    return Err(lost("it booted again"));
                }
                Event::Malformed(_) => return Err(damaged()),
                Event::Done(_) => {
                    return Err(failure.map_or_else(damaged, |why: String| {
                        Trouble::Ended(Verdict::failed(&why))
                    }));
                }
                Event::Fail(why) => {
                    self.cx.printer.result(&line);
                    failure = Some(why);
                }
                Event::Violation(_) | Event::Info(_) => self.cx.printer.result(&line),
                Event::Log { .. } => self.cx.printer.diagnostic(&line),
                Event::Data(ref text) if Data::parse(text) == Err(Topic::Console) => {
                    return Err(damaged());
                }
                Event::Data(_) if let Some(Data::Console(message)) = event.data() => {
                    match (message.kind, message.numbers) {
                        (Kind::Part, [offset, ..]) if offset as usize == bytes.len() => {
                            bytes.extend(message.bytes());
                            lacks_parts = !message.bytes().is_empty();
                        }
                        (Kind::Done, [hp, slot, violations, failures]) if !lacks_parts => {
                            return Ok(Answer { hp, slot, violations, failures, bytes });
                        }
                        (Kind::Refused, _) if !bytes.is_empty() => {
                            return Err(String::from_utf8_lossy(&bytes).into_owned().into());
                        }
                        (Kind::Refused, _) => {
                            let why = "the schedule has no such place ahead of it";
                            return Err(why.to_owned().into());
                        }
                        (Kind::Garbled, _) => return Err(lost("a request was damaged on the way")),
                        _ => return Err(damaged()),
                    }
                }
                _ => {}
            }
        }
    }

    fn write_log(&mut self, bytes: &[u8]) -> Result<(), Trouble> {
        let written = self.log.write_all(bytes);
        written.map_err(|error| Trouble::lost(&miette!("cannot write the console log: {error}")))
    }

    fn line(&mut self, wait: &mut Wait) -> Result<String, Trouble> {
        loop {
            while let Some(line) = self.unread.pop_front() {
                let Some(relay) = &mut self.relay else { return Ok(line) };
                let Seen { is_for_judge, for_log } = relay.see(&line, &mut *self.target);
                self.write_log(for_log.as_bytes())?;
                if is_for_judge {
                    return Ok(line);
                }
            }
            match wait.receive(&mut *self.target, &self.cx.interrupt) {
                Received::Bytes(bytes) => {
                    self.write_log(&bytes)?;
                    self.unread.extend(self.lines.push(&bytes));
                }
                Received::Nothing => {
                    let seconds = wait.patience.as_secs();
                    return Err(lost(&format!("it gave no answer in {seconds} s")));
                }
                Received::End { cause, .. } => return Err(lost(&cause)),
            }
        }
    }
}
