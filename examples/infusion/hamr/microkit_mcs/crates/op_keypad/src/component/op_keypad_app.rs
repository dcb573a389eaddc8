//! Stands in for the keypad's driver by playing a script, so that the pump has work to do.

use crate::bridge::op_keypad_api::*;
use data::microkit_channel;
use data::Pump::Order;

const SCRIPT_FRAMES: u32 = 100;
const ORDER_FRAME: u32 = 0;
const BOLUS_FRAME: u32 = 50;

const ROUTINE_ORDER: Order = Order { rate: 2, volume: 150 };

#[derive(Default)]
pub struct op_keypad {
    /// The model does not know this field, so no test can set it. A reset still restores it.
    frame: u32,
}

impl op_keypad {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn initialize<API: op_keypad_Put_Api>(
        &mut self,
        _api: &mut op_keypad_Application_Api<API>,
    ) {
        self.frame = 0;
    }

    pub fn timeTriggered<API: op_keypad_Full_Api>(
        &mut self,
        api: &mut op_keypad_Application_Api<API>,
    ) {
        match self.frame {
            ORDER_FRAME => api.put_order(ROUTINE_ORDER),
            BOLUS_FRAME => api.put_bolus(),
            _ => {}
        }
        self.frame = (self.frame + 1) % SCRIPT_FRAMES;
    }

    pub fn notify(&mut self, channel: microkit_channel) {
        log::warn!("unexpected notification on channel {channel}");
    }
}
