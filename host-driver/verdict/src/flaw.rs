//! The ways in which a log can contradict itself or the run that was asked for.

use thiserror::Error;

/// A reason not to trust a log.
#[derive(Clone, Debug, Error)]
pub(crate) enum Flaw {
    #[error(
        "the output does not open with this run's ID {0}: it is old output, or its first lines were lost"
    )]
    Unopened(String),
    #[error(
        "the output is from run {found}, not from this run {expected}: it is old output or an old image"
    )]
    OtherRun { expected: String, found: String },
    #[error(
        "the output is from run {0}, and this image has no run ID: it is old output or an old image"
    )]
    UnaskedRun(String),
    #[error("the DONE line is incomplete: it lacks the run ID {0}")]
    DoneWithoutRun(String),
    #[error("DONE carries run ID {found}, but the output opened with {opened}")]
    DoneOfOtherRun { opened: String, found: String },
    #[error(
        "DONE carries run ID {0}, but the output does not open with it: the first lines were lost"
    )]
    LostOpening(String),
    #[error("the target rebooted: the console shows a second boot")]
    SecondBoot,
    #[error("a result line was cut, split or corrupted: `{0}`")]
    Malformed(String),
    #[error("there is more than one DONE line")]
    SecondDone,
    #[error("result lines follow DONE")]
    AfterDone,
    #[error("two tests have the same name, {0}, or its LIST line was doubled")]
    SameName(String),
    #[error("{0} was listed after the tests had begun: the target may have rebooted")]
    LateList(String),
    #[error("{0} began but was never listed: the first lines were lost")]
    Unlisted(String),
    #[error("{0} began but was not selected")]
    Unselected(String),
    #[error("{0} began twice")]
    BeganTwice(String),
    #[error("{0} began but has no PASS or FAIL: output was lost")]
    Unfinished(String),
    #[error("{0} has a PASS with no BEGIN of its own: output was lost or doubled")]
    StrayPass(String),
    #[error("a FAIL belongs to no test: {0}")]
    StrayFail(String),
    #[error("no test failed, yet the output says `{0}`")]
    StrayFailureNote(String),
    #[error("DONE says init=ok, but a violation lies outside any test: {0}")]
    StrayViolation(String),
    #[error("selected tests never ran: {0}")]
    NeverRan(String),
    #[error("DONE says {field}={claimed}, but the log shows {seen}: output was lost or corrupted")]
    Count { field: &'static str, claimed: usize, seen: usize },
    #[error("the result lines do not match their checksum: one was dropped, added or corrupted")]
    Checksum,
    #[error("the checksum of the result lines is missing: output was lost or corrupted")]
    NoChecksum,
    #[error("DONE says list=1, but tests ran")]
    ListingRanTests,
    #[error("they list different tests, or do not agree on how many they share")]
    UnlikeShards,
    #[error("the log's table of tests is larger than {0} MiB")]
    TableFull(usize),
}

impl Flaw {
    /// Whether the output is some other run's, so that nothing else in it matters.
    pub(crate) fn is_stale(&self) -> bool {
        matches!(self, Self::Unopened(_) | Self::UnaskedRun(_) | Self::OtherRun { .. })
    }
}
