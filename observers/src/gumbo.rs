//! The GUMBO layer: checks one thread's contract before and after an entry point runs.
//!
//! The checks have HAMR's names. `IEP_Post` follows `initialize`, and `CEP_Pre` and `CEP_Post` come
//! before and after a dispatch of `compute`.

use core::fmt::{self, Display};
use core::ops::RangeInclusive;

use hyperstep_board::Bytes;
use hyperstep_ports::Queue;
use hyperstep_protocol::{self as protocol, Position, ThreadCheck};

use crate::Cell;
use crate::report::{Breach, Breaches, Content, Kind, Name, Reporter, Value, Violation};
use crate::table::{Clause, Invariants, Port, Source, Thread, Type};

/// Sets up a thread's cells at boot. They start empty, except that a data output holds its default
/// value until the thread puts one.
pub fn prepare(thread: &Thread) {
    for port in thread.outputs.iter().filter(|port| !port.is_event) {
        port.cell.hold_default();
    }
}

/// Records what a dispatch begins with.
#[inline(always)]
pub fn capture_before(thread: &Thread) {
    thread.inputs.iter().for_each(Port::open);
    for state in thread.state {
        state.before.set(state.variable.upcoming());
    }
    // Note each output's count of puts. Only values past that count are the thread's own, so it is
    // not blamed for what a test injected.
    for port in thread.outputs {
        port.cell.stamp().set(port.end.sent());
    }
}

/// Records a thread's outputs and state after an entry point has run.
#[inline(always)]
pub fn capture_after(thread: &Thread) {
    for port in thread.outputs {
        if port.end.sent() != port.cell.stamp().get() {
            port.cell.set(Some(port.end.latest()));
        } else if port.is_event {
            port.cell.set(None);
        }
    }
    for state in thread.state {
        state.after.set(state.variable.published());
    }
}

/// Checks `CEP_Pre`, and says whether it holds.
#[inline(always)]
pub fn check_before(
    thread: &'static Thread,
    policy: Invariants,
    at: Position,
    reporter: &mut impl Reporter,
) -> bool {
    let mut check = Check::new(thread, policy);
    for port in thread.inputs.iter().filter(|port| port.has_demands()) {
        match port.is_event {
            true => {
                for number in port.events() {
                    if let Some(event) = port.end.queue.valid_value(number) {
                        check.value(port.value(event), port.clauses);
                    }
                }
            }
            false => check.value(port.value(port.end.held()), port.clauses),
        }
    }
    for state in thread.state {
        check.state(state.name, state.ty, state.before);
    }
    check.clauses(thread.assumes);
    check.report(Kind::CepPre, at, reporter)
}

/// Checks `CEP_Post`, or at boot `IEP_Post`.
#[inline(always)]
pub fn check_after(
    thread: &'static Thread,
    policy: Invariants,
    at: Position,
    reporter: &mut impl Reporter,
) {
    if thread.is_stand_in {
        return;
    }
    let mut check = Check::new(thread, policy);
    for port in thread.outputs.iter().filter(|port| port.has_demands() || port.end.has_rules()) {
        let puts = check.puts(port);
        let mut held = port.cell.get().filter(|_| puts.is_empty());
        let mut values = puts.map(|number| port.end.value(number));
        while let Some(value) = held.take().or_else(|| values.next()) {
            check.sent(port, value);
        }
    }
    for state in thread.state {
        check.state(state.name, state.ty, state.after);
    }
    let (kind, clauses) = match at {
        Position::Init => (Kind::IepPost, thread.initialize),
        Position::Slot { .. } => (Kind::CepPost, thread.guarantees),
    };
    check.clauses(clauses);
    check.report(kind, at, reporter);
}

impl<End> Port<End> {
    /// Whether an integration clause or an invariant applies to its values.
    #[inline]
    fn has_demands(&self) -> bool {
        !self.clauses.is_empty() || self.ty.has_invariants()
    }

    #[inline]
    fn value(&self, bytes: &'static Bytes) -> Value {
        Value { name: self.name, ty: self.ty, bytes }
    }
}

/// One check of one thread, with what it has found so far.
struct Check {
    thread: &'static Thread,
    policy: Invariants,
    broken_invariants: Breaches,
    breaches: Breaches,
}

impl Check {
    #[inline]
    fn new(thread: &'static Thread, policy: Invariants) -> Self {
        let (broken_invariants, breaches) = Default::default();
        Self { thread, policy, broken_invariants, breaches }
    }

    /// The queue numbers of the values that the entry point put on a port. If it put more than the
    /// queue keeps, some cannot be checked: that is a breach, and only the last is returned.
    #[inline(always)]
    fn puts(&mut self, port: &Port<Queue>) -> RangeInclusive<u64> {
        let (before, sent, limit) = (port.cell.stamp().get(), port.end.sent(), port.end.capacity());
        if sent.wrapping_sub(before) > limit as u64 {
            self.breaches.add_too_many_puts(port.name, limit);
            return sent..=sent;
        }
        before + 1..=sent
    }

    #[inline(always)]
    fn sent(&mut self, port: &Port<Queue>, bytes: &'static Bytes) {
        match port.end.is_valid(bytes) {
            true => self.value(port.value(bytes), port.clauses),
            false => self.breaches.add(Breach::Undeliverable(port.value(bytes))),
        }
    }

    #[inline(always)]
    fn state(&mut self, name: &'static str, ty: &'static Type, cell: Cell) {
        let Some(bytes) = cell.get() else { return };
        match ty.is_value.is_none_or(|is_value| is_value(bytes)) {
            true => self.value(Value { name, ty, bytes }, &[]),
            false => self.breaches.add(Breach::Invalid(Value { name, ty, bytes })),
        }
    }

    #[inline(always)]
    fn value(&mut self, value: Value, clauses: &'static [Clause]) {
        if value.ty.has_invariants() {
            self.invariants(value.ty, value.bytes, value);
        }
        self.breaches.judge(clauses, value.bytes, Some(value));
    }

    fn invariants(&mut self, ty: &Type, bytes: &Bytes, whole: Value) {
        self.broken_invariants.judge(ty.invariants, bytes, Some(whole));
        for part in ty.parts {
            for element in bytes[part.offset..].chunks_exact(part.ty.size).take(part.count) {
                self.invariants(part.ty, element, whole);
            }
        }
    }

    #[inline(always)]
    fn clauses(&mut self, clauses: &'static [Clause]) {
        self.breaches.judge(clauses, &[], None);
        for clause in clauses.iter().filter(|it| it.queue.is_some()) {
            self.rest_of_queue(clause);
        }
    }

    /// Checks a clause on the other events in a deep queue. The ordinary check has covered only an
    /// input's first event, or an output's last.
    fn rest_of_queue(&mut self, clause: &'static Clause) {
        let clauses = core::slice::from_ref(clause);
        match clause.queue {
            Some(Source::Input(index)) => {
                let port = &self.thread.inputs[index];
                for event in port.events().skip(1).filter_map(|it| port.end.queue.valid_value(it)) {
                    port.cell.set(Some(event));
                    self.breaches.judge(clauses, &[], Some(port.value(event)));
                }
                port.cell.set(port.first());
            }
            Some(Source::Output(index)) => {
                let port = &self.thread.outputs[index];
                let puts = self.puts(port);
                for event in (*puts.start()..*puts.end()).map(|number| port.end.value(number)) {
                    port.cell.set(Some(event));
                    self.breaches.judge(clauses, &[], Some(port.value(event)));
                }
                port.cell.set((!puts.is_empty()).then(|| port.end.latest()));
            }
            _ => unreachable!("only a port has a queue"),
        }
    }

    /// Reports what it has found, and says whether the check holds.
    #[inline(always)]
    fn report(&self, kind: Kind, at: Position, reporter: &mut impl Reporter) -> bool {
        (self.breaches.is_empty() && self.broken_invariants.is_empty())
            || self.report_breaches(kind, at, reporter)
    }

    #[cold]
    fn report_breaches(&self, kind: Kind, at: Position, reporter: &mut impl Reporter) -> bool {
        let advice = match self.policy {
            _ if self.broken_invariants.is_empty() => None,
            Invariants::Enforced { advice } => Some(advice),
            Invariants::Allowed => {
                for (invariant, how) in self.broken_invariants.clauses() {
                    let thread = self.thread.name;
                    reporter.allowed(invariant, format_args!("{thread} {at}: {how}"));
                }
                None
            }
        };
        if self.breaches.is_empty() && advice.is_none() {
            return true;
        }
        let is_unexpected = announce(self.thread, kind, at, reporter);
        if let Some(advice) = advice {
            self.broken_invariants.explain(is_unexpected, reporter);
            reporter.note(format_args!("HAMR's checks leave out a type's invariants: {advice}"));
        }
        self.breaches.explain(is_unexpected, reporter);
        false
    }
}

/// Reports a violation, and says whether it was unexpected. If so, the thread's values follow it.
fn announce(
    thread: &'static Thread,
    kind: Kind,
    at: Position,
    reporter: &mut impl Reporter,
) -> bool {
    let name = thread.name;
    let check = match kind {
        Kind::IepPost => ThreadCheck::IepPost,
        Kind::CepPre => ThreadCheck::CepPre,
        _ => ThreadCheck::CepPost,
    };
    let violation = Violation { thread: Some(Name(name)), ..Violation::new(kind, at) };
    let is_unexpected =
        reporter.violation(violation, protocol::Violation::Thread { check, thread: name, at });
    if is_unexpected {
        if kind != Kind::IepPost {
            reporter.note(format_args!("{name} pre: PreState_{name}{}", Values::Before(thread)));
        }
        if kind != Kind::CepPre {
            reporter.note(format_args!("{name} post: PostState_{name}{}", Values::After(thread)));
        }
    }
    is_unexpected
}

/// A thread's cells, printed as the fields of HAMR's containers are.
enum Values {
    Before(&'static Thread),
    After(&'static Thread),
}

struct Field {
    prefix: &'static str,
    name: &'static str,
    content: Content,
}

impl<End> From<&Port<End>> for Field {
    fn from(port: &Port<End>) -> Self {
        let &Port { name, ty, cell, is_event, .. } = port;
        Self { prefix: "api_", name, content: Content { ty, cell, is_event } }
    }
}

impl Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}: {}", self.prefix, self.name, self.content)
    }
}

impl Display for Values {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (thread, inputs, outputs) = match *self {
            Self::Before(thread) => (thread, thread.inputs, &[][..]),
            Self::After(thread) => (thread, &[][..], thread.outputs),
        };
        let state = thread.state.iter().map(|state| {
            let (prefix, cell) = match self {
                Self::Before(_) => ("In_", state.before),
                Self::After(_) => ("", state.after),
            };
            Field {
                prefix,
                name: state.name,
                content: Content { ty: state.ty, cell, is_event: false },
            }
        });
        let mut fields =
            state.chain(inputs.iter().map(Field::from)).chain(outputs.iter().map(Field::from));
        let Some(first) = fields.next() else {
            return Ok(());
        };
        write!(f, " {{ {first}")?;
        fields.try_for_each(|field| write!(f, ", {field}"))?;
        f.write_str(" }")
    }
}
