//! The target's C, run on the host and compared with an independent account of what it must do.

#![expect(unsafe_code, reason = "the tests call C")]

mod access;
mod printf;
mod scheduler;

use proptest::test_runner::{Config, RngAlgorithm, RngSeed};

fn config(cases: u32) -> Config {
    Config {
        cases,
        // ChaCha is slow in a debug build.
        rng_algorithm: RngAlgorithm::XorShift,
        rng_seed: RngSeed::Fixed(0x5e14),
        failure_persistence: None,
        ..Config::default()
    }
}
