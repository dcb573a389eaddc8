//! The example passes, and each bug that is put into it fails just the tests that it should.

use std::fs;

use super::{failures, turnstile};
use crate::support::has_sdk;

/// A file, its text, what replaces that, and the tests that then fail.
const BUGS: [(&str, &str, &str, &[&str]); 5] = [
    (
        "reader.c",
        "    microkit_irq_ack(INTERRUPT);\n",
        "",
        &[
            "reader::a_tap_is_taken_and_acknowledged",
            "reader::a_full_queue_drops_a_tap",
            "gate::each_passenger_pays_once",
        ],
    ),
    ("reader.c", "== QUEUE_LENGTH", "> QUEUE_LENGTH", &["reader::a_full_queue_drops_a_tap"]),
    (
        "accounts.c",
        "card >= CARDS",
        "(int)card >= CARDS",
        &["accounts::an_unknown_card_is_refused"],
    ),
    (
        "accounts.c",
        "amount > MAX_BALANCE - *balance",
        "*balance + amount > MAX_BALANCE",
        &["accounts::no_top_up_takes_a_balance_past_its_limit"],
    ),
    // The gate tries a refused card again for ever.
    (
        "gate.c",
        "        microkit_notify(KIOSK);\n",
        "        microkit_notify(KIOSK);\n        taps->taken--;\n",
        &["reader::a_tap_is_taken_and_acknowledged", "gate::an_empty_card_is_refused"],
    ),
];

fn passes_and_finds_each_bug(config: &str) {
    if !has_sdk() {
        return;
    }
    let project = turnstile();
    let test = || project.test("sel4", &["--config", config, "--strict"]);
    test().ends(0, "OK: 12 of 12 tests passed");
    for (file, right, wrong, expected) in BUGS {
        let (path, original) = (project.file(file), fs::read(project.file(file)).unwrap());
        project.edit(file, right, wrong);
        let outcome = test().ends(1, "FAILED: ");
        let failed = Vec::from_iter(failures(&outcome).into_iter().map(|(name, _)| name));
        assert_eq!(failed, expected, "with {wrong:?} for {right:?}: {outcome}");
        fs::write(path, original).unwrap();
    }
}

#[test]
fn on_the_debug_kernel() {
    passes_and_finds_each_bug("debug");
}

#[test]
fn on_the_release_kernel() {
    passes_and_finds_each_bug("release");
}
