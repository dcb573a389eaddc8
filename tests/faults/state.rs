//! State outside the usual sections, and a panic's message beyond what is shown of it.

use super::*;

/// It asserts that its state is as after initialization, and then changes all of it.
const SIGN: &str = r#"
#include "street_sign.h"

#ifdef __aarch64__
#define ROUND(mode) __builtin_aarch64_set_fpcr(mode << 22)
#define ROUNDING (__builtin_aarch64_get_fpcr() >> 22)
#else
#define ROUND(mode) __builtin_ia32_ldmxcsr(0x1f80 | mode << 13)
#define ROUNDING (__builtin_ia32_stmxcsr() >> 13)
#endif

static volatile int kept __attribute__((section("retained"))) = 1;
static volatile int wiped __attribute__((section(".persistent.bss")));
static _Thread_local volatile int own = 1;
volatile int shared __attribute__((common));

void street_sign_initialize(void)
{
    put_shown(&(CarPark_Message){Spaces});
    ROUND(1);
}

void street_sign_timeTriggered(void)
{
    static __thread volatile int calls;
    assert(kept++ == 1 && wiped++ == 0 && own++ == 1 && shared++ == 0 && calls++ == 0);
    assert(ROUNDING == 1);
    ROUND(2);
}
"#;

const TESTS: &str = r#"
use crate::system_tests::{api, harness::run_property};

fn frame() {
    api::hstep(1);
    assert!(rounds_to_nearest());
}

crate::system_tests! {
    fn first() { frame(); }
    fn second() { frame(); }
    fn cases() { assert!(run_property(3, || 0..9, |_: i32| Ok(frame()))); }
    fn soiled() { api::hstep(2); }
    fn restarted() { frame(); }

    #[should_panic(expected = "7, 7] ends")]
    fn late_text() { panic!("{:?} ends", [7; 9000]); }
    #[should_panic(expected = "7, 7] begins")]
    fn absent_text() { panic!("{:?} ends", [7; 9000]); }
}
"#;

const ROUNDS_TO_NEAREST: &str = "fn rounds_to_nearest() -> bool {
    let [one, tiny] = core::hint::black_box([1.0f32, 1e-20]);
    one + tiny == 1.0 && one - tiny == 1.0
}";

#[test]
fn a_reset_restores_it_and_no_other_unit_sees_it() {
    let project = Project::starter();
    project.write("src/sign.c", SIGN);
    project.write("tests.rs", [TESTS, ROUNDS_TO_NEAREST].concat());
    project.edit("counter.rs", "let change", "assert!(rounds_to_nearest());\nlet change");
    project.edit("counter.rs", "const SPACES", &format!("{ROUNDS_TO_NEAREST}\nconst SPACES"));
    for run in on_each_target(|target| project.test(target, &[])) {
        for test in ["first", "second", "cases", "restarted", "late_text"] {
            passes(&run, test);
        }
        (run.ends(1, "FAILED: 2 of 7").says("assertion failed: kept++ == 1"))
            .says("caveat: the thread-locals of street_sign ran as statics");
    }
}
