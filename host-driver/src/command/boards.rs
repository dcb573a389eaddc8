//! `hyperstep boards`.

use std::io::Write;
use std::path::Path;

use hyperstep_board::boards::BOARDS;
use miette::Result;
use tabwriter::TabWriter;

use crate::cache::Cache;
use crate::cli::ProjectArgs;
use crate::project::Site;
use crate::sdk::Sdk;
use crate::{lab, output};

pub fn run(sdk: Option<&Path>) -> Result<()> {
    let sdk = Sdk::find(sdk, &Cache::open()?)?;
    let site = Site::find(&ProjectArgs { model: Vec::new(), system: None, tree: None })?;
    let benches = lab::benches(&site)?;
    let mut table = TabWriter::new(Vec::new());
    _ = writeln!(table, "Board\tUART\tLoad address\tTried\tIn your SDK");
    for board in &BOARDS {
        let tried = if board.qemu.is_empty() { "only built" } else { "booted under QEMU" };
        let has =
            |config: &&str| sdk.as_ref().is_some_and(|sdk| sdk.board(board.name, config).is_ok());
        let configs = Vec::from_iter(["debug", "release"].into_iter().filter(has)).join(", ");
        let (name, uart, address) = (board.name, board.uart.family, board.load_address);
        let configs = if configs.is_empty() { "no" } else { &configs };
        _ = writeln!(table, "{name}\t{uart}\t{address:#x}\t{tried}\t{configs}");
    }
    if !benches.is_empty() {
        _ = writeln!(table, "\nYour lab's board\tKind\tConsole\tLoaded by");
    }
    for bench in &benches {
        let (name, kind) = (&bench.name, bench.kind.name);
        _ = writeln!(table, "{name}\t{kind}\t{}\t{}", bench.port, bench.way());
    }
    let table = table.into_inner().expect("a vector takes every write");
    output::result(String::from_utf8_lossy(&table));
    output::result("No physical board has been tried.");
    Ok(())
}
