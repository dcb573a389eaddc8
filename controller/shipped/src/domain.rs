//! Looking into a real domain, and interrupting it.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::domains::{Action, Error, Span};
use crate::plain::{self, Plain};
use crate::session::{act, attempt};

/// What the domains have printed on the kernel's console since the test last asked. The first call
/// includes what they printed as they initialized. Carriage returns and colour codes are left out.
///
/// The release kernel has no console, so there this fails the test. `pd::CAN_PRINT` says whether it
/// can be used.
///
/// ```
/// # use hyperstep_controller::sys_assert;
/// # mod pd { pub use hyperstep_shipped::printed; pub const CAN_PRINT: bool = true; }
/// fn the_server_says_that_it_is_ready() {
///     if pd::CAN_PRINT {
///         sys_assert!(pd::printed().contains("server: ready\n"));
///     }
/// }
/// ```
#[track_caller]
pub fn printed() -> String {
    attempt(|system, ledger| system.take_printed(ledger)).unwrap_or_default()
}

/// A domain that runs its own ELF.
///
/// A symbol is the name of a static variable. One in Rust goes by its path, or by as much of the
/// path's end as tells it from the others.
#[derive(Clone, Copy)]
pub struct Domain(#[doc(hidden)] pub usize);

impl Domain {
    /// Reads a variable, which must have the size of `T`.
    ///
    /// ```
    /// # use hyperstep_controller::sys_assert_eq;
    /// # mod pd { pub mod server { hyperstep_shipped::__domain!(0); } }
    /// fn a_variable_keeps_its_value() {
    ///     pd::server::write("count", 7u32);
    ///     sys_assert_eq!(pd::server::read::<u32>("count"), 7);
    /// }
    /// ```
    #[track_caller]
    pub fn read<T: Plain>(self, symbol: &str) -> T {
        self.read_span(symbol, None)
    }

    /// Reads the part of a variable that starts at this many bytes.
    #[track_caller]
    pub fn read_at<T: Plain>(self, symbol: &str, offset: usize) -> T {
        self.read_span(symbol, Some(offset))
    }

    #[track_caller]
    fn read_span<T: Plain>(self, symbol: &str, offset: Option<usize>) -> T {
        let (span, mut bytes) = plain::blank::<T>(offset);
        self.read_bytes(symbol, span, &mut bytes);
        T::from_bytes(&bytes)
    }

    #[track_caller]
    pub(crate) fn read_bytes(self, symbol: &str, span: Span, bytes: &mut [u8]) {
        attempt(|system, _| system.read_symbol(&system.plan.domains[self.0], symbol, span, bytes));
    }

    /// Sets a variable, which must have the size of `T`.
    #[track_caller]
    pub fn write<T: Plain>(self, symbol: &str, value: T) {
        self.write_span(symbol, None, &value);
    }

    /// Sets the part of a variable that starts at this many bytes.
    #[track_caller]
    pub fn write_at<T: Plain>(self, symbol: &str, offset: usize, value: T) {
        self.write_span(symbol, Some(offset), &value);
    }

    #[track_caller]
    fn write_span<T: Plain>(self, name: &str, offset: Option<usize>, value: &T) {
        let (span, mut bytes) = plain::blank::<T>(offset);
        value.to_bytes(&mut bytes);
        self.write_bytes(name, span, bytes);
    }

    #[track_caller]
    pub(crate) fn write_bytes(self, name: &str, span: Span, bytes: Vec<u8>) {
        act(|plan| {
            let domain = &plan.domains[self.0];
            match domain.locate(name, span)? {
                (symbol, offset) if symbol.is_writable => {
                    Ok(Action::WriteSymbol(domain, symbol, offset, bytes))
                }
                _ => Err(Error::Misuse(format!("`{name}` of {} is read-only", domain.name))),
            }
        });
    }

    /// Raises the domain's `<irq>` with this `id`. If the last one has not been acknowledged, this
    /// one waits until it is.
    #[track_caller]
    pub fn interrupt(self, id: u32) {
        act(|plan| {
            let domain = &plan.domains[self.0];
            Ok(Action::Interrupt(domain, domain.interrupt(id)?))
        });
    }

    /// Whether the domain has acknowledged the last interrupt that it took with this `id`. Only
    /// QEMU's `virt` board shows that, and elsewhere this fails the test.
    ///
    /// ```
    /// # use hyperstep_controller::sys_assert;
    /// # mod pd { pub mod driver { hyperstep_shipped::__domain!(0); } }
    /// fn the_driver_is_ready_for_the_next() {
    ///     pd::driver::interrupt(0);
    ///     sys_assert!(pd::driver::acknowledged(0));
    /// }
    /// ```
    #[track_caller]
    pub fn acknowledged(self, id: u32) -> bool {
        attempt(|system, _| system.is_acknowledged(&system.plan.domains[self.0], id))
            .unwrap_or(false)
    }
}
