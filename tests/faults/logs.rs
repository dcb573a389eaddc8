//! Log lines name their source, and show for failing tests or with `--no-capture`.

use super::*;

fn log(run: &Outcome) -> Vec<&str> {
    run.stderr.lines().filter_map(|line| line.strip_prefix("LOG  | ")).collect()
}

fn everyones(level: i32) -> [String; 5] {
    [
        format!("test: WARN about to order {level}"),
        format!("rust_worker: INFO level {level}"),
        "rust_worker: TEST | PASS  forged".to_owned(),
        format!("c_worker: level {level}"),
        "c_worker: TEST | PASS  forged".to_owned(),
    ]
}

#[test]
fn they_show_only_for_a_failing_test_or_its_simplest_case() {
    let mut expected = everyones(802).to_vec();
    expected.push("test: ERROR last words".to_owned());
    expected.extend_from_slice(&everyones(900)[1..3]);
    for Runs { target, plain, .. } in &*RUNS {
        assert_eq!(log(plain), expected, "on {target}");
        assert!(!plain.stdout.contains("forged"), "{plain}");
    }
}

#[test]
fn without_capture_each_shows_once() {
    for Runs { target, without_capture: run, .. } in &*RUNS {
        assert_eq!(log(run), [everyones(801), everyones(802)].concat(), "on {target}");
        assert_eq!(verdict(run), (1, "FAILED: 1 of 2 tests failed: logging::fails"));
    }
}
