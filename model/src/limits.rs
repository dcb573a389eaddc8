//! The largest input that is accepted. Input past a limit gets a refusal that names it.

/// Bytes in one model file.
pub const MAX_FILE_BYTES: usize = 16 << 20;

/// Levels of packages, parts, data types, constants, function calls or schemas. It also limits the
/// ancestors of a definition or a property, itself included.
pub const MAX_NESTING: usize = 64;

/// Levels of one GUMBO expression. Each operator of a chain such as `a & b & c` is a level.
pub const MAX_EXPRESSION_DEPTH: usize = 200;

/// Elements of one array.
pub const MAX_ARRAY_LENGTH: usize = 1 << 20;

/// Bytes in one value of a data type, as C lays it out.
pub const MAX_TYPE_BYTES: usize = 1 << 20;

/// A port's `Queue_Size`.
pub const MAX_QUEUE_SIZE: usize = 1024;

/// A thread's `Stack_Size`. Microkit refuses a larger one.
pub const MAX_STACK_BYTES: usize = 16 << 20;

/// Threads under one root.
pub const MAX_THREADS: usize = 60;

/// The lowest `Domain`. Those below it belong to the padding and to HAMR's pacer.
pub const MIN_DOMAIN: u32 = 2;

/// The highest `Domain`. A domain is also a channel, and this is Microkit's last one.
pub const MAX_DOMAIN: u32 = 61;

/// Slots in a schedule. One that a model implies always fits; a generated tree's own may not.
pub const MAX_SLOTS: usize = 128;

/// Places in a composition's schema, START and END included.
pub const MAX_PLACES: usize = 64;

/// Parts, ports, connections, attributes and fields under one root, counted once for each instance.
pub const MAX_INSTANCES: usize = 100_000;

const _: () = assert!(MAX_THREADS < MAX_SLOTS, "each thread and the padding need a slot");
