use crate::bridge::gate_t_api::*;
use data::Kinds::{Points, Span};

#[derive(Default)]
pub struct gate_t {
    pub total: i16,
    pub window: Span,
    pub marks: Points,
}

impl gate_t {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn initialize<API: gate_t_Put_Api>(&mut self, _: &mut gate_t_Application_Api<API>) {}

    pub fn timeTriggered<API: gate_t_Full_Api>(&mut self, api: &mut gate_t_Application_Api<API>) {
        let mut bias = api.get_bias();
        while let Some(number) = api.get_numbers() {
            let number = number + core::mem::take(&mut bias);
            self.total += number;
            api.put_passed(number);
        }
        while let Some(mut batch) = api.get_batches() {
            batch.spans[2].low += core::mem::take(&mut bias);
            api.put_shipped(batch);
        }
        self.window.low += bias;
        if let Some(y) = api.get_meddle() {
            self.marks[1].y = y;
        }
    }
}
