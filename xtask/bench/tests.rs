//! The tests that `cargo xtask bench` times on the example. Each frame has five dispatches.

use crate::system_tests::harness::run_property;
use crate::system_tests::{api, inspect};
use crate::{sys_assert, system_tests};

/// Twelve tests of the same length.
macro_rules! with_long_suite {
    ($($name:ident)*; $($others:tt)*) => {
        system_tests! {
            suite long { $(fn $name() { let _ = api::hstep(3_000); })* }
            $($others)*
        }
    };
}

with_long_suite! {
    a b c d e f g h i j k l;

    suite bench {
        fn one_frame() {
            let _ = api::hstep(1);
        }

        fn dispatches() {
            let _ = api::hstep(6_000);
        }

        fn dispatches_on_host() {
            let _ = api::hstep(400_000);
        }

        fn cases() {
            sys_assert!(run_property(4_000, || 0..=600, |pressure| {
                inspect::put_iv_sensor_pressure(pressure);
                let _ = api::hstep(1);
                Ok(())
            }));
        }

        fn small_log() {
            log_megabytes(10);
        }

        #[timeout(600)]
        fn large_log() {
            log_megabytes(1_000);
        }
    }
}

fn log_megabytes(count: u32) {
    for _ in 0..5_000 * count {
        log::info!("{:180}.", "");
        let _ = api::sstep(1);
    }
}
