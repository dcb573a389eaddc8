//! Tells a ledger what has gone wrong among the domains, whatever else that ledger records.

use alloc::string::{String, ToString};
use core::panic::Location;

use hyperstep_board::Unit;
use hyperstep_controller::ledger::{Ledger, Stage};
use hyperstep_controller::record::Evidence;
use hyperstep_controller::supervisor;
use hyperstep_controller::system::Health;
use hyperstep_protocol::Data;
use hyperstep_protocol::relay::MAX_TEXT;

use super::priority::Watchdog;
use super::{Domains, Error};

/// How much of what was printed a failure's log needs.
const LOG_BYTES: usize = 8192;

impl Domains {
    /// Fails the test for what went wrong while it was not looking.
    #[inline]
    pub(crate) fn report_earlier<E: Evidence>(&mut self, ledger: &mut Ledger<E>) {
        if let Some(error) = self.unreported.take().or_else(|| self.check_alarm().err()) {
            self.report(error, None, ledger);
        }
    }

    #[cold]
    pub(crate) fn report<E: Evidence>(
        &mut self,
        error: Error,
        place: Option<&Location<'_>>,
        ledger: &mut Ledger<E>,
    ) {
        let place = place.map(|place| alloc::format!("{}:{}", place.file(), place.line()));
        let (culprit, why) = match error {
            Error::Misuse(why) => {
                return ledger
                    .fail(format_args!("{}{why}", place.map_or(String::new(), |it| it + " ")));
            }
            Error::Fault(fault) => (fault.origin.name(), fault.to_string()),
            Error::Stuck(name, why) => (Some(name), why),
        };
        culprit.inspect(|name| ledger.say(Data::Halted(name)));
        place.inspect(|place| {
            ledger.note(format_args!("the system was halted in the step at {place}"))
        });
        if self.health == Health::Hung {
            let limit = self.plan.watchdog_ms;
            ledger.note(format_args!(
                "if it is only slow, raise `watchdog-ms` from {limit} in hyperstep.toml"
            ));
        }
        ledger.fail(why);
    }

    /// Keeps what has gone wrong in initialization, to fail every test with it.
    pub(crate) fn judge_boot<E: Evidence>(&mut self, ledger: &mut Ledger<E>) {
        self.report_earlier(ledger);
        self.kept.boot_failure = ledger.test.failures.first().cloned();
        ledger.init_failed |= self.kept.boot_failure.is_some();
    }

    /// Moves all that the test and the domains have logged into the ledger.
    pub(crate) fn collect_logs<E: Evidence>(&mut self, ledger: &mut Ledger<E>) {
        supervisor::drain_log(Unit::CONTROLLER, "test", ledger);
        self.collect_output(MAX_TEXT, ledger);
    }

    /// Ends a test or a case, and fails it for whatever it may not leave behind.
    pub(crate) fn judge_end<E: Evidence>(&mut self, ledger: &mut Ledger<E>, has_body_failed: bool) {
        let is_case = ledger.stage != Stage::Test;
        self.report_earlier(ledger);
        if let Some(why) = self.kept.boot_failure.clone() {
            ledger.fail(format_args!("during initialization, {why}"));
        }
        let inherited = if is_case { self.inherited_calls() } else { 0 };
        // A test that has failed may have returned before it came to its answers.
        let has_failed = |ledger: &mut Ledger<E>| {
            has_body_failed
                || !ledger.record().is_clean()
                || !is_case && ledger.failed_property.is_some()
        };
        if !has_failed(ledger)
            && self.health == Health::Running
            && let Err(error) = self.require_finished(inherited)
        {
            self.report(error, None, ledger);
        }
        supervisor::drain_log(Unit::CONTROLLER, "test", ledger);
        let limit = match (ledger.captures_logs, has_failed(ledger)) {
            (false, _) => MAX_TEXT,
            (true, true) => LOG_BYTES,
            (true, false) => 0,
        };
        self.collect_output(if self.resets { limit } else { MAX_TEXT }, ledger);
        if !is_case {
            self.handlers.clear();
            self.watchdog = Watchdog::new(self.plan);
        }
    }
}
