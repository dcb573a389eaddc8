//! One report that is to be merged: it is finished, whole, and agrees with itself.

use hyperstep_image::topology::{End, Topology};
use hyperstep_runner::Share;
use hyperstep_verdict::{Caveat, Status, printable};
use miette::{Result, bail, miette};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::summary::{Command, Conclusion, Fate, Standing, Summary, VERSION};

const ADVICE: &str = "a part is what `test`, `fuzz` or `prove` prints with `--message-format json`";
/// No command takes this long, and the sum of such times still fits a `Duration`.
const MAX_SECONDS: f64 = 1e9;

/// The report of one run of tests, one search or one proof.
pub struct Piece {
    pub(super) file: String,
    pub(super) command: Command,
    pub(super) status: Status,
    pub(super) summary: Summary,
}

/// What every release's reports have. It is read first, so that another release's report is not
/// called damaged.
#[derive(Deserialize)]
struct Header {
    version: u32,
    hyperstep: String,
    provenance: Option<IgnoredAny>,
}

impl Piece {
    /// Reads the `json` of the file that has this name.
    pub fn parse(file: String, json: &[u8]) -> Result<Self> {
        if json.trim_ascii().is_empty() {
            bail!(help = ADVICE, "{file} is empty: its command was killed, or is under way");
        }
        let header: Header = serde_json::from_slice(json)
            .map_err(|why| miette!(help = ADVICE, "{file} is damaged, or is no report: {why}"))?;
        header.check(&file)?;
        let mut summary: Summary =
            serde_json::from_slice(json).map_err(|why| miette!("{file} is damaged: {why}"))?;
        let message = printable(&summary.message);
        let status = match summary.status {
            Conclusion::Passed => Status::Passed,
            Conclusion::Failed => Status::Failed,
            Conclusion::Untrusted => Status::Untrusted,
            Conclusion::Refused => bail!("{file} is from a command that was refused: {message}"),
            Conclusion::Listed => bail!("{file} is only a listing: {message}"),
        };
        let command = match summary.command {
            Some(command @ (Command::Test | Command::Fuzz | Command::Prove)) => command,
            Some(Command::Merge) => bail!(help = "name its parts", "{file} is itself a merge"),
            Some(Command::Verdict) => {
                bail!(help = ADVICE, "{file} is of a saved log, which does not show all of its run")
            }
            None if status == Status::Untrusted => bail!("{file} is unfinished: {message}"),
            None => bail!("{file} is damaged: it names no command"),
        };
        for caveat in &mut summary.caveats {
            *caveat = Caveat::new(caveat.kind(), caveat.message());
        }
        if let Some(flaw) = flaw(command, &summary) {
            bail!("{file} is damaged: {flaw}");
        }
        Ok(Self { file, command, status, summary })
    }

    /// Its partition. Anything else is the whole of itself.
    pub(super) fn share(&self) -> Share {
        let text = self.summary.subject.as_ref().and_then(|it| it.partition.as_ref());
        text.and_then(|text| text.parse().ok()).unwrap_or(Share { number: 1, of: 1 })
    }

    /// What it is a report of.
    pub(super) fn title(&self) -> String {
        match (&self.summary.searches[..], &self.summary.proofs[..], self.share()) {
            ([search], ..) => search.title(),
            (_, [proof], _) => proof.title(),
            (.., Share { of: 1, .. }) => "tests".to_owned(),
            (.., share) => format!("partition {share}"),
        }
    }

    /// Its file, its title and its last line.
    pub(super) fn account(&self) -> String {
        printable(&format!("{} ({}): {}", self.file, self.title(), self.summary.message))
    }
}

impl Header {
    fn check(&self, file: &str) -> Result<()> {
        let (Self { version, hyperstep, provenance }, own) = (self, env!("CARGO_PKG_VERSION"));
        if *version != VERSION {
            bail!("{file} has version {version}, and this Hyperstep reads version {VERSION}");
        } else if provenance.is_none() {
            bail!(
                help = "run its command again with this Hyperstep",
                "{file} has no provenance, so nothing says which sources it is about"
            );
        } else if hyperstep != own {
            bail!("{file} is from Hyperstep {}, and this is {own}", printable(hyperstep));
        }
        Ok(())
    }
}

/// The first way in which a report differs from any that Hyperstep writes.
fn flaw(command: Command, summary: &Summary) -> Option<&'static str> {
    let Summary { subject, tests, searches, proofs, coverage, evidence, topology, .. } = summary;
    let has_its_contents = match command {
        Command::Test => subject.is_some() && searches.is_empty() && proofs.is_empty(),
        Command::Fuzz => {
            subject.is_some() && tests.is_empty() && searches.len() == 1 && proofs.is_empty()
        }
        _ => subject.is_none() && tests.is_empty() && searches.is_empty() && proofs.len() == 1,
    };
    let partition = subject.as_ref().and_then(|it| it.partition.as_ref());
    let counts = coverage.iter().flat_map(|coverage| &coverage.clauses);
    let rules = [
        (has_its_contents, "it does not hold what its command reports"),
        (partition.is_none_or(|it| it.parse::<Share>().is_ok()), "its partition is not K/N"),
        (
            summary.status != Conclusion::Passed || shows_a_pass(command, summary),
            "it says that it passed, and its results do not",
        ),
        (
            summary.status != Conclusion::Passed || counts_its_caveats(summary),
            "its last line does not count the caveats that it lists",
        ),
        (searches.iter().all(|it| it.status == summary.status), "its search has another status"),
        (
            counts.clone().all(|it| [it.broken, it.exercised, it.checked].is_sorted()),
            "a clause's counts are impossible",
        ),
        (
            match command {
                Command::Prove => {
                    coverage.is_none() && evidence.iter().all(|it| !it.tested && !it.fuzzed)
                }
                _ => *evidence == summary.evidence_of_counts(),
            },
            "what it says of the clauses does not follow from its results",
        ),
        (topology.as_ref().is_none_or(is_whole), "its topology names something that it lacks"),
        (
            topology.iter().all(|it| evidence.is_empty() || it.clauses.len() == evidence.len()),
            "its topology has other clauses than its results",
        ),
        (times(summary).all(|it| (0.0..MAX_SECONDS).contains(&it)), "a time is impossible"),
    ];
    rules.into_iter().find(|(holds, _)| !holds).map(|(_, flaw)| flaw)
}

fn shows_a_pass(command: Command, summary: &Summary) -> bool {
    let fates = || summary.tests.iter().map(|test| test.outcome);
    match command {
        Command::Test => {
            fates().any(|it| it == Fate::Passed)
                && fates().all(|it| matches!(it, Fate::Passed | Fate::Ignored))
        }
        Command::Fuzz => summary.searches.iter().all(|search| search.finding.is_none()),
        _ => {
            let mut all = summary.proofs.iter().flat_map(|proof| &proof.conditions).peekable();
            all.peek().is_some()
                && all.all(|condition| condition.is_proved())
                && summary.evidence.iter().all(|it| it.proof != Some(Standing::Unproved))
        }
    }
}

fn counts_its_caveats(Summary { message, caveats, .. }: &Summary) -> bool {
    let last = message.rsplit_once(", with ").and_then(|(_, last)| last.split_once(" caveat"));
    last.and_then(|(count, _)| count.parse().ok()).unwrap_or(0) == caveats.len()
}

fn is_whole(Topology { domains, links, clauses, texts, .. }: &Topology) -> bool {
    let exists = |end: End| domains.get(end.domain).is_some_and(|it| end.port < it.ports.len());
    links.iter().all(|link| exists(link.from) && exists(link.to))
        && clauses.iter().all(|clause| clause.line > 0 && texts.contains_key(&clause.file))
}

fn times(summary: &Summary) -> impl Iterator<Item = f64> {
    let conditions = summary.proofs.iter().flat_map(|proof| &proof.conditions);
    (summary.seconds.into_iter())
        .chain(summary.tests.iter().filter_map(|test| test.seconds))
        .chain(summary.searches.iter().map(|search| search.seconds))
        .chain(conditions.map(|condition| condition.seconds))
}
