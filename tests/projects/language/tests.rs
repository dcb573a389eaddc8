//! Each step says what it must break. `tests/language.rs` holds the observers' reports to that.

use crate::system_tests::inspect::{channels::*, *};
use crate::system_tests::{api, harness, observe};
use crate::{sys_assert_eq, system_tests};
use data::Kinds::*;

/// What each of `Judge`'s cases breaks.
const CASES: &[&str] = &[""];

const GATE: u32 = gate_t_MON;
const DEEP: u32 = outer_inner_deep_t_MON;
const SHALLOW: u32 = outer_shallow_t_MON;

/// Runs up to the end of a thread's next slot.
#[track_caller]
fn step(thread: u32, breaks: &str) {
    let _ = (api::run_to_thread(thread), api::sstep(1), observe::take());
    let line = core::panic::Location::caller().line();
    harness::line(format_args!("INFO  line {line} breaks [{breaks}]"));
}

fn extremes(high: bool) -> Every {
    let low = Every {
        i8: i8::MIN,
        i16: i16::MIN,
        i32: i32::MIN,
        i64: i64::MIN,
        f32: f32::MIN,
        f64: f64::MIN,
        ..Every::default()
    };
    let top = Every {
        b: true,
        c: u8::MAX,
        i8: i8::MAX,
        i16: i16::MAX,
        i32: i32::MAX,
        i64: i64::MAX,
        u8: u8::MAX,
        u16: u16::MAX,
        u32: u32::MAX,
        u64: u64::MAX,
        f32: f32::MAX,
        f64: f64::MAX,
        text: core::array::from_fn(|index| if index < 100 { u8::MAX } else { 0 }),
        mode: Mode::High,
    };
    if high {
        top
    } else {
        low
    }
}

macro_rules! check_limits {
    ($thread:ident, $set:ident, $inputs:ident, $made:ident, $same:ident) => {
        let fields = "b c i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 text mode";
        for high in [false, true] {
            let given = extremes(high);
            for (flaw, field) in (1..).zip(fields.split(' ')) {
                $set($inputs { high, flaw, given });
                step($thread, &alloc::format!("CEP_Post {field}"));
                sys_assert_eq!($same(), Some(false));
            }
            $set($inputs { high, flaw: 0, given });
            step($thread, "");
            sys_assert_eq!(($made(), $same()), (Some(given), Some(true)));
        }
    };
}

macro_rules! check_keywords {
    ($thread:ident, $set:ident, $inputs:ident { $($state:tt)* }, $get:ident) => {
        let words = data::Words::Words {
            r#type: 1,
            self_: 2,
            self__: 3,
            int: 4,
            r#match: data::Words::Word::r#struct,
            ..Default::default()
        };
        for (fault, breaks) in [(0, ""), (1, "CEP_Post fn")] {
            $set($inputs { r#struct: words, self_: fault, r#while: Some(0), $($state)* });
            step($thread, breaks);
            sys_assert_eq!($get(), Some(data::Words::Words { int: 6 + fault, ..words }));
        }
    };
}

extern crate alloc;

fn batch(tag: u8, last: Span) -> Batch {
    Batch { tag, spans: [Span { low: -5, high: 5 }, Span::default(), last] }
}

system_tests! {
    suite expressions {
        fn each_case() {
            put_judge_t_lo(extremes(false));
            put_judge_t_hi(extremes(true));
            put_judge_t_grid([[1, 2, 3], [40, 50, 250]]);
            put_judge_t_nan(f64::NAN);
            for (pick, breaks) in (0..).zip(CASES) {
                put_judge_t_pick(pick);
                put_judge_t_seven(7);
                put_judge_t_tick(0);
                put_judge_t_sv_count(5);
                step(judge_t_MON, breaks);
            }
        }
    }

    suite base_types {
        fn in_rust() {
            check_limits!(limits_r_t_MON, set_limits_r_t, limits_r_t_PreState, get_limits_r_t_made, get_limits_r_t_same);
        }

        fn in_c() {
            check_limits!(limits_c_t_MON, set_limits_c_t, limits_c_t_PreState, get_limits_c_t_made, get_limits_c_t_same);
        }

        fn c_sends_no_member() {
            put_limits_c_t_flaw(15);
            let _ = (api::run_to_thread(limits_c_t_MON), api::sstep(1));
            let taken = observe::take();
            sys_assert_eq!(taken.iter().next().map(|it| it.kind), Some(observe::Kind::CepPost));
        }
    }

    suite integration {
        fn of_a_data_input() {
            put_gate_t_bias(1001);
            step(GATE, "CEP_Pre gentle");
            put_gate_t_bias(-1);
            step(GATE, "");
        }

        fn of_every_pending_value() {
            for (numbers, breaks) in [
                (&[][..], ""),
                (&[1, 2, 3], ""),
                (&[0, 2, 3], "CEP_Pre positive"),
                (&[1, 0, 3], "CEP_Pre positive"),
                (&[1, 2, 0], "CEP_Pre positive"),
                (&[0, 2, 3, 4], ""),
            ] {
                clear_gate_t_numbers();
                numbers.iter().for_each(|&number| put_gate_t_numbers(number));
                step(GATE, breaks);
            }
        }

        fn of_every_put() {
            for (numbers, breaks) in [
                ([100, 1, 1], ""),
                ([101, 1, 1], "CEP_Post small"),
                ([1, 101, 1], "CEP_Post small"),
                ([1, 1, 101], "CEP_Post small"),
            ] {
                numbers.into_iter().for_each(put_gate_t_numbers);
                step(GATE, breaks);
            }
        }
    }

    suite invariants {
        fn of_every_pending_value() {
            for (first, breaks) in [
                (batch(12, Span { low: i16::MIN, high: i16::MAX }), ""),
                (batch(13, Span::default()), "CEP_Pre tagged"),
                (batch(12, Span { low: i16::MAX, high: i16::MIN }), "CEP_Pre ordered"),
            ] {
                for batches in [[first, Batch::default()], [Batch::default(), first]] {
                    batches.into_iter().for_each(put_gate_t_batches);
                    step(GATE, breaks);
                }
            }
        }

        fn of_every_put() {
            for (bias, breaks) in [(1, ""), (2, "CEP_Post ordered")] {
                put_gate_t_bias(bias);
                put_gate_t_batches(batch(0, Span { low: 0, high: 1 }));
                put_gate_t_batches(Batch::default());
                step(GATE, breaks);
            }
        }

        fn of_state() {
            put_gate_t_sv_window(Span { low: 0, high: 1 });
            put_gate_t_bias(1);
            step(GATE, "");
            step(GATE, "CEP_Post ordered");
            step(GATE, "CEP_Pre ordered");
        }
    }

    suite compute {
        fn an_assumption_reads_the_state_before() {
            put_gate_t_sv_total(899);
            put_gate_t_numbers(1);
            step(GATE, "");
            step(GATE, "CEP_Pre room");
        }

        fn a_guarantee_reads_it_before_and_after() {
            for (bias, breaks) in [(-1, ""), (-2, "CEP_Post grows")] {
                put_gate_t_bias(bias);
                put_gate_t_numbers(1);
                step(GATE, breaks);
            }
        }

        fn modifies() {
            put_gate_t_meddle(0.0);
            step(GATE, "");
            put_gate_t_meddle(0.5);
            step(GATE, "CEP_Post marks");
        }

        fn a_nan_that_stays_is_not_modified() {
            put_gate_t_sv_marks([Point { x: 0, y: f32::NAN }; 2]);
            step(GATE, "");
            put_gate_t_meddle(0.5);
            step(GATE, "CEP_Post marks");
            put_gate_t_meddle(f32::NAN);
            step(GATE, "CEP_Post marks");
            put_gate_t_meddle(f32::NAN);
            step(GATE, "");
        }
    }

    suite sporadic {
        fn nothing_pending_is_neither_run_nor_checked() {
            step(SHALLOW, "");
            sys_assert_eq!((get_outer_inner_deep_t_report(), get_outer_shallow_t_report()), (None, None));
        }

        fn each_handler_has_its_own_clauses() {
            put_source_t_amount(49);
            step(SHALLOW, "");
            put_outer_inner_deep_t_wipe(0);
            put_outer_shallow_t_wipe(0);
            step(SHALLOW, "");
            put_source_t_amount(50);
            step(DEEP, "CEP_Pre affordable");
            step(SHALLOW, "CEP_Pre affordable");
        }

        fn both_handlers_run_in_one_dispatch() {
            put_source_t_amount(5);
            put_outer_inner_deep_t_wipe(0);
            put_outer_shallow_t_wipe(0);
            step(SHALLOW, "");
            sys_assert_eq!((get_outer_inner_deep_t_report(), get_outer_shallow_t_report()), (Some(5), Some(5)));
            sys_assert_eq!((get_outer_inner_deep_t_sv_total(), get_outer_shallow_t_sv_total()), (Some(0), Some(0)));
        }

        // The same faults in both, but the C thread hides `secret`.
        fn faulty_handlers() {
            put_outer_inner_deep_t_faulty(true);
            put_outer_shallow_t_faulty(true);
            put_source_t_amount(5);
            step(DEEP, "CEP_Post added kept");
            step(SHALLOW, "CEP_Post added");
            put_outer_inner_deep_t_wipe(0);
            put_outer_shallow_t_wipe(0);
            step(DEEP, "CEP_Post wiped wipes secret");
            step(SHALLOW, "CEP_Post wiped wipes");
        }

        fn each_reader_has_its_own_depth() {
            [1, 2, 4, 20].into_iter().for_each(put_source_t_amount);
            for reports in [(Some(2), Some(20)), (Some(6), None), (Some(26), None), (None, None)] {
                step(SHALLOW, "");
                sys_assert_eq!((get_outer_inner_deep_t_report(), get_outer_shallow_t_report()), reports);
            }
        }

        fn a_clause_on_one_port_binds_all_that_is_queued() {
            [1, 50, 2].into_iter().for_each(put_source_t_amount);
            step(DEEP, "CEP_Pre affordable");
            step(SHALLOW, "");
        }
    }

    suite stand_ins {
        fn assume_but_do_not_guarantee() {
            put_source_t_knob(1);
            step(source_t_MON, "");
            put_source_t_knob(0);
            step(source_t_MON, "CEP_Pre turned");
        }
    }

    suite compositions {
        fn the_first_base() {
            put_source_t_amount(13);
            step(source_t_MON, "");
            step(DEEP, "SysAssert Lucky");
        }

        fn the_second_base() {
            [2, 1].into_iter().for_each(put_source_t_amount);
            step(DEEP, "");
            step(SHALLOW, "SysAssert Even");
        }

        fn its_own_assertion() {
            put_source_t_amount(31);
            step(SHALLOW, "");
            step(source_t_MON, "SysAssert Fair");
        }
    }

    suite keywords {
        fn in_rust() {
            check_keywords!(words_r_t_MON, set_words_r_t, words_r_t_PreState { sv_static: 0 }, get_words_r_t_return);
            sys_assert_eq!(get_words_r_t_sv_static(), Some(1));
        }

        fn in_c() {
            check_keywords!(words_c_t_MON, set_words_c_t, words_c_t_PreState {}, get_words_c_t_return);
            sys_assert_eq!(get_words_c_t_sv_static(), Some(1));
        }
    }

    suite roots {
        fn ten() {
            put_gate_t_numbers(10);
            let _ = api::hstep(1);
        }
    }
}
