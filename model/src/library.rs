//! The names of HAMR's AADL library. A model need not bring a copy, and one that it brings is unused.

use std::fmt;

use crate::source::NamePath;
use crate::{IntType, Type};

/// The packages of the AADL library.
pub(crate) const PACKAGES: &[&str] = &[
    "AADL",
    "AADL_Project",
    "Base_Types",
    "Behavior_Properties",
    "CASE_Scheduling",
    "Communication_Properties",
    "Data_Model",
    "Deployment_Properties",
    "HAMR",
    "HAMR_AADL",
    "HAMR_Microkit",
    "HAMR_ROS",
    "HAMR_Time_Units",
    "Memory_Properties",
    "Programming_Properties",
    "Thread_Properties",
    "Timing_Properties",
];

/// The packages of SysML's own library that models import.
pub(crate) const STANDARD_PACKAGES: &[&str] = &[
    "Base",
    "BaseFunctions",
    "Collections",
    "ControlFunctions",
    "ISQ",
    "ISQBase",
    "MeasurementReferences",
    "NumericalFunctions",
    "Quantities",
    "SI",
    "ScalarValues",
    "SequenceFunctions",
    "Time",
];

/// What a definition ultimately specializes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    System,
    Process,
    Thread,
    Processor,
    /// Hardware, or a virtual stand-in for it, that no test sees.
    Platform,
    Struct,
    Array,
    Scalar(Type),
    String,
    DataPort,
    EventPort,
    EventDataPort,
    Connection,
    Allocation,
    Unsupported(&'static str),
}

const fn int(signed: bool, bits: u8) -> Class {
    Class::Scalar(Type::Int(IntType { signed, bits }))
}

const CLASSES: &[(&str, Class)] = &[
    ("System", Class::System),
    ("Process", Class::Process),
    ("Thread", Class::Thread),
    ("Processor", Class::Processor),
    ("VirtualProcessor", Class::Platform),
    ("Bus", Class::Platform),
    ("VirtualBus", Class::Platform),
    ("Memory", Class::Platform),
    ("Data", Class::Struct),
    ("Struct", Class::Struct),
    ("Array", Class::Array),
    ("Boolean", Class::Scalar(Type::Bool)),
    ("Character", Class::Scalar(Type::Char)),
    ("Integer", Class::Scalar(Type::Integer)),
    ("Integer_8", int(true, 8)),
    ("Integer_16", int(true, 16)),
    ("Integer_32", int(true, 32)),
    ("Integer_64", int(true, 64)),
    ("Unsigned_8", int(false, 8)),
    ("Unsigned_16", int(false, 16)),
    ("Unsigned_32", int(false, 32)),
    ("Unsigned_64", int(false, 64)),
    ("Float_32", Class::Scalar(Type::F32)),
    ("Float_64", Class::Scalar(Type::F64)),
    ("String", Class::String),
    ("DataPort", Class::DataPort),
    ("EventPort", Class::EventPort),
    ("EventDataPort", Class::EventDataPort),
    ("PortConnection", Class::Connection),
    ("FeatureConnection", Class::Connection),
    ("Connection", Class::Connection),
    ("Actual_Processor_Binding", Class::Allocation),
    ("Actual_Memory_Binding", Class::Allocation),
    ("Actual_Connection_Binding", Class::Allocation),
];

const UNSUPPORTED_CLASSES: &[&str] = &[
    "Abstract",
    "AbstractFeature",
    "AccessConnection",
    "BusAccess",
    "Component",
    "DataAccess",
    "Device",
    "FeatureGroupConnection",
    "Float",
    "Natural",
    "ParameterConnection",
    "Real",
    "Subprogram",
    "SubprogramAccess",
    "SubprogramGroup",
    "SubprogramGroupAccess",
    "ThreadGroup",
    "VirtualBusAccess",
];

/// Its name with an article, for messages.
impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name();
        let article = if name.starts_with(['A', 'E', 'I', 'U']) { "an" } else { "a" };
        write!(f, "{article} `{name}`")
    }
}

impl Class {
    /// Its name in the library.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unsupported(name) => name,
            Self::Platform => "platform component",
            _ => CLASSES.iter().find(|(_, class)| *class == self).map_or("type", |(name, _)| name),
        }
    }
}

pub(crate) fn class_names<'a>() -> impl Iterator<Item = &'a str> {
    CLASSES.iter().map(|&(name, _)| name)
}

pub(crate) fn is_package(name: &str) -> bool {
    PACKAGES.contains(&name) || STANDARD_PACKAGES.contains(&name)
}

/// The library's definition with this name.
pub(crate) fn class(path: &NamePath) -> Option<Class> {
    if !path.qualifiers.iter().all(|name| is_package(&name.text)) {
        return None;
    }
    let name = path.last.text.as_str();
    let supported = CLASSES.iter().find(|(known, _)| *known == name).map(|&(_, class)| class);
    supported.or_else(|| {
        UNSUPPORTED_CLASSES
            .iter()
            .find(|&&known| known == name)
            .map(|known| Class::Unsupported(known))
    })
}

const ENUMERATIONS: &[(&str, &[&str])] = &[
    (
        "Supported_Dispatch_Protocols",
        &["Periodic", "Sporadic", "Aperiodic", "Timed", "Hybrid", "Background"],
    ),
    ("Implementation_Languages", &["Rust", "C", "Slang"]),
    ("Array_Size_Kinds", &["Fixed", "Bound", "Unbounded"]),
    ("Supported_Dequeue_Protocols", &["OneItem", "MultipleItems", "AllItems"]),
    ("Supported_Timing_Protocols", &["Sampled", "Immediate", "Delayed"]),
];

pub(crate) fn literal_names<'a>() -> impl Iterator<Item = &'a str> {
    ENUMERATIONS.iter().flat_map(|(_, literals)| literals.iter().copied())
}

/// The member of one of the library's enumerations with this name.
pub(crate) fn literal(path: &NamePath) -> Option<&'static str> {
    ENUMERATIONS.iter().find_map(|(enumeration, literals)| {
        let literal = literals.iter().find(|&&literal| literal == path.last.text)?;
        let mut qualifiers = path.qualifiers.iter().map(|name| name.text.as_str());
        qualifiers.all(|name| name == *enumeration || is_package(name)).then_some(*literal)
    })
}

/// The properties that are read, each with the classes that can have it.
pub(crate) const PROPERTIES: &[(&str, &[Class])] = &[
    ("Array_Size_Kind", &[Class::Array]),
    ("Compute_Execution_Time", &[Class::Thread]),
    // On a thread it is about the thread's own data, and has no effect.
    ("Data_Size", &[Class::Struct, Class::Array, Class::Thread]),
    ("Dequeue_Protocol", &[Class::Thread, Class::EventPort, Class::EventDataPort]),
    ("Dimensions", &[Class::Array]),
    ("Dispatch_Protocol", &[Class::Thread]),
    ("Domain", &[Class::Process]),
    ("Frame_Period", &[Class::Processor]),
    ("Implementation_Language", &[Class::Thread]),
    ("Queue_Size", &[Class::EventPort, Class::EventDataPort]),
    ("Stack_Size", &[Class::Thread]),
    ("Timing", &[Class::Connection]),
];

/// The properties that have a type of their own name in the library. An attribute of that type
/// stands for the property, whatever the attribute is called.
pub(crate) const TYPED_PROPERTIES: &[&str] = &[
    "Compute_Execution_Time",
    "Data_Size",
    "Dispatch_Protocol",
    "Domain",
    "Frame_Period",
    "Implementation_Language",
    "Queue_Size",
    "Stack_Size",
];

/// The property whose type in the library has this name.
pub(crate) fn property_of_type(path: &NamePath) -> Option<&'static str> {
    // `Data_Model` has a `Data_Size` too, which is a unit.
    let is_in_library =
        path.qualifiers.iter().all(|name| is_package(&name.text) && name.text != "Data_Model");
    TYPED_PROPERTIES.iter().copied().find(|&name| is_in_library && name == path.last.text)
}

/// The classes that can have a property, if it is one that is read.
pub(crate) fn owners(property: &str) -> Option<&'static [Class]> {
    PROPERTIES.iter().find(|(name, _)| *name == property).map(|&(_, classes)| classes)
}

/// Properties that would change when a thread runs or what it receives.
pub(crate) const UNSUPPORTED_PROPERTIES: &[&str] = &[
    "Dequeued_Items",
    "Dispatch_Able",
    "Dispatch_Offset",
    "Dispatch_Trigger",
    "First_Dispatch_Time",
    "Overflow_Handling_Protocol",
    "Queue_Processing_Protocol",
    "Time_Slot",
    "Urgency",
];

/// Properties that change nothing under a static schedule. They are listed so that they are not
/// taken for misspellings.
pub(crate) const INERT_PROPERTIES: &[&str] = &[
    "Base_Address",
    "Clock_Period",
    "Code_Size",
    "Compute_Deadline",
    "Criticality",
    "Data_Rate",
    "Deadline",
    "Execution_Time",
    "Heap_Size",
    "Load_Time",
    "Max_Domain",
    "Memory_Size",
    "Passive",
    "Period",
    "Priority",
    "SMC",
    "Scheduling",
    "Scheduling_Protocol",
    "Slot_Time",
    "Source_Language",
    "Source_Name",
    "Source_Text",
    "Word_Size",
];

/// Units of time, in picoseconds.
pub(crate) const TIME_UNITS: &[(&str, i128)] = &[
    ("ps", 1),
    ("ns", 1_000),
    ("us", 1_000_000),
    ("ms", 1_000_000_000),
    ("s", 1_000_000_000_000),
    ("min", 60_000_000_000_000),
    ("h", 3_600_000_000_000_000),
];

/// Units of size, in bits.
pub(crate) const SIZE_UNITS: &[(&str, i128)] =
    &[("bit", 1), ("byte", 8), ("B", 8), ("KiB", 8 << 10), ("MiB", 8 << 20)];
