//! Boots an image on each station, and follows what it prints.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use hyperstep_board::parameters::Key;
use hyperstep_image::{Allowable, Image, Label};
use hyperstep_support::{Context, with_causes};
use hyperstep_verdict::{Boot, Judge, Verdict, sharded};
use miette::Result;

use crate::coverage::Counts;
use crate::echo::{Echo, Listener};
use crate::figures::Figures;
use crate::follow::Follower;
use crate::log;
use crate::relay::Relay;
use crate::seeds::Seeds;
use crate::settings::{BootSettings, Settings, Share};
use crate::station::Station;
use crate::trace::Symbols;
use crate::transcript::Transcript;

/// One run of the tests. Each station has a shard of them, and boots once unless it is lost.
pub struct Run<'a> {
    /// The context of the command that runs the tests.
    pub cx: &'a Context,
    /// The image to boot.
    pub image: &'a Image,
    /// What each boot is told.
    pub settings: &'a Settings,
    /// The folder of the console logs.
    pub logs: PathBuf,
    /// Where failing seeds are kept, as soon as they are printed.
    pub seeds: Option<&'a Seeds>,
    /// If set, receives each event, and the lines are not printed.
    pub listener: Option<Listener<'a>>,
}

/// All that is known of one boot.
pub struct Record {
    /// The run ID that its output carries.
    pub id: String,
    /// The [name](Station::name) of its station.
    pub station: String,
    /// The path of its console log.
    pub log: PathBuf,
    /// How long it took.
    pub time: Duration,
    /// What its image says of itself.
    pub label: Option<Label>,
    /// The judge's account of its result lines.
    pub boot: Boot,
    /// What each test printed.
    pub transcript: Transcript,
    /// What the controller measured.
    pub figures: Figures,
}

/// The verdict on all the boots of a run, given by station.
pub fn verdict_of(shards: &[Vec<Record>]) -> Verdict {
    let boots = |shard: &Vec<Record>| shard.iter().map(|record| record.boot.clone()).collect();
    sharded(&shards.iter().map(boots).collect::<Vec<Vec<Boot>>>())
}

impl Run<'_> {
    /// Returns each station's boots.
    pub fn on(&self, stations: &mut [Box<dyn Station>]) -> Result<Vec<Vec<Record>>> {
        let _deferral = self.cx.interrupt.defer();
        log::prune(&self.logs);
        let of = stations.len();
        if let [only] = stations {
            return Ok(vec![self.shard(&mut **only, None)?]);
        }
        std::thread::scope(|scope| {
            let shards = (1..).zip(stations).map(|(number, station)| {
                scope.spawn(move || self.shard(&mut **station, Some(Share { number, of })))
            });
            let shards = Vec::from_iter(shards).into_iter();
            shards.map(|shard| shard.join().expect("a shard does not panic")).collect()
        })
    }

    /// Boots again for the tests that remain, whenever the target is lost in one.
    fn shard(&self, station: &mut dyn Station, shard: Option<Share>) -> Result<Vec<Record>> {
        let mut records: Vec<Record> = Vec::new();
        loop {
            let skip = records.iter().map(|record| record.boot.tests().len()).sum();
            records.push(self.boot(station, shard, skip)?);
            let boot = &records[records.len() - 1].boot;
            // Only an image with run parameters can be told what to skip.
            let (1.., Some(_), Ok(())) =
                (boot.remaining(), self.image.label(), self.cx.interrupt.check())
            else {
                return Ok(records);
            };
            let (remaining, verdict) = (boot.remaining(), boot.verdict());
            self.cx.printer.status(
                "Booting",
                format_args!("again for {remaining} more tests: {}", verdict.message()),
            );
        }
    }

    fn boot(&self, station: &mut dyn Station, shard: Option<Share>, skip: usize) -> Result<Record> {
        let (id, started) = (format!("{:016x}", fastrand::u64(..)), Instant::now());
        let is_shipped = self.image.label().is_some_and(|label| !label.programs.is_empty());
        let has_private_console = is_shipped && station.use_private_console();
        // Counters slow the threads down, and the ordinary image has had its times judged.
        let allows_overruns = self.settings.value(Key::Counters).is_some()
            || self.image.label().is_some_and(|it| it.allowed.contains(&Allowable::Budgets));
        let clocks = station.clocks();
        let own =
            BootSettings { id: &id, shard, skip, clocks, allows_overruns, has_private_console };
        let mut image = self.image.with_parameters(&self.settings.parameters(&own))?;
        if self.image.label().is_some() {
            station.guard(&mut image)?;
        }
        let name = station.name();
        let (path, mut log) = log::create(&self.logs, &id, self.image.label())?;
        let clauses = self.image.topology.as_ref().map_or(&[][..], |it| &it.clauses);
        let (boot, transcript, figures) = match station.boot(&image, &mut log, self.cx) {
            Err(error) => {
                (Boot::unstarted(with_causes(&error)), Transcript::default(), Figures::default())
            }
            Ok(mut console) => Follower {
                judge: self
                    .image
                    .label()
                    .map_or(Judge::of_foreign_image(), |_| Judge::of_own_image(&id)),
                symbols: Symbols::new(self.image),
                echo: Echo::new(&self.cx.printer, shard.is_some(), self.listener),
                interrupt: &self.cx.interrupt,
                transcript: Transcript::default(),
                figures: Figures { counts: Counts::of(clauses), ..Figures::default() },
                log,
                relay: is_shipped.then(|| Relay::new(&id, has_private_console)),
                seeds: self.seeds,
                timeout: self.settings.timeout(),
                has_ended: false,
            }
            .follow(&mut *console)?,
        };
        Ok(Record {
            id,
            station: name,
            log: path,
            time: started.elapsed(),
            label: self.image.label().cloned(),
            boot,
            transcript,
            figures,
        })
    }
}
