//! Waits for a change to what a run has read.
//!
//! File system events only end the sleep. Whether something changed is decided by comparing each
//! input with the state that the run found, so a save is seen even if its event was missed.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::inputs::{Inputs, locked};
use crate::printer::Printer;
use crate::watched::Watched;

/// How long the inputs must stay unchanged before a rerun, since one save can take several steps.
const QUIET_TIME: Duration = Duration::from_millis(50);
/// How often to look for a change if there are no events.
const POLL: Duration = Duration::from_millis(250);

/// The inputs of all the runs so far.
pub struct Watch(Arc<Mutex<Watched>>);

impl Watch {
    /// Watches the sources under `root`, and every file that a run records in its
    /// [`inputs`](Self::inputs). Paths for which `is_output` holds are ignored.
    pub fn start(root: &Path, is_output: impl Fn(&Path) -> bool + Send + 'static) -> Self {
        let mut watched = Watched::new(Box::new(is_output));
        watched.add_folder(root);
        Self(Arc::new(Mutex::new(watched)))
    }

    /// The [`Inputs`] in which the next run records what it reads.
    pub fn inputs(&self) -> Inputs {
        Inputs::watched_by(Arc::clone(&self.0))
    }

    /// Returns the inputs that have changed since the last call, as soon as there are any.
    pub fn wait(&self, printer: &Printer) -> Vec<PathBuf> {
        let mut inputs = locked(&self.0);
        let (mut folders, mut subscription, mut is_polling) = (None, None, false);
        loop {
            let mut found = inputs.scan();
            if inputs.differ_from(&found) {
                loop {
                    std::thread::sleep(QUIET_TIME);
                    let earlier = std::mem::replace(&mut found, inputs.scan());
                    if found == earlier {
                        return inputs.accept(found);
                    }
                }
            }
            // A change may come before the folders are subscribed to, so another scan follows.
            if !is_polling && folders.as_ref() != Some(&found.folders) {
                drop(subscription.take());
                subscription = Subscription::new(folders.insert(found.folders).keys())
                    .inspect_err(|why| {
                        printer.warning(format_args!("polling for changes, since: {why}"))
                    })
                    .ok();
                is_polling = subscription.is_none();
                continue;
            }
            match &subscription {
                Some(subscription) => subscription.wait(),
                None => std::thread::sleep(POLL),
            }
        }
    }
}

/// A subscription to the changes in some folders. It watches folders because a watch on a file
/// would not outlast an editor's save by renaming.
struct Subscription {
    _watcher: RecommendedWatcher,
    events: Receiver<()>,
}

impl Subscription {
    fn new<'a>(folders: impl Iterator<Item = &'a PathBuf>) -> notify::Result<Self> {
        let (sender, events) = mpsc::sync_channel(1);
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let mut watcher = RecommendedWatcher::new(move |_| _ = sender.try_send(()), config)?;
        for folder in folders {
            let watched = watcher.watch(folder, RecursiveMode::NonRecursive);
            // A folder that was just removed is no error: the next scan shows the change.
            if folder.is_dir() {
                watched?;
            }
        }
        Ok(Self { _watcher: watcher, events })
    }

    fn wait(&self) {
        _ = self.events.recv();
        // A log that grows beside an input must not keep a processor busy.
        std::thread::sleep(QUIET_TIME);
    }
}
