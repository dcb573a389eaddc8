//! Passes on what it is fed, and publishes its dial when that moves.

use crate::bridge::a_source_api::*;

#[derive(Default)]
pub struct a_source {
    pub frames: i32,
    pub acks: i32,
    dial: i32,
}

impl a_source {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn initialize<API: a_source_Put_Api>(&mut self, api: &mut a_source_Application_Api<API>) {
        api.put_hello();
    }

    pub fn timeTriggered<API: a_source_Full_Api>(
        &mut self,
        api: &mut a_source_Application_Api<API>,
    ) {
        self.frames += 1;
        self.acks += i32::from(api.get_ack());
        if let Some(parcel) = api.get_feed() {
            api.put_parcel(parcel);
        }
        if api.get_dial() != self.dial {
            self.dial = api.get_dial();
            api.put_level(self.dial);
        }
    }

    pub fn notify(&mut self, _channel: data::microkit_channel) {}
}
