//! `--partition` and `-j`, against one boot.

use super::*;

const SUITES: &str = "attribute:: logging::";

#[test]
fn the_partitions_hold_each_test_once() {
    let mut whole = cases(&Reports::on_host(SUITES).xml);
    assert_eq!(whole.iter().filter(|case| case.ends_with(" skipped")).count(), 2);
    whole.sort();
    for flags in ["-j 1", "-j 2 --shuffle"] {
        let part = |k| cases(&Reports::on_host(&format!("{SUITES} {flags} --partition {k}/3")).xml);
        let parts = [1, 2, 3].map(part);
        assert!(parts.iter().all(|part| part.len() > 2), "{parts:?}");
        let mut all = parts.concat();
        all.sort();
        assert_eq!(all, whole);
    }
}

#[test]
fn two_jobs_give_the_results_of_one_boot() {
    // With one test, the second shard is empty.
    for (filters, code) in [(SUITES, 1), ("logging::passes left_in", 0), ("logging::passes", 0)] {
        let [one, two] = [1, 2].map(|jobs| Reports::on_host(&format!("-j {jobs} {filters}")));
        assert_eq!(two.json["boots"].as_array().unwrap().len(), 2);
        assert_eq!([one.run.status, two.run.status], [Some(code); 2], "{}", two.run);
        assert_eq!(one.run.stderr.lines().last(), two.run.stderr.lines().last());
        let results = |reports: &Reports| {
            let keys = ["name", "outcome", "reason", "seed", "violations"];
            Vec::from_iter(reports.tests().iter().map(|test| keys.map(|key| test[key].clone())))
        };
        assert_eq!(results(&one), results(&two));
    }
}
