//! System tests for the infusion pump, written to be read from top to bottom.
//!
//! A test steps the real schedule (`api`), and reads and writes ports and state variables while
//! it is paused (`inspect`). Every dispatch is also checked against the model's contracts
//! (`observe`), so a test need only assert what its own scenario is about.
//!
//! One hyperperiod, or frame, has six slots:
//!
//! ```text
//! 0          1           2          3           4          5
//! op_keypad  ctl_dosing  drv_motor  ui_display  iv_sensor  (padding)
//! ```
//!
//! Each test starts before slot 0 of frame 0, with every thread just initialized. Left alone,
//! the keypad orders 150 units at 2 a frame in frame 0, and is then silent until frame 50.

use crate::system_tests::harness::run_property;
use crate::system_tests::inspect::channels;
use crate::system_tests::observe::sys::nominal;
use crate::system_tests::observe::{Expect, Thread};
use crate::system_tests::{api, inspect, observe};
use crate::{sys_assert, sys_assert_eq, system_tests};
use data::Pump::{Command, Lamp, Line, Motion, Order, Panel, Status};
use proptest::collection::vec;
use proptest::strategy::Strategy;

system_tests! {
    suite stepping {
        // Every command returns the schedule's position, which is the next slot to run. A
        // command that fails also fails the test, so most tests discard the result.
        fn commands_say_where_they_stopped() {
            sys_assert_eq!(api::schedule().num_timeslices, 6);

            let parked = api::run_to_thread(channels::drv_motor_MON);
            sys_assert_eq!(parked.current_timeslice, 2);
            sys_assert_eq!(parked.next_ch, channels::drv_motor_MON);

            let stepped = api::sstep(1);
            sys_assert_eq!(stepped.last_dispatched_ch, channels::drv_motor_MON);

            // From the middle of a frame, `hstep(1)` finishes that frame.
            let wrapped = api::hstep(1);
            sys_assert_eq!(wrapped.hyperperiod_num, 1);
            sys_assert_eq!(wrapped.current_timeslice, 0);
        }

        // There is a getter for every output port and every state variable (`sv`).
        fn an_order_travels_one_slot_at_a_time() {
            let _ = api::sstep(1); // keypad
            sys_assert_eq!(inspect::get_op_keypad_order(), Some(order(2, 150)));

            let _ = api::sstep(1); // dosing
            sys_assert_eq!(inspect::get_ctl_dosing_command(), Some(load(150)));
            sys_assert_eq!(inspect::get_drv_motor_sv_plunger(), Some(0));

            let _ = api::sstep(1); // motor
            sys_assert_eq!(inspect::get_drv_motor_sv_plunger(), Some(150));

            let _ = api::sstep(1); // display
            sys_assert!(inspect::get_ui_display_chime().is_some());
        }

        // A getter gives what the test has not read yet, even on a data port. The test reads
        // through a cursor of its own, so it takes nothing away from the threads.
        fn a_getter_gives_each_value_once() {
            let _ = api::run_to_thread(channels::ui_display_MON);
            sys_assert_eq!(inspect::get_ctl_dosing_status(), Some(Status::Infusing));
            sys_assert_eq!(inspect::get_ctl_dosing_status(), None);

            let _ = api::sstep(1);
            sys_assert_eq!(inspect::get_ui_display_panel(), Some(panel(Lamp::Green, 0)));
        }
    }

    suite dosing {
        // `start` and `next_frame`, at the end of this file, show how to inject an input.
        fn the_last_dose_is_what_is_left() {
            start(order(4, 9));
            sys_assert_eq!(next_frame(), Some(push(4)));
            sys_assert_eq!(next_frame(), Some(push(4)));
            sys_assert_eq!(next_frame(), Some(push(1)));
            sys_assert_eq!(next_frame(), None);

            sys_assert_eq!(inspect::get_drv_motor_sv_plunger(), Some(0));
            sys_assert_eq!(inspect::get_ui_display_panel(), Some(panel(Lamp::Dark, 0)));
        }

        fn a_bolus_locks_the_button_for_eight_frames() {
            start(order(2, 100));
            press_bolus();
            sys_assert_eq!(next_frame(), Some(push(7)));

            for _ in 0..8 {
                press_bolus();
                sys_assert_eq!(next_frame(), Some(push(2)));
            }

            press_bolus();
            sys_assert_eq!(next_frame(), Some(push(7)));
        }

        // A pre-state container goes straight to a situation, with no history to play. It has
        // a field for every input and state variable, so the compiler sees that none is missed.
        fn the_largest_dose_fills_the_gauge() {
            start(order(2, 100));
            let _ = api::run_to_thread(channels::ctl_dosing_MON);
            inspect::set_ctl_dosing(inspect::ctl_dosing_PreState {
                order: None,    // nothing is pending
                bolus: Some(0), // an event is pending; the number means nothing
                line: Line::Clear,
                sv_rate: 10,
                sv_remaining: 100, // as in the motor, or `No_Dose_Is_Lost` would object
                sv_lockout: 0,
            });

            sys_assert_eq!(next_frame(), Some(push(15)));
            sys_assert_eq!(inspect::get_ctl_dosing_sv_remaining(), Some(85));
            sys_assert_eq!(inspect::get_ui_display_panel(), Some(panel(Lamp::Green, 4)));
        }

        // No thread writes `pressure`, so what the test puts there stays. The sensor's finding
        // goes back to dosing, which has already run, so each reaction comes a frame later.
        fn twenty_strained_strokes_stop_the_pump() {
            start(order(2, 100));
            inspect::put_iv_sensor_pressure(301);
            let _ = api::hstep(19);
            sys_assert_eq!(inspect::get_iv_sensor_line(), Some(Line::Clear));

            sys_assert_eq!(next_frame(), Some(push(2)));
            sys_assert_eq!(inspect::get_iv_sensor_line(), Some(Line::Occluded));
            sys_assert_eq!(next_frame(), None);
            sys_assert_eq!(inspect::get_ui_display_panel(), Some(panel(Lamp::Red, 0)));

            inspect::put_iv_sensor_pressure(300);
            sys_assert_eq!(next_frame(), None);
            sys_assert_eq!(next_frame(), Some(push(2)));
        }
    }

    suite events {
        // An event is pending until its consumer reads it. A clear, named for the consumer,
        // discards it: here the keypad has sent its order, and dosing never sees it.
        fn a_clear_discards_what_is_pending() {
            let _ = api::run_to_thread(channels::ctl_dosing_MON);
            inspect::clear_ctl_dosing_order();

            sys_assert_eq!(next_frame(), None);
            sys_assert_eq!(inspect::get_ctl_dosing_status(), Some(Status::Idle));
        }

        // The same clear one slot earlier, before the keypad has run, discards nothing.
        fn a_clear_spares_what_is_sent_later() {
            inspect::clear_ctl_dosing_order();
            sys_assert_eq!(next_frame(), Some(load(150)));
        }

        // Commands fan out to the motor and the display, and `None` clears for one of them
        // alone. The setters between two commands form a batch, in which order does not matter.
        fn one_consumer_can_miss_an_event() {
            let _ = api::run_to_thread(channels::drv_motor_MON);
            inspect::set_ui_display(inspect::ui_display_PreState {
                command: None,
                status: Status::Infusing,
            });
            inspect::set_drv_motor(inspect::drv_motor_PreState {
                command: Some(load(150)),
                sv_plunger: 0,
            });

            let _ = api::hstep(1);
            sys_assert_eq!(inspect::get_drv_motor_sv_plunger(), Some(150));
            sys_assert_eq!(inspect::get_ui_display_chime(), None);
        }
    }

    suite properties {
        // Each case drives the real system from the state in which `run_property` was called.
        // A failing case is shrunk, and printed with the `PROPTEST_SEED` that repeats it.
        fn the_patient_never_gets_more_than_was_ordered() {
            let any_infusion = || (any_order(), vec(proptest::bool::ANY, 0..30));

            sys_assert!(run_property(32, any_infusion, |(order, presses)| {
                start(order);
                let mut given = 0;
                for pressed in presses {
                    if pressed {
                        press_bolus();
                    }
                    given += next_frame().map_or(0, |command| command.amount);
                }

                proptest::prop_assert!(given <= order.volume);
                let left = inspect::get_drv_motor_sv_plunger();
                proptest::prop_assert_eq!(left, Some(order.volume - given));
                Ok(())
            }));
        }
    }

    // A violation fails the test that causes it, unless the test says that it meant to.
    suite violations {
        // An input that breaks a thread's assumption never reaches its code: the slot passes
        // without a dispatch. With `expect`, the test fails unless that happens.
        fn too_fast_an_order_is_rejected() {
            observe::expect(Expect::CepPre(Thread::ctl_dosing));
            let _ = api::run_to_thread(channels::ctl_dosing_MON);
            inspect::put_op_keypad_order(order(11, 100));

            sys_assert_eq!(next_frame(), None);
            sys_assert_eq!(inspect::get_ctl_dosing_sv_remaining(), Some(0));

            // The order is still pending, and dosing would be rejected in every frame from now.
            inspect::clear_ctl_dosing_order();
            let _ = api::hstep(1);
            sys_assert_eq!(inspect::get_ctl_dosing_sv_remaining(), Some(0));
        }

        // Dosing sends a dose and the motor never gets it. Each keeps its own contract, so only
        // a system property can tell. `take` hands the violations over, to check where they were.
        fn a_lost_dose_breaks_a_system_property() {
            start(order(2, 100));
            let _ = api::run_to_thread(channels::drv_motor_MON);
            inspect::clear_drv_motor_command();
            let _ = api::sstep(1);

            let taken = observe::take();
            sys_assert_eq!(taken.count(), 1);
            let lost = Expect::SysAssert(nominal::COMPOSITION, nominal::No_Dose_Is_Lost);
            sys_assert!(taken.contains(lost));
            sys_assert!(taken.iter().all(|violation| violation.point == "after motor"));
        }
    }

    // Switches are blunter than `expect` and `take`: they turn off a whole layer of checks,
    // `gumbo` for the threads' contracts or `sysverif` for the system's properties. A suite sets
    // them for all of its tests, and a test can set them as it goes.
    suite switches(sysverif = off) {
        // This goes behind dosing's back, which `No_Dose_Is_Lost` would notice. Consumers of one
        // output receive the same events, so a batch must give them the same value: two
        // different ones would fail the test with a setup conflict.
        fn motor_and_display_follow_a_forged_command() {
            let forged = Some(push(6));
            let _ = api::run_to_thread(channels::drv_motor_MON);
            inspect::set_drv_motor(inspect::drv_motor_PreState {
                command: forged,
                sv_plunger: 6,
            });
            inspect::set_ui_display(inspect::ui_display_PreState {
                command: forged,
                status: Status::Infusing,
            });

            let _ = api::hstep(1);
            sys_assert_eq!(inspect::get_drv_motor_sv_plunger(), Some(0));
            sys_assert_eq!(inspect::get_ui_display_panel(), Some(panel(Lamp::Green, 2)));
        }

        // With `gumbo` off nothing is rejected, which shows what the code does outside its
        // contract. This order breaks its type's invariant: it holds less than one dose.
        fn an_unchecked_order_still_cannot_overdose() {
            observe::set_gumbo(false);
            start(order(10, 3));
            observe::set_gumbo(true);

            sys_assert_eq!(next_frame(), Some(push(3)));
            sys_assert_eq!(next_frame(), None);
        }
    }
}

/// Runs the first frame with `order` in place of the keypad's own.
///
/// A port is written in its producer's name, and the producer would overwrite it. So inject
/// after the producer has run and before the consumer does.
fn start(order: Order) {
    let _ = api::run_to_thread(channels::ctl_dosing_MON);
    inspect::put_op_keypad_order(order);
    next_frame();
}

/// Presses the patient's button in time for dosing to see it in this frame.
fn press_bolus() {
    let _ = api::run_to_thread(channels::ctl_dosing_MON);
    inspect::put_op_keypad_bolus(0);
}

/// Runs to the end of the frame, and gives the newest command that the test has not read yet.
fn next_frame() -> Option<Command> {
    let _ = api::hstep(1);
    inspect::get_ctl_dosing_command()
}

/// Valid orders, small enough that many of them run out within a case.
fn any_order() -> impl Strategy<Value = Order> {
    (1..=10, 10..=120).prop_map(|(rate, volume)| order(rate, volume))
}

fn order(rate: i32, volume: i32) -> Order {
    Order { rate, volume }
}

fn load(amount: i32) -> Command {
    Command { motion: Motion::Load, amount }
}

fn push(amount: i32) -> Command {
    Command { motion: Motion::Push, amount }
}

fn panel(lamp: Lamp, bars: i32) -> Panel {
    Panel { lamp, bars }
}
