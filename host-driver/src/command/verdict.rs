//! `hyperstep verdict`.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytes;
use hyperstep_image::{LABEL_VERSION, Label};
use hyperstep_protocol::Note;
use hyperstep_report::{Command, Summary};
use hyperstep_runner::{Figures, Transcript, seeds, shortfalls};
use hyperstep_support::Printer;
use hyperstep_support::files::FileContext;
use hyperstep_text::counted;
use hyperstep_verdict::{Boot, Caveat, CaveatKind, Ending, Event, Judge, Lines, Status, Verdict};
use miette::Result;

pub fn run(log: &Path, is_strict: bool, printer: &Printer) -> Result<(Verdict, Summary)> {
    let input: Box<dyn Read> = match log.to_str() {
        Some("-") => Box::new(io::stdin().lock()),
        _ => Box::new(File::open(log).about("read", log)?),
    };
    // PowerShell's `>` saves UTF-16.
    let mut input = DecodeReaderBytes::new(input);
    let (mut lines, mut judge) = (Lines::default(), Judge::new(None));
    let (mut transcript, mut figures, mut label) =
        (Transcript::default(), Figures::default(), None);
    let mut origin = Origin::default();
    let mut see = |line: String| {
        let event = Event::parse(&line);
        if let found @ Some(_) = hyperstep_runner::log::label(&event) {
            judge.require_checksum();
            return label = found;
        }
        // Among shipped domains, the controller has heard of this and has failed a test if need be.
        let is_shipped = matches!(&label, Some(Ok(Label { programs, .. })) if !programs.is_empty());
        if is_shipped && matches!(&event, Event::Fault(fault) if fault.is_domains_own()) {
            return;
        }
        if event.is_result() {
            printer.result(&line);
        }
        origin.see(&event, judge.is_done());
        judge.weigh(&line);
        judge.see(&event);
        transcript.see(&event, &line);
        figures.see(&event);
    };
    let (mut chunk, mut line_ends) = (vec![0; 64 * 1024], LineEnds::default());
    while let len @ 1.. = input.read(&mut chunk).about("read", log)? {
        line_ends.count(&chunk[..len]);
        lines.push(&chunk[..len]).into_iter().for_each(&mut see);
    }
    lines.finish().into_iter().for_each(see);
    let boot = judge.finish(Ending::EndOfLog);
    let verdict = match (boot.verdict(), label.transpose()) {
        (verdict, _) if verdict.status() == Status::Untrusted && line_ends.are_mostly_cr() => {
            Verdict::untrusted("the log's lines end in CR alone: save it with LF or CR LF")
        }
        (_, Err(damage)) => Verdict::untrusted(&damage.to_string()),
        (verdict, Ok(label)) => {
            let caveats = (verdict.status() != Status::Untrusted)
                .then(|| origin.caveats(&boot, label.as_ref(), &figures));
            let verdict = shortfalls::add(verdict, label.as_ref(), &figures);
            verdict.with(caveats.unwrap_or_default()).unless(origin.failure).strict_if(is_strict)
        }
    };
    let mut summary = Summary::judged(Command::Verdict, &verdict, &[(&boot, &transcript)]);
    // A log does not say when its lines came.
    summary.tests.iter_mut().for_each(|test| test.seconds = None);
    Ok((verdict, summary))
}

/// What a log shows of the run that it came from.
#[derive(Default)]
struct Origin {
    /// Whether the log has a run ID, which only an image that Hyperstep built prints.
    has_run_id: bool,
    /// The `FAILED:` line that follows `DONE`, if the log is a run's saved standard output. It must
    /// count, since its cause may not show in any result line.
    failure: Option<String>,
}

impl Origin {
    fn see(&mut self, event: &Event, is_done: bool) {
        match event {
            Event::Info(_) => self.has_run_id |= matches!(event.note(), Some(Note::Run(_))),
            Event::Other(line) if is_done && let Some(cause) = line.strip_prefix("FAILED: ") => {
                self.failure = Some(format!("the log ends with its run's failure: {cause}"));
            }
            _ => {}
        }
    }

    /// What this one log leaves out of its run.
    fn caveats(&self, boot: &Boot, label: Option<&Label>, figures: &Figures) -> Vec<Caveat> {
        let mut caveats = Vec::new();
        if label.is_some_and(|label| label.version != LABEL_VERSION) {
            let what = "another version of Hyperstep saved the log, so its unchecked clauses, \
                        broken invariants and tried seeds are unknown";
            caveats.push(Caveat::new(CaveatKind::Unguarded, what));
        } else if let Some(label) = label {
            caveats.extend(seeds::unused(&label.seeds, &[boot], &figures.seeds, false));
        } else if self.has_run_id {
            let what = "the log lacks its image's label, so the stacks and the build's caveats \
                        are unknown: a run keeps a whole log in target/hyperstep/logs/";
            caveats.push(Caveat::new(CaveatKind::Unguarded, what));
        }
        if let others @ 1.. = boot.in_other_shards() {
            let what = format!("the log is one shard's, and lacks {}", counted(others, "test"));
            caveats.push(Caveat::new(CaveatKind::UnrunTests, what));
        }
        caveats
    }
}

/// Counts each kind of line end. A lone CR ends no line, since serial noise may put one anywhere.
#[derive(Default)]
struct LineEnds {
    with_lf: usize,
    cr_alone: usize,
    /// Whether the line has text, and whether CRs have followed that text.
    has_text: bool,
    is_after_cr: bool,
}

impl LineEnds {
    fn count(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            match byte {
                b'\r' => self.is_after_cr = self.has_text,
                b'\n' => {
                    self.with_lf += 1;
                    (self.has_text, self.is_after_cr) = (false, false);
                }
                _ => {
                    self.cr_alone += usize::from(self.is_after_cr);
                    (self.has_text, self.is_after_cr) = (true, false);
                }
            }
        }
    }

    fn are_mostly_cr(&self) -> bool {
        self.cr_alone > self.with_lf
    }
}
