//! Waits for a change to what a run has read.
//!
//! The system's events only wake the wait. Comparing each input with what the run found decides it,
//! so no save is missed, whenever and however it was made.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::inputs::{Inputs, locked};
use crate::printer::Printer;
use crate::watched::Watched;

/// How long the inputs must rest, since one save can take several steps.
const REST: Duration = Duration::from_millis(50);
/// How often to look for a change if there are no events.
const POLL: Duration = Duration::from_millis(250);

/// The inputs of all the runs so far.
pub struct Watch(Arc<Mutex<Watched>>);

impl Watch {
    /// Watches the sources under `root`, and all that runs note in their [`inputs`](Self::inputs).
    pub fn start(root: &Path, is_output: impl Fn(&Path) -> bool + Send + 'static) -> Self {
        let mut watched = Watched::new(Box::new(is_output));
        watched.add_folder(root);
        Self(Arc::new(Mutex::new(watched)))
    }

    /// The record for the next run.
    pub fn inputs(&self) -> Inputs {
        Inputs::watched_by(Arc::clone(&self.0))
    }

    /// Returns the inputs that have changed since the last call, as soon as there are any.
    pub fn wait(&self, printer: &Printer) -> Vec<PathBuf> {
        let mut inputs = locked(&self.0);
        let (mut folders, mut alarm, mut is_polling) = (None, None, false);
        loop {
            let mut found = inputs.survey();
            if inputs.differ_from(&found) {
                loop {
                    std::thread::sleep(REST);
                    let earlier = std::mem::replace(&mut found, inputs.survey());
                    if found == earlier {
                        return inputs.accept(found);
                    }
                }
            }
            // A change may come before the alarm is set, so another survey follows.
            if !is_polling && folders.as_ref() != Some(&found.folders) {
                drop(alarm.take());
                alarm = Alarm::set(folders.insert(found.folders).keys())
                    .inspect_err(|why| {
                        printer.warning(format_args!("polling for changes, since: {why}"))
                    })
                    .ok();
                is_polling = alarm.is_none();
                continue;
            }
            match &alarm {
                Some(alarm) => alarm.wait(),
                None => std::thread::sleep(POLL),
            }
        }
    }
}

/// Rings when anything in some folders changes. A watch on a file would not outlast a rename.
struct Alarm {
    _watcher: RecommendedWatcher,
    rings: Receiver<()>,
}

impl Alarm {
    fn set<'a>(folders: impl Iterator<Item = &'a PathBuf>) -> notify::Result<Self> {
        let (bell, rings) = mpsc::sync_channel(1);
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let mut watcher = RecommendedWatcher::new(move |_| _ = bell.try_send(()), config)?;
        for folder in folders {
            let watched = watcher.watch(folder, RecursiveMode::NonRecursive);
            // If it has just gone, the next survey says so.
            if folder.is_dir() {
                watched?;
            }
        }
        Ok(Self { _watcher: watcher, rings })
    }

    fn wait(&self) {
        _ = self.rings.recv();
        // A log that grows beside an input must not keep a processor busy.
        std::thread::sleep(REST);
    }
}
