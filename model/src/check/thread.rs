//! Threads, and the schedule that their domains imply.

use std::collections::HashMap;
use std::time::Duration;

use super::function::{EnvId, Named, Variables};
use super::instance::{Instance, Instances};
use super::members::Members;
use super::{Checked, Checker, Reported};
use crate::error::Fault;
use crate::library::Class;
use crate::limits::{MAX_DOMAIN, MAX_STACK_BYTES, MAX_THREADS, MIN_DOMAIN};
use crate::source::Span;
use crate::{Contract, Direction, Dispatch, Language, Port, PortId, Slot, Thread, ThreadId};

const DEFAULT_SLOT_NANOS: u64 = 50_000_000;
/// What Microkit gives a protection domain that asks for no size.
const DEFAULT_STACK_BYTES: u64 = 8192;
const PAGE_BYTES: u64 = 4096;

/// Maps the index of each thread's instance to the thread and its contract's environment.
pub(super) type Threads = HashMap<usize, (ThreadId, EnvId)>;

impl<'a> Checker<'a> {
    pub(super) fn threads(&mut self, instances: &Instances<'a>) -> Checked<Threads> {
        let order = self.by_domain(instances)?;
        let mut port_ids = HashMap::new();
        let mut names = HashMap::new();
        let mut tables = Vec::new();
        for &(domain, index) in &order {
            let instance = &instances.all[index];
            let name = self.thread_name(instances, index);
            let span = self.tree[instance.id].span;
            if let Some(first) = names.insert(name.clone(), span) {
                let message = format!("two threads are both `{name}` in generated code");
                let fault = Fault::new(
                    span,
                    message,
                    "rename a part: a thread's name is its path, joined by `_`",
                );
                self.report(fault.and(first, "the other one"));
            }
            let id = ThreadId(self.system.threads.len());
            let (ports, variables) = self.thread_ports(instances, instance, id, &mut port_ids);
            let (thread, dispatch) = self.thread(instance, name, domain, ports);
            self.system.threads.push(thread);
            tables.push((index, id, variables, dispatch));
        }
        self.find_sources(instances, &port_ids);
        let terminals = port_ids.iter().map(|(&terminal, &id)| (id, terminal)).collect();
        // Instances are numbered depth first, in the order of declaration.
        let mut declared = Vec::from_iter((0..order.len()).map(ThreadId));
        declared.sort_by_key(|thread| order[thread.0].1);
        self.require_getters(&instances.wiring, &terminals);
        self.order_handlers(&declared, &instances.wiring, &terminals);
        self.schedule(instances).ok();
        let contracts = tables.into_iter().map(|(index, id, variables, dispatch)| {
            (index, (id, self.contract(id, &instances.all[index].members, variables, dispatch)))
        });
        Ok(contracts.collect())
    }

    /// Each thread's domain and instance, in the schedule's order. One whose domain is wrong gets
    /// 0, so that its contract is still checked.
    fn by_domain(&mut self, instances: &Instances<'a>) -> Checked<Vec<(u32, usize)>> {
        let tree = self.tree;
        let root = &tree[instances.all[0].id];
        match instances.of_class(Class::Thread).count() {
            0 if self.failed => return Err(Reported),
            0 => {
                return Err(self.error(
                    root.span,
                    format!("`{}` has no threads", root.name()),
                    "add a process with a thread",
                ));
            }
            1..=MAX_THREADS => {}
            count => {
                let what = format!("the system has {count} threads");
                return Err(self.report(Fault::limit(
                    root.span,
                    &what,
                    MAX_THREADS,
                    "test a smaller system",
                )));
            }
        }
        let mut order = Vec::new();
        let mut first_threads = HashMap::new();
        let mut holders = HashMap::<u32, Span>::new();
        for (index, thread) in instances.of_class(Class::Thread) {
            let parent = thread.parent.unwrap_or_default();
            let process = &instances.all[parent];
            let first = *first_threads.entry(parent).or_insert(thread.id);
            let domain = if first == thread.id {
                self.domain(process)
            } else {
                let fault = Fault::new(
                    tree[thread.id].span,
                    "two threads in one process are not supported",
                    "give each thread a process of its own",
                );
                Err(self.report(fault.and(tree[first].span, "the first thread")))
            };
            if let Ok(domain) = domain
                && let Some(other) = holders.insert(domain, tree[process.id].span)
            {
                let message = format!("two processes have the `Domain` {domain}");
                let fault = Fault::new(
                    tree[process.id].span,
                    message,
                    "give each process a domain of its own",
                );
                self.report(fault.and(other, "the other one"));
            }
            order.push((domain.unwrap_or(0), index));
        }
        order.sort_unstable();
        Ok(order)
    }

    fn domain(&mut self, process: &Instance<'a>) -> Checked<u32> {
        let setting = self.integer_property(&process.members, "Domain");
        let (domain, span) = self.required(setting, &process.members, process.id, "Domain = 2")?;
        let help = format!("use a domain from {MIN_DOMAIN} to {MAX_DOMAIN}");
        match u32::try_from(domain) {
            Ok(..MIN_DOMAIN) => {
                Err(self.error(span, format!("the `Domain` {domain} is reserved"), help))
            }
            Ok(domain @ ..=MAX_DOMAIN) => Ok(domain),
            _ => Err(self.report(Fault::limit(
                span,
                "the `Domain` is too high",
                MAX_DOMAIN as usize,
                &help,
            ))),
        }
    }

    fn thread_name(&mut self, instances: &Instances<'a>, index: usize) -> String {
        let tree = self.tree;
        let parts = instances.containers(index).filter(|instance| instance.parent.is_some());
        let mut names: Vec<_> = parts
            .map(|part| self.identifier(tree[part.id].name(), tree[part.id].name_span()))
            .collect();
        names.reverse();
        names.join("_")
    }

    fn thread_ports(
        &mut self,
        instances: &Instances<'a>,
        instance: &Instance<'a>,
        thread: ThreadId,
        port_ids: &mut HashMap<usize, PortId>,
    ) -> (Vec<Port>, Variables) {
        let mut ports = Vec::new();
        let mut variables = Variables::new();
        for feature in &instance.members.features {
            let Some(terminal) = instance.ports.get(feature.name) else {
                continue;
            };
            let name = self.identifier(feature.name, self.tree[feature.id].name_span());
            let named = terminal.map(|terminal| {
                let port = &instances.wiring.ports[terminal];
                let id = PortId { thread, index: ports.len() };
                port_ids.insert(terminal, id);
                ports.push(Port {
                    name: port.name.to_owned(),
                    direction: port.direction,
                    kind: port.kind,
                    queue_size: port
                        .queue_size
                        .filter(|_| port.direction == Direction::In)
                        .map_or(1, |(size, _)| size),
                    source: None,
                    location: self.locate(port.span),
                });
                Named::Port(id)
            });
            variables.insert(name, named);
        }
        (ports, variables)
    }

    /// A thread with no contract yet, and its dispatch protocol if that checks.
    fn thread(
        &mut self,
        instance: &Instance<'a>,
        name: String,
        domain: u32,
        ports: Vec<Port>,
    ) -> (Thread, Checked<Dispatch>) {
        fn value<T>(setting: Checked<Option<(T, Span)>>) -> Option<T> {
            setting.ok().flatten().map(|(value, _)| value)
        }
        let members = &instance.members;
        self.require_literal(members, "Dequeue_Protocol", "OneItem");
        let protocols = [("Periodic", Dispatch::Periodic), ("Sporadic", Dispatch::Sporadic)];
        let protocol = self.choice(members, "Dispatch_Protocol", &protocols);
        let dispatch = self
            .required(protocol, members, instance.id, "Dispatch_Protocol = Periodic")
            .map(|(dispatch, _)| dispatch);
        let languages = [("Rust", Language::Rust), ("C", Language::C)];
        let thread = Thread {
            name,
            domain,
            language: value(self.choice(members, "Implementation_Language", &languages))
                .unwrap_or(Language::C),
            dispatch: dispatch.unwrap_or(Dispatch::Periodic),
            execution_nanos: value(self.nanoseconds(members, "Compute_Execution_Time")),
            stack_bytes: self.stack_bytes(members).unwrap_or(DEFAULT_STACK_BYTES),
            ports,
            triggers: Vec::new(),
            state: Vec::new(),
            contract: Contract::default(),
            location: self.locate(self.tree[instance.id].span),
        };
        (thread, dispatch)
    }

    fn stack_bytes(&mut self, members: &Members<'a>) -> Checked<u64> {
        match self.bytes(members, "Stack_Size")? {
            None => Ok(DEFAULT_STACK_BYTES),
            Some((bytes, span)) if bytes > MAX_STACK_BYTES as u64 => {
                let help = "Microkit refuses a stack of more than 16 MiB: make it smaller";
                let what = "the `Stack_Size` has too many bytes";
                Err(self.report(Fault::limit(span, what, MAX_STACK_BYTES, help)))
            }
            Some((bytes, _)) => Ok(bytes.next_multiple_of(PAGE_BYTES)),
        }
    }

    fn find_sources(&mut self, instances: &Instances<'a>, port_ids: &HashMap<usize, PortId>) {
        let wiring = &instances.wiring;
        for (&terminal, &id) in port_ids {
            let source = wiring.upstream(terminal).find_map(|port| port_ids.get(&port));
            self.system.threads[id.thread.0].ports[id.index].source = source.copied();

            // Only the reader's own size counts, so a different one on the way in is a mistake.
            let outer = wiring.upstream(terminal).map(|port| &wiring.ports[port]);
            for (size, span) in outer
                .take_while(|port| port.direction == Direction::In)
                .filter_map(|port| port.queue_size)
            {
                if wiring.ports[terminal].queue_size.is_none() && size != 1 {
                    self.error(
                        span,
                        "this `Queue_Size` does not reach the thread's port",
                        "set it on the port of the thread that reads",
                    );
                }
            }
        }
    }

    fn schedule(&mut self, instances: &Instances<'a>) -> Checked<()> {
        let threads = self.system.threads.iter().enumerate();
        self.system.schedule = threads
            .map(|(index, thread)| Slot {
                thread: Some(ThreadId(index)),
                nanos: thread.execution_nanos.unwrap_or(DEFAULT_SLOT_NANOS),
            })
            .collect();
        let mut processors = instances.of_class(Class::Processor).map(|(_, processor)| processor);
        let Some(processor) = processors.next() else {
            // The root would not be one unless a part that may be its processor had failed.
            return Err(Reported);
        };
        if let Some(second) = processors.next() {
            let fault = Fault::new(
                self.tree[second.id].span,
                "a second processor is not supported",
                "run every process on one processor",
            );
            return Err(self.report(fault.and(self.tree[processor.id].span, "the first one")));
        }
        let Some((frame, span)) = self.nanoseconds(&processor.members, "Frame_Period")? else {
            return Ok(());
        };
        let used =
            self.system.schedule.iter().fold(0_u64, |used, slot| used.saturating_add(slot.nanos));
        match frame.checked_sub(used) {
            Some(0) => {}
            Some(nanos) => self.system.schedule.push(Slot { thread: None, nanos }),
            // An execution time that failed was replaced by the default, so the sum may be wrong.
            None if self.has_failed_time(instances) => {}
            None => {
                let message = format!(
                    "the threads' slots take {:?}, which is more than the `Frame_Period`",
                    Duration::from_nanos(used)
                );
                let help = "lengthen the frame, or lower a `Compute_Execution_Time`, \
                            which is 50 ms by default";
                return Err(self.error(span, message, help));
            }
        }
        Ok(())
    }

    fn has_failed_time(&mut self, instances: &Instances<'a>) -> bool {
        instances
            .of_class(Class::Thread)
            .any(|(_, thread)| self.nanoseconds(&thread.members, "Compute_Execution_Time").is_err())
    }
}
