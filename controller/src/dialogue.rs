//! The controller's end of `hyperstep console`, for any kind of system.

use alloc::vec::Vec;

use hyperstep_board::{Bytes, unit};
use hyperstep_protocol::console::{CHUNK, Kind, LONGEST, Message, REQUEST};
use hyperstep_protocol::{Data, TestLine};

use crate::ledger::Ledger;
use crate::printer::Printer;
use crate::record::Evidence;
use crate::session::Platform;

/// Sends the greeting, and then answers each request. `carry_out` also gets the value that has
/// arrived in parts, which lacks the zeros at its end.
pub fn serve<P: Platform>(
    greeting: Message,
    carry_out: impl Fn(&Message, &mut Vec<u8>) -> Message,
) -> ! {
    let (mut value, mut answer) = (Vec::new(), greeting);
    loop {
        // A request has a time limit, but the wait for the next one has none.
        P::set_time_limit(None);
        P::with(|session| session.ledger.printer.print(Data::Console(answer)));
        let Some(request) = receive() else {
            answer = Message::new(Kind::Garbled, &[]);
            continue;
        };
        if request.kind == Kind::Part {
            value.resize(request.numbers[0] as usize, 0);
            value.extend(request.bytes());
        }
        P::set_time_limit(Some(P::with(|session| session.options.time_limit(None))));
        answer = carry_out(&request, &mut value);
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

/// Sends values to the driver, joined into one. An empty part marks the end.
pub fn send<'a>(printer: &Printer, values: impl IntoIterator<Item = &'a Bytes>) {
    let mut offset = 0;
    for chunk in values.into_iter().flat_map(|value| value.chunks(CHUNK)) {
        printer.print(Data::Console(Message::part(offset, chunk.iter().map(|byte| byte.get()))));
        offset += chunk.len();
    }
    printer.print(Data::Console(Message::part(offset, [])));
}

/// Prints and forgets what has gone wrong. The answer counts it, so that the driver knows of a
/// failure even if its line is lost.
pub fn report<E: Evidence>(
    ledger: &mut Ledger<E>,
    [hp, slot]: [u32; 2],
    earlier_violations: u32,
) -> Message {
    let Ledger { test: record, printer, .. } = ledger;
    record.failures.iter().for_each(|reason| printer.print(TestLine::Fail(reason.as_str())));
    let violations = record.violations.count + earlier_violations;
    let failures = record.failures.len() as u32;
    record.clear();
    Message::new(Kind::Done, &[hp, slot, violations, failures])
}
