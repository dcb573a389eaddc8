//! What the generated `inspect` functions call. Each names a connection by its index.

use core::fmt::Debug;

use hyperstep_observers::table::Connection;
use hyperstep_ports::Wire;

use crate::runtime;
use crate::session::Session;
use crate::threads::{Ledger, Threads, consumer_port};

fn inject<T: Wire>(threads: &mut Threads, connection: &Connection, value: &T, ledger: &mut Ledger) {
    connection.inspector.queue.put(value);
    threads.announce_put(connection, ledger);
}

/// Sends a value that every consumer receives.
pub fn put<T: Wire>(connection: usize, value: T) {
    runtime::with(|Session { system: threads, ledger, .. }| {
        threads.batch.forget_connection(connection);
        inject(threads, &threads.plan.system.connections[connection], &value, ledger);
    });
}

/// Discards what is pending for one consumer.
pub fn clear(connection: usize, consumer: usize) {
    runtime::with(|Session { system: threads, .. }| {
        consumer_port(threads.plan.system, connection, consumer).keep_last(0);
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
            (Some(value), None) => inject(threads, shared, &value, ledger),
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
        consumer_port(system, connection, consumer).keep_last(value.is_some().into());
        for cleared in threads.batch.consumers(connection, false) {
            consumer_port(system, connection, cleared).keep_last(0);
        }
        threads.batch.add(connection, consumer, value.is_some());
    });
}
