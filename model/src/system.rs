//! The checked system. Every name is resolved, every expression is typed, and no syntax is left.

mod composition;
mod conjuncts;
mod contract;
mod data;
mod expr;
mod thread;

use std::path::Path;
use std::sync::Arc;

pub use composition::*;
pub use conjuncts::Split;
pub use contract::*;
pub use data::*;
pub use expr::*;
pub use thread::*;

/// One root system, instantiated.
#[derive(Clone, Debug)]
pub struct System {
    /// The name of the root's definition, without its package.
    pub name: String,
    /// Every data type of the model that checks, each after the types that it contains.
    pub types: Vec<DataType>,
    /// Library functions, and those of the threads, data types and systems under the root.
    /// None is recursive.
    pub functions: Vec<Function>,
    /// The threads, by ascending domain.
    pub threads: Vec<Thread>,
    /// The schedule that the model implies. A generated tree's own may replace it.
    pub schedule: Vec<Slot>,
    /// The compositions, in declaration order.
    pub compositions: Vec<Composition>,
    /// Where HAMR's reading, which this system follows, is not what the text seems to say. They
    /// are in the order of the files and their lines.
    pub warnings: Vec<Warning>,
}

/// Text that HAMR reads differently from SysML.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    /// Where it is.
    pub location: Location,
    /// How HAMR reads it, and what to write instead.
    pub message: String,
    /// Whether it is about a port's type that HAMR does not read. That is the one case in which the
    /// system does not follow HAMR.
    pub is_unread_type: bool,
}

impl System {
    /// What the model calls a type.
    pub fn type_name(&self, ty: Type) -> String {
        match ty {
            Type::Data(id) => format!("{}::{}", self[id].package, self[id].name),
            scalar => crate::library::Class::Scalar(scalar).name().to_owned(),
        }
    }
}

/// One slot of the static schedule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    /// The thread that it dispatches, or `None` for padding.
    pub thread: Option<ThreadId>,
    /// Its budget, in nanoseconds.
    pub nanos: u64,
}

/// Where something is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The file, as it was named when the model was loaded.
    pub file: Arc<Path>,
    /// The line, from 1.
    pub line: u32,
    /// The bytes of the file.
    pub span: std::ops::Range<usize>,
}

macro_rules! index {
    ($($(#[$doc:meta])* $id:ident: $field:ident[$item:ty];)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub usize);

        impl std::ops::Index<$id> for System {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0]
            }
        }
    )*};
}

index! {
    /// An index into [`System::types`].
    TypeId: types[DataType];
    /// An index into [`System::functions`].
    FunctionId: functions[Function];
    /// An index into [`System::threads`].
    ThreadId: threads[Thread];
}

impl std::ops::Index<PortId> for System {
    type Output = Port;

    fn index(&self, id: PortId) -> &Port {
        &self[id.thread].ports[id.index]
    }
}

impl std::ops::Index<StateId> for System {
    type Output = Field;

    fn index(&self, id: StateId) -> &Field {
        &self[id.thread].state[id.index]
    }
}
