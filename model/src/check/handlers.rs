//! The order of a sporadic thread's handlers, and the connections that HAMR cannot generate.
//!
//! Both follow from how HAMR writes glue. It visits each output once, and adds one piece of code to
//! each thread at an end of that output's connections.

use std::collections::HashMap;

use super::Checker;
use super::connection::Wiring;
use crate::error::Fault;
use crate::{Direction, Dispatch, PortId, PortKind, System, ThreadId};

impl Checker<'_> {
    /// Gives each sporadic thread its triggers. `declared` has the threads depth first, in the
    /// order of declaration, and `terminals` has each port's index in the wiring.
    pub(super) fn order_handlers(
        &mut self,
        declared: &[ThreadId],
        wiring: &Wiring<'_>,
        terminals: &HashMap<PortId, usize>,
    ) {
        let system = &self.system;
        let mut triggers: Vec<_> = inputs(system)
            .filter(|&port| system[port.thread].dispatch == Dispatch::Sporadic)
            .filter(|&port| !matches!(system[port].kind, PortKind::Data(_)))
            .collect();
        // HAMR reaches a connected input from its source, and an unconnected one after all the
        // outputs of its own thread.
        triggers.sort_by_key(|&port| {
            let source = system[port].source;
            let reached_from = source.unwrap_or(port);
            let visit = declared.iter().position(|&thread| thread == reached_from.thread);
            (visit, source.is_none(), reached_from.index)
        });
        for port in triggers {
            self.system.threads[port.thread.0].triggers.push(port);
        }
        for &id in declared {
            let thread = &self.system[id];
            let Some(early) = thread.triggers.windows(2).find(|pair| pair[0] > pair[1]) else {
                continue;
            };
            let names = thread.triggers.iter().map(|&port| self.system[port].name.as_str());
            let message = format!(
                "HAMR calls the handlers of {} in the order `{}`, which follows their senders and \
                 not these ports. Declare the ports in that order",
                thread.name,
                Vec::from_iter(names).join("`, `")
            );
            self.warn(wiring.ports[terminals[&early[0]]].span, message);
        }
    }

    /// Refuses each input for which HAMR would generate no getter.
    pub(super) fn require_getters(
        &mut self,
        wiring: &Wiring<'_>,
        terminals: &HashMap<PortId, usize>,
    ) {
        let mut first_inputs = HashMap::new();
        for input in Vec::from_iter(inputs(&self.system)) {
            let Some(source) = self.system[input].source else { continue };
            let Some(connection) = wiring.connection_into(terminals[&input]) else { continue };
            let first = *first_inputs.entry((source, input.thread)).or_insert(input);
            let [output, name, other] = [source, input, first].map(|port| &self.system[port].name);
            let thread = &self.system[input.thread].name;
            let fault = if source.thread == input.thread {
                Fault::new(
                    connection,
                    format!("{thread} feeds its own input `{name}`, which HAMR cannot generate"),
                    "the input would have no getter: keep the value in a state variable",
                )
            } else if first != input {
                Fault::new(
                    connection,
                    format!(
                        "`{output}` feeds both `{other}` and `{name}` of {thread}, \
                         which HAMR cannot generate"
                    ),
                    "one input would have no getter: remove it, or give it an output of its own",
                )
            } else {
                continue;
            };
            self.report(fault);
        }
    }
}

fn inputs(system: &System) -> impl Iterator<Item = PortId> {
    let ports = system.threads.iter().enumerate().flat_map(|(thread, found)| {
        (0..found.ports.len()).map(move |index| PortId { thread: ThreadId(thread), index })
    });
    ports.filter(|&port| system[port].direction == Direction::In)
}
