crate::system_tests! {
    suite key(gumbi = off) {}
    suite value(gumbo = true) {}
    suite attributes {
        #[test]
        fn unknown() {}
        #[timeout = 5]
        fn malformed() {}
    }
    #[ignore]
    suite ignored {}
    suite parameters {
        fn takes(argument: u8) {}
    }
    suite results {
        fn gives() -> bool { true }
    }
}
