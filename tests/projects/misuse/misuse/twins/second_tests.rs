crate::system_tests! {
    fn twin() {}
}
