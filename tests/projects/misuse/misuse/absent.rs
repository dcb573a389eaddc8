crate::system_test_files! {
    mod absent_tests;
}
