use crate::bridge::judge_t_api::*;
use data::Kinds::Point;

pub struct judge_t {
    pub count: i32,
}

impl judge_t {
    pub fn new() -> Self {
        Self { count: 0 }
    }

    pub fn initialize<API: judge_t_Put_Api>(&mut self, api: &mut judge_t_Application_Api<API>) {
        api.put_held(4);
    }

    pub fn timeTriggered<API: judge_t_Full_Api>(&mut self, api: &mut judge_t_Application_Api<API>) {
        let _ = (api.get_seven(), api.get_tick());
        self.count += 1;
        api.put_nine(8);
        api.put_nine(9);
        api.put_ping();
    }
}

pub fn scaled__developer_gumbox(point: Point, by: u8) -> i32 {
    i32::from(point.x) * i32::from(by)
}
