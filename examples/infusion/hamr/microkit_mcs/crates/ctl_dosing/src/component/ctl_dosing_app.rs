//! Decides how much the patient gets in each frame.

use crate::bridge::ctl_dosing_api::*;
use data::microkit_channel;
use data::Pump::{Command, Line, Motion, Order, Status};

const BOLUS_SIZE: i32 = 5;
const LOCKOUT_FRAMES: i32 = 8;

#[derive(Default)]
pub struct ctl_dosing {
    /// The basal dose, given in every frame.
    pub rate: i32,
    /// What is left of the order.
    pub remaining: i32,
    /// For how many more frames a bolus is refused.
    pub lockout: i32,
}

impl ctl_dosing {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn initialize<API: ctl_dosing_Put_Api>(
        &mut self,
        api: &mut ctl_dosing_Application_Api<API>,
    ) {
        self.rate = 1;
        self.remaining = 0;
        self.lockout = 0;
        api.put_status(Status::Idle);
    }

    pub fn timeTriggered<API: ctl_dosing_Full_Api>(
        &mut self,
        api: &mut ctl_dosing_Application_Api<API>,
    ) {
        let line = api.get_line();
        // Read the button even when it will be refused: an unread event stays pending, and
        // would give a bolus later that nobody asked for then.
        let bolus = api.get_bolus() && self.lockout == 0;
        if self.lockout > 0 {
            self.lockout -= 1;
        }

        if let Some(order) = api.get_order() {
            api.put_command(self.load(order));
        } else if line == Line::Clear && self.remaining > 0 {
            api.put_command(self.push(bolus));
        }

        api.put_status(match line {
            Line::Occluded => Status::Blocked,
            Line::Clear if self.remaining > 0 => Status::Infusing,
            Line::Clear => Status::Idle,
        });
    }

    pub fn notify(&mut self, channel: microkit_channel) {
        log::warn!("unexpected notification on channel {channel}");
    }

    fn load(&mut self, order: Order) -> Command {
        self.rate = order.rate;
        self.remaining = order.volume;
        Command { motion: Motion::Load, amount: order.volume }
    }

    fn push(&mut self, bolus: bool) -> Command {
        let mut wanted = self.rate;
        if bolus {
            wanted += BOLUS_SIZE;
            self.lockout = LOCKOUT_FRAMES;
        }
        let amount = wanted.min(self.remaining);
        self.remaining -= amount;
        Command { motion: Motion::Push, amount }
    }
}
