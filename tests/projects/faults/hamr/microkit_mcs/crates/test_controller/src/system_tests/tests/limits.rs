use super::*;

system_tests! {
    suite limit {
        fn steps_for_ever() {
            let _ = api::hstep(u32::MAX);
            black_box(());
        }

        fn waits_for_a_slow_thread() {
            inspect::put_slow_worker_hang(0);
            let _ = api::hstep(1);
        }

        #[timeout(60)]
        fn outlasts_the_default() {
            // The watchdog takes more than a second.
            rust(Act::Spin, EDGE);
            let status = api::sstep(1);
            harness::line(format_args!(
                "INFO  hp={} slot={} flags={}",
                status.hyperperiod_num, status.current_timeslice, status.flags
            ));
        }

        #[timeout(60)]
        fn clean() {
            sees_boot_state();
        }
    }

    suite lost {
        fn before() {
            sees_boot_state();
        }

        fn killed() {
            loop {
                let _ = api::hstep(1);
            }
        }

        // The host's clock counts processor time, so it stops here.
        #[cfg(target_os = "linux")]
        #[timeout(1)]
        fn silent() {
            extern "C" {
                fn pause() -> i32;
            }
            loop {
                unsafe { pause() };
            }
        }

        fn failing() {
            sys_assert!(false);
        }

        fn after() {
            sees_boot_state();
        }
    }
}
