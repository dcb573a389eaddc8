//! The built-in test that does what `hyperstep console` asks of a system of domains.

use alloc::vec::Vec;
use core::cell::Cell;

use hyperstep_board::snapshot::Level;
use hyperstep_controller::runtime::Image;
use hyperstep_controller::session::{Platform, Session};
use hyperstep_controller::system::{Health, SystemUnderTest};
use hyperstep_controller::{Node, Test, dialogue};
use hyperstep_protocol::call::{Call, Function, NAME_BYTES};
use hyperstep_protocol::console::{Kind, Message};

use crate::domains::{Domains, Ledger};
use crate::drive;

pub static TESTS: Node = Node::Test(Test::new("console", serve, || {}));

fn serve() {
    let greeting = Image::<Domains>::with(|it| {
        dialogue::report(it.ledger, [0; 2], it.ledger.init_failed.into())
    });
    dialogue::serve::<Image<Domains>>(greeting, |request, value| match Call::of(request) {
        Some(call) => carry_out(call, core::mem::take(value)),
        None => Image::<Domains>::with(|Session { system, ledger, .. }| {
            // What was done since the last reset is saved as a test, and so ends as one does.
            if request.kind != Kind::Part {
                system.conclude(ledger, false);
            }
            if request.kind == Kind::Reset {
                system.restore(Level::Boot);
            }
            dialogue::report(ledger, [0; 2], 0)
        }),
    });
}

fn carry_out(call: Call, mut value: Vec<u8>) -> Message {
    let has_name = matches!(call.function, Function::ReadSymbol | Function::WriteSymbol);
    value.resize(call.bytes as usize + if has_name { NAME_BYTES } else { 0 }, 0);
    let was_running = Image::<Domains>::with(|session| session.system.health() == Health::Running);
    let result = drive::perform(call, &value);
    Image::<Domains>::with(|Session { system, ledger, .. }| {
        if !was_running {
            ledger.fail("the system is halted, until the next `reset`");
        } else if let (Some(why), Health::Running) = (ledger.test.failures.first(), system.health())
        {
            // A call that fails with the system still running has asked for what cannot be done.
            send(ledger, why.as_str().into());
            ledger.test.clear();
            return Message::new(Kind::Refused, &[]);
        }
        system.drain_logs(ledger);
        send(ledger, result);
        dialogue::report(ledger, [0; 2], 0)
    })
}

fn send(ledger: &Ledger, mut bytes: Vec<u8>) {
    dialogue::send(&ledger.printer, [Cell::from_mut(&mut bytes[..]).as_slice_of_cells()]);
}
