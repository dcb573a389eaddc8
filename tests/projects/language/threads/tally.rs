use crate::bridge::outer_inner_deep_t_api::{
    outer_inner_deep_t_Application_Api as Api, outer_inner_deep_t_Full_Api as Full,
    outer_inner_deep_t_Put_Api as Put,
};

#[derive(Default)]
pub struct outer_inner_deep_t {
    pub total: i32,
    pub wipes: i32,
    pub secret: i32,
}

impl outer_inner_deep_t {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn initialize(&mut self, _: &mut Api<impl Put>) {}

    pub fn handle_amount(&mut self, api: &mut Api<impl Full>) {
        self.secret = api.get_amount().unwrap() + i32::from(api.get_faulty());
        self.total += self.secret;
        api.put_report(self.total);
    }

    pub fn handle_wipe(&mut self, api: &mut Api<impl Full>) {
        assert!(api.get_wipe());
        let fault = i32::from(api.get_faulty());
        self.total = fault;
        self.wipes += fault;
        self.secret += fault;
    }
}
