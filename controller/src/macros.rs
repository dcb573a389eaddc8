//! The macros that tests are written with, and their plumbing.

#![expect(clippy::crate_in_macro_def, reason = "they mean the crate of the tests")]

use core::fmt::Debug;

use crate::line::Draft;
use crate::runtime;

/// Declares tests, in suites or on their own. They run in the order written, as `suite::name`, and
/// each starts from the state after initialization.
///
/// ```standalone_crate
/// # pub use hyperstep_controller::{sys_assert_eq, system_tests};
/// # pub mod system_tests {
/// # pub use hyperstep_controller::{api, observe};
/// # pub mod tests {
/// use crate::system_tests::api;
/// use crate::{sys_assert_eq, system_tests};
///
/// system_tests! {
///     suite endurance(sysverif = off) {
///         #[timeout(120)]
///         fn a_long_run_ends_at_slot_0() {
///             sys_assert_eq!(api::hstep(10_000).current_timeslice, 0);
///         }
///     }
/// }
/// # }}
/// # fn main() {}
/// ```
///
/// | On a test | Effect |
/// |---|---|
/// | `#[ignore]` | It runs only under `--ignored` |
/// | `#[should_panic]`, `#[should_panic(expected = "text")]` | Its own body must panic. A thread's panic still fails it |
/// | `#[timeout(SECS)]` | Its time limit |
/// | `#[verifies("CLAUSE", ...)]` | It fails unless it exercises these clauses of the model |
/// | `#[cfg]`, `#[allow]`, `#[expect]`, doc comments | As in Rust |
///
/// A suite takes `#[cfg]` and `#[allow]`. It can switch a layer of checks for its tests, with
/// `gumbo` or `sysverif` set to `on` or `off`.
#[macro_export]
macro_rules! system_tests {
    ($(
        $(#[$($attribute:tt)*])*
        suite $suite:ident $(($($key:tt = $value:tt),* $(,)?))? { $($tests:tt)* }
    )+) => {
        $(
            $(const _: () = $crate::__suite_attribute!($($attribute)*);)*
            $(#[$($attribute)*])*
            pub mod $suite {
                #[allow(unused_imports)]
                use super::*;

                $crate::__tests! {
                    ::core::concat!(::core::stringify!($suite), "::");
                    [$($($key = $value)*)?]
                    $($tests)*
                }
            }
        )+
        #[allow(unused_doc_comments)]
        pub const __TESTS: $crate::Node =
            $crate::Node::Module(::core::module_path!(), &[$($(#[$($attribute)*])* $suite::__TESTS),+]);
        $crate::__must_be_registered!();
    };
    ($($tests:tt)+) => {
        $crate::__tests! { ""; [] $($tests)+ }
        $crate::__must_be_registered!();
    };
}

/// Splits the tests across files: `mod NAME;` loads `tests/NAME.rs`, which has its own
/// [`system_tests!`].
///
/// ```text
/// system_test_files! {
///     mod alarms;
///     mod dosing;
/// }
/// ```
#[macro_export]
macro_rules! system_test_files {
    ($($(#[$attribute:meta])* mod $file:ident;)+) => {
        $($(#[$attribute])* mod $file;)+
        #[allow(unused_doc_comments)]
        pub const __TESTS: $crate::Node =
            $crate::Node::Module(::core::module_path!(), &[$($(#[$attribute])* $file::__TESTS),+]);
    };
}

/// Unless the condition holds, fails the test and returns from the enclosing function. A message may
/// follow, as in `assert!`.
///
/// ```
/// # use hyperstep_controller::{api, sys_assert};
/// fn some_thread_runs() {
///     let status = api::hstep(1);
///     sys_assert!(status.completed_seq > 0, "nothing ran: {status:?}");
/// }
/// ```
#[macro_export]
macro_rules! sys_assert {
    ($condition:expr $(, $($($message:tt)+)?)?) => {{
        let holds: bool = $condition;
        if !holds {
            $crate::__fail!(::core::stringify!($condition) $($(, $($message)+)?)?);
            return;
        }
    }};
}

/// Unless both sides are equal, fails the test and returns from the enclosing function. It prints
/// them if they are `Debug`. A message may follow, as in `assert_eq!`.
///
/// ```
/// # use hyperstep_controller::{api, sys_assert_eq};
/// fn hyperperiods_are_counted() {
///     for hp in 1..=3 {
///         sys_assert_eq!(api::hstep(1).hyperperiod_num, hp, "in round {hp}");
///     }
/// }
/// ```
#[macro_export]
macro_rules! sys_assert_eq {
    ($left:expr, $right:expr $(, $($($message:tt)+)?)?) => {
        match (&$left, &$right) {
            (left, right) => {
                if !(*left == *right) {
                    #[allow(unused_imports)]
                    use $crate::macros::{ShowNothing as _, ShowValue as _};
                    (&$crate::macros::Side(" left", left)).show();
                    (&$crate::macros::Side("right", right)).show();
                    $crate::__fail!(
                        ::core::concat!(::core::stringify!($left), " == ", ::core::stringify!($right))
                        $($(, $($message)+)?)?
                    );
                    return;
                }
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __fail {
    ($condition:expr) => {
        $crate::harness::fail(::core::file!(), ::core::line!(), $condition)
    };
    ($condition:expr, $($message:tt)+) => {
        $crate::harness::fail_with(::core::format_args!(
            "{}:{} {}: {}",
            ::core::file!(),
            ::core::line!(),
            $condition,
            ::core::format_args!($($message)+),
        ))
    };
}

/// Fails to compile unless the runner can reach the tests of this module. They would never run
/// otherwise, and nobody would notice.
#[doc(hidden)]
#[macro_export]
macro_rules! __must_be_registered {
    () => {
        const _: () = ::core::assert!(
            crate::system_tests::tests::__TESTS.includes(::core::module_path!()),
            "these tests would never run: name their file in `system_test_files!`"
        );
        // If the macro is called inside a function, `self::` does not find this struct, and the
        // compiler's error shows its name.
        #[allow(non_camel_case_types, dead_code)]
        struct system_tests_must_not_be_inside_a_function {
            in_module: (),
        }
        const _: system_tests_must_not_be_inside_a_function =
            self::system_tests_must_not_be_inside_a_function { in_module: () };
    };
}

/// The functions of a list of tests, and their table.
///
/// A body is matched as tokens, not as a `block`, so that an editor can expand one that is half typed.
#[doc(hidden)]
#[macro_export]
macro_rules! __tests {
    ($prefix:expr; [$($key:tt = $value:tt)*] $($(#[$($attribute:tt)*])* fn $name:ident() { $($body:tt)* })*) => {
        $($crate::__function! { [] $([$($attribute)*])* fn $name() { $($body)* } })*

        #[allow(dead_code)]
        fn __switches() {
            $($crate::__switch!($key = $value);)*
        }

        pub const __TESTS: $crate::Node = $crate::Node::Module(::core::module_path!(), &[$(
            $crate::__entry!(
                $crate::Test::new(::core::concat!($prefix, ::core::stringify!($name)), $name, __switches);
                [] $([$($attribute)*])*
            )
        ),*]);
    };
}

/// Refuses an attribute that a suite does not take. The compiler would let `#[ignore]` or
/// `#[should_panic]` stand on a module, with no effect.
#[doc(hidden)]
#[macro_export]
macro_rules! __suite_attribute {
    (cfg $_:tt) => { () };
    (allow $_:tt) => { () };
    (doc $($_:tt)*) => { () };
    ($($other:tt)*) => { $crate::__refuse!("a suite takes `#[cfg]` and `#[allow]`"; $($other)*) };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __switch {
    (gumbo = $value:tt) => {
        crate::system_tests::observe::set_gumbo($crate::__switch!($value))
    };
    (sysverif = $value:tt) => {
        crate::system_tests::observe::set_sysverif($crate::__switch!($value))
    };
    ($key:tt = $value:tt) => {
        $crate::__refuse!("a suite's switches are `gumbo` and `sysverif`"; $key)
    };
    (on) => {
        true
    };
    (off) => {
        false
    };
    ($value:tt) => {
        $crate::__refuse!("a switch is `on` or `off`"; $value)
    };
}

/// Fails to compile. `compile_error!` can point only at the whole block of tests, so this also
/// calls itself in a way that matches no rule. That second error points at the offending words.
#[doc(hidden)]
#[macro_export]
macro_rules! __refuse {
    ($rule:literal; $($words:tt)*) => {{
        ::core::compile_error!(::core::concat!($rule, ", not `", ::core::stringify!($($words)*), "`"));
        $crate::__refuse!("no such rule" $($words)*)
    }};
}

/// A test's function, with those of its attributes that are the compiler's.
#[doc(hidden)]
#[macro_export]
macro_rules! __function {
    ([$($kept:tt)*] fn $($function:tt)*) => { $($kept)* fn $($function)* };
    ([$($kept:tt)*] [cfg $what:tt] $($rest:tt)*) => {
        $crate::__function! { [$($kept)* #[cfg $what]] $($rest)* }
    };
    ([$($kept:tt)*] [allow $what:tt] $($rest:tt)*) => {
        $crate::__function! { [$($kept)* #[allow $what]] $($rest)* }
    };
    ([$($kept:tt)*] [expect $what:tt] $($rest:tt)*) => {
        $crate::__function! { [$($kept)* #[expect $what]] $($rest)* }
    };
    ($kept:tt $other:tt $($rest:tt)*) => { $crate::__function! { $kept $($rest)* } };
}

/// A test's entry in the table, with its attributes applied. The brackets gather its claims.
#[doc(hidden)]
#[macro_export]
macro_rules! __entry {
    ($test:expr; [$($claim:literal)*]) => {{
        $(const _: () = ::core::assert!(
            $crate::Named::any(crate::system_tests::__CLAUSES, $claim),
            "{}",
            ::core::concat!("`#[verifies]` names `", $claim, "`, and the model has no such clause")
        );)*
        $crate::Node::Test($test.verifies(&[$($claim),*]))
    }};
    ($test:expr; [$($claim:literal)*] [verifies($($more:literal),+ $(,)?)] $($rest:tt)*) => {
        $crate::__entry!($test; [$($claim)* $($more)+] $($rest)*)
    };
    ($test:expr; $claims:tt [cfg $condition:tt] $($rest:tt)*) => {{
        #[cfg $condition]
        let node = $crate::__entry!($test; $claims $($rest)*);
        #[cfg(not $condition)]
        let node = $crate::Node::Absent;
        node
    }};
    ($test:expr; $claims:tt [ignore $(= $why:literal)?] $($rest:tt)*) => {
        $crate::__entry!($test.ignore(); $claims $($rest)*)
    };
    ($test:expr; $claims:tt [should_panic] $($rest:tt)*) => {
        $crate::__entry!($test.should_panic(""); $claims $($rest)*)
    };
    ($test:expr; $claims:tt [should_panic $((expected = $a:literal))? $(= $b:literal)?] $($rest:tt)*) => {
        $crate::__entry!($test.should_panic($($a)? $($b)?); $claims $($rest)*)
    };
    ($test:expr; $claims:tt [timeout($seconds:expr)] $($rest:tt)*) => {
        $crate::__entry!($test.timeout($seconds); $claims $($rest)*)
    };
    ($test:expr; $claims:tt [doc $($_:tt)*] $($rest:tt)*) => { $crate::__entry!($test; $claims $($rest)*) };
    ($test:expr; $claims:tt [allow $_:tt] $($rest:tt)*) => { $crate::__entry!($test; $claims $($rest)*) };
    ($test:expr; $claims:tt [expect $_:tt] $($rest:tt)*) => { $crate::__entry!($test; $claims $($rest)*) };
    ($test:expr; $claims:tt [$($other:tt)*] $($rest:tt)*) => {
        $crate::__refuse!(
            "a system test takes `#[ignore]`, `#[should_panic]`, `#[timeout(SECS)]`, `#[verifies(\"CLAUSE\")]` and `#[cfg]`";
            $($other)*
        )
    };
}

/// Makes the crate the controller's unit, running this [`Plan`](crate::Plan), or another kind of
/// plan with the function for it.
#[doc(hidden)]
#[macro_export]
macro_rules! controller {
    ($plan:expr) => {
        $crate::controller!($crate::run, $plan);
    };
    ($run:path, $plan:expr) => {
        $crate::board::unit!(
            // SAFETY: this is the unit's entry point.
            unsafe { $crate::board::snapshot::afresh(|| $run($plan)) }
        );
    };
}

/// One side of a failed comparison. Method lookup finds [`ShowValue`] if the value is `Debug`, and
/// [`ShowNothing`] if it is not.
pub struct Side<'a, T: ?Sized>(pub &'static str, pub &'a T);

pub trait ShowValue {
    fn show(&self);
}

impl<T: Debug + ?Sized> ShowValue for Side<'_, T> {
    fn show(&self) {
        let note = Draft::of(format_args!(" {}: {:?}", self.0, self.1));
        runtime::harness().note(&note);
    }
}

pub trait ShowNothing {
    fn show(&self) {}
}

impl<T: ?Sized> ShowNothing for &Side<'_, T> {}
