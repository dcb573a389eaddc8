crate::system_test_files! {
    mod first_tests;
    mod second_tests;
}
