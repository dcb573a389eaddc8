//! Boots an image on each station, and follows what it prints.

mod figures;
mod follow;
mod gaps;
mod local;
pub mod log;
mod printer;
pub mod process;
mod settings;
mod station;
pub mod timeline;
mod trace;
mod transcript;
mod wait;

use std::path::PathBuf;
use std::time::{Duration, Instant};

pub use figures::{Figures, Usage};
use hyperstep_verdict::{Boot, Judge};
pub use local::Local;
use miette::Result;
pub use settings::{Settings, Share};
pub use station::{Clocks, Console, Received, Station};
pub use trace::Symbols;
pub use transcript::{Passage, Transcript};
pub use wait::Wait;

use crate::image::{Image, Label};
use crate::interrupt::{self, Deferral};
use crate::output::status;
use crate::seeds::Seeds;
use follow::Follower;
use printer::{Listener, Printer};
use settings::Turn;

/// One run of the tests. Each station has a shard of them, and boots once unless it is lost.
pub struct Run<'a> {
    pub image: &'a Image,
    pub settings: &'a Settings,
    /// The folder of the console logs.
    pub logs: PathBuf,
    /// Where failing seeds are kept, as soon as they are printed.
    pub seeds: Option<&'a Seeds>,
    /// What takes the lines, if they are not to be printed.
    pub listener: Option<Listener<'a>>,
}

/// All that is known of one boot.
pub struct Record {
    pub id: String,
    /// The [name](Station::name) of its station.
    pub station: String,
    pub log: PathBuf,
    pub time: Duration,
    pub label: Option<Label>,
    pub boot: Boot,
    pub transcript: Transcript,
    pub figures: Figures,
}

impl Run<'_> {
    /// Returns each station's boots.
    pub fn on(&self, stations: &mut [Box<dyn Station>]) -> Result<Vec<Vec<Record>>> {
        let _deferral = Deferral::begin();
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
            let (1.., Some(_), Ok(())) = (boot.remaining(), self.image.label(), interrupt::check())
            else {
                return Ok(records);
            };
            let (remaining, verdict) = (boot.remaining(), boot.verdict());
            status(
                "Booting",
                format_args!("again for {remaining} more tests: {}", verdict.message()),
            );
        }
    }

    fn boot(&self, station: &mut dyn Station, shard: Option<Share>, skip: usize) -> Result<Record> {
        let (id, started) = (format!("{:016x}", fastrand::u64(..)), Instant::now());
        let turn = Turn { id: &id, shard, skip, clocks: station.clocks() };
        let image = self.image.with_parameters(&self.settings.parameters(&turn))?;
        let name = station.name();
        let (path, mut log) = log::create(&self.logs, &id, self.image.label())?;
        let (boot, transcript, figures) = match station.boot(&image, &mut log) {
            Err(error) => {
                let causes = Vec::from_iter(error.chain().map(ToString::to_string));
                (Boot::unstarted(causes.join(": ")), Transcript::default(), Figures::default())
            }
            Ok(mut console) => Follower {
                judge: self
                    .image
                    .label()
                    .map_or(Judge::of_foreign_image(), |_| Judge::of_own_image(&id)),
                symbols: Symbols::new(self.image),
                printer: Printer::new(shard.is_some(), self.listener),
                transcript: Transcript::default(),
                figures: Figures::default(),
                log,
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
