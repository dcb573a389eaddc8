use crate::bridge::b_crab_api::*;

pub struct b_crab;

impl b_crab {
    pub fn new() -> Self {
        Self
    }

    pub fn initialize<A: b_crab_Put_Api>(&mut self, _: &mut b_crab_Application_Api<A>) {}

    pub fn timeTriggered<A: b_crab_Full_Api>(&mut self, api: &mut b_crab_Application_Api<A>) {
        let letter = api.get_letter().map_or(0, |it| i32::from(it.stamps[0].price));
        let notice = i32::from(api.get_notice().stamps[0].price);
        let counts = 10 * api.get_letter_num_invalid() + api.get_notice_num_invalid();
        api.put_seen(1000 * letter + 100 * notice + counts as i32);
    }
}
