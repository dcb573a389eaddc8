//! What the generated `inspect` functions call. Each names a connection by its index.

use core::fmt::Debug;

use hyperstep_observers::table::{Connection, Port, System};
use hyperstep_ports::{Input, Wire};

use crate::session::{self, Session};

/// A setter's call in the current batch.
pub(crate) struct Mark {
    connection: usize,
    consumer: usize,
    has_value: bool,
}

fn reader(system: &'static System, connection: usize, consumer: usize) -> &'static Port<Input> {
    let (thread, input) = system.connections[connection].consumers[consumer];
    &system.threads[thread].inputs[input]
}

impl Session {
    fn inject<T: Wire>(&mut self, connection: &Connection, value: &T) {
        connection.inspector.queue.put(value);
        self.announce_put(connection);
    }

    /// Tells the observers of a value that no thread has sent.
    pub(crate) fn announce_put(&mut self, connection: &Connection) {
        let status = self.status();
        let (hp, slot) = (status.hyperperiod_num, status.current_timeslice);
        self.observer.injected(connection, hp, slot, self.ledger);
    }
}

/// Sends a value that every consumer receives.
pub fn put<T: Wire>(connection: usize, value: T) {
    session::with(|session| {
        session.batch.retain(|mark| mark.connection != connection);
        session.inject(&session.plan.system.connections[connection], &value);
    });
}

/// Discards what is pending for one consumer.
pub fn clear(connection: usize, consumer: usize) {
    session::with(|session| reader(session.plan.system, connection, consumer).keep_last(0));
}

/// Makes exactly `value` pending for one consumer, whatever else its batch sets, and in any order.
///
/// A data port holds one value for all its consumers, so it is simply written.
pub fn set<T: Wire + Debug + PartialEq>(connection: usize, consumer: usize, value: Option<T>) {
    session::with(|session| {
        let system = session.plan.system;
        let shared = &system.connections[connection];
        session.batch.retain(|mark| (mark.connection, mark.consumer) != (connection, consumer));
        let mut marks = session.batch.iter().filter(|_| shared.is_event);
        let rival = marks.find(|mark| mark.connection == connection && mark.has_value);

        match (value, rival.map(|mark| mark.consumer)) {
            (None, _) => {}
            (Some(value), None) => session.inject(shared, &value),
            (Some(value), Some(rival)) => {
                let theirs = T::decode(shared.inspector.queue.latest());
                if let Some(theirs) = theirs.filter(|&theirs| theirs != value) {
                    let [(t, p), (u, q)] = [rival, consumer].map(|consumer| {
                        let (thread, input) = shared.consumers[consumer];
                        (system.threads[thread].name, system.threads[thread].inputs[input].name)
                    });
                    session.ledger.fail(format_args!(
                        "setup conflict on {}: {t}.{p} set {theirs:?} and {u}.{q} set {value:?}; \
                         the consumers of one connection receive the same events",
                        shared.name,
                    ));
                }
            }
        }
        reader(system, connection, consumer).keep_last(value.is_some().into());
        for cleared in session.batch.iter().filter(|m| m.connection == connection && !m.has_value) {
            reader(system, connection, cleared.consumer).keep_last(0);
        }
        session.batch.push(Mark { connection, consumer, has_value: value.is_some() });
    });
}
