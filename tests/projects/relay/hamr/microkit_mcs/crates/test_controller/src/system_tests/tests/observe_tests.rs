use super::*;

system_tests! {
    suite taking {
        fn a_violation_says_what_and_where() {
            api::hstep(1);
            inspect::put_b_left_sv_total(60);
            relay(13);
            let taken = observe::take();
            let found = taken.iter().map(|v| (v.kind, v.thread, v.composition, v.property, v.point, v.hp, v.slot));
            sys_assert!(found.eq([
                (Kind::CepPost, Some(Thread::b_left), "", "", "", 1, 1),
                (Kind::SysAssert, None, "probes", "Total", "after left", 1, 1),
            ]));
            sys_assert!(taken.contains(Expect::CepPost(Thread::b_left)));
            sys_assert!(taken.contains(Expect::SysAssert(probes::COMPOSITION, probes::Total)));
            sys_assert!(!taken.contains(Expect::CepPre(Thread::b_left)));
            sys_assert!(!taken.contains(Expect::CepPost(Thread::c_right)));
            sys_assert!(!taken.contains(Expect::SysAssert(pair::COMPOSITION, probes::Total)));
            sys_assert!(observe::take().is_empty());
        }

        fn all_are_counted_and_sixteen_kept() {
            relay(74);
            api::hstep(10);
            let taken = observe::take();
            sys_assert_eq!((taken.count(), taken.iter().count()), (21, 16));
        }

        fn an_expectation_covers_the_rest_of_the_test_and_bypasses_take() {
            relay(13);
            observe::expect(Expect::CepPost(Thread::b_left));
            relay(13);
            relay(13);
            sys_assert!(observe::take().iter().map(|v| v.hp).eq([0]));
        }
    }

    suite no_gumbo(gumbo = off) {
        fn nothing_is_rejected() {
            relay(-1);
            sys_assert_eq!(total(), Some(-1));
        }

        fn the_other_layer_still_reports() {
            observe::expect(Expect::SysAssert(probes::COMPOSITION, probes::Fed));
            relay(72);
        }

        fn a_test_overrides_its_suite() {
            relay(13);
            observe::set_gumbo(true);
            relay(13);
            sys_assert!(observe::take().iter().map(|v| v.hp).eq([1]));
        }
    }

    suite no_sysverif(gumbo = on, sysverif = off,) {
        fn the_other_layer_still_reports() {
            observe::expect(Expect::CepPost(Thread::b_left));
            relay(71);
            relay(13);
        }

        fn the_layer_keeps_tracking() {
            inspect::put_a_source_feed(72);
            api::sstep(2);
            observe::set_sysverif(true);
            api::sstep(1);
            sys_assert!(observe::take().iter().map(|v| v.point).eq(["at END"]));
        }
    }

    suite after_switches {
        fn both_layers_are_on_again() {
            sys_assert!(observe::any_live());
            relay(13);
            relay(72);
            let taken = observe::take();
            sys_assert!(taken.contains(Expect::CepPost(Thread::b_left)));
            sys_assert!(taken.contains(Expect::SysAssert(probes::COMPOSITION, probes::Fed)));
        }
    }
}
