//! Which tests run, and in what order.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use hyperstep_board::parameters::{Key, Parameters};
use hyperstep_protocol::{Data, Note, TestLine};
use proptest::prelude::Rng as _;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::declared::{Node, Test};
use crate::printer::Printer;

/// The tests of one boot. It depends only on the run's parameters, so a restart finds the same.
pub struct Selection {
    declared: Vec<&'static Test>,
    /// Indexes into `declared`, in the order in which they run.
    order: Vec<usize>,
    /// The tests that would run but for `#[ignore]`.
    ignored: Vec<&'static Test>,
    /// If this boot is a shard, how many tests all the shards have.
    shared: Option<usize>,
}

/// Keeps the `K`th of every `N` tests, for a share of `K/N`.
fn keep_share(tests: &mut Vec<usize>, share: Option<&str>) {
    if let Some((k, n)) = share.and_then(|share| share.split_once('/')) {
        let [k, n] =
            [k, n].map(|number| number.parse::<usize>().expect("the driver checks shares"));
        *tests = tests.iter().copied().skip(k - 1).step_by(n).collect();
    }
}

impl Selection {
    pub fn new(tests: &'static Node, parameters: Parameters<'_>) -> Self {
        let mut declared = Vec::new();
        tests.each(&mut |test| declared.push(test));

        let filters: Vec<&str> = parameters.all(Key::Filter).collect();
        let (is_exact, wants_ignored) = (parameters.has(Key::Exact), parameters.has(Key::Ignored));
        let matches = |test: &Test| {
            let matches = |&filter| {
                if is_exact { test.name == filter } else { test.name.contains(filter) }
            };
            filters.is_empty() || filters.iter().any(matches)
        };
        let (mut order, others): (Vec<usize>, _) = (0..declared.len())
            .filter(|&index| matches(declared[index]))
            .partition(|&index| declared[index].is_ignored == wants_ignored);
        let ignored = others.into_iter().map(|index| declared[index]);
        let ignored = ignored.filter(|test| test.is_ignored).collect();

        keep_share(&mut order, parameters.get(Key::Partition));
        let shared = parameters.has(Key::Shard).then_some(order.len());
        keep_share(&mut order, parameters.get(Key::Shard));
        if let Some(seed) = parameters.number(Key::Shuffle) {
            let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
            order.sort_by_cached_key(|_| rng.next_u64());
        }
        let first = BTreeSet::from_iter(parameters.all(Key::First));
        order.sort_by_key(|&index| !first.contains(declared[index].name));
        let skip = parameters.number(Key::Skip).unwrap_or(0) as usize;
        order.drain(..skip.min(order.len()));
        Self { declared, order, ignored, shared }
    }

    pub fn matched(&self) -> usize {
        self.order.len()
    }

    pub fn ignored(&self) -> usize {
        self.ignored.len()
    }

    /// The selected tests, in order.
    pub fn tests(&self) -> impl Iterator<Item = &'static Test> {
        self.order.iter().map(|&index| self.declared[index])
    }

    /// Prints every declared test, with whether this boot runs it.
    pub fn list(&self, printer: &Printer) {
        let mut selected = alloc::vec![false; self.declared.len()];
        self.order.iter().for_each(|&index| selected[index] = true);
        for (test, selected) in self.declared.iter().zip(selected) {
            printer.print(TestLine::List { name: test.name, selected });
        }
        for test in &self.ignored {
            printer.note(Note::Ignored(test.name));
            printer.print(Data::Ignored(test.name));
        }
        self.shared.inspect(|&count| printer.print(Data::Shared(count)));
    }
}
