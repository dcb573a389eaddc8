use data::Mill::Sack;
use proptest::prelude::*;

use crate::system_tests::harness::run_property;
use crate::system_tests::{api, inspect, observe};
use crate::{sys_assert, sys_assert_eq, system_tests};

/// What the sieve passes in each of the next frames.
fn passed<const N: usize>() -> [Option<i32>; N] {
    [(); N].map(|()| {
        api::hstep(1);
        inspect::put_a_feeder_order(0);
        inspect::get_c_sieve_passed()
    })
}

system_tests! {
    fn a_grain_is_counted() {
        inspect::put_a_feeder_order(1);
        api::hstep(2);
        sys_assert_eq!(inspect::get_b_counter_sum(), Some(2));
    }

    fn a_deep_queue_keeps_its_last_values() {
        inspect::put_a_feeder_order(5);
        sys_assert_eq!(passed(), [Some(3), Some(4), Some(5), None]);
        sys_assert_eq!(api::info_state().completed_seq, 11);
    }

    fn a_clear_is_for_one_reader() {
        (1..=3).for_each(inspect::put_a_feeder_grain);
        sys_assert_eq!(passed(), [Some(1)]);
        inspect::put_a_feeder_grain(8);
        inspect::clear_c_sieve_grain();
        inspect::put_a_feeder_grain(9);
        inspect::clear_b_counter_grain();
        sys_assert_eq!(passed(), [Some(9), None]);
        sys_assert_eq!(inspect::get_b_counter_sum(), Some(1));
    }

    fn state_is_set_and_read() {
        inspect::put_b_counter_sv_sack(Sack { open: true, grains: 15 });
        inspect::put_b_counter_sv_total(40);
        inspect::put_a_feeder_grain(6);
        api::hstep(1);
        sys_assert_eq!(inspect::get_b_counter_sv_total(), Some(41));
        sys_assert_eq!(inspect::get_b_counter_sv_sack(), Some(Sack { open: false, grains: 21 }));
        observe::expect(observe::Expect::CepPre(observe::Thread::b_counter));
        inspect::put_b_counter_sv_total(-1);
        api::hstep(1);
    }

    fn each_case_starts_from_the_tests_state() {
        inspect::put_a_feeder_order(1);
        api::hstep(2);
        sys_assert!(run_property(50, || 1..20u32, |frames| {
            api::hstep(frames);
            prop_assert_eq!(inspect::get_b_counter_sum(), Some(2 + frames as i32));
            Ok(())
        }));
    }

    #[should_panic]
    fn a_test_can_panic() {
        api::sstep(1);
        panic!("on purpose");
    }

    fn random_input_is_digested() {
        let (mut random, mut digest) = (15u32, 0u64);
        for _ in 0..3000 {
            random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let value = (random >> 20) as i32;
            match random >> 8 & 15 {
                0 | 1 => inspect::put_a_feeder_order(value % 12),
                2 | 3 => inspect::put_a_feeder_order(0),
                4 | 5 => inspect::put_a_feeder_grain(value),
                6 => inspect::put_b_counter_limit(value),
                7 => inspect::clear_c_sieve_grain(),
                8 => inspect::clear_b_counter_grain(),
                9 => inspect::set_c_sieve(inspect::c_sieve_PreState { grain: Some(value) }),
                10 => inspect::put_b_counter_sv_sack(Sack { open: true, grains: -i64::from(value) }),
                _ => {}
            }
            let dispatches = api::sstep(1).completed_seq;
            let ports = [inspect::get_a_feeder_grain(), inspect::get_b_counter_sum(), inspect::get_c_sieve_passed()];
            let sack = inspect::get_b_counter_sv_sack().map(|it| it.grains as i32 + i32::from(it.open));
            for seen in ports.into_iter().chain([sack, Some(dispatches as i32)]) {
                digest = (digest ^ seen.map_or(u64::MAX, |it| it as u32 as u64)).wrapping_mul(0x100_0000_01b3);
            }
        }
        log::info!("digest {digest}");
    }
}
