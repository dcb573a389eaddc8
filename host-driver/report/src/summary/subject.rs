//! What an image ran on, each of its boots, and what its threads used.

use std::collections::BTreeSet;

use hyperstep_board::parameters::Key;
use hyperstep_image::{Image, Label, Platform, Program};
use hyperstep_protocol::LayerUse;
use hyperstep_runner::{Figures, Record, Settings, budgets};
use serde::{Deserialize, Serialize};

const SWITCHES: [(Key, Switch); 5] = [
    (Key::Exact, Switch::Exact),
    (Key::Ignored, Switch::Ignored),
    (Key::NoReset, Switch::NoReset),
    (Key::GumboOff, Switch::GumboOff),
    (Key::SysverifOff, Switch::SysverifOff),
];

/// What ran, where, and with which settings.
#[derive(Clone, Serialize, Deserialize)]
pub struct Subject {
    /// What the image is for.
    #[serde(flatten)]
    pub platform: Platform,
    /// The hash of the image, before any boot's parameters are in it.
    pub image_sha256: String,
    /// Whether the user's own binaries ran, as they ship.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shipped: bool,
    /// The user's own ELFs, if those ran.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub programs: Vec<Program>,
    /// Where it ran, and so where every time was taken.
    pub place: String,
    /// Whether that is the hardware, so that the times mean something.
    pub has_real_times: bool,
    /// The same, as a sentence.
    pub times: String,
    /// The seed of the property tests.
    pub seed: Option<String>,
    /// The seed of the tests' order, if it was random.
    pub shuffle: Option<String>,
    /// The share of the tests that ran, as `K/N`.
    pub partition: Option<String>,
    /// The filters that selected the tests.
    pub filters: Vec<String>,
    /// The options that change which tests run, or what they check.
    pub switches: BTreeSet<Switch>,
    /// The name of each test in the image, whether or not it was selected. A search has none.
    pub all_tests: Vec<String>,
    /// Whether threads' contracts were checked.
    pub gumbo_checks: bool,
    /// Whether system assertions were checked.
    pub sysverif_checks: bool,
}

/// An option that all the partitions of a run must share.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Switch {
    /// `--exact`.
    Exact,
    /// `--ignored`.
    Ignored,
    /// `--no-reset`.
    NoReset,
    /// `GUMBO_CHECKS=off`.
    GumboOff,
    /// `SYSVERIF_CHECKS=off`.
    SysverifOff,
}

/// One boot of the target.
#[derive(Serialize, Deserialize)]
pub struct BootEntry {
    /// The run ID that its output carries.
    pub id: String,
    /// What booted it.
    pub station: String,
    /// The path of its console log.
    pub log: String,
    /// How long it took.
    pub seconds: f64,
    /// Whether the watchdog was found not to work.
    pub lacks_watchdog: bool,
}

/// What a thread used, beside what the model allows it.
#[derive(Serialize, Deserialize)]
pub struct ThreadEntry {
    /// The thread's name.
    pub name: String,
    /// How often it ran.
    pub dispatches: u64,
    /// How many of those dispatches were checked against a contract.
    pub checked: u64,
    /// How often its inputs broke its assumptions, so that it did not run.
    pub rejected: u64,
    /// Its longest dispatch, if any was timed.
    pub longest_nanos: Option<u64>,
    /// How long one dispatch may take.
    pub budget_nanos: Option<u64>,
    /// The most stack that it used. That of a shipped ELF is not measured.
    pub peak_stack_bytes: Option<u64>,
    /// The size of the stack that it ships with.
    pub budget_stack_bytes: Option<u64>,
}

impl Subject {
    /// That of a run with no filter, whose tests are not yet known.
    pub fn new(
        image: &Image,
        settings: &Settings,
        figures: &Figures,
        platform: Platform,
        place: String,
    ) -> Self {
        // An image with no label, such as one that HAMR built, takes no run parameters, so report none.
        let told = |key| image.label().and(settings.value(key));
        let is_on = |layer| matches!(layer, LayerUse::Unused | LayerUse::Checked);
        Self {
            platform,
            image_sha256: image.sha256(),
            shipped: image.label().is_some_and(|label| !label.programs.is_empty()),
            programs: image.label().map(|label| label.programs.clone()).unwrap_or_default(),
            place,
            has_real_times: figures.has_real_times,
            times: budgets::worth(figures).to_owned(),
            seed: told(Key::Seed),
            shuffle: told(Key::Shuffle),
            partition: told(Key::Partition),
            filters: Vec::new(),
            switches: SWITCHES.into_iter().filter_map(|(key, it)| told(key).map(|_| it)).collect(),
            all_tests: Vec::new(),
            gumbo_checks: told(Key::GumboOff).is_none() && is_on(figures.gaps.gumbo),
            sysverif_checks: told(Key::SysverifOff).is_none() && is_on(figures.gaps.sysverif),
        }
    }
}

impl BootEntry {
    /// That of a boot which has ended.
    pub fn of(record: &Record) -> Self {
        Self {
            id: record.id.clone(),
            station: record.station.clone(),
            log: record.log.display().to_string(),
            seconds: record.time.as_secs_f64(),
            lacks_watchdog: record.figures.gaps.lacks_watchdog,
        }
    }
}

impl ThreadEntry {
    /// One for each thread that was measured.
    pub fn all(label: Option<&Label>, figures: &Figures) -> Vec<Self> {
        let is_measured = label.is_some_and(|label| label.programs.is_empty());
        let rows = label.into_iter().flat_map(|label| budgets::rows(label, figures));
        Vec::from_iter(rows.map(|(budget, usage)| Self {
            name: budget.name.clone(),
            dispatches: usage.run,
            checked: usage.checked,
            rejected: usage.rejected,
            longest_nanos: usage.longest_nanos,
            budget_nanos: budget.nanos,
            peak_stack_bytes: Some(usage.peak_stack_bytes).filter(|_| is_measured),
            budget_stack_bytes: budget.stack_bytes,
        }))
    }
}
