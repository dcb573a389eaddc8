//! The GUMBO layer: one thread's contract, around one entry point.

use core::fmt::{self, Display};

use hyperstep_board::Bytes;

use crate::Cell;
use crate::report::{Breach, Breaches, Kind, Name, Position, Reporter, Value, Violation};
use crate::table::{Clause, Port, Thread, Type};

/// The thread's cells start absent, but a data output holds its default until the thread puts one.
pub fn prepare(thread: &Thread) {
    for port in thread.outputs.iter().filter(|port| !port.is_event) {
        port.cell.hold_default();
    }
}

/// Records what a dispatch begins with.
#[inline]
pub fn capture_before(thread: &Thread) {
    for port in thread.inputs {
        let queue = &port.end.queue;
        port.cell.set(match port.is_event {
            true => port.end.pending().next().map(|oldest| queue.value(oldest)),
            false => Some(queue.latest()),
        });
    }
    for state in thread.state {
        state.before.set(state.variable.upcoming());
    }
    // Whatever lies past this number afterwards, the thread put itself. What a test injected does
    // not count against it.
    for port in thread.outputs {
        port.cell.stamp().set(port.end.sent());
    }
}

/// Records what an entry point left.
#[inline]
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
pub fn check_before(thread: &'static Thread, at: Position, reporter: &mut impl Reporter) -> bool {
    let mut breaches = Breaches::default();
    for port in thread.inputs.iter().filter(|port| port.is_checked()) {
        let queue = &port.end.queue;
        let numbers = if port.is_event { port.end.pending() } else { queue.sent()..=queue.sent() };
        numbers.for_each(|number| port.judge(queue.value(number), &mut breaches));
    }
    for state in thread.state {
        judge_state(state.name, state.ty, state.before, &mut breaches);
    }
    breaches.judge(thread.assumes, &[], None);
    report(thread, Kind::CepPre, at, &breaches, reporter);
    breaches.is_empty()
}

/// Checks `CEP_Post`, or at boot `IEP_Post`.
pub fn check_after(thread: &'static Thread, at: Position, reporter: &mut impl Reporter) {
    if thread.is_stand_in {
        return;
    }
    let mut breaches = Breaches::default();
    for port in thread.outputs.iter().filter(|port| port.is_checked()) {
        let (before, sent) = (port.cell.stamp().get(), port.end.sent());
        let limit = port.end.capacity();
        if sent.wrapping_sub(before) > limit as u64 {
            breaches.add(Breach::TooManyPuts { port: port.name, limit });
        } else if sent != before {
            (before + 1..=sent)
                .for_each(|number| port.judge(port.end.value(number), &mut breaches));
        } else if let Some(held) = port.cell.get() {
            port.judge(held, &mut breaches);
        }
    }
    for state in thread.state {
        judge_state(state.name, state.ty, state.after, &mut breaches);
    }
    let (kind, clauses) = match at {
        Position::Init => (Kind::IepPost, thread.initialize),
        Position::Slot { .. } => (Kind::CepPost, thread.guarantees),
    };
    breaches.judge(clauses, &[], None);
    report(thread, kind, at, &breaches, reporter);
}

impl<End> Port<End> {
    #[inline]
    fn is_checked(&self) -> bool {
        !self.clauses.is_empty() || self.ty.is_constrained()
    }

    #[inline]
    fn judge(&self, bytes: &'static Bytes, breaches: &mut Breaches) {
        let value = Value { name: self.name, ty: self.ty, bytes };
        judge_value(value, self.clauses, breaches);
    }
}

#[inline]
fn judge_state(name: &'static str, ty: &'static Type, cell: Cell, breaches: &mut Breaches) {
    if let Some(bytes) = cell.get() {
        judge_value(Value { name, ty, bytes }, &[], breaches);
    }
}

fn judge_value(value: Value, clauses: &'static [Clause], breaches: &mut Breaches) {
    if value.ty.is_value.is_some_and(|is_value| !is_value(value.bytes)) {
        return breaches.add(Breach::Invalid(value));
    }
    judge_invariants(value.ty, value.bytes, value, breaches);
    breaches.judge(clauses, value.bytes, Some(value));
}

fn judge_invariants(ty: &Type, bytes: &Bytes, whole: Value, breaches: &mut Breaches) {
    breaches.judge(ty.invariants, bytes, Some(whole));
    for part in ty.parts {
        for element in bytes[part.offset..].chunks_exact(part.ty.size).take(part.count) {
            judge_invariants(part.ty, element, whole, breaches);
        }
    }
}

fn report(
    thread: &'static Thread,
    kind: Kind,
    at: Position,
    breaches: &Breaches,
    reporter: &mut impl Reporter,
) {
    if breaches.is_empty() {
        return;
    }
    let name = thread.name;
    let check = match kind {
        Kind::IepPost => "IEP_Post",
        Kind::CepPre => "CEP_Pre",
        _ => "CEP_Post",
    };
    let violation = Violation { thread: Some(Name(name)), ..Violation::new(kind, at) };
    if reporter.violation(violation, format_args!("{check} {name} {at}")) {
        if kind != Kind::IepPost {
            reporter.note(format_args!("{name} pre: PreState_{name}{}", Values::Before(thread)));
        }
        if kind != Kind::CepPre {
            reporter.note(format_args!("{name} post: PostState_{name}{}", Values::After(thread)));
        }
    }
    breaches.explain(reporter);
}

/// A thread's cells, printed as the fields of HAMR's containers are.
enum Values {
    Before(&'static Thread),
    After(&'static Thread),
}

struct Field {
    prefix: &'static str,
    name: &'static str,
    ty: &'static Type,
    cell: Cell,
    is_event: bool,
}

impl<End> From<&Port<End>> for Field {
    fn from(port: &Port<End>) -> Self {
        let &Port { name, ty, cell, is_event, .. } = port;
        Self { prefix: "api_", name, ty, cell, is_event }
    }
}

impl Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let &Self { prefix, name, ty, cell, is_event } = self;
        match cell.get().map(|bytes| Value { name, ty, bytes }) {
            Some(value) if !is_event => write!(f, "{prefix}{name}: {value:?}"),
            value => write!(f, "{prefix}{name}: {value:?}"),
        }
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
            Field { prefix, name: state.name, ty: state.ty, cell, is_event: false }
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
