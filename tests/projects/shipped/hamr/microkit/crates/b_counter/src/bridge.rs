pub mod b_counter_api {
    extern "C" {
        fn get_grain(data: &mut i32) -> bool;
        fn get_limit(data: &mut i32) -> bool;
        fn put_sum(data: &i32) -> bool;
    }

    pub trait b_counter_Put_Api {}
    pub trait b_counter_Full_Api {}
    impl b_counter_Put_Api for () {}
    impl b_counter_Full_Api for () {}

    pub struct b_counter_Application_Api<A>(pub A);

    impl<A> b_counter_Application_Api<A> {
        pub fn get_grain(&mut self) -> Option<i32> {
            let mut value = 0;
            unsafe { get_grain(&mut value) }.then_some(value)
        }

        pub fn get_limit(&mut self) -> i32 {
            let mut value = 0;
            unsafe { get_limit(&mut value) };
            value
        }

        pub fn put_sum(&mut self, value: i32) {
            unsafe { put_sum(&value) };
        }
    }
}
