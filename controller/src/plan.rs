//! What generated code and the macros hand to the runner.

use hyperstep_observers::Layers;
use hyperstep_observers::table::System;

use crate::api::TestSchedule;

/// One image's system and tests.
pub struct Plan {
    /// The system under test.
    pub system: &'static System,
    /// Its schedule, as tests see it.
    pub schedule: TestSchedule,
    /// The layers that the model has.
    pub layers: Layers,
    /// The room that one level of the archive takes.
    pub archive_bytes: usize,
    /// The size of the controller's stack.
    pub stack_bytes: usize,
    /// Folders to leave out of the paths that are printed, longest first.
    pub roots: &'static [&'static str],
    /// The tests.
    pub tests: Node,
}

/// The tests as they are declared.
#[derive(Clone, Copy)]
pub enum Node {
    /// One test.
    Test(Test),
    /// The tests of the module with this path.
    Module(&'static str, &'static [Node]),
    /// A test that `#[cfg]` left out.
    Absent,
}

impl Node {
    pub(crate) fn each(&'static self, visit: &mut impl FnMut(&'static Test)) {
        match self {
            Self::Test(test) => visit(test),
            Self::Module(_, nodes) => nodes.iter().for_each(|node| node.each(visit)),
            Self::Absent => {}
        }
    }

    /// Whether the module with this path is among these.
    pub const fn includes(&self, module: &str) -> bool {
        let &Self::Module(path, mut nodes) = self else {
            return false;
        };
        if is_same(path.as_bytes(), module.as_bytes()) {
            return true;
        }
        while let [node, rest @ ..] = nodes {
            if node.includes(module) {
                return true;
            }
            nodes = rest;
        }
        false
    }
}

/// `==`, which is not yet `const`.
const fn is_same(mut left: &[u8], mut right: &[u8]) -> bool {
    while let ([l, lefts @ ..], [r, rights @ ..]) = (left, right) {
        if *l != *r {
            return false;
        }
        (left, right) = (lefts, rights);
    }
    left.is_empty() && right.is_empty()
}

/// One test with its attributes.
#[derive(Clone, Copy)]
pub struct Test {
    pub(crate) name: &'static str,
    pub(crate) body: fn(),
    /// Sets its suite's switches.
    pub(crate) switches: fn(),
    pub(crate) is_ignored: bool,
    /// What the message of the panic that it must end in contains.
    pub(crate) panic: Option<&'static str>,
    pub(crate) timeout: Option<u64>,
}

impl Test {
    /// A test with no attributes.
    pub const fn new(name: &'static str, body: fn(), switches: fn()) -> Self {
        assert!(name.len() <= 200, "a test's name, with its suite, has at most 200 bytes");
        Self { name, body, switches, is_ignored: false, panic: None, timeout: None }
    }

    /// `#[ignore]`.
    pub const fn ignore(self) -> Self {
        Self { is_ignored: true, ..self }
    }

    /// `#[should_panic(expected = ...)]`.
    pub const fn should_panic(self, expected: &'static str) -> Self {
        Self { panic: Some(expected), ..self }
    }

    /// `#[timeout(SECS)]`.
    pub const fn timeout(self, seconds: u32) -> Self {
        assert!(seconds > 0, "a test's timeout is at least 1 second");
        Self { timeout: Some(seconds as u64), ..self }
    }
}
