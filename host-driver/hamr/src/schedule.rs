//! The schedule that a generated tree or a manifest gives, which can differ from the model's.

use std::path::PathBuf;

use hyperstep_model::limits::MAX_SLOTS;
use hyperstep_model::{Slot, System, Thread, ThreadId};
use hyperstep_project::manifest::{Manifest, SlotEntry, TimedSlot};
use hyperstep_text::suggest;
use miette::{Result, bail, miette};

use crate::tree::{Description, Timeslice};

/// The domain of the kernel's padding.
const PADDING: u32 = 0;
const NANOS_PER_MILLI: u64 = 1_000_000;

/// The file that has the tree's own schedule, if there is one, and its slots.
pub fn of_tree(
    description: Description,
    system: &System,
    manifest: &Manifest,
) -> Option<(PathBuf, Result<Vec<Slot>>)> {
    let (file, timeslices) = description.schedule?;
    let number_of = |thread: &Thread| {
        let found = description.numbers.get(manifest.code_name(&thread.name));
        found.map_or(thread.domain, |&(number, _)| number)
    };
    let slot = |Timeslice { number, nanos }| {
        let thread = system.threads.iter().position(|it| number_of(it) == number).map(ThreadId);
        // Any other domain is the pacer's or a monitor's.
        (thread.is_some() || number == PADDING).then_some(Slot { thread, nanos })
    };
    let slots = timeslices.map(|all| all.into_iter().filter_map(slot).collect());
    Some((file, slots.and_then(|slots| complete(slots, system))))
}

pub fn of_manifest(entries: &[SlotEntry], system: &System) -> Result<Vec<Slot>> {
    let names = || system.threads.iter().map(|thread| thread.name.as_str());
    let find = |name: &String| {
        let help = || suggest(name, names(), "`hyperstep check` lists the threads");
        let index = names().position(|known| known == name);
        index.map(ThreadId).ok_or_else(|| miette!(help = help(), "there is no thread {name}"))
    };
    let slot = |entry: &SlotEntry| match entry {
        SlotEntry::Thread(name) => {
            let thread = Some(find(name)?);
            let own = system.schedule.iter().find(|slot| slot.thread == thread);
            Ok(*own.expect("the model's schedule has every thread"))
        }
        SlotEntry::Timed(TimedSlot { thread, ms }) => {
            let thread = thread.as_ref().map(find).transpose()?;
            Ok(Slot { thread, nanos: u64::from(*ms) * NANOS_PER_MILLI })
        }
    };
    complete(entries.iter().map(slot).collect::<Result<_>>()?, system)
}

/// Returns `slots`, or fails if there are too many or some thread has none.
fn complete(slots: Vec<Slot>, system: &System) -> Result<Vec<Slot>> {
    if slots.len() > MAX_SLOTS {
        bail!("it has {} slots, and the limit is {MAX_SLOTS}", slots.len());
    }
    for (index, Thread { name, domain, .. }) in system.threads.iter().enumerate() {
        if slots.iter().all(|slot| slot.thread != Some(ThreadId(index))) {
            bail!("it has no slot for {name}, in domain {domain}, so that thread would never run");
        }
    }
    Ok(slots)
}
