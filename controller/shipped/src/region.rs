//! Shared memory, and emulated UARTs.

use alloc::string::String;
use alloc::vec::Vec;

use crate::domains::{Action, Span};
use crate::plain::{self, Plain};
use crate::session::{act, attempt};

/// A memory region that is RAM. Offsets are in bytes, and need no alignment.
#[derive(Clone, Copy)]
pub struct Region(#[doc(hidden)] pub usize);

impl Region {
    /// Reads a value.
    ///
    /// ```
    /// # use hyperstep_controller::sys_assert_eq;
    /// # mod region { pub mod buffer { hyperstep_shipped::__region!(0); } }
    /// fn the_low_byte_comes_first() {
    ///     region::buffer::write(8, 0x0102u16);
    ///     sys_assert_eq!(region::buffer::read::<[u8; 2]>(8), [2, 1]);
    /// }
    /// ```
    #[track_caller]
    pub fn read<T: Plain>(self, offset: usize) -> T {
        let (span, mut bytes) = plain::blank::<T>(Some(offset));
        self.read_bytes(span, &mut bytes);
        T::from_bytes(&bytes)
    }

    #[track_caller]
    pub(crate) fn read_bytes(self, span: Span, bytes: &mut [u8]) {
        attempt(|system, _| system.plan.regions[self.0].read(span, bytes));
    }

    /// Writes a value. It wakes no domain.
    #[track_caller]
    pub fn write<T: Plain>(self, offset: usize, value: T) {
        let (span, mut bytes) = plain::blank::<T>(Some(offset));
        value.to_bytes(&mut bytes);
        self.write_bytes(span, bytes);
    }

    #[track_caller]
    pub(crate) fn write_bytes(self, span: Span, bytes: Vec<u8>) {
        act(|plan| {
            let region = &plan.regions[self.0];
            Ok(Action::WriteRegion(region, region.locate(span)?, bytes))
        });
    }
}

/// A memory region that is an emulated PL011.
#[derive(Clone, Copy)]
pub struct Uart(#[doc(hidden)] pub usize);

impl Uart {
    /// Types text or bytes. The system becomes idle after each byte.
    ///
    /// ```
    /// # use hyperstep_controller::sys_assert;
    /// # mod region { pub mod uart { hyperstep_shipped::__uart!(0); } }
    /// fn input_is_echoed() {
    ///     region::uart::type_in("hello");
    ///     sys_assert!(region::uart::printed().ends_with("hello"));
    /// }
    /// ```
    #[track_caller]
    pub fn type_in(self, text: impl AsRef<[u8]>) {
        for &byte in text.as_ref() {
            if !act(|plan| Ok(Action::Type(&plan.uarts[self.0], byte))) {
                return;
            }
        }
    }

    /// What the driver has sent since the test last asked. The first call includes what it sent as
    /// the system initialized. Bytes that are not UTF-8 become U+FFFD.
    #[track_caller]
    pub fn printed(self) -> String {
        attempt(|system, _| system.take_sent(&system.plan.uarts[self.0])).unwrap_or_default()
    }
}
