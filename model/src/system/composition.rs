//! Compositions: a schema as a net of places, and the properties asserted at them.

use super::{Clause, Location, PortId, StateId, ThreadId};

/// A schedule schema with its system properties.
#[derive(Clone, Debug)]
pub struct Composition {
    /// Its name, which is unique in the system.
    pub name: String,
    /// The `components` section: each alias with its thread.
    pub components: Vec<(String, ThreadId)>,
    /// The `ports` section.
    pub ports: Vec<(String, PortId)>,
    /// The `state` section.
    pub state: Vec<(String, StateId)>,
    /// A name for each place: at most 64, indexed by [`Place`].
    pub places: Vec<String>,
    /// The net, in the schema's order.
    pub transitions: Vec<Transition>,
    /// The concrete properties, in declaration order.
    pub properties: Vec<Property>,
    /// Its declaration.
    pub location: Location,
}

/// A place of a schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place(pub usize);

impl Place {
    /// Where each frame begins. It is also the place before the schema's first element.
    pub const START: Self = Self(0);
    /// Where each frame ends. A control point leads to it from the schema's last place.
    pub const END: Self = Self(1);
}

/// A step of a schema. It takes a token from each input and gives one to each output.
#[derive(Clone, Debug)]
pub struct Transition {
    /// The thread whose completion fires it, or `None` for a split, a join or the step to END.
    pub thread: Option<ThreadId>,
    /// Its in-places.
    pub inputs: Vec<Place>,
    /// Its out-places.
    pub outputs: Vec<Place>,
}

/// A concrete property, with all that it inherits.
#[derive(Clone, Debug)]
pub struct Property {
    /// Its name.
    pub name: String,
    /// Its description.
    pub description: Option<String>,
    /// Its bases' assertions, each once, and then its own.
    pub assertions: Vec<Assertion>,
    /// Its declaration.
    pub location: Location,
}

/// A clause that holds whenever the schedule enters a place.
#[derive(Clone, Debug)]
pub struct Assertion {
    /// The place.
    pub place: Place,
    /// How the assertion spells it: `at START`, `at <label>`, `before <name>` or `after <name>`.
    pub point: String,
    /// What holds there.
    pub clause: Clause,
}
