//! One finished boot, and its verdict.

use crate::event::Done;
use crate::table::{Listed, Table, Test};
use crate::text::{clipped, first_few};
use crate::verdict::{Status, Verdict};

/// One boot, judged alone.
///
/// Its tests are what the log showed. Only [`Boot::verdict`] says whether to believe them.
#[derive(Clone, Debug)]
pub struct Boot {
    pub(crate) table: Table,
    /// A `DONE` that agrees with the whole log, or why there is none to trust.
    pub(crate) account: Result<Done, String>,
    pub(crate) boot_violation: Option<String>,
    pub(crate) can_resume: bool,
    /// If the boot is one shard of a run, the number of tests in all the shards together.
    pub(crate) shared: Option<usize>,
}

impl Boot {
    /// A boot that never got as far as starting the image.
    pub fn unstarted(cause: String) -> Self {
        Self {
            table: Table::default(),
            account: Err(cause),
            boot_violation: None,
            can_resume: false,
            shared: None,
        }
    }

    /// The listed tests, in the order of their `LIST` lines.
    pub fn listed(&self) -> impl Iterator<Item = Listed<'_>> {
        self.table.listed()
    }

    /// The tests that began, in the order in which they did.
    pub fn tests(&self) -> &[Test] {
        self.table.begun()
    }

    /// The selected tests that never began, in the order of their `LIST` lines.
    pub fn never_begun(&self) -> impl Iterator<Item = &str> {
        self.table.waiting()
    }

    /// If it is a shard, how many tests the other shards have.
    pub fn in_other_shards(&self) -> usize {
        let own = self.listed().filter(|test| test.selected).count();
        self.shared.map_or(0, |all| all.saturating_sub(own))
    }

    /// How many tests another boot should run: 0 unless the target was lost in a test, after a
    /// complete listing. That test has begun, so resuming always makes progress.
    pub fn remaining(&self) -> usize {
        if self.can_resume { self.never_begun().count() } else { 0 }
    }

    /// Judges the boot as a run of tests.
    pub fn verdict(&self) -> Verdict {
        match &self.account {
            Err(cause) => Verdict::untrusted(&match self.failed_names().as_slice() {
                [] => cause.clone(),
                names => format!("{cause}; tests seen to fail: {}", first_few(names, ", ")),
            }),
            Ok(done) if done.list => {
                Verdict::new(Status::Failed, "the log is a listing, so no test ran")
            }
            Ok(done) => self.failure(done).unwrap_or_else(|| {
                let message = format!("{} of {} tests passed", done.passed, done.matched);
                Verdict::new(Status::Passed, &message)
            }),
        }
    }

    /// Judges the boot as the answer to `--list`.
    pub fn listing(&self) -> Verdict {
        match &self.account {
            Err(cause) => Verdict::untrusted(cause),
            Ok(done) if !done.list => {
                Verdict::untrusted("a listing was asked for, but DONE does not say list=1")
            }
            Ok(done) => self.failure(done).unwrap_or_else(|| {
                Verdict::new(Status::Passed, &format!("listed {} tests", done.matched))
            }),
        }
    }

    /// What a trusted log shows to have failed.
    fn failure(&self, done: &Done) -> Option<Verdict> {
        let mut causes = Vec::new();
        if done.failed > 0 {
            let names = first_few(&self.failed_names(), ", ");
            causes.push(format!("{} of {} tests failed: {names}", done.failed, done.matched));
        }
        if !done.init_ok {
            causes.push(self.init_failure());
        }
        if done.matched == 0 {
            causes.push(self.no_match(done));
        }
        (!causes.is_empty()).then(|| Verdict::new(Status::Failed, &causes.join("; ")))
    }

    fn failed_names(&self) -> Vec<&str> {
        self.table.failures().map(|(name, _)| name).collect()
    }

    fn init_failure(&self) -> String {
        let not_run =
            self.table.failures().find_map(|(_, reason)| reason.strip_prefix("not run: "));
        match self.boot_violation.as_deref().or(not_run) {
            Some(why) => format!("initialization failed (init=failed): {}", clipped(why)),
            None => "initialization failed (init=failed)".to_owned(),
        }
    }

    fn no_match(&self, done: &Done) -> String {
        match (done.ignored, self.listed().count()) {
            (0, 0) => "no test matched: the image has no tests".to_owned(),
            (0, listed) => format!("the filter matched no test, of {listed} listed"),
            (ignored, _) => {
                format!("no test matched, apart from {ignored} ignored, which `--ignored` runs")
            }
        }
    }
}
