use crate::bridge::a_doubler_api::*;

pub struct a_doubler {
    pub mode: u8,
}

impl a_doubler {
    pub fn new() -> Self {
        Self { mode: 0 }
    }

    pub fn initialize<API: a_doubler_Put_Api>(&mut self, api: &mut a_doubler_Application_Api<API>) {
        api.put_twice(0);
    }

    pub fn timeTriggered<API: a_doubler_Full_Api>(
        &mut self,
        api: &mut a_doubler_Application_Api<API>,
    ) {
        let given = api.get_given().unwrap_or(0);
        api.put_twice(match self.mode {
            1 => 2 * given + 1,
            2 => -1,
            3 => panic!("no such mode"),
            _ => 2 * given,
        });
    }
}
