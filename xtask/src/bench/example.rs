//! The figures that are measured on the example.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::Bench;
use super::baseline::{EMPTY, FOUR_SWITCHES, REPLICA, TWO_SWITCHES};
use super::table::{Goal, Table};
use super::timing::{Timing, passing};

const TREE: &str = "hamr/microkit_mcs/crates";

impl Bench<'_> {
    /// A copy of the example, with nothing built.
    fn example(&self, name: &str) -> Result<PathBuf> {
        let (sh, copy) = (self.sh, self.scratch.join(name));
        crate::example::copy(sh, &copy)?;
        // Within the project, it would be a file of tests that a plain run leaves out.
        sh.copy_file("xtask/bench/tests.rs", self.scratch.join("bench.rs"))?;
        Ok(copy)
    }

    fn timed(&self, project: &Path, target: &str, args: &[&str]) -> Result<Timing> {
        let tests = self.scratch.join("bench.rs");
        passing(
            self.hyperstep(project, &["test", "--target", target])
                .arg("--tests")
                .arg(tests)
                .args(args),
        )
    }

    pub(super) fn dispatch(&self, table: &mut Table) -> Result<()> {
        let project = self.example("example")?;
        let [two, four, replica] =
            [(TWO_SWITCHES, 30_000), (FOUR_SWITCHES, 15_000), (REPLICA, 6_000)]
                .map(|it| self.baseline(it.0, it.1));
        let (two, four, replica) = (two?, four?, replica?);
        let rate =
            |target, test| self.timed(&project, target, &["--exact", test])?.dispatches_a_second();
        let [two, sel4, four, cases, replica, host] = self.sample(|| {
            Ok([
                two.trips_a_second()?,
                rate("sel4", "bench::dispatches")?,
                four.trips_a_second()?,
                rate("sel4", "bench::cases")?,
                replica.trips_a_second()?,
                rate("host", "bench::dispatches_on_host")?,
            ])
        })?;
        table.row("Two-switch round trips a second", &two, Goal::None);
        table.row("Round trips a second of the four-switch floor", &four, Goal::None);
        table.row("Round trips a second of the replica", &replica, Goal::None);
        table.row("Checked dispatches a second on `sel4`", &sel4, Goal::None);
        table.row("… over the four-switch floor", &sel4.over(&four), Goal::AtLeast(0.8));
        table.row("… over the replica", &sel4.over(&replica), Goal::AtLeast(2.0));
        table.row("… over the two-switch round trip", &sel4.over(&two), Goal::AtLeast(0.8));
        table.row("The same in one-hyperperiod property cases", &cases, Goal::None);
        table.row("… over the four-switch floor", &cases.over(&four), Goal::AtLeast(0.5));
        table.row("Checked dispatches a second on `host`", &host, Goal::None);
        table.row("… over `sel4`", &host.over(&sel4), Goal::AtLeast(50.0));
        Ok(())
    }

    pub(super) fn rerun(&self, table: &mut Table) -> Result<()> {
        let (project, empty) = (self.example("example")?, self.baseline(EMPTY, 0)?);
        let rerun = || self.timed(&project, "sel4", &["--exact", "bench::one_frame"]);
        let [boot, rerun] = self.sample(|| Ok([empty.boot()?.seconds, rerun()?.seconds]))?;
        table.row("Seconds to boot an empty system", &boot, Goal::None);
        table.row("Seconds for an unchanged rerun of one test", &rerun, Goal::None);
        table.row("… over that boot", &rerun.over(&boot), Goal::AtMost(3.0));
        Ok(())
    }

    pub(super) fn build(&self, table: &mut Table) -> Result<()> {
        let mut round = 0;
        let [first, thread, tests] = self.sample(|| {
            round += 1;
            let project = self.example(&format!("new-{round}"))?;
            let run = || {
                Ok(passing(&mut self.hyperstep(&project, &["test", "--target", "sel4"]))?.seconds)
            };
            // Each edit changes the code that is compiled, and no test's result.
            let edited = |file: &str, old: &str, new: &str| {
                let (file, sh) = (project.join(TREE).join(file), self.sh);
                let text = sh.read_file(&file)?;
                ensure!(text.contains(old), "{} no longer has {old:?}", file.display());
                sh.write_file(file, text.replacen(old, new, 1))?;
                run()
            };
            Ok([
                run()?,
                edited(
                    "iv_sensor/src/component/iv_sensor_app.rs",
                    "line occluded at {pressure} mmHg",
                    "at {pressure} mmHg, with {stroke}",
                )?,
                edited(
                    "test_controller/src/system_tests/tests.rs",
                    "let wrapped = api::hstep(1);",
                    "let _ = api::sstep(1);\nlet wrapped = api::hstep(1);",
                )?,
            ])
        })?;
        table.row("Seconds from an edit in a thread to the verdict", &thread, Goal::AtMost(3.0));
        table.row("Seconds from an edit in `tests.rs` to the verdict", &tests, Goal::AtMost(3.0));
        table.row("Seconds for a new project's first run", &first, Goal::AtMost(45.0));
        Ok(())
    }

    pub(super) fn jobs(&self, table: &mut Table) -> Result<()> {
        let project = self.example("example")?;
        let seconds =
            |jobs| self.timed(&project, "sel4", &["long::", "-j", jobs]).map(|it| it.seconds);
        let [one, two] = self.sample(|| Ok([seconds("1")?, seconds("2")?]))?;
        table.row("Seconds for a long suite on one QEMU", &one, Goal::None);
        table.row("… over the same with `-j 2`", &one.over(&two), Goal::AtLeast(1.7));
        Ok(())
    }

    pub(super) fn memory(&self, table: &mut Table) -> Result<()> {
        let project = self.example("example")?;
        let peak = |test, bytes: u64| {
            let timing = self.timed(&project, "host", &["--no-capture", "--exact", test])?;
            let logs = project.join("target/hyperstep/logs");
            let sizes = self
                .sh
                .read_dir(&logs)?
                .into_iter()
                .map(|log| log.metadata().map_or(0, |it| it.len()));
            ensure!(sizes.max() >= Some(bytes), "the log of {test} is too short");
            self.sh.remove_path(logs)?;
            Ok(timing.megabytes)
        };
        let [small, large] = self.sample(|| {
            Ok([peak("bench::small_log", 10_000_000)?, peak("bench::large_log", 1_000_000_000)?])
        })?;
        table.row("The driver's megabytes over a 10 MB log", &small, Goal::None);
        table.row("The driver's megabytes over a 1 GB log", &large, Goal::AtMost(50.0));
        Ok(())
    }
}
