//! The tests as `system_tests!` declares them: a tree of modules, built at compile time.

use hyperstep_observers::table::is_same;

/// A test, or a module of tests.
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

    /// Whether this is the module with that path, or holds it at any depth.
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

/// One test with its attributes.
#[derive(Clone, Copy)]
pub struct Test {
    pub(crate) name: &'static str,
    pub(crate) body: fn(),
    /// Switches layers of checks on or off, as the test's suite asks.
    pub(crate) switches: fn(),
    pub(crate) is_ignored: bool,
    /// For a test that must panic, the text that the message must contain.
    pub(crate) panic: Option<&'static str>,
    /// Its own time limit, in seconds.
    pub(crate) timeout: Option<u64>,
    /// The names of the clauses that it claims to verify.
    pub(crate) claims: &'static [&'static str],
}

impl Test {
    /// A test with no attributes.
    pub const fn new(name: &'static str, body: fn(), switches: fn()) -> Self {
        assert!(name.len() <= 200, "a test's name, with its suite, has at most 200 bytes");
        Self { name, body, switches, is_ignored: false, panic: None, timeout: None, claims: &[] }
    }

    /// `#[ignore]`.
    pub const fn ignore(self) -> Self {
        Self { is_ignored: true, ..self }
    }

    /// `#[should_panic(expected = ...)]`.
    pub const fn should_panic(self, expected: &'static str) -> Self {
        Self { panic: Some(expected), ..self }
    }

    /// All of its `#[verifies(...)]`.
    pub const fn verifies(self, claims: &'static [&'static str]) -> Self {
        Self { claims, ..self }
    }

    /// `#[timeout(SECS)]`.
    pub const fn timeout(self, seconds: u32) -> Self {
        assert!(seconds > 0, "a test's timeout is at least 1 second");
        Self { timeout: Some(seconds as u64), ..self }
    }
}
