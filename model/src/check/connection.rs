//! Ports at every level, and the connections between them.

use super::instance::Instances;
use super::members::{Feature, Members};
use super::{Checked, Checker, Reported};
use crate::error::Fault;
use crate::library::Class;
use crate::limits::MAX_QUEUE_SIZE;
use crate::source::{NamePath, Span};
use crate::sysml::{Flow, Kind};
use crate::{Direction, PortKind};

/// The ports of every instance.
#[derive(Default)]
pub(super) struct Wiring<'a> {
    pub ports: Vec<WiredPort<'a>>,
}

/// A port of a system, a process or a thread.
pub(super) struct WiredPort<'a> {
    pub name: &'a str,
    pub span: Span,
    /// The index of its instance.
    owner: usize,
    pub direction: Direction,
    pub kind: PortKind,
    /// Its `Queue_Size`, and where that is set.
    pub queue_size: Option<(usize, Span)>,
    /// The port that is connected to it, and the connection.
    feed: Option<(usize, Span)>,
}

impl Wiring<'_> {
    /// The connection that ends at `port`.
    pub fn connection_into(&self, port: usize) -> Option<Span> {
        self.ports[port].feed.map(|(_, connection)| connection)
    }

    /// The ports that a value passes on its way to `port`, the nearest first.
    pub fn upstream(&self, port: usize) -> impl Iterator<Item = usize> {
        let feed = |&port: &usize| self.ports[port].feed.map(|(source, _)| source);
        // Systems that only pass values on can form a loop, which nothing feeds.
        std::iter::successors(feed(&port), feed).take(self.ports.len())
    }
}

impl<'a> Checker<'a> {
    pub(super) fn port(
        &mut self,
        wiring: &mut Wiring<'a>,
        owner: usize,
        feature: &Feature<'a>,
    ) -> Checked<usize> {
        let element = &self.tree[feature.id];
        let members = self.members_of_feature(feature, None)?;
        if !matches!(members.class, Class::DataPort | Class::EventPort | Class::EventDataPort) {
            let message = format!("a port cannot be {}", members.class);
            return Err(self.error(
                element.span,
                message,
                "use `DataPort`, `EventPort` or `EventDataPort`",
            ));
        }
        if let Some(value) = &element.value {
            self.error(
                value.span,
                "binding a port to another is not supported",
                "use a connection",
            );
        }
        self.refuse_blocks(&members);
        self.require_literal(&members, "Dequeue_Protocol", "OneItem");
        let queue_size = self.queue_size(feature, &members).unwrap_or_default();
        let mut payload = None;
        for inner in &members.features {
            match inner.name {
                "type" => payload = Some(inner),
                _ => self.refuse_stray(members.class, inner),
            }
        }
        if members.incomplete {
            return Err(Reported);
        }
        let kind = match (members.class, payload) {
            (Class::EventPort, None) => PortKind::Event,
            (Class::EventPort, Some(payload)) => {
                return Err(self.error(
                    self.tree[payload.id].span,
                    "an `EventPort` carries no data",
                    "use an `EventDataPort`",
                ));
            }
            (_, None) => {
                let message = format!("the port `{}` has no data type", feature.name);
                return Err(self.error(
                    element.span,
                    message,
                    "give it a body such as `{ in :>> type : Integer_32; }`",
                ));
            }
            (Class::DataPort, Some(payload)) => PortKind::Data(self.feature_type(payload)?),
            (_, Some(payload)) => PortKind::EventData(self.feature_type(payload)?),
        };
        if let Some(payload) = payload {
            self.warn_of_unread_type(feature, payload);
        }
        let direction = self.direction(feature, payload)?;
        wiring.ports.push(WiredPort {
            name: feature.name,
            span: element.span,
            owner,
            direction,
            kind,
            queue_size,
            feed: None,
        });
        Ok(wiring.ports.len() - 1)
    }

    /// Warns of a data type that HAMR would miss. It reads one only from a `:>> type` in the port's
    /// own body.
    fn warn_of_unread_type(&mut self, port: &Feature<'a>, payload: &Feature<'a>) {
        let (tree, name) = (self.tree, port.name);
        let Some(id) = payload.declarations().rev().find(|&id| tree[id].typing.is_some()) else {
            return;
        };
        let message = if tree[id].parent != Some(port.first_declaration()) {
            format!(
                "HAMR does not read this type for `{name}`. Write `:>> type` in the body of the \
                 port's first declaration"
            )
        } else if tree[id].only_subsets {
            format!(
                "HAMR leaves `{name}` untyped, since it has not read `:> type` since February \
                 2026. Write `:>> type`"
            )
        } else {
            return;
        };
        self.warnings.insert((tree[id].span, message, true));
    }

    /// A port's direction, which may be written on the port, on its payload, or on both.
    fn direction(
        &mut self,
        port: &Feature<'a>,
        payload: Option<&Feature<'a>>,
    ) -> Checked<Direction> {
        let tree = self.tree;
        let declarations =
            port.declarations().chain(payload.into_iter().flat_map(Feature::declarations));
        let mut direction = None;
        for (flow, span) in declarations.filter_map(|id| tree[id].direction) {
            let this = match flow {
                Flow::In => Direction::In,
                Flow::Out => Direction::Out,
                Flow::InOut => {
                    return Err(self.error(
                        span,
                        "`inout` ports are not supported",
                        "use one `in` port and one `out` port",
                    ));
                }
            };
            if direction.replace(this).is_some_and(|other| other != this) {
                return Err(self.error(
                    span,
                    format!("the port `{}` is both `in` and `out`", port.name),
                    "give it one direction",
                ));
            }
        }
        direction.ok_or_else(|| {
            self.error(
                tree[port.id].span,
                format!("the port `{}` has no direction", port.name),
                "write `in port` or `out port`",
            )
        })
    }

    /// A port's `Queue_Size`. HAMR reads it only as an integer literal in the port's own body.
    fn queue_size(
        &mut self,
        port: &Feature<'a>,
        members: &Members<'a>,
    ) -> Checked<Option<(usize, Span)>> {
        let (tree, name) = (self.tree, port.name);
        let mut counted = Vec::new();
        for &setting in members.settings("Queue_Size") {
            let element = &tree[setting.id];
            let is_own = element.parent == Some(port.first_declaration());
            let rule = match &element.value {
                _ if !is_own => "it is not in the body of the port's first declaration",
                _ if element.redefines.is_none() => "it is not an `attribute :>> Queue_Size`",
                Some(value) if !value.is_integer_literal => "it is not an integer literal",
                _ => {
                    counted.push(setting);
                    continue;
                }
            };
            let message =
                format!("HAMR does not take this `Queue_Size` for `{name}`, since {rule}");
            self.warn(element.span, message);
        }
        let Some((size, span)) = self.integer_among(&counted, "Queue_Size")? else {
            return Ok(None);
        };
        match usize::try_from(size) {
            Ok(0) => Err(self.error(span, "a queue must hold at least one event", "use 1 or more")),
            Ok(size @ ..=MAX_QUEUE_SIZE) => Ok(Some((size, span))),
            _ => Err(self.report(Fault::limit(
                span,
                "the `Queue_Size` is too large",
                MAX_QUEUE_SIZE,
                "make it smaller",
            ))),
        }
    }

    /// Checks a connection or an allocation that is declared in the instance `at`.
    pub(super) fn link(
        &mut self,
        instances: &mut Instances<'a>,
        at: usize,
        feature: &Feature<'a>,
    ) -> Checked<()> {
        let tree = self.tree;
        let span = tree[feature.id].span;
        let (class, example) = match feature.kind {
            Kind::Allocation => (Class::Allocation, "allocate a to b"),
            _ => (Class::Connection, "connect a.p to b.p"),
        };
        let members = self.members_of_feature(feature, Some(class))?;
        if members.class != class {
            let message = format!("this cannot be {}", members.class);
            return Err(self.error(span, message, format!("use `{}`", class.name())));
        }
        self.refuse_blocks(&members);
        self.require_literal(&members, "Timing", "Sampled");
        for inner in &members.features {
            self.refuse_stray(class, inner);
        }
        let Some([from, to]) = feature.declarations().rev().find_map(|id| tree[id].ends.as_ref())
        else {
            return Err(self.error(
                span,
                "this has no ends",
                format!("add them, as in `{example}`"),
            ));
        };
        if class == Class::Connection {
            return self.connect(instances, at, from, to, span);
        }
        // What is allocated can be a connection, and with one processor it changes nothing.
        self.descend(instances, at, to.names()).map(drop)
    }

    fn connect(
        &mut self,
        instances: &mut Instances<'a>,
        at: usize,
        from: &NamePath,
        to: &NamePath,
        span: Span,
    ) -> Checked<()> {
        let (source, target) = (self.end(instances, at, from), self.end(instances, at, to));
        let (source, target) = (source?, target?);
        let ports = &mut instances.wiring.ports;
        // Seen from inside, a component's own input is a source.
        let is_source =
            |port: &WiredPort<'_>| (port.direction == Direction::In) == (port.owner == at);
        let help = "connect a part's output or this component's input \
                    to a part's input or this component's output";
        if !is_source(&ports[source]) {
            return Err(self.error(
                from.span(),
                format!("a connection cannot start at `{}`", from.last),
                help,
            ));
        }
        if is_source(&ports[target]) {
            return Err(self.error(
                to.span(),
                format!("a connection cannot end at `{}`", to.last),
                help,
            ));
        }
        if ports[source].kind != ports[target].kind {
            let [sent, received] =
                [source, target].map(|port| self.port_type_name(ports[port].kind));
            let message = format!("the connection joins {sent} to {received}");
            return Err(self.error(span, message, "give both ports the same kind and data type"));
        }
        if let Some((_, first)) = ports[target].feed {
            let message = format!("fan-in is not supported: `{}` has a second source", to.last);
            let fault = Fault::new(span, message, "give the reader one port for each writer");
            return Err(self.report(fault.and(first, "the first source")));
        }
        ports[target].feed = Some((source, span));
        Ok(())
    }

    fn end(&mut self, instances: &Instances<'a>, at: usize, path: &NamePath) -> Checked<usize> {
        let owner = &instances.all[self.descend(instances, at, &path.qualifiers)?];
        self.member_named("port", owner, &owner.ports, &path.last)
    }

    fn port_type_name(&self, kind: PortKind) -> String {
        match kind {
            PortKind::Data(ty) => format!("a `DataPort` of `{}`", self.type_name(ty)),
            PortKind::Event => "an `EventPort`".to_owned(),
            PortKind::EventData(ty) => format!("an `EventDataPort` of `{}`", self.type_name(ty)),
        }
    }
}
