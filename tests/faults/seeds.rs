//! A seed that has failed is tried first.

use super::*;
use crate::support::{SEED, emulated_target};

#[test]
fn a_failing_seed_is_kept_replayed_and_saved() {
    let project = Project::fixture("faults");
    let test = |seed: &str, args: &[&str]| {
        let mut command = project.command(&["test", "--target", emulated_target(), "seed::"]);
        Outcome::of(command.args(args).env("PROPTEST_SEED", seed))
    };
    let fails = |run: Outcome| {
        run.ends(1, "FAILED: 1 of 2 tests failed: seed::rarely_fails")
            .says(&format!("reproduce with PROPTEST_SEED={SEED}"))
    };
    let (fresh, other) = ("", &"7".repeat(64));
    let kept = project.root().join("target/hyperstep/seeds.toml");
    let saved = project.file("tests.rs").with_extension("seeds.toml");

    test(fresh, &[]).ends(0, "OK: ");
    fails(test(SEED, &[]));
    let replay = fails(test(fresh, &[]));
    assert!(!replay.lines_of("seed::never_fails").concat().contains(SEED), "{replay}");
    test(other, &[]).ends(0, "OK: ");
    assert!(!saved.exists());

    fails(test(fresh, &["--save-seeds"]));
    let text = fs::read_to_string(&saved).unwrap();
    let entry = format!("version = 1\n\n[seeds]\n\"seed::rarely_fails\" = [\"{SEED}\"]\n");
    assert!(text.ends_with(&entry), "{text}");
    fs::remove_file(kept).unwrap();
    fails(test(fresh, &[]));
    test(other, &[]).ends(0, "OK: ");

    let newer = text.replace("version = 1", "version = 2");
    fs::write(&saved, &newer).unwrap();
    test(fresh, &["--save-seeds"]).ends(2, "FAILED: ").says("has version 2");
    assert_eq!(fs::read_to_string(&saved).unwrap(), newer);
}
