//! Run parameters are no part of the build.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::SystemTime;

use crate::support::{Outcome, Project, emulated_target};

/// When each object, library and executable was written.
fn products(project: &Project) -> BTreeMap<PathBuf, SystemTime> {
    let entries = walkdir::WalkDir::new(project.root().join("target")).into_iter().flatten();
    entries
        .filter(|entry| {
            entry.path().extension().is_some_and(|e| e == "o" || e == "a" || e == "elf")
        })
        .map(|entry| (entry.path().to_owned(), entry.metadata().unwrap().modified().unwrap()))
        .collect()
}

#[test]
fn a_new_filter_seed_or_switch_compiles_and_links_nothing() {
    let project = Project::fixture("relay");
    let seed = "ab".repeat(32);
    for target in ["host", emulated_target()] {
        project.test(target, &["bare"]).ends(0, "OK: 2 of 2").says("Compiling").says("Linking");
        let built = products(&project);
        assert!(built.len() > 10, "{built:?}");

        // Each run's output shows that the change took effect.
        for (variable, value, filter, effect) in [
            ("GUMBO_CHECKS", "on", "ports::a_clear", "OK: 3 of 3"),
            ("PROPTEST_SEED", &seed, "property_lines::passed", &seed),
            ("GUMBO_CHECKS", "off", "turn_both_on", "the GUMBO checks are off"),
            ("SYSVERIF_CHECKS", "off", "turn_both_on", "the system-verification checks are off"),
        ] {
            let mut command = project.command(&["test", "--target", target, filter]);
            let run = Outcome::of(command.env(variable, value)).says(effect);
            assert!(!run.stderr.contains("Compiling") && !run.stderr.contains("Linking"), "{run}");
            assert_eq!(products(&project), built, "{variable}={value} on {target}");
        }
    }
}
