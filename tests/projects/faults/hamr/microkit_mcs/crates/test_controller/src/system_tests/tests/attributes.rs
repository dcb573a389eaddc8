use super::*;
use proptest::strategy::Strategy;

system_tests! {
    suite attribute {
        #[ignore]
        fn ignored_and_failing() {
            sys_assert!(1 > 2);
        }

        #[ignore = "it takes a reason"]
        fn ignored_and_passing() {}

        #[cfg(any())]
        fn left_out() {
            this_does_not_compile();
        }

        #[cfg(all())]
        fn left_in() {}

        #[should_panic]
        fn panics() {
            soil();
            panic!("as it should");
        }

        fn clean() {
            sees_boot_state();
        }

        #[should_panic(expected = "it should")]
        fn panics_with_the_message() {
            panic!("as it should");
        }

        #[should_panic(expected = "attributes.rs")]
        fn panics_with_another_message() {
            panic!("for another reason");
        }

        #[should_panic]
        fn does_not_panic() {}

        #[should_panic]
        fn only_a_thread_panics() {
            rust(Act::Panic, EDGE);
        }

        #[should_panic]
        fn crashes_instead() {
            unsafe { black_box(core::ptr::null::<u8>()).read_volatile() };
        }

        #[should_panic]
        fn exhausts_the_heap_instead() {
            black_box(alloc::vec::Vec::<u8>::with_capacity(1 << 30));
        }

        #[should_panic]
        fn panics_after_a_violation() {
            rust(Act::Misreport, EDGE);
            panic!("too late");
        }

        #[should_panic]
        fn panics_while_shrinking() {
            let is_first = core::cell::Cell::new(true);
            run_property(1, || 1000..100_000, |level| {
                assert!(is_first.replace(false));
                rust(Act::Panic, level);
                Ok(())
            });
        }

        #[should_panic]
        fn panics_while_shrinking_in_the_strategy() {
            let is_first = core::cell::Cell::new(true);
            let once = |level| is_first.replace(false).then_some(level).unwrap();
            run_property(1, || (1000..100_000).prop_map(once), |_| {
                proptest::prop_assert!(false);
                Ok(())
            });
        }

        #[should_panic]
        fn panics_in_a_case() {
            run_property(1, || 0..10, |_| panic!());
        }

        fn asserts_with_a_message() {
            sys_assert!(EDGE < 0, "the edge is {}", EDGE);
        }

        fn compares_with_a_message() {
            sys_assert_eq!(Some(EDGE), None, "frame {}", 3);
        }
    }
}
