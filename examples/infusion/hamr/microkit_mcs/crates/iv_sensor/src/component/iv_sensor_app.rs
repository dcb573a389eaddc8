//! Tells an occluded line from a passing rise in pressure.

use crate::bridge::iv_sensor_api::*;
use data::microkit_channel;
use data::Pump::Line;

/// The highest normal pressure, in mmHg.
const PRESSURE_LIMIT: i32 = 300;
const STRAIN_LIMIT: i32 = 20;

#[derive(Default)]
pub struct iv_sensor {
    /// The strokes made since the pressure was last normal.
    pub strain: i32,
}

impl iv_sensor {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn initialize<API: iv_sensor_Put_Api>(&mut self, api: &mut iv_sensor_Application_Api<API>) {
        self.strain = 0;
        api.put_line(Line::Clear);
    }

    pub fn timeTriggered<API: iv_sensor_Full_Api>(
        &mut self,
        api: &mut iv_sensor_Application_Api<API>,
    ) {
        let pressure = api.get_pressure();
        let stroke = api.get_stroke();

        if pressure <= PRESSURE_LIMIT {
            self.strain = 0;
        } else if stroke && self.strain < STRAIN_LIMIT {
            self.strain += 1;
            if self.strain == STRAIN_LIMIT {
                log::warn!("line occluded at {pressure} mmHg");
            }
        }

        api.put_line(if self.strain < STRAIN_LIMIT { Line::Clear } else { Line::Occluded });
    }

    pub fn notify(&mut self, channel: microkit_channel) {
        log::warn!("unexpected notification on channel {channel}");
    }
}
