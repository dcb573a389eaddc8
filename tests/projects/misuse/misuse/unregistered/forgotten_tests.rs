crate::system_tests! {
    fn forgotten() {}
}
