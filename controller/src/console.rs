//! The built-in test that does what `hyperstep console` asks of HAMR's threads.

use alloc::vec::Vec;

use hyperstep_board::Bytes;
use hyperstep_board::snapshot::Level;
use hyperstep_protocol::console::{Kind, Message};
use hyperstep_scheduler::{FLAG_BAD_COMMAND, Verb};

use crate::declared::{Node, Test};
use crate::dialogue::{self, send};
use crate::runtime::Image;
use crate::session::Session;
use crate::system::SystemUnderTest;
use crate::threads::{Ledger, Threads};
use crate::{runtime, supervisor};

pub static TESTS: Node = Node::Test(Test::new("console", serve, || {}));

fn serve() {
    let greeting = runtime::with(|session| report(session, session.ledger.init_failed.into()));
    dialogue::serve::<Image<Threads>>(greeting, |request, value| {
        runtime::with(|session| carry_out(session, request, value))
    });
}

/// Carries out a request, and returns the answer.
fn carry_out(session: &mut Session<Threads>, request: &Message, value: &mut Vec<u8>) -> Message {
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

/// Moves `value` to its place, with zeros for the parts that were not sent.
fn fill(place: &Bytes, value: &mut Vec<u8>) {
    value.resize(place.len(), 0);
    place.iter().zip(value.drain(..)).for_each(|(cell, byte)| cell.set(byte));
}

fn report(session: &mut Session<Threads>, earlier_violations: u32) -> Message {
    let status = session.system.schedule.status();
    dialogue::report(
        session.ledger,
        [status.hyperperiod_num, status.current_timeslice],
        earlier_violations,
    )
}
