//! Programs that come from the system's package manager.

use anyhow::{Context, Result, ensure};
use xshell::{Cmd, Shell, cmd};

/// Something that must be installed, however it got there.
pub struct Requirement {
    name: &'static str,
    /// A program and its arguments, which succeed only if the requirement is met.
    probe: (&'static str, &'static [&'static str]),
    /// What Debian and Ubuntu call it.
    packages: &'static [&'static str],
}

const QEMU: Requirement = Requirement {
    name: "QEMU (qemu-system-aarch64)",
    probe: ("qemu-system-aarch64", &["--version"]),
    // The `virt` machine does not start without the boot ROM of its default network card.
    packages: &["qemu-system-arm", "ipxe-qemu"],
};

const GCC: Requirement = Requirement {
    name: "the aarch64 C compiler (aarch64-linux-gnu-gcc)",
    probe: ("aarch64-linux-gnu-gcc", &["--version"]),
    packages: &["gcc-aarch64-linux-gnu", "libc6-dev-arm64-cross"],
};

const BINUTILS: Requirement = Requirement {
    name: "the aarch64 binutils (aarch64-linux-gnu-ld)",
    probe: ("aarch64-linux-gnu-ld", &["--version"]),
    packages: &["binutils-aarch64-linux-gnu"],
};

pub const PYTHON: Requirement = Requirement {
    name: "Python 3 with venv (python3)",
    // Debian's Python always has `venv`, but it is of no use without `ensurepip`.
    probe: ("python3", &["-c", "import ensurepip, venv"]),
    packages: &["python3", "python3-venv"],
};

/// The tests build Microkit systems with it.
pub const MAKE: Requirement =
    Requirement { name: "make", probe: ("make", &["--version"]), packages: &["make"] };

/// The tests validate JUnit reports with it.
pub const XMLLINT: Requirement = Requirement {
    name: "xmllint",
    probe: ("xmllint", &["--version"]),
    packages: &["libxml2-utils"],
};

/// The tests read LCOV tracefiles with it.
pub const GENHTML: Requirement =
    Requirement { name: "genhtml", probe: ("genhtml", &["--version"]), packages: &["lcov"] };

/// The tests read the HTML report with it.
pub const CHROMIUM: Requirement = Requirement {
    name: "Chromium (chromium)",
    probe: ("chromium", &["--version"]),
    packages: &["chromium"],
};

/// Only the tests need it.
pub const U_BOOT: Requirement = Requirement {
    name: "U-Boot for QEMU (/usr/lib/u-boot/qemu_arm64/u-boot.bin)",
    probe: ("test", &["-f", "/usr/lib/u-boot/qemu_arm64/u-boot.bin"]),
    packages: &["u-boot-qemu"],
};

/// What it takes to build an image and boot it.
pub const ALL: &[Requirement] = &[QEMU, GCC, BINUTILS, PYTHON];

/// Installs those of `requirements` that are not met. If all are, it needs no privileges.
pub fn ensure(sh: &Shell, requirements: &[Requirement]) -> Result<()> {
    let missing: Vec<_> = requirements.iter().filter(|it| !it.is_met(sh)).collect();
    if missing.is_empty() {
        return Ok(());
    }

    install(sh, &missing).with_context(|| {
        let names: Vec<_> = missing.iter().map(|it| it.name).collect();
        format!("install these, then try again:\n  {}", names.join("\n  "))
    })
}

/// Whether `command` starts and succeeds. Its output is dropped.
pub fn succeeds(command: Cmd<'_>) -> bool {
    command.quiet().ignore_stdout().ignore_stderr().run().is_ok()
}

impl Requirement {
    fn is_met(&self, sh: &Shell) -> bool {
        let (program, arguments) = self.probe;
        succeeds(sh.cmd(program).args(arguments))
    }
}

fn install(sh: &Shell, missing: &[&Requirement]) -> Result<()> {
    ensure!(
        succeeds(cmd!(sh, "apt-get --version")),
        "they can be installed for you only where there is apt-get"
    );
    let is_root = cmd!(sh, "id -u").read()? == "0";
    let apt_get = || {
        let env = if is_root { cmd!(sh, "env") } else { cmd!(sh, "sudo env") };
        // Set through `env`, because sudo drops the caller's variables.
        env.args(["DEBIAN_FRONTEND=noninteractive", "apt-get"])
    };

    apt_get().arg("update").run()?;
    apt_get()
        .args(["install", "--yes", "--no-install-recommends"])
        .args(missing.iter().flat_map(|it| it.packages))
        .run()?;

    for requirement in missing {
        ensure!(
            requirement.is_met(sh),
            "apt-get succeeded, but {} still does not run; is another one earlier on PATH?",
            requirement.name
        );
    }
    Ok(())
}
