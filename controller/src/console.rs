//! The built-in test that does what `hyperstep console` asks.

use alloc::vec::Vec;

use hyperstep_board::parameters::{DEFAULT_TIMEOUT, Key};
use hyperstep_board::snapshot::Level;
use hyperstep_board::{Bytes, unit};
use hyperstep_protocol::console::{CHUNK, Kind, LONGEST, Message, REQUEST};
use hyperstep_protocol::{Data, TestLine};
use hyperstep_scheduler::Verb;

use crate::api::{self, FLAG_BAD_COMMAND};
use crate::line;
use crate::plan::{Node, Test};
use crate::session::{self, Session};

pub static TESTS: Node = Node::Test(Test::new("console", serve, || {}));

fn serve() {
    let mut value = Vec::new();
    let mut answer = session::with(|session| session.report(session.ledger.init_failed.into()));
    loop {
        // Only a command has a time limit. The user has none.
        session::with(|session| session.set_deadline(None));
        line::print(Data::Console(answer));
        answer = match receive() {
            Some(request) => obey(&request, &mut value),
            None => Message::new(Kind::Garbled, &[]),
        };
    }
}

fn receive() -> Option<Message> {
    while unit::read_console() != REQUEST {}
    let mut line = heapless::Vec::<u8, LONGEST>::new();
    loop {
        match unit::read_console() {
            REQUEST => line.clear(),
            b'\r' | b'\n' => return Message::parse(str::from_utf8(&line).ok()?),
            byte => line.push(byte).ok()?,
        }
    }
}

fn obey(request: &Message, value: &mut Vec<u8>) -> Message {
    session::with(|session| {
        let limit = session.parameters.number(Key::Timeout);
        session.set_deadline(limit.or(Some(DEFAULT_TIMEOUT)));
    });
    if request.kind != Kind::Step {
        return session::with(|session| {
            session.access(request, value);
            session.report(0)
        });
    }
    let [verb, first, second, _] = request.numbers;
    let Some(verb) = Verb::of_api(verb) else { return Message::new(Kind::Garbled, &[]) };
    let status = api::command(verb, first, second);
    session::with(|session| {
        if status.flags & FLAG_BAD_COMMAND == 0 {
            return session.report(0);
        }
        session.ledger.test.clear();
        Message::new(Kind::Refused, &[])
    })
}

/// Sends values as if they were one.
fn show(values: impl IntoIterator<Item = &'static Bytes>) {
    let mut offset = 0;
    for chunk in values.into_iter().flat_map(|value| value.chunks(CHUNK)) {
        line::print(Data::Console(Message::part(offset, chunk.iter().map(|byte| byte.get()))));
        offset += chunk.len();
    }
    line::print(Data::Console(Message::part(offset, [])));
}

/// Moves `value` to its place, with zeros for the parts that were not sent.
fn fill(place: &Bytes, value: &mut Vec<u8>) {
    value.resize(place.len(), 0);
    place.iter().zip(value.drain(..)).for_each(|(cell, byte)| cell.set(byte));
}

impl Session {
    fn access(&mut self, request: &Message, value: &mut Vec<u8>) {
        let (system, [first, second, ..]) = (self.plan.system, request.numbers.map(|n| n as usize));
        let connection = || &system.connections[first];
        let port = || &system.threads[first].inputs[second];
        let input = || &port().end;
        let variable = || &system.threads[first].state[second].variable;
        match request.kind {
            Kind::Figures => self.print_figures(),
            Kind::Reset => self.restore(Level::Boot),
            Kind::Part => {
                value.resize(first, 0);
                value.extend(request.bytes());
            }
            Kind::Put => {
                fill(connection().inspector.queue.push(), value);
                self.announce_put(connection());
            }
            Kind::PutState => fill(variable().injection(), value),
            Kind::Clear => port().keep_last(0),
            Kind::Get => show(connection().inspector.dequeue().map(|(value, _)| value)),
            Kind::GetState => show(variable().read_bytes()),
            Kind::Peek => {
                let queue = &connection().inspector.queue;
                show((queue.sent() > 0 || !connection().is_event).then(|| queue.latest()));
            }
            Kind::PeekPending => show(input().pending().map(|number| input().queue.value(number))),
            Kind::PeekState => show(variable().upcoming()),
            _ => {}
        }
    }

    /// Prints and forgets what has gone wrong. The counts keep a lost line from hiding any of it.
    fn report(&mut self, earlier_violations: u32) -> Message {
        let (status, record) = (self.status(), &mut self.ledger.test);
        record.failures.iter().for_each(|reason| line::print(TestLine::Fail(reason.as_str())));
        let violations = record.violations.count + earlier_violations;
        let failures = record.failures.len() as u32;
        record.clear();
        let (hp, slot) = (status.hyperperiod_num, status.current_timeslice);
        Message::new(Kind::Done, &[hp, slot, violations, failures])
    }
}
