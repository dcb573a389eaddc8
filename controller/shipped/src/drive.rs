//! What the console and the fuzzer call, in place of a test's body.

use alloc::borrow::ToOwned;
use alloc::string::String;
use alloc::vec::Vec;

use hyperstep_board::snapshot::Level;
use hyperstep_controller::ledger::Stage;
use hyperstep_controller::line::Line;
use hyperstep_controller::runtime::Image;
use hyperstep_controller::session::{Platform, Session};
use hyperstep_controller::system::{Health, SystemUnderTest};
use hyperstep_protocol::call::{Call, Function, NAME_BYTES, WHOLE};

use crate::domains::{Domains, Error, Message, Span};
use crate::plain::Plain;
use crate::session::attempt;
use crate::{Domain, Region, StandIn, Uart, printed};

/// Makes a call with its value, and returns its result. A message is its label and then its words,
/// and no message is no bytes.
pub fn perform(Call { function, owner, number, bytes }: Call, value: &[u8]) -> Vec<u8> {
    let (owner, mut read) = (owner as usize, Vec::new());
    let (stand_in, domain) = (StandIn(owner), Domain(owner));
    let span = Span {
        offset: (number != WHOLE).then_some(number as usize),
        bytes: bytes as usize,
        kind: "TYPE",
    };
    let words = || Vec::from_iter(value.chunks_exact(8).map(u64::from_bytes));
    let name = || String::from_utf8_lossy(&value[..NAME_BYTES]).trim_end_matches('\0').to_owned();
    let encode = |message: Option<Message>| {
        let words = message.into_iter().flat_map(|it| [it.label].into_iter().chain(it.words));
        words.flat_map(u64::to_le_bytes).collect()
    };
    match function {
        Function::Notify => stand_in.notify(number),
        Function::Notified => read.push(stand_in.notified(number).into()),
        Function::Call => read = encode(Some(stand_in.call(number, words()[0], &words()[1..]))),
        Function::BeginCall => stand_in.begin_call(number, words()[0], &words()[1..]),
        Function::Reply => read = encode(stand_in.reply(number)),
        Function::Called => read = encode(stand_in.called(number)),
        Function::Answer => stand_in.answer(number, words()[0], &words()[1..]),
        Function::OnCall => {
            let answer = Message::new(words()[0], &words()[1..]);
            stand_in.on_call(number, move |_| answer.clone());
        }
        Function::Abandon => stand_in.abandon(number),
        Function::ReadSymbol => {
            read.resize(span.bytes, 0);
            domain.read_bytes(&name(), span, &mut read);
        }
        Function::WriteSymbol => domain.write_bytes(&name(), span, value[NAME_BYTES..].into()),
        Function::Interrupt => domain.interrupt(number),
        Function::Acknowledged => read.push(domain.acknowledged(number).into()),
        Function::ReadRegion => {
            read.resize(span.bytes, 0);
            Region(owner).read_bytes(span, &mut read);
        }
        Function::WriteRegion => Region(owner).write_bytes(span, value.into()),
        Function::TypeIn => Uart(owner).type_in(value),
        Function::Sent => read = Uart(owner).printed().into(),
        Function::Printed => read = printed().into(),
    }
    read
}

/// How a run of the fuzzer stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// Nothing has gone wrong.
    Clean,
    /// It has failed, and the system runs on.
    Failed,
    /// A domain has crashed, or is stuck.
    Crashed,
    /// The system never became idle.
    Hung,
}

/// Saves the state from which each run begins.
pub fn prepare() {
    let saved = Image::<Domains>::with(|session| session.system.save(Level::Property));
    saved.expect("no step has been taken, so the state can be reached again");
}

/// Begins a run. It is recorded as a property's case is, with its lines held back.
pub fn begin() {
    Image::<Domains>::with(|Session { system, ledger, .. }| {
        system.restore(Level::Property);
        ledger.case.begin(Line::default());
        ledger.stage = Stage::FuzzRun;
    });
}

/// How the run stands.
pub fn standing() -> Standing {
    Image::<Domains>::with(|Session { system, ledger, .. }| match system.health() {
        Health::Running if ledger.record().is_clean() => Standing::Clean,
        Health::Running => Standing::Failed,
        Health::Crashed => Standing::Crashed,
        Health::Hung => Standing::Hung,
    })
}

/// Fails the run for whatever a test may not leave behind. If it was cut short, that is not the
/// stand-ins' own calls.
pub fn conclude(is_cut_short: bool) {
    Image::<Domains>::with(|Session { system, ledger, .. }| {
        if is_cut_short {
            system.abandon_all();
        }
        system.conclude(ledger, false);
    });
}

/// Reads the parts of a domain's memory that have these addresses and sizes. Says whether it could.
pub fn peek(domain: usize, parts: &[(u64, usize)], bytes: &mut Vec<u8>) -> bool {
    let read =
        attempt(|system, _| match system.gather(&system.plan.domains[domain], parts, bytes) {
            Err(Error::Misuse(_)) => Ok(false),
            read => read.map(|()| true),
        });
    read == Some(true)
}
