use super::*;

system_tests! {
    suite stepping {
        fn the_schedule_is_the_trees() {
            let schedule = api::schedule();
            sys_assert_eq!(schedule.num_timeslices, 5);
            sys_assert_eq!(schedule.timeslice_ch[..6], [2, 3, 4, 5, 0, 0]);
            sys_assert_eq!(schedule.timeslices[..2], [100_000_000, 200_000_000]);
            sys_assert_eq!(schedule.is_user_partition[3..5], [true, false]);
            sys_assert_eq!([a_source_MON, b_left_MON, c_right_MON, d_clock_MON], [2, 3, 4, 5]);
        }

        fn the_constants_are_hamrs() {
            use api::{FLAG_BAD_COMMAND, FLAG_OVERRUN, FLAG_STOPPED, FLAG_UNREACHABLE};
            sys_assert_eq!([FLAG_STOPPED, FLAG_BAD_COMMAND, FLAG_UNREACHABLE, FLAG_OVERRUN], [1, 2, 4, 8]);
            sys_assert_eq!(api::MAX_SCHEDULE_SLOTS, 128);
            sys_assert_eq!((observe::MAX_EXPECTED, observe::MAX_RECORDED), (8, 16));
        }

        fn nothing_has_run_at_first() {
            let status = api::info_state();
            sys_assert_eq!(position(status), (0, 0));
            sys_assert_eq!((status.last_dispatched_ch, status.next_ch), (0, a_source_MON));
            sys_assert_eq!((status.completed_seq, status.obs_seq, status.flags), (0, 0, 0));
            sys_assert_eq!(api::info_state().ack_seq, status.ack_seq + 1);
        }

        fn each_command_stops_at_its_target() {
            sys_assert_eq!(position(api::sstep(7)), (1, 2));
            sys_assert_eq!(position(api::hstep(2)), (3, 0));
            sys_assert_eq!(position(api::run_to_slot(3)), (3, 3));
            sys_assert_eq!(position(api::run_to_slot(2)), (4, 2));
            sys_assert_eq!(position(api::run_to_thread(b_left_MON)), (5, 1));
            sys_assert_eq!(position(api::run_to_hp(7)), (7, 0));
            sys_assert_eq!(position(api::run_to_state(8, 4)), (8, 4));
            sys_assert_eq!(inspect::get_a_source_sv_frames(), Some(9));
        }

        fn a_target_that_is_reached_runs_nothing() {
            api::sstep(1);
            api::sstep(0);
            api::hstep(0);
            api::run_to_slot(1);
            api::run_to_thread(b_left_MON);
            let status = api::run_to_state(0, 1);
            sys_assert_eq!((position(status), status.completed_seq), ((0, 1), 1));
        }

        fn padding_is_a_slot_but_no_dispatch() {
            sys_assert_eq!(api::sstep(4).next_ch, 0);
            let status = api::sstep(1);
            sys_assert_eq!((position(status), status.last_dispatched_ch), ((1, 0), d_clock_MON));
            sys_assert_eq!((status.completed_seq, status.obs_seq), (4, 4));
        }

        fn a_rejected_dispatch_is_a_slot_and_an_attempt() {
            observe::expect(Expect::CepPre(Thread::b_left));
            inspect::put_a_source_feed(-1);
            let status = api::sstep(2);
            sys_assert_eq!((position(status), status.last_dispatched_ch), ((0, 2), a_source_MON));
            sys_assert_eq!((status.completed_seq, status.obs_seq, status.flags), (1, 2, 0));
        }

        fn stopping_is_no_failure() {
            sys_assert_eq!(api::stop().flags, api::FLAG_STOPPED);
        }
    }
}
