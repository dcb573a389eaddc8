mod forgotten_tests;

crate::system_tests! {
    fn registered() {}
}
