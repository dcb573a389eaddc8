//! Waits for a change to what a run has read.
//!
//! The system's events only wake the wait. Comparing each input with what the run found decides it,
//! so no save is missed, whenever and however it was made.

mod inputs;

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use inputs::Inputs;
use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::output::warning;

/// How long the inputs must rest, since one save can take several steps.
const REST: Duration = Duration::from_millis(50);
/// How often to look for a change if there are no events.
const POLL: Duration = Duration::from_millis(250);

/// Set only while watching, so that a plain run notes nothing.
static INPUTS: OnceLock<Mutex<Inputs>> = OnceLock::new();

fn lock(inputs: &Mutex<Inputs>) -> MutexGuard<'_, Inputs> {
    inputs.lock().expect("a panic ends the driver")
}

/// Says that the run depends on a file, or on its absence.
pub fn note_file(path: &Path) {
    INPUTS.get().inspect(|inputs| lock(inputs).add_file(path));
}

/// Says that the run depends on which sources are under a folder.
pub fn note_folder(path: &Path) {
    INPUTS.get().inspect(|inputs| lock(inputs).add_folder(path));
}

pub struct Watch(&'static Mutex<Inputs>);

impl Watch {
    /// Watches the sources under `root`, and all that is noted from now on.
    pub fn start(root: &Path, is_output: impl Fn(&Path) -> bool + Send + 'static) -> Self {
        let inputs = INPUTS.get_or_init(|| Mutex::new(Inputs::new(Box::new(is_output))));
        note_folder(root);
        Self(inputs)
    }

    /// Returns the inputs that have changed since the last call, as soon as there are any.
    pub fn wait(&self) -> Vec<PathBuf> {
        let mut inputs = lock(self.0);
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
                    .inspect_err(|why| warning(format_args!("polling for changes, since: {why}")))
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
