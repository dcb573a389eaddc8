//! A Linux process as the board: signals bring faults and ticks.

use core::ffi::{c_int, c_void};
use core::ptr;

use hyperstep_board::map;
use hyperstep_scheduler::{Cause, Site, TICK_MILLISECONDS};

use crate::turns::{self, Escape};
use crate::{fatal, image};

const SIGNALS: [c_int; 6] =
    [libc::SIGPROF, libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGTRAP, libc::SIGFPE];
const SIGNAL_STACK: usize = 256 * 1024;

pub fn write(mut bytes: &[u8]) {
    while !bytes.is_empty() {
        // SAFETY: the kernel only reads the slice.
        let written = unsafe { libc::write(1, bytes.as_ptr().cast(), bytes.len()) };
        match usize::try_from(written) {
            Ok(written) => bytes = &bytes[written..],
            Err(_) => exit(false),
        }
    }
}

/// Waits for a byte on standard input. Its end means that the driver has gone, so the process
/// exits.
pub fn read() -> u8 {
    let mut byte = 0u8;
    // SAFETY: the kernel writes at most that one byte.
    if unsafe { libc::read(0, (&raw mut byte).cast(), 1) } != 1 {
        exit(false);
    }
    byte
}

#[unsafe(no_mangle)]
extern "C" fn hyperstep_nanos() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a live value.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

pub fn exit(finished: bool) -> ! {
    // SAFETY: it takes no pointer.
    unsafe { libc::_exit(c_int::from(!finished)) }
}

/// Maps zeroed memory at `address`, or anywhere if that is 0.
fn map_zeroed(address: usize, len: usize) -> *mut c_void {
    let protection = libc::PROT_READ | libc::PROT_WRITE;
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: without `MAP_FIXED`, nothing that is mapped is replaced.
    let start = unsafe { libc::mmap(address as *mut c_void, len, protection, flags, -1, 0) };
    if start == libc::MAP_FAILED || (address != 0 && start.expose_provenance() != address) {
        fatal(format_args!("cannot map {len} bytes at {address:#x}"));
    }
    start
}

fn check(result: c_int, call: &str) {
    if result != 0 {
        fatal(format_args!("{call} failed"));
    }
}

/// Installs the signal handlers, and starts the tick. The tick counts processor time, so neither a
/// loaded machine nor a debugger causes an overrun.
fn catch_signals() {
    let stack =
        libc::stack_t { ss_sp: map_zeroed(0, SIGNAL_STACK), ss_flags: 0, ss_size: SIGNAL_STACK };
    let period =
        libc::timeval { tv_sec: 0, tv_usec: TICK_MILLISECONDS as libc::suseconds_t * 1000 };
    let timer = libc::itimerval { it_interval: period, it_value: period };
    // SAFETY: each pointer is to a live value of the right type, the stack is never unmapped, and
    // the handler has the signature that `SA_SIGINFO` calls for.
    unsafe {
        check(libc::sigaltstack(&stack, ptr::null_mut()), "sigaltstack");
        let mut action: libc::sigaction = core::mem::zeroed();
        action.sa_sigaction = on_signal as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESTART;
        check(libc::sigaddset(&mut action.sa_mask, libc::SIGPROF), "sigaddset");
        for signal in SIGNALS {
            check(libc::sigaction(signal, &action, ptr::null_mut()), "sigaction");
        }
        check(libc::setitimer(libc::ITIMER_PROF, &timer, ptr::null_mut()), "setitimer");
    }
}

extern "C" fn on_signal(signal: c_int, info: &libc::siginfo_t, context: &mut libc::ucontext_t) {
    let registers = &mut context.uc_mcontext;
    let mut site = site(registers);
    let escape = match signal {
        libc::SIGPROF => turns::on_tick(site),
        libc::SIGSEGV | libc::SIGBUS => {
            // SAFETY: these signals carry an address.
            site.address = unsafe { info.si_addr() }.addr() as u64;
            Some(turns::on_fault(Cause::Memory, site))
        }
        libc::SIGFPE => Some(turns::on_fault(Cause::Arithmetic, site)),
        _ => Some(turns::on_fault(Cause::Instruction, site)),
    };
    if let Some(escape) = escape {
        divert(registers, escape);
    }
}

#[cfg(target_arch = "x86_64")]
fn site(registers: &libc::mcontext_t) -> Site {
    unsafe extern "C" {
        // The linker puts these around the executable's own code.
        static __executable_start: u8;
        static etext: u8;
    }
    let [pc, sp] = [libc::REG_RIP, libc::REG_RSP].map(|it| registers.gregs[it as usize] as usize);
    // The top word of the stack is the return address after a jump to a bad address, or in the C
    // library's `memcpy`. In the executable's own functions, which have frames, it is not.
    let has_frame =
        ((&raw const __executable_start).addr()..(&raw const etext).addr()).contains(&pc);
    let is_mapped = image::areas().any(|area| area.contains(&sp) && area.contains(&(sp + 7)));
    Site {
        pc: pc as u64,
        caller: match is_mapped && !has_frame {
            // SAFETY: the word is mapped, and its owner is interrupted.
            true => unsafe { (sp as *const u64).read_unaligned() },
            false => 0,
        },
        frame: registers.gregs[libc::REG_RBP as usize] as u64,
        address: 0,
    }
}

#[cfg(target_arch = "x86_64")]
fn divert(registers: &mut libc::mcontext_t, escape: Escape) {
    /// A backward `memmove` may have been interrupted with this flag set.
    const DIRECTION: i64 = 1 << 10;
    registers.gregs[libc::REG_RIP as usize] = escape.pc as i64;
    registers.gregs[libc::REG_RDI as usize] = escape.argument as i64;
    registers.gregs[libc::REG_EFL as usize] &= !DIRECTION;
}

#[cfg(target_arch = "aarch64")]
fn site(registers: &libc::mcontext_t) -> Site {
    Site { pc: registers.pc, caller: registers.regs[30], frame: registers.regs[29], address: 0 }
}

#[cfg(target_arch = "aarch64")]
fn divert(registers: &mut libc::mcontext_t, escape: Escape) {
    registers.pc = escape.pc as u64;
    registers.regs[0] = escape.argument as u64;
}

#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    for area in image::areas() {
        map_zeroed(area.start, area.len());
    }
    for page in image::guard_pages() {
        // SAFETY: the linker script keeps this page empty.
        let result = unsafe { libc::mprotect(page as *mut c_void, map::PAGE, libc::PROT_NONE) };
        check(result, "mprotect");
    }
    catch_signals();
    turns::run()
}
