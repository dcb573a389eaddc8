//! Moves the plunger as dosing commands.

use crate::bridge::drv_motor_api::*;
use data::microkit_channel;
use data::Pump::Motion;

#[derive(Default)]
pub struct drv_motor {
    /// The volume left in the syringe.
    pub plunger: i32,
}

impl drv_motor {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn initialize<API: drv_motor_Put_Api>(
        &mut self,
        _api: &mut drv_motor_Application_Api<API>,
    ) {
        self.plunger = 0;
    }

    pub fn timeTriggered<API: drv_motor_Full_Api>(
        &mut self,
        api: &mut drv_motor_Application_Api<API>,
    ) {
        let Some(command) = api.get_command() else {
            return;
        };
        match command.motion {
            Motion::Load => self.plunger = command.amount,
            Motion::Push => {
                // The contract's `withinTravel` assumption keeps this from going below zero.
                self.plunger -= command.amount;
                api.put_stroke();
            }
        }
    }

    pub fn notify(&mut self, channel: microkit_channel) {
        log::warn!("unexpected notification on channel {channel}");
    }
}
