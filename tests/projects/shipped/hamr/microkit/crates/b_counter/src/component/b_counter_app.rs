use crate::bridge::b_counter_api::*;
use crate::Mill::Sack;

pub struct b_counter {
    pub total: i32,
    pub sack: Sack,
}

impl b_counter {
    pub fn new() -> Self {
        Self { total: 0, sack: Sack { open: true, grains: 0 } }
    }

    pub fn initialize<A: b_counter_Put_Api>(&mut self, _: &mut b_counter_Application_Api<A>) {}

    pub fn timeTriggered<A: b_counter_Full_Api>(&mut self, api: &mut b_counter_Application_Api<A>) {
        if let Some(grain) = api.get_grain() {
            self.total += i32::from(self.total < 1000);
            if self.sack.open {
                self.sack.grains = self.sack.grains.wrapping_add(grain.into());
                self.sack.open = self.sack.grains < 20 + i64::from(api.get_limit());
            }
        }
        api.put_sum(self.total);
    }
}
