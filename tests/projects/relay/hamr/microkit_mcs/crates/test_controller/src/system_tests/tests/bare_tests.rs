//! Tests outside any suite.

use super::*;

static mut CALLS: u32 = 0;

system_tests! {
    fn bare() {
        sys_assert_eq!(position(api::hstep(1)), (1, 0));
    }

    fn bare_with_a_static() {
        let calls = unsafe {
            CALLS += 1;
            CALLS
        };
        sys_assert_eq!(calls, 1);
    }
}
