//! The priorities and budgets with which the domains run in a test.

use std::collections::{BTreeMap, BTreeSet};

use hyperstep_supervisor::watch::RAISED_PRIORITY;

/// Every domain's budget and period, in microseconds. The two are equal, so a domain is never held
/// back, and the controller runs only when the system is idle. They are long, so that domains of one
/// priority seldom interrupt each other and a test repeats.
pub const SLICE: u64 = 250_000;

/// The priority in a test for each of these that ship. They keep their order, and move only as far as
/// they must to lie between the controller's two.
pub fn priorities(shipped: impl Iterator<Item = u8>) -> BTreeMap<u8, u8> {
    let all = BTreeSet::from_iter(shipped);
    let (mut moved, mut floor, mut ceiling) = (BTreeMap::new(), 0, RAISED_PRIORITY);
    for priority in all {
        floor = priority.max(floor + 1);
        moved.insert(priority, floor);
    }
    for priority in moved.values_mut().rev() {
        ceiling = (*priority).min(ceiling - 1);
        *priority = ceiling;
    }
    moved
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moved(shipped: &[u8]) -> Vec<u8> {
        let all = priorities(shipped.iter().copied());
        shipped.iter().map(|priority| all[priority]).collect()
    }

    #[test]
    fn priorities_keep_their_order_and_move_only_if_they_must() {
        assert_eq!(moved(&[100, 7, 100, 251]), [100, 7, 100, 251]);
        assert_eq!(moved(&[0, 1, 2, 4, 0]), [1, 2, 3, 4, 1]);
        assert_eq!(moved(&[254, 253, 251, 249, 247]), [251, 250, 249, 248, 247]);
    }
}
