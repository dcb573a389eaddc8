//! The built-in test that does what `hyperstep console` asks.

use alloc::vec::Vec;

use hyperstep_board::snapshot::Level;
use hyperstep_board::{Bytes, unit};
use hyperstep_protocol::console::{CHUNK, Kind, LONGEST, Message, REQUEST};
use hyperstep_protocol::{Data, TestLine};
use hyperstep_scheduler::{FLAG_BAD_COMMAND, Verb};

use crate::declared::{Node, Test};
use crate::printer::Printer;
use crate::session::Session;
use crate::system::SystemUnderTest;
use crate::threads::{Ledger, Threads};
use crate::{runtime, supervisor};

pub static TESTS: Node = Node::Test(Test::new("console", serve, || {}));

fn serve() {
    // The value that the next `Put` or `PutState` writes. It arrives in parts.
    let mut value = Vec::new();
    let mut answer = runtime::with(|session| report(session, session.ledger.init_failed.into()));
    loop {
        runtime::with(|session| {
            // A request has a time limit, but the wait for the next one has none.
            supervisor::set_time_limit(None);
            session.ledger.printer.print(Data::Console(answer));
        });
        answer = match receive() {
            Some(request) => runtime::with(|session| carry_out(session, &request, &mut value)),
            None => Message::new(Kind::Garbled, &[]),
        };
    }
}

/// Waits for a request. It returns `None` for one that cannot be read.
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

/// Carries out a request, and returns the answer.
fn carry_out(session: &mut Session<Threads>, request: &Message, value: &mut Vec<u8>) -> Message {
    supervisor::set_time_limit(Some(session.options.time_limit(None)));
    if request.kind != Kind::Step {
        access(&mut session.system, request, value, session.ledger);
        return report(session, 0);
    }
    let [verb, first, second, _] = request.numbers;
    let Some(verb) = Verb::of_api(verb) else { return Message::new(Kind::Garbled, &[]) };
    let status = session.system.command(verb, first, second, session.ledger);
    // The report forgets the failures, so a test that is out of time must end before it.
    supervisor::check_deadline();
    if status.flags & FLAG_BAD_COMMAND == 0 {
        return report(session, 0);
    }
    session.ledger.test.clear();
    Message::new(Kind::Refused, &[])
}

/// Carries out a request that runs no thread.
fn access(threads: &mut Threads, request: &Message, value: &mut Vec<u8>, ledger: &mut Ledger) {
    let (system, [first, second, ..]) = (threads.plan.system, request.numbers.map(|n| n as usize));
    let connection = || &system.connections[first];
    let input = || &system.threads[first].inputs[second].end;
    let variable = || &system.threads[first].state[second].variable;
    match request.kind {
        Kind::Figures => threads.print_figures(&ledger.printer),
        Kind::Reset => threads.restore(Level::Boot),
        Kind::Part => {
            value.resize(first, 0);
            value.extend(request.bytes());
        }
        Kind::Put => {
            fill(connection().inspector.queue.push(), value);
            threads.announce_put(first, ledger);
        }
        Kind::PutState => fill(variable().injection(), value),
        Kind::Clear => threads.keep_last((first, second), 0, ledger),
        Kind::Get => {
            send(&ledger.printer, connection().inspector.dequeue().map(|(value, _)| value))
        }
        Kind::GetState => send(&ledger.printer, variable().read_bytes()),
        Kind::Peek => {
            let queue = &connection().inspector.queue;
            send(
                &ledger.printer,
                (queue.sent() > 0 || !connection().is_event).then(|| queue.latest()),
            );
        }
        Kind::PeekPending => {
            send(&ledger.printer, input().pending().map(|number| input().queue.value(number)))
        }
        Kind::PeekState => send(&ledger.printer, variable().upcoming()),
        _ => {}
    }
}

/// Sends values to the driver, joined into one. An empty part marks the end.
fn send(printer: &Printer, values: impl IntoIterator<Item = &'static Bytes>) {
    let mut offset = 0;
    for chunk in values.into_iter().flat_map(|value| value.chunks(CHUNK)) {
        printer.print(Data::Console(Message::part(offset, chunk.iter().map(|byte| byte.get()))));
        offset += chunk.len();
    }
    printer.print(Data::Console(Message::part(offset, [])));
}

/// Moves `value` to its place, with zeros for the parts that were not sent.
fn fill(place: &Bytes, value: &mut Vec<u8>) {
    value.resize(place.len(), 0);
    place.iter().zip(value.drain(..)).for_each(|(cell, byte)| cell.set(byte));
}

/// Prints and forgets what has gone wrong. The answer counts it, so that the driver knows of a
/// failure even if its line is lost.
fn report(session: &mut Session<Threads>, earlier_violations: u32) -> Message {
    let Ledger { test: record, printer, .. } = session.ledger;
    record.failures.iter().for_each(|reason| printer.print(TestLine::Fail(reason.as_str())));
    let violations = record.violations.count + earlier_violations;
    let failures = record.failures.len() as u32;
    record.clear();
    let status = session.system.schedule.status();
    let (hp, slot) = (status.hyperperiod_num, status.current_timeslice);
    Message::new(Kind::Done, &[hp, slot, violations, failures])
}
