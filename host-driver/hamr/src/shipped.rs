//! The thread ELFs that HAMR's own build has made, matched with the model.

mod dwarf;
mod elf;
mod files;
mod plan;
mod state;
mod waking;

use std::collections::{BTreeMap, BTreeSet};

use hyperstep_image::{Kernel, Program};
use hyperstep_microkit::{Setup, Shipment, Stepping};
use hyperstep_model::{Direction, PortId, StateId, System, ThreadId};
use hyperstep_project::ProjectDir;
use hyperstep_project::manifest::Microkit;
use hyperstep_support::Printer;
use hyperstep_verdict::Caveat;
use miette::{Report, Result, miette};

use self::elf::Elf;
use self::state::Piece;
use crate::drift;
use crate::project::{Code, Project};
use crate::tree::is_hamrs_own;

/// A project's shipped system.
pub struct Shipped {
    pub(crate) shipment: Shipment,
    /// By the thread's index. A stand-in has none.
    threads: Vec<Option<Thread>>,
    /// The state variables that cannot be reached, each with the reason.
    pub(crate) unreachable: BTreeMap<StateId, String>,
    pub(crate) caveats: Vec<Caveat>,
}

/// Where the controller finds one thread's parts.
struct Thread {
    /// The index of its domain in the plan.
    domain: usize,
    channel: u8,
    panic_loops: Vec<u64>,
    /// The region of each port's ring of each depth.
    rings: BTreeMap<PortId, BTreeMap<usize, usize>>,
    /// The address of each input's cursor.
    cursors: BTreeMap<PortId, u64>,
    /// The pieces of each state variable, or why there are none.
    state: Vec<Result<Vec<Piece>, String>>,
}

impl Shipped {
    /// Runs the manifest's `build`, and reads the description and the ELFs.
    pub fn open(
        dir: &ProjectDir,
        project: &Project,
        kernel: &Kernel,
        printer: &Printer,
    ) -> Result<Self> {
        let (system, empty) = (&project.system, Microkit::default());
        let table = dir.manifest.microkit.as_ref().unwrap_or(&empty);
        let _lock = hyperstep_microkit::run_build(dir, table, kernel, printer)?;
        let setup = files::find(dir, project.tree.as_ref(), table)?;
        let differences = drift::as_built(dir, system, project.tree.as_ref(), &setup.description)?;
        let mut caveats = drift::judge(dir, &differences)?;

        let name = |index: usize| dir.manifest.code_name(&system.threads[index].name);
        let (stand_ins, real): (Vec<_>, Vec<_>) =
            (0..system.threads.len()).partition(|&it| project.threads[it].is_stand_in());
        let stepped = Vec::from_iter(real.iter().map(|&it| name(it)));
        let is_played = |domain: &str, peers: &[&str]| {
            !stepped.contains(&domain)
                && (stand_ins.iter().any(|&it| name(it) == domain)
                    || schedules(domain)
                    || domain == "timer_driver" && peers.iter().copied().all(schedules))
        };
        let stepping = Stepping {
            stepped: stepped.clone(),
            is_played: &is_played,
            watchdog_ms: watchdog_ms(system),
        };
        let shipment =
            Shipment::open(dir, &Setup { stepping: Some(stepping), ..setup }, kernel, printer)?;
        caveats.extend(shipment.caveats());

        let mut threads = Vec::from_iter(system.threads.iter().map(|_| None));
        let mut unreachable = BTreeMap::new();
        for index in real {
            let thread = Thread::read(dir, project, &shipment, ThreadId(index))?;
            let state = thread
                .state
                .iter()
                .enumerate()
                .filter_map(|(at, it)| Some((at, it.as_ref().err()?)));
            unreachable
                .extend(state.map(|(at, why)| {
                    (StateId { thread: ThreadId(index), index: at }, why.clone())
                }));
            threads[index] = Some(thread);
        }
        Ok(Self { shipment, threads, unreachable, caveats })
    }

    /// Each ELF that runs.
    pub fn programs(&self) -> Vec<Program> {
        self.shipment.programs()
    }
}

/// Whether a domain is one with which HAMR schedules or watches the threads.
fn schedules(domain: &str) -> bool {
    domain.ends_with("_MON") || ["pacer", "scheduler"].contains(&domain) || is_hamrs_own(domain)
}

/// As the scheduler's own watchdog: ten times the longest slot of a thread, and at least a second.
fn watchdog_ms(system: &System) -> u32 {
    let slots = system.schedule.iter().filter(|slot| slot.thread.is_some());
    slots.map(|slot| slot.nanos / 100_000).fold(1000, u64::max).try_into().unwrap_or(u32::MAX)
}

/// The error for an ELF that is not of the model's thread.
fn mismatch(elf: &Elf<'_>, what: impl std::fmt::Display) -> Report {
    miette!(
        help = "generate the tree again, and build it",
        "{} does not match the model: {what}",
        elf.path.display()
    )
}

impl Thread {
    fn read(
        dir: &ProjectDir,
        project: &Project,
        shipment: &Shipment,
        id: ThreadId,
    ) -> Result<Self> {
        let (system, code) = (&project.system, &project.threads[id.0]);
        let name = dir.manifest.code_name(&system[id].name);
        let resident = shipment.resident(name).ok_or_else(|| {
            miette!(
                "the shipped system has no domain {name}, or `stand-ins` under [microkit] names it"
            )
        })?;
        let channel = shipment.channel(&format!("{name}_MON"), name).ok_or_else(|| {
            miette!("the shipped system has no channel on which {name}_MON notifies {name}")
        })?;
        waking::check(shipment, project.tree.as_ref(), name, system[id].domain)?;
        let elf = Elf::parse(&resident)?;
        files::require_fresh(dir, project, id, resident.path)?;

        let (mut rings, mut cursors, mut expected) =
            (BTreeMap::new(), BTreeMap::new(), BTreeSet::new());
        for (index, port) in system[id].ports.iter().enumerate() {
            let id = PortId { thread: id, index };
            let symbol = |name: String| {
                elf.variable(&name).ok_or_else(|| mismatch(&elf, format!("it has no `{name}`")))
            };
            for depth in drift::depths(system, id) {
                let variable = drift::variable(port, depth);
                let region = shipment.region(name, &variable, elf.word(symbol(variable.clone())?));
                let region = region.ok_or_else(|| {
                    miette!("the shipped system maps no RAM at `{variable}` of {name}")
                })?;
                rings.entry(id).or_insert_with(BTreeMap::new).insert(depth, region);
                expected.insert(variable);
            }
            if port.direction == Direction::In {
                cursors.insert(id, symbol(format!("{}_recv_queue", port.name))?);
            }
        }
        if let Some(extra) =
            elf.variables().find(|&it| drift::queue_of(it).is_some() && !expected.contains(it))
        {
            return Err(mismatch(&elf, format!("the model has no port for its `{extra}`")));
        }
        let krate = match code {
            Code::Rust(_, own) => Some(&*own.name),
            Code::C(_) => None,
        };
        let state = state::locate(system, id, &elf, krate)?.map_err(|what| mismatch(&elf, what))?;
        Ok(Self {
            domain: resident.place,
            channel,
            panic_loops: elf.panic_loops(),
            rings,
            cursors,
            state,
        })
    }
}
