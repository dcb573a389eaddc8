//! Counts the cars that pass the gate.

use crate::bridge::gate_counter_api::*;

const SPACES: i32 = 10;

pub struct gate_counter {
    /// A state variable of the model is a `pub` field of the same name.
    pub cars: i32,
}

impl gate_counter {
    pub fn new() -> Self {
        Self { cars: 0 }
    }

    pub fn initialize<API: gate_counter_Put_Api>(
        &mut self,
        api: &mut gate_counter_Application_Api<API>,
    ) {
        api.put_vacancies(SPACES);
    }

    pub fn timeTriggered<API: gate_counter_Full_Api>(
        &mut self,
        api: &mut gate_counter_Application_Api<API>,
    ) {
        let change = i32::from(api.get_arrival()) - i32::from(api.get_departure());
        self.cars = (self.cars + change).clamp(0, SPACES);
        api.put_vacancies(SPACES - self.cars);
    }
}
