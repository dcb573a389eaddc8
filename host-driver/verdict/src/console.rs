//! What the firmware, loader, kernel, initialiser and monitor print when they boot or fault.
//!
//! They print a character at a time and do not wait for a line to end, so their words are looked
//! for anywhere in a line.

use std::fmt;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

/// The most bytes kept of the line that shows a fault or a boot.
pub(crate) const EXCERPT: usize = 256;

/// A step of booting that prints a banner, in the order of one boot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// U-Boot, or what runs before it.
    Firmware,
    /// Any line of Microkit's loader but its banner. Some come before that.
    Loading,
    /// Microkit's loader.
    Loader,
    /// seL4 starts.
    Kernel,
    /// seL4 hands over to the initial task.
    UserSpace,
    /// The CapDL initialiser.
    Initialiser,
    /// Microkit's monitor.
    Monitor,
    /// The executor of the `bare` and `host` targets.
    Executor,
}

/// Who reported a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// U-Boot or Trusted Firmware.
    Firmware,
    /// Microkit's loader.
    Loader,
    /// seL4.
    Kernel,
    /// The CapDL initialiser.
    Initialiser,
    /// Microkit's monitor.
    Monitor,
    /// A protection domain whose output is not captured.
    Domain,
    /// Hyperstep's own scheduler or executor.
    Runtime,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Firmware => "the firmware",
            Self::Loader => "the loader",
            Self::Kernel => "the kernel",
            Self::Initialiser => "the initialiser",
            Self::Monitor => "the monitor",
            Self::Domain => "a protection domain",
            Self::Runtime => "the test runtime",
        })
    }
}

/// A fault that nothing on the target contained.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// Who reported it.
    pub origin: Origin,
    /// The line, or the part of a long line that shows the fault.
    pub text: String,
}

impl Fault {
    /// Whether this line names the domain that faulted. Only one line of the monitor's long report
    /// does.
    pub(crate) fn names_domain(&self) -> bool {
        self.text.contains("faulting PD: ")
    }

    /// Whether a domain printed it or made the kernel print it, and the system goes on. Among shipped
    /// domains, that is a matter for the running test and not for the whole boot.
    pub fn is_domains_own(&self) -> bool {
        self.origin == Origin::Domain || self.text.contains(KERNEL_COMPLAINT)
    }

    /// Whether it says that the kernel or libmicrokit refused a domain's call, which was then lost.
    pub fn is_refusal(&self) -> bool {
        // A parent that does not reply to its child's fault causes this complaint, and may.
        let is_kernels =
            self.text.contains(KERNEL_COMPLAINT) && !self.text.contains("has unexecuted reply");
        is_kernels || self.text.contains(INVALID_CHANNEL)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Sign {
    Boot(Stage),
    Fault(Origin),
}

const SIGNS: &[(Sign, &[&str])] = &[
    (
        Sign::Boot(Stage::Firmware),
        &[
            "U-Boot 20",
            "U-Boot SPL 20",
            "U-Boot SPL board init",
            "U-Boot TPL 20",
            "Hit any key to stop autoboot",
            "DRAM:  ",
            "Reset cause: ",
            "Loading Environment from ",
            RESETTING,
            // Trusted Firmware's stages are BL1, BL2 and BL31.
            "NOTICE:  BL",
            "INFO:    BL",
            "ERROR:   BL",
            "NOTICE:  Booting Trusted Firmware",
            "NOTICE:  CPU: STM32",
            "NOTICE:  ATF running on",
            "First Stage Boot Loader",
            "PMU Firmware 20",
            "UEFI firmware (version",
            "OpenSBI v",
            "Raspberry Pi Bootcode",
            // The boot ROMs of Amlogic's chips, and Rockchip's memory set-up.
            ":BL1:",
            "G12B:BL:",
            "SM1:BL:",
            "DDR Version ",
        ],
    ),
    (
        Sign::Boot(Stage::Loading),
        &["LDR|INFO", "## Starting application at", "Starting kernel ...", "ELF-loader started"],
    ),
    (Sign::Boot(Stage::Loader), &["loader for seL4 starting"]),
    (Sign::Boot(Stage::Kernel), &["Bootstrapping kernel"]),
    (Sign::Boot(Stage::UserSpace), &["Booting all finished"]),
    (Sign::Boot(Stage::Initialiser), &["Starting CapDL initializer"]),
    (Sign::Boot(Stage::Monitor), &["Microkit Monitor started"]),
    (Sign::Boot(Stage::Executor), &["HYPERSTEP|BOOT"]),
    (
        Sign::Fault(Origin::Firmware),
        &[
            // U-Boot names the exception in quotes, as in `"Synchronous Abort" handler, esr 0x..`.
            "Synchronous Abort",
            "\" handler, esr 0x",
            "Resetting CPU ...",
            "### ERROR ### Please RESET the board",
            "## Application terminated, rc",
            "BACKTRACE: START",
            "PANIC at PC",
            "PANIC in EL3",
            "Unhandled Exception in EL3",
            "Unhandled Exception from ",
            "Unhandled Interrupt Exception in EL3",
            "Unhandled External Abort received",
            "Synchronous Exception at 0x",
            // U-Boot and OpenSBI on RISC-V.
            "Unhandled exception: ",
            "sbi_trap_error",
        ],
    ),
    (Sign::Fault(Origin::Loader), &["LDR|ERROR"]),
    (
        Sign::Fault(Origin::Kernel),
        &[
            "seL4 called fail at",
            "seL4 failed assertion",
            "KERNEL DATA ABORT",
            "KERNEL PREFETCH ABORT",
            "KERNEL INVALID VECTOR ENTRY",
            "Caught cap fault",
            "Caught vm fault",
            "Caught unknown syscall",
            "Caught user exception",
            "while trying to handle:",
            "Debug halt syscall",
            "halting...",
            "Kernel entry via",
            KERNEL_COMPLAINT,
        ],
    ),
    (Sign::Fault(Origin::Initialiser), &["ERROR [sel4_capdl_initializer"]),
    (Sign::Fault(Origin::Monitor), &["MON|ERROR"]),
    (
        Sign::Fault(Origin::Domain),
        &[
            "panicked at ",
            "|assert failed: ",
            INVALID_CHANNEL,
            " is missing the 'fault' entry point",
            " is missing the 'protected' entry point",
        ],
    ),
    (Sign::Fault(Origin::Runtime), &["HYPERSTEP|FATAL"]),
];

/// U-Boot's message on a reset. It counts only as a whole line, since any domain might print these
/// words within one.
const RESETTING: &str = "resetting ...";
/// Libmicrokit's message for a channel that a domain lacks.
const INVALID_CHANNEL: &str = ": invalid channel given '";
/// Opens a debug kernel's message about a system call that it refused.
const KERNEL_COMPLAINT: &str = "<<seL4(CPU";
/// Real interrupt controllers cause this complaint in a healthy system.
const HARMLESS_COMPLAINT: &str = "]: Spurious interrupt!>>";

static SEARCHER: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::new(markers().map(|(_, marker)| marker)).expect("a few short patterns fit")
});

fn markers() -> impl Iterator<Item = (Sign, &'static str)> {
    SIGNS.iter().flat_map(|&(sign, markers)| markers.iter().map(move |&marker| (sign, marker)))
}

/// Finds the first fault in `line`, or else its boot banner, with the text that shows it.
pub(crate) fn search(line: &str) -> Option<(Sign, &str)> {
    let mut banner = None;
    for found in SEARCHER.find_iter(line) {
        let (sign, marker) = markers()
            .nth(found.pattern().as_usize())
            .expect("the searcher was built from these markers");
        let onward = &line[found.start()..line.floor_char_boundary(found.start() + EXCERPT)];
        let excerpt = if line.len() <= EXCERPT { line } else { onward };
        match sign {
            Sign::Fault(_) if marker == KERNEL_COMPLAINT && is_harmless(onward) => {}
            Sign::Fault(_) => return Some((sign, excerpt)),
            Sign::Boot(_) if marker == RESETTING && line.trim() != marker => {}
            // The loader's banner has the same prefix as its other lines, so a later match may
            // replace `Loading`.
            Sign::Boot(_) if matches!(banner, None | Some((Sign::Boot(Stage::Loading), _))) => {
                banner = Some((sign, excerpt));
            }
            Sign::Boot(_) => {}
        }
    }
    banner
}

fn is_harmless(complaint: &str) -> bool {
    let first = complaint.split_inclusive(">>").next();
    first.is_some_and(|first| first.ends_with(HARMLESS_COMPLAINT))
}
