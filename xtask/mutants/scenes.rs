//! What the mutants' tests are made of. They assert nothing: the contracts do.

use crate::system_tests::{api, inspect};
use data::Pump::Order;

/// Runs one frame, in which dosing receives only what `send` sends.
fn frame(send: impl Fn()) {
    api::run_to_thread(inspect::channels::ctl_dosing_MON);
    inspect::clear_ctl_dosing_order();
    inspect::clear_ctl_dosing_bolus();
    send();
    api::hstep(1);
}

fn load(rate: i32, volume: i32) {
    frame(|| inspect::put_op_keypad_order(Order { rate, volume }));
}

fn bolus() {
    frame(|| inspect::put_op_keypad_bolus(0));
}

fn idle(frames: u32) {
    (0..frames).for_each(|_| frame(|| {}));
}

fn pressure(mmhg: i32) {
    inspect::put_iv_sensor_pressure(mmhg);
}

fn occlude() {
    load(1, 100);
    pressure(400);
    idle(20);
}
