//! Microkit systems that only pass a notification along a chain of domains and back.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use hyperstep_board::boards::VIRT;
use xshell::cmd;

use super::{Bench, timing};

/// The roles of `baseline.c`, from one end of a chain to the other.
pub const EMPTY: &[&str] = &["first"];
pub const TWO_SWITCHES: &[&str] = &["first", "last"];
/// Controller, scheduler and thread.
pub const FOUR_SWITCHES: &[&str] = &["first", "hop", "last"];
/// HAMR's message pattern: a scheduler that calls a timer each way, and a `_MON` before the thread.
pub const REPLICA: &[&str] = &["first", "timed", "hop", "last"];

pub struct Baseline {
    image: PathBuf,
    rounds: u32,
}

fn sdk() -> Result<PathBuf> {
    crate::sdk::find()
        .filter(|it| it.is_dir())
        .context("the benchmarks need a Microkit SDK: see `hyperstep setup`")
}

fn description(chain: &[&str]) -> String {
    let mut text = "<system>\n".to_owned();
    let timed = chain.iter().position(|&role| role == "timed");
    for (index, role) in chain.iter().chain(timed.map(|_| &"timer")).enumerate() {
        let priority = if index < chain.len() { 100 } else { 200 };
        _ = writeln!(
            text,
            r#"<protection_domain name="d{index}" priority="{priority}" budget="1000000" period="1000000"><program_image path="{role}.elf"/></protection_domain>"#
        );
    }
    let hops = (1..chain.len()).map(|to| (to - 1, r#"id="1""#, to));
    for (from, end, to) in hops.chain(timed.map(|from| (from, r#"id="2" pp="true""#, chain.len())))
    {
        _ = writeln!(
            text,
            r#"<channel><end pd="d{from}" {end}/><end pd="d{to}" id="0"/></channel>"#
        );
    }
    text + "</system>\n"
}

impl Bench<'_> {
    /// Builds a chain that makes so many round trips, on the kernel that Hyperstep uses by default.
    pub(super) fn baseline(&self, chain: &[&str], rounds: u32) -> Result<Baseline> {
        let (sh, sdk, board) = (self.sh, sdk()?, VIRT.name);
        let (folder, kernel) = (
            sh.create_dir(self.scratch.join(format!("baseline-{}-{rounds}", chain.len())))?,
            sdk.join("board").join(board).join("debug"),
        );
        for role in BTreeSet::from_iter(chain.iter().chain(&["timer"])) {
            let (macros, elf) = (
                [format!("-DROLE_{role}"), format!("-DROUNDS={rounds}")],
                folder.join(format!("{role}.elf")),
            );
            cmd!(
                sh,
                "aarch64-linux-gnu-gcc -O2 -Wall -Werror -ffreestanding -nostdlib -static -mstrict-align {macros...}
                 -I{kernel}/include xtask/bench/baseline.c -T{kernel}/lib/microkit.ld {kernel}/lib/libmicrokit.a
                 -Wl,--build-id=none,-z,noexecstack -o {elf}"
            )
            .quiet()
            .run()?;
        }
        sh.write_file(folder.join("chain.system"), description(chain))?;
        let _inside = sh.push_dir(&folder);
        cmd!(sh, "{sdk}/bin/microkit chain.system --board {board} --config debug -o loader.img")
            .quiet()
            .ignore_stdout()
            .run()?;
        Ok(Baseline { image: folder.join("loader.img"), rounds })
    }
}

impl Baseline {
    /// With the arguments that Hyperstep gives QEMU.
    pub fn boot(&self) -> Result<timing::Timing> {
        let (image, address) = (self.image.display(), VIRT.load_address);
        let mut qemu = Command::new("qemu-system-aarch64");
        qemu.args(VIRT.qemu).args([
            "-nodefaults",
            "-display",
            "none",
            "-serial",
            "stdio",
            "-no-reboot",
        ]);
        timing::until_done(qemu.args([
            "-device",
            &format!("loader,file={image},addr={address:#x},cpu-num=0,force-raw=on"),
        ]))
    }

    pub fn trips_a_second(&self) -> Result<f64> {
        Ok(f64::from(self.rounds) / self.boot()?.testing)
    }
}
