//! Adds up its parcels. It miscounts 13 and panics on 666.

use crate::bridge::b_left_api::*;

pub struct b_left {
    pub total: i32,
}

impl b_left {
    pub fn new() -> Self {
        Self { total: 0 }
    }

    pub fn initialize<API: b_left_Put_Api>(&mut self, _api: &mut b_left_Application_Api<API>) {}

    pub fn timeTriggered<API: b_left_Full_Api>(&mut self, api: &mut b_left_Application_Api<API>) {
        if let Some(parcel) = api.get_parcel() {
            assert!(parcel != 666, "a cursed parcel");
            self.total += if parcel == 13 { 14 } else { parcel };
            api.put_ack();
        }
    }

    pub fn notify(&mut self, _channel: data::microkit_channel) {}
}
