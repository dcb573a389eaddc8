//! How long the Isolette's proof takes, from the command's start to its end.

use std::path::Path;

use anyhow::{Result, ensure};

use super::Bench;
use super::table::{Goal, Table};
use super::timing::passing;

const VERDICT: &str = "OK: 1862 of 1862 conditions proved";

impl Bench<'_> {
    pub(super) fn prove(&self, table: &mut Table, model: &Path) -> Result<()> {
        if !model.is_dir() {
            eprintln!(
                "SKIPPED the proof: there is no {}. Name a folder with --isolette",
                model.display()
            );
            return Ok(());
        }
        let [seconds] = self.sample(|| {
            let timing = passing(&mut self.hyperstep(model, &["prove"]))?;
            ensure!(
                timing.last_line.starts_with(VERDICT),
                "that is not the Isolette: {}",
                timing.last_line
            );
            Ok([timing.seconds])
        })?;
        table.row("Seconds to prove the Isolette's 1,862 conditions", &seconds, Goal::AtMost(10.0));
        Ok(())
    }
}
