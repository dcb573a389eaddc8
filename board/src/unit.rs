//! What a unit can ask of its platform, and what makes a crate a unit.

use core::cell::{RefCell, RefMut};
use core::panic::PanicInfo;

use crate::outbox::{Death, Outbox};
use crate::parameters::{self, Parameters};
use crate::{Unit, heap, map, meter, search};

/// The number and heap size of a unit. Its generated code defines one, as `hyperstep_self`.
#[repr(C)]
pub struct Identity {
    /// The unit, which decides its addresses in the memory map.
    pub unit: Unit,
    /// The size of its heap.
    pub heap_bytes: usize,
}

/// The only symbol that a unit exports, as `hyperstep_unit`. `sel4/unit.c` has the same layout.
#[repr(C)]
pub struct Entry {
    /// Runs the unit, at boot and after each restart.
    pub main: extern "C" fn() -> !,
    /// The end of its statics. The executor makes the next whole page a guard.
    pub statics_end: &'static [u8; 0],
}

unsafe extern "C" {
    safe static hyperstep_self: Identity;
    safe static hyperstep_parameters: [u8; parameters::CAPACITY];
    #[doc(hidden)]
    pub safe static hyperstep_statics_end: [u8; 0];
    safe static hyperstep_constructors_start: [extern "C" fn(); 0];
    safe static hyperstep_constructors_end: [extern "C" fn(); 0];
    safe fn hyperstep_yield();
    safe fn hyperstep_console_input() -> u8;
    fn hyperstep_console(bytes: *const u8, len: usize);
}

/// The running unit's identity.
#[inline]
pub fn identity() -> &'static Identity {
    &hyperstep_self
}

/// Hands the turn to the scheduler, and returns when the scheduler hands it back.
#[inline]
pub fn yield_now() {
    hyperstep_yield();
}

/// Writes to the console. Only the controller may.
pub fn write_console(bytes: &[u8]) {
    // SAFETY: the platform only reads the slice.
    unsafe { hyperstep_console(bytes.as_ptr(), bytes.len()) }
}

/// Waits for a byte from the console. Only the controller may.
pub fn read_console() -> u8 {
    hyperstep_console_input()
}

/// The parameters that the driver put into this image. Only the controller has them.
pub fn parameters() -> Parameters<'static> {
    Parameters::decode(&hyperstep_parameters)
}

/// Runs the unit's C constructors, as a domain's start-up code would.
pub fn run_constructors() {
    let mut next = hyperstep_constructors_start.as_ptr();
    while next.addr() < core::hint::black_box(hyperstep_constructors_end.as_ptr()).addr() {
        // SAFETY: the linker script puts only function pointers between the two symbols.
        unsafe {
            next.read_volatile()();
            next = next.wrapping_add(1);
        }
    }
}

/// Ends the unit with a fault, which the scheduler reports with this cause.
pub fn die(death: Death, words: core::fmt::Arguments<'_>) -> ! {
    meter::apart(0, || Outbox::of(identity().unit).record_death(death, words));
    // SAFETY: an undefined instruction touches no memory and does not return.
    unsafe {
        #[cfg(target_arch = "aarch64")]
        core::arch::asm!("udf #0", options(noreturn));
        #[cfg(target_arch = "x86_64")]
        core::arch::asm!("ud2", options(noreturn));
    }
}

static EXPECTED: Local<Option<&str>> = Local::new(None);

/// From now on, a panic with this text anywhere in its message is a [`Death::ExpectedPanic`].
pub fn expect_panic(text: Option<&'static str>) {
    *EXPECTED.borrow() = text;
}

#[doc(hidden)]
pub fn panicked(info: &PanicInfo<'_>) -> ! {
    let message = info.message();
    // A failed allocation reaches the panic handler from inside `alloc`, with nothing else to tell
    // it apart.
    let place = info.location();
    if place.is_some_and(|place| place.file().ends_with("alloc/src/alloc.rs")) {
        heap::exhausted(message);
    }
    // Take the text, so that a second panic, while this one is formatted, is not an expected one.
    let expected = EXPECTED.borrow().take();
    let death = match expected.is_some_and(|text| search::contains(&message, text)) {
        true => Death::ExpectedPanic,
        false => Death::Panic,
    };
    match place {
        Some(place) => die(death, format_args!("{}:{}: {message}", place.file(), place.line())),
        None => die(death, format_args!("an unknown line: {message}")),
    }
}

/// A unit's mutable static.
pub struct Local<T>(RefCell<T>);

// SAFETY: a unit has one thread of control, and nothing interrupts it to run its code.
unsafe impl<T> Sync for Local<T> {}

impl<T> Local<T> {
    /// Wraps a value.
    pub const fn new(value: T) -> Self {
        Self(RefCell::new(value))
    }

    /// Borrows the value, and panics if it is borrowed already.
    #[track_caller]
    pub fn borrow(&self) -> RefMut<'_, T> {
        self.0.borrow_mut()
    }
}

/// The value that the controller keeps across its restarts, made by `first` at boot.
///
/// It must not point into the controller's heap or mutable statics, which a restart renews.
///
/// # Panics
///
/// If called twice between restarts, or with another type than before.
pub fn ledger<T: 'static>(first: impl FnOnce() -> T) -> &'static mut T {
    use core::any::TypeId;

    #[repr(C)]
    struct Kept<T> {
        made: bool,
        of: TypeId,
        value: T,
    }
    static LENT: Local<bool> = Local::new(false);

    const { assert!(size_of::<Kept<T>>() <= map::LEDGER.end - map::LEDGER.start - map::COVERAGE_BYTES) };
    assert!(!core::mem::replace(&mut *LENT.borrow(), true));
    let kept: *mut Kept<T> = core::ptr::with_exposed_provenance_mut(map::LEDGER.start);
    // SAFETY: the area is zero at boot and large enough, `of` is read only once it was written, and
    // `LENT` makes the reference unique: a restart ends every earlier one.
    unsafe {
        if !(*kept).made {
            kept.write(Kept { made: true, of: TypeId::of::<T>(), value: first() });
        }
        assert!((*kept).of == TypeId::of::<T>());
        &mut (*kept).value
    }
}

/// Makes the crate a unit that runs `$main`, with a panic handler.
#[macro_export]
macro_rules! unit {
    ($main:expr) => {
        const _: () = {
            extern "C" fn main() -> ! {
                $main
            }

            #[unsafe(no_mangle)]
            static hyperstep_unit: $crate::unit::Entry =
                $crate::unit::Entry { main, statics_end: &$crate::unit::hyperstep_statics_end };

            #[panic_handler]
            fn panic(info: &::core::panic::PanicInfo<'_>) -> ! {
                $crate::unit::panicked(info)
            }

            // The host's prebuilt `core` and `alloc` name these, though nothing unwinds.
            #[unsafe(no_mangle)]
            extern "C" fn rust_eh_personality() {}
            #[unsafe(no_mangle)]
            extern "C" fn _Unwind_Resume() {}
        };
    };
}
