//! What the SDK says of the kernel that a system is to run on.

use std::ops::Range;

use hyperstep_image::Kernel;
use hyperstep_support::files::{self, FileContext};
use miette::{Result, bail};
use object::{Object, ObjectSymbol};

use crate::description::System;

/// The physical memory of its board.
pub fn ram(kernel: &Kernel) -> Result<Vec<Range<u64>>> {
    #[derive(serde::Deserialize)]
    struct Platform {
        memory: Vec<Range<u64>>,
    }
    let file = kernel.folder.join("platform_gen.json");
    Ok(serde_json::from_slice::<Platform>(&files::read(&file)?).about("read", &file)?.memory)
}

/// Fails if the system names an interrupt that the board lacks. Microkit's tool packs such a system,
/// and its boot fails. That of a test might not, since tests raise interrupts by other numbers.
pub fn check_interrupts(kernel: &Kernel, system: &System) -> Result<()> {
    let elements = system.domains.iter().flat_map(|it| it.element.all("irq").zip(&it.interrupts));
    let Some((element, highest)) = elements.max_by_key(|(_, it)| it.number) else { return Ok(()) };
    let file = kernel.folder.join("elf/sel4.elf");
    let bytes = files::read(&file)?;
    let elf = object::File::parse(&*bytes).about("read", &file)?;
    // It has a word for each interrupt.
    let Some(table) = elf.symbol_by_name("intStateIRQTable") else {
        bail!("{} has no table of interrupts", file.display());
    };
    let (count, board) = (table.size() / 8, kernel.board.name);
    if highest.number >= count {
        return Err(element
            .place
            .error(format_args!("the interrupts of {board} are below {count}")));
    }
    Ok(())
}
