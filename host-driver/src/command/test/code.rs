//! Code coverage. The verdict is about the ordinary image, since counters change a thread's stack and
//! time. So the same tests then run again, on the counting image.

use std::path::Path;

use hyperstep_image::Image;
use hyperstep_image::counting::Counting;
use hyperstep_project::ProjectDir;
use hyperstep_runner::code::{CodeCoverage, LcovFile};
use hyperstep_runner::{Record, Run, Station, verdict_of};
use hyperstep_support::{Interrupted, with_causes};
use hyperstep_verdict::{Caveat, CaveatKind, Outcome, Status, Verdict};
use miette::{Result, bail, miette};

use crate::cli::TestArgs;

/// What a run was asked to do about code coverage.
pub struct Request {
    lcov: Option<LcovFile>,
    lists_gaps: bool,
}

/// The counting image of a run, or why it could not be built. `None` if none was asked for, or if
/// there can be none and the clauses' coverage is enough.
pub type Source = Option<Result<Counting>>;

impl Request {
    /// Call this before anything else can fail, since it removes the last run's tracefile.
    pub fn new(args: &TestArgs) -> Result<Self> {
        let lists_gaps = args.coverage.goal().lists_gaps && !args.list && args.gdb.is_none();
        Ok(Self { lcov: args.lcov.as_deref().map(LcovFile::clear).transpose()?, lists_gaps })
    }

    pub fn is_wanted(&self) -> bool {
        self.lcov.is_some() || self.lists_gaps
    }

    /// Refuses `--lcov` for ELFs that Hyperstep does not compile.
    pub fn check(&self, dir: &ProjectDir) -> Result<()> {
        if self.lcov.is_some() && (dir.is_microkit() || dir.is_shipped) {
            bail!(
                "`--lcov` compiles counters into a HAMR project's threads, and a shipped ELF has none"
            );
        }
        Ok(())
    }

    /// The counting image that was saved with the `image` at `path`.
    pub fn beside(&self, image: &Image, path: &Path) -> Result<Source> {
        let file = Counting::file_beside(path);
        match (self.is_wanted(), file.exists(), &self.lcov) {
            (true, true, _) => Ok(Some(Ok(Counting::open(image, path)?))),
            (true, false, Some(_)) => bail!(
                help = "`hyperstep build --coverage` writes that file beside the image",
                "`--lcov` needs {}",
                file.display()
            ),
            _ => Ok(None),
        }
    }

    /// Fails if `--lcov` can have no counts, before any test runs.
    pub fn accept(&self, counting: Result<Counting>) -> Result<Source> {
        Ok(Some(if self.lcov.is_some() { Ok(counting?) } else { counting }))
    }

    /// Shows and writes the counts. Without them a run with `--lcov` fails, and one with only
    /// `--coverage` has a caveat.
    pub fn conclude(
        &self,
        counted: Option<Result<CodeCoverage>>,
        verdict: Verdict,
        run: &Run<'_>,
        root: &Path,
    ) -> Result<(Verdict, Option<CodeCoverage>)> {
        let printer = &run.cx.printer;
        match counted {
            None if self.lists_gaps => {
                printer.status("Code", "not counted: this image comes with no counting image");
            }
            None => {}
            Some(Ok(coverage)) => {
                coverage.print(self.lists_gaps, printer);
                self.lcov.iter().try_for_each(|file| file.write(&coverage, root))?;
                return Ok((verdict, Some(coverage)));
            }
            Some(Err(error)) if error.is::<Interrupted>() => return Err(error),
            Some(Err(error)) => {
                let causes = with_causes(&error);
                let why = format!("there is no code coverage: {causes}");
                printer.status("Code", format_args!("not counted: {causes}"));
                return Ok(match self.lcov {
                    Some(_) => (verdict.unless(Some(why)), None),
                    None => (verdict.with([Caveat::new(CaveatKind::Undecided, why)]), None),
                });
            }
        }
        Ok((verdict, None))
    }
}

/// Repeats a run, whose boots were `first`, on the counting image.
pub fn count(
    Counting { image, map }: &Counting,
    run: &Run<'_>,
    stations: &mut [Box<dyn Station>],
    first: &[Vec<Record>],
) -> Result<CodeCoverage> {
    if verdict_of(first).status() == Status::Untrusted {
        bail!("the run cannot be trusted");
    }
    run.cx.printer.status("Counting", "the same tests again, with counters in the threads' code");
    let (settings, logs) = (&run.settings.with_counters(), run.logs.join("counting"));
    let again = Run { cx: run.cx, image, settings, logs, seeds: None, listener: Some(&|_| {}) };
    let shards = again.on(stations)?;
    run.cx.interrupt.check()?;
    let (verdict, logs) = (verdict_of(&shards), again.logs.display());
    if verdict.status() == Status::Untrusted {
        bail!("with counters, {}; the logs are in {logs}", verdict.message());
    }
    // Counts say what the tests do only if the counters have not changed that.
    let still_passing = passed(&shards);
    if let Some(test) = passed(first).into_iter().find(|test| !still_passing.contains(test)) {
        bail!("{test} passes, but not with counters; the logs are in {logs}");
    }
    let counters = shards.iter().flatten().map(|record| &record.figures.counters);
    CodeCoverage::sum(map, counters).ok_or_else(|| {
        miette!("the target's counters are missing or damaged; the logs are in {logs}")
    })
}

fn passed(shards: &[Vec<Record>]) -> Vec<&str> {
    let tests = shards.iter().flatten().flat_map(|record| record.boot.tests());
    tests.filter(|test| test.outcome == Outcome::Passed).map(|test| &*test.name).collect()
}
