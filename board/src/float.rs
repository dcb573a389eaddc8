//! The processor's floating-point mode: how it rounds, what it flushes to zero, and its sticky flags.

use core::arch::asm;

/// The contents of the floating-point control and status registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode(pub(crate) u64);

impl Mode {
    /// Makes it the running unit's mode.
    #[inline]
    pub fn set(self) {
        // A write costs far more than a read, and few threads ever change their mode.
        if self != Self::current() {
            self.write();
        }
    }
}

/// `FPCR` is the low half, and `FPSR` the high one.
#[cfg(target_arch = "aarch64")]
impl Mode {
    /// What a unit starts with.
    pub const DEFAULT: Self = Self(0);

    /// The running unit's mode.
    #[inline]
    pub fn current() -> Self {
        let (control, status): (u64, u64);
        // SAFETY: reading them has no effect.
        unsafe {
            asm!("mrs {}, fpcr", "mrs {}, fpsr", out(reg) control, out(reg) status, options(nostack));
        }
        Self(control | status << 32)
    }

    fn write(self) {
        let (control, status) = (u64::from(self.0 as u32), self.0 >> 32);
        // SAFETY: the value is the default, or was read from these registers.
        unsafe {
            asm!("msr fpcr, {}", "msr fpsr, {}", in(reg) control, in(reg) status, options(nostack));
        }
    }
}

/// `MXCSR` is the low half, and the x87's control word follows it.
#[cfg(target_arch = "x86_64")]
impl Mode {
    /// What a unit starts with.
    pub const DEFAULT: Self = Self(0x037f_0000_1f80);

    /// The running unit's mode.
    #[inline]
    pub fn current() -> Self {
        let (mut sse, mut x87) = (0u32, 0u16);
        // SAFETY: each instruction writes only its variable.
        unsafe {
            asm!("stmxcsr [{}]", "fnstcw [{}]", in(reg) &mut sse, in(reg) &mut x87, options(nostack));
        }
        Self(u64::from(sse) | u64::from(x87) << 32)
    }

    fn write(self) {
        let (sse, x87) = (self.0 as u32, (self.0 >> 32) as u16);
        // SAFETY: the value is the default, or was read from these registers. The x87's flags are
        // cleared first, so that another unit's cannot raise an exception in this one.
        unsafe {
            asm!("ldmxcsr [{}]", "fnclex", "fldcw [{}]", in(reg) &sse, in(reg) &x87, options(nostack));
        }
    }
}
