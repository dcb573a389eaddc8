//! The contents of the generated modules in `pd` and `region`.

/// Declares a function for each of a handle's methods.
#[doc(hidden)]
#[macro_export]
macro_rules! __forward {
    ($handle:expr; $(fn $name:ident $(<$generic:ident>)? ($($argument:ident: $kind:ty),*) $(-> $result:ty)?;)*) => {$(
        #[inline]
        #[track_caller]
        pub fn $name $(<$generic: $crate::Plain>)? ($($argument: $kind),*) $(-> $result)? {
            $handle.$name($($argument),*)
        }
    )*};
}

#[doc(hidden)]
#[macro_export]
macro_rules! __stand_in {
    ($index:expr) => {
        use $crate::Message;

        $crate::__forward! {
            $crate::StandIn($index);
            fn notify(channel: u32);
            fn notified(channel: u32) -> bool;
            fn call(channel: u32, label: u64, words: &[u64]) -> Message;
            fn begin_call(channel: u32, label: u64, words: &[u64]);
            fn reply(channel: u32) -> Option<Message>;
            fn called(channel: u32) -> Option<Message>;
            fn answer(channel: u32, label: u64, words: &[u64]);
            fn on_call(channel: u32, handler: impl FnMut(&Message) -> Message + 'static);
            fn abandon(channel: u32);
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __domain {
    ($index:expr) => {
        $crate::__forward! {
            $crate::Domain($index);
            fn read<T>(symbol: &str) -> T;
            fn read_at<T>(symbol: &str, offset: usize) -> T;
            fn write<T>(symbol: &str, value: T);
            fn write_at<T>(symbol: &str, offset: usize, value: T);
            fn interrupt(id: u32);
            fn acknowledged(id: u32) -> bool;
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __region {
    ($index:expr) => {
        $crate::__forward! {
            $crate::Region($index);
            fn read<T>(offset: usize) -> T;
            fn write<T>(offset: usize, value: T);
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __uart {
    ($index:expr) => {
        extern crate alloc;

        $crate::__forward! {
            $crate::Uart($index);
            fn type_in(text: impl AsRef<[u8]>);
            fn printed() -> alloc::string::String;
        }
    };
}
