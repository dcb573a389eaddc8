//! `hyperstep boards`.

use std::io::Write;
use std::path::Path;

use hyperstep_board::boards::BOARDS;
use hyperstep_project::{Choice, ProjectDir};
use hyperstep_support::Context;
use hyperstep_support::cache::Cache;
use hyperstep_support::sdk::Sdk;
use miette::Result;
use tabwriter::TabWriter;

pub fn run(sdk: Option<&Path>, cx: &Context) -> Result<()> {
    let sdk = Sdk::find(sdk, &Cache::open()?)?;
    let dir = ProjectDir::find(&Choice::default(), &cx.inputs)?;
    let lab = dir.lab()?;
    let mut table = TabWriter::new(Vec::new());
    _ = writeln!(table, "Board\tUART\tLoad address\tU-Boot's prompt\tTried\tIn your SDK");
    for board in &BOARDS {
        let tried = if board.qemu.is_empty() { "never booted" } else { "booted under QEMU" };
        let has =
            |config: &&str| sdk.as_ref().is_some_and(|sdk| sdk.board(board.name, config).is_ok());
        let configs = Vec::from_iter(["debug", "release"].into_iter().filter(has)).join(", ");
        let (name, uart, address) = (board.name, board.uart.family, board.load_address);
        let configs = if configs.is_empty() { "no" } else { &configs };
        _ = writeln!(
            table,
            "{name}\t{uart}\t{address:#x}\t{}\t{tried}\t{configs}",
            board.firmware.prompt
        );
    }
    if !lab.is_empty() {
        _ = writeln!(table, "\nYour lab's board\tKind\tConsole\tLoaded by");
    }
    for board in &lab {
        let (name, kind) = (&board.name, board.kind.name);
        _ = writeln!(table, "{name}\t{kind}\t{}\t{}", board.port, board.load_method());
    }
    let table = table.into_inner().expect("a vector takes every write");
    cx.printer.result(String::from_utf8_lossy(&table));
    cx.printer.result("No physical board has been tried.");
    Ok(())
}
