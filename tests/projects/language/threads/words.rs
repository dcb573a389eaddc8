use crate::bridge::words_r_t_api::*;

pub struct words_r_t {
    pub r#static: u8,
}

impl words_r_t {
    pub fn new() -> Self {
        Self { r#static: 0 }
    }

    pub fn initialize(&mut self, _: &mut words_r_t_Application_Api<impl words_r_t_Put_Api>) {}

    pub fn handle_while(&mut self, api: &mut words_r_t_Application_Api<impl words_r_t_Full_Api>) {
        assert!(api.get_while());
        let mut words = api.get_struct();
        self.r#static = api.get_self();
        words.int = words.r#type + words.self_ + words.self__ + self.r#static;
        api.put_return(words);
    }
}
