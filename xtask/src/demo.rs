//! `cargo xtask demo`: from a fresh checkout to the example's verdict under QEMU.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::{packages, sdk};

const HOW_TO_GET_AN_SDK: &str = "\
note: no Microkit SDK was found, so the demo runs on the `bare` target: aarch64 with no kernel.
      To run it on seL4, first:
          cargo run --release --bin hyperstep -- setup --download-sdk";

pub fn run(sh: &Shell) -> Result<()> {
    packages::ensure(sh, packages::ALL)?;
    cmd!(sh, "cargo build --release").run()?;

    // Cargo knows where the binary is, wherever the user keeps their target folder.
    let hyperstep = || cmd!(sh, "cargo run --quiet --release --bin hyperstep --");
    hyperstep().arg("setup").run()?;

    let target = if sdk::find().is_some() {
        "sel4"
    } else {
        eprintln!("{HOW_TO_GET_AN_SDK}");
        "bare"
    };
    hyperstep().args(["-C", "examples/infusion", "test", "--target", target]).run()?;
    Ok(())
}
