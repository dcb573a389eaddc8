//! Switching stacks.

use core::arch::naked_asm;
use core::cell::Cell;

/// A suspended flow of control: its stack pointer, its program counter, and then the registers that
/// a call preserves.
#[repr(C)]
pub struct Context([Cell<usize>; 22]);

// SAFETY: there is one processor, and an interrupt handler never touches a context.
unsafe impl Sync for Context {}

impl Context {
    pub const fn new() -> Self {
        Self([const { Cell::new(0) }; 22])
    }

    /// Makes it call `entry` on an empty stack.
    pub fn prepare(&self, stack_top: usize, entry: extern "C" fn() -> !) {
        // On x86-64 a function expects to find a return address.
        let pushed = if cfg!(target_arch = "x86_64") { 8 } else { 0 };
        self.0.iter().for_each(|register| register.set(0));
        self.0[0].set(stack_top - pushed);
        self.0[1].set(entry as usize);
    }
}

/// Suspends the caller in `from`, and goes on with `to`.
///
/// # Safety
///
/// As for [`resume`].
#[unsafe(naked)]
pub unsafe extern "C" fn switch(from: &Context, to: &Context) {
    #[cfg(target_arch = "x86_64")]
    naked_asm!(
        "pop rax",
        "mov [rdi], rsp",
        "mov [rdi + 8], rax",
        "mov [rdi + 16], rbx",
        "mov [rdi + 24], rbp",
        "mov [rdi + 32], r12",
        "mov [rdi + 40], r13",
        "mov [rdi + 48], r14",
        "mov [rdi + 56], r15",
        "mov rdi, rsi",
        "jmp {resume}",
        resume = sym resume,
    );
    #[cfg(target_arch = "aarch64")]
    naked_asm!(
        "mov x2, sp",
        "stp x2, x30, [x0]",
        "stp x19, x20, [x0, #16]",
        "stp x21, x22, [x0, #32]",
        "stp x23, x24, [x0, #48]",
        "stp x25, x26, [x0, #64]",
        "stp x27, x28, [x0, #80]",
        "str x29, [x0, #96]",
        "stp d8, d9, [x0, #112]",
        "stp d10, d11, [x0, #128]",
        "stp d12, d13, [x0, #144]",
        "stp d14, d15, [x0, #160]",
        "mov x0, x1",
        "b {resume}",
        resume = sym resume,
    );
}

/// Goes on with `to`. It does not use the caller's stack, which may be exhausted.
///
/// # Safety
///
/// `to` must be prepared or suspended, and not resumed since.
#[unsafe(naked)]
pub unsafe extern "C" fn resume(to: &Context) -> ! {
    #[cfg(target_arch = "x86_64")]
    naked_asm!(
        "mov rsp, [rdi]",
        "mov rbx, [rdi + 16]",
        "mov rbp, [rdi + 24]",
        "mov r12, [rdi + 32]",
        "mov r13, [rdi + 40]",
        "mov r14, [rdi + 48]",
        "mov r15, [rdi + 56]",
        "jmp [rdi + 8]",
    );
    #[cfg(target_arch = "aarch64")]
    naked_asm!(
        "ldp x2, x30, [x0]",
        "mov sp, x2",
        "ldp x19, x20, [x0, #16]",
        "ldp x21, x22, [x0, #32]",
        "ldp x23, x24, [x0, #48]",
        "ldp x25, x26, [x0, #64]",
        "ldp x27, x28, [x0, #80]",
        "ldr x29, [x0, #96]",
        "ldp d8, d9, [x0, #112]",
        "ldp d10, d11, [x0, #128]",
        "ldp d12, d13, [x0, #144]",
        "ldp d14, d15, [x0, #160]",
        "ret",
    );
}
