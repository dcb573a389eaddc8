use super::*;

fn everyone_logs(level: i32) {
    log::warn!("about to order {level}");
    rust(Act::Log, level);
    c(Act::Log, level);
}

system_tests! {
    suite logging {
        fn passes() {
            everyone_logs(801);
        }

        fn fails() {
            everyone_logs(802);
            sys_assert!(false);
        }

        fn dies() {
            log::error!("last words");
            panic!("no more");
        }

        fn shrinks() {
            run_property(100, || 0..1000, |level| {
                rust(Act::Log, level);
                proptest::prop_assert!(level < 900);
                Ok(())
            });
        }
    }
}
