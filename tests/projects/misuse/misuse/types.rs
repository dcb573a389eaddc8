use crate::system_tests::inspect;

crate::system_tests! {
    suite bodies {
        fn wrong() {
            crate::sys_assert!(1);
            inspect::set_b_left(inspect::b_left_PreState { parcel: None, level: 0 });
            inspect::put_c_right_sv_hidden(1);
            inspect::set_d_clock();
        }
    }
    suite limits {
        #[timeout(0)]
        fn no_time() {}
    }
}
