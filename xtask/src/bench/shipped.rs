//! The figures that are measured on Microkit systems' own ELFs.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::cmd;

use super::Bench;
use super::baseline::{EMPTY, TWO_SWITCHES};
use super::table::{Goal, Table};
use super::timing::{Timing, passing};

/// How often the tests in `xtask/bench/turnstile.rs` do what they do.
const NOTIFICATIONS: f64 = 30_000.0;
const CASES: f64 = 4_000.0;
const RESETS: u32 = 1_000;
/// The size of the smaller system's region.
const REGION_BYTES: u32 = 256 << 10;

impl Bench<'_> {
    pub(super) fn shipped(&self, table: &mut Table) -> Result<()> {
        let project = self.turnstile()?;
        let (two, empty) = (self.baseline(TWO_SWITCHES, 30_000)?, self.baseline(EMPTY, 0)?);
        let [trips, notifications, boots, cases, rerun] = self.sample(|| {
            Ok([
                two.trips_a_second()?,
                NOTIFICATIONS / self.run_one(&project, "notifications")?.testing,
                1.0 / empty.boot()?.seconds,
                CASES / self.run_one(&project, "cases")?.testing,
                1.0 / self.run_one(&project, "one_call")?.seconds,
            ])
        })?;
        table.row("Two-switch round trips a second", &trips, Goal::None);
        table.row("Notifications a second, each until idle", &notifications, Goal::None);
        table.row("… over that round trip", &notifications.over(&trips), Goal::AtLeast(0.7));
        table.row("Boots of an empty system a second", &boots, Goal::None);
        table.row("Property cases a second, each with a call and a reset", &cases, Goal::None);
        table.row("… over those boots", &cases.over(&boots), Goal::AtLeast(200.0));
        table.row(
            "An unchanged rerun of one test, over such a boot",
            &boots.over(&rerun),
            Goal::AtMost(3.0),
        );

        self.shipped_threads(table)?;

        let sizes = [(4, REGION_BYTES), (40, REGION_BYTES), (4, 10 * REGION_BYTES)];
        let [small, wide, large] =
            sizes.map(|(domains, bytes)| self.crowd(&project, domains, bytes));
        let (small, wide, large) = (small?, wide?, large?);
        let cost = |project| {
            Ok::<_, anyhow::Error>(
                1e6 * self.run_one(project, "resets")?.testing / f64::from(RESETS),
            )
        };
        let [small, wide, large] =
            self.sample(|| Ok([cost(&small)?, cost(&wide)?, cost(&large)?]))?;
        table.row("Microseconds for a reset of 4 domains and a 256 KiB region", &small, Goal::None);
        table.row("With ten times the domains, over that", &wide.over(&small), Goal::AtMost(10.0));
        table.row("With ten times the region, over that", &large.over(&small), Goal::AtMost(10.0));
        Ok(())
    }

    /// Checked dispatches of ELFs with HAMR's layout: of a C thread, and of a Rust thread with state.
    fn shipped_threads(&self, table: &mut Table) -> Result<()> {
        let mill = |thread: &str| {
            let (sh, copy) = (self.sh, self.scratch.join(thread));
            cmd!(sh, "cp -R tests/projects/shipped {copy}").quiet().run()?;
            let body = "crate::system_tests::inspect::put_a_feeder_order(1); crate::system_tests::api::hstep(200);";
            sh.write_file(
                copy.join("tests.rs"),
                format!("crate::system_tests! {{ fn dispatches() {{ {body} }} }}"),
            )?;
            let manifest = sh.read_file(copy.join("hyperstep.toml"))?;
            // Every thread needs a slot, so this one has nearly all of them.
            let slots = ["a_feeder", "b_counter", "c_sieve"].into_iter().chain([thread; 120]);
            let schedule = format!("schedule = {:?}\n[microkit]", Vec::from_iter(slots));
            sh.write_file(copy.join("hyperstep.toml"), manifest.replace("[microkit]", &schedule))?;
            Ok::<_, anyhow::Error>(copy)
        };
        let (in_c, in_rust, two) =
            (mill("a_feeder")?, mill("b_counter")?, self.baseline(TWO_SWITCHES, 30_000)?);
        let rate = |project| {
            passing(&mut self.hyperstep(project, &["test", "--shipped"]))?.dispatches_a_second()
        };
        let [in_c, trips, in_rust] =
            self.sample(|| Ok([rate(&in_c)?, two.trips_a_second()?, rate(&in_rust)?]))?;
        table.row("Checked dispatches a second of a shipped C thread", &in_c, Goal::None);
        table.row("… over the two-switch round trip", &in_c.over(&trips), Goal::AtLeast(0.5));
        table.row("The same of a shipped Rust thread with state", &in_rust, Goal::None);
        table.row("… over the two-switch round trip", &in_rust.over(&trips), Goal::AtLeast(0.3));
        Ok(())
    }

    fn run_one(&self, project: &Path, test: &str) -> Result<Timing> {
        passing(&mut self.hyperstep(project, &["test", "--exact", test]))
    }

    /// A copy of the example with its ELFs built, and with no `build` command left to run.
    fn turnstile(&self) -> Result<PathBuf> {
        let (sh, copy) = (self.sh, self.scratch.join("turnstile"));
        cmd!(sh, "cp -R examples/turnstile {copy}").quiet().run()?;
        sh.copy_file("xtask/bench/turnstile.rs", copy.join("tests.rs"))?;
        self.run_one(&copy, "one_call")?;
        let manifest = sh.read_file(copy.join("hyperstep.toml"))?;
        sh.write_file(copy.join("hyperstep.toml"), manifest.replace("\nbuild =", "\n# build ="))?;
        Ok(copy)
    }

    /// A system of so many domains, which run one of the example's ELFs and share one region.
    fn crowd(&self, example: &Path, domains: u32, bytes: u32) -> Result<PathBuf> {
        let (sh, folder) = (self.sh, self.scratch.join(format!("crowd-{domains}-{bytes}")));
        let mut system = format!("<system>\n<memory_region name=\"shared\" size=\"{bytes}\"/>\n");
        for index in 1..=domains {
            _ = writeln!(
                system,
                r#"<protection_domain name="d{index}" priority="{index}"><program_image path="accounts.elf"/><map mr="shared" vaddr="0x40000000"/></protection_domain>"#
            );
        }
        sh.write_file(folder.join("crowd.system"), system + "</system>\n")?;
        sh.write_file(
            folder.join("hyperstep.toml"),
            "version = 1\nmicrokit.system = 'crowd.system'\n",
        )?;
        sh.copy_file(example.join("build/accounts.elf"), &folder)?;
        let property =
            format!("crate::system_tests::harness::run_property({RESETS}, || 0..1, |_| Ok(()))");
        sh.write_file(
            folder.join("tests.rs"),
            format!("crate::system_tests! {{ fn resets() {{ {property}; }} }}"),
        )?;
        Ok(folder)
    }
}
