//! What the generated `inspect` functions call. Each names a connection by its index.

use alloc::vec::Vec;
use core::fmt::Debug;
use core::panic::Location;

use hyperstep_ports::Wire;

use crate::runtime;
use crate::session::Session;
use crate::threads::{Ledger, Threads};

fn inject<T: Wire>(threads: &mut Threads, connection: usize, value: &T, ledger: &mut Ledger) {
    threads.plan.system.connections[connection].inspector.queue.put(value);
    threads.announce_put(connection, ledger);
}

/// Sends a value that every consumer receives.
pub fn put<T: Wire>(connection: usize, value: T) {
    runtime::with(|Session { system: threads, ledger, .. }| {
        threads.batch.forget_connection(connection);
        inject(threads, connection, &value, ledger);
    });
}

/// Fails the test, which has tried to use a state variable that cannot be reached.
#[track_caller]
pub fn refuse(why: &str) {
    let place = Location::caller();
    runtime::with(|session| {
        session.ledger.fail(format_args!("{}:{} {why}", place.file(), place.line()))
    });
}

/// Discards what is pending for one consumer.
pub fn clear(connection: usize, consumer: usize) {
    runtime::with(|Session { system: threads, ledger, .. }| {
        threads.keep_last(
            threads.plan.system.connections[connection].consumers[consumer],
            0,
            ledger,
        );
    });
}

/// Makes exactly `value` pending for one consumer, whatever else its batch sets, and in any order.
///
/// A data port holds one value for all its consumers, so it is simply written.
pub fn set<T: Wire + Debug + PartialEq>(connection: usize, consumer: usize, value: Option<T>) {
    runtime::with(|Session { system: threads, ledger, .. }| {
        let system = threads.plan.system;
        let shared = &system.connections[connection];
        threads.batch.forget_consumer(connection, consumer);
        // If another consumer was given an event, it is in the queue already, and must be the same.
        let other = threads.batch.consumers(connection, true).next().filter(|_| shared.is_event);

        match (value, other) {
            (None, _) => {}
            (Some(value), None) => inject(threads, connection, &value, ledger),
            (Some(value), Some(other)) => {
                let theirs = T::decode(shared.inspector.queue.latest());
                if let Some(theirs) = theirs.filter(|&theirs| theirs != value) {
                    let [(t, p), (u, q)] = [other, consumer].map(|consumer| {
                        let (thread, input) = shared.consumers[consumer];
                        (system.threads[thread].name, system.threads[thread].inputs[input].name)
                    });
                    ledger.fail(format_args!(
                        "setup conflict on {}: {t}.{p} set {theirs:?} and {u}.{q} set {value:?}; \
                         the consumers of one connection receive the same events",
                        shared.name,
                    ));
                }
            }
        }
        threads.keep_last(shared.consumers[consumer], value.is_some().into(), ledger);
        for cleared in Vec::from_iter(threads.batch.consumers(connection, false)) {
            threads.keep_last(shared.consumers[cleared], 0, ledger);
        }
        threads.batch.add(connection, consumer, value.is_some());
    });
}
