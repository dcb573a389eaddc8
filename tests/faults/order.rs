//! The example's results do not depend on which tests ran before.

use super::*;

#[test]
fn a_test_prints_the_same_in_any_order_and_alone() {
    let project = Project::example();
    on_each_target(|target| {
        let test = |args: &[&str]| project.test(target, args).ends(0, "OK: ");
        let (declared, shuffled) = (test(&[]), test(&["--shuffle"]));
        assert_ne!(begun(&shuffled), begun(&declared));

        let results = shuffled.results();
        let seed = results.iter().find_map(|line| line.strip_prefix("INFO  shuffle=")).unwrap();
        assert_eq!(test(&[&format!("--shuffle={seed}")]).results(), results);

        for name in begun(&declared) {
            let alone = test(&["--exact", &name]).ends(0, "OK: 1 of 1 ");
            assert_eq!(alone.lines_of(&name), declared.lines_of(&name), "alone on {target}");
            assert_eq!(shuffled.lines_of(&name), declared.lines_of(&name), "{seed} on {target}");
        }
    });
}
