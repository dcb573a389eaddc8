//! `hyperstep verdict`.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use hyperstep_verdict::{Ending, Event, Judge, Lines, Verdict};
use miette::Result;

use crate::files::About;
use crate::output;
use crate::report::Summary;
use crate::run::Transcript;

pub fn run(log: &Path) -> Result<(Verdict, Summary)> {
    let mut input: Box<dyn Read> = match log.to_str() {
        Some("-") => Box::new(io::stdin().lock()),
        _ => Box::new(File::open(log).about("read", log)?),
    };
    let (mut lines, mut judge) = (Lines::default(), Judge::new(None));
    let mut transcript = Transcript::default();
    let mut see = |line: String| {
        let event = Event::parse(&line);
        if event.is_result() {
            output::result(&line);
        }
        judge.weigh(&line);
        judge.see(&event);
        transcript.see(&event, &line);
    };
    let mut chunk = vec![0; 64 * 1024];
    while let len @ 1.. = input.read(&mut chunk).about("read", log)? {
        lines.push(&chunk[..len]).into_iter().for_each(&mut see);
    }
    lines.finish().into_iter().for_each(see);
    let boot = judge.finish(Ending::EndOfLog);
    let verdict = boot.verdict();
    let mut summary = Summary::judged(&verdict, &[(&boot, &transcript)]);
    // A log does not say when its lines came.
    summary.tests.iter_mut().for_each(|test| test.seconds = None);
    Ok((verdict, summary))
}
