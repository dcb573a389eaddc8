//! QEMU's `virt` machine, as Microkit's `qemu_virt_aarch64` expects it.

use std::path::Path;
use std::process::Command;

use miette::Result;

use crate::tool::QEMU;

pub fn command(image: &Path) -> Result<Command> {
    // QEMU reads a doubled comma as a comma.
    let image = image.to_string_lossy().replace(',', ",,");
    let mut qemu = QEMU.command()?;
    qemu.args(["-machine", "virt,virtualization=on", "-cpu", "cortex-a53", "-m", "2G"])
        .args(["-nodefaults", "-display", "none", "-serial", "stdio", "-no-reboot"])
        .args(["-device", &format!("loader,file={image},addr=0x70000000,cpu-num=0,force-raw=on")]);
    Ok(qemu)
}
