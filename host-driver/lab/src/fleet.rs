//! Turns `--board` and `-j` into stations.

use std::path::{Path, PathBuf};

use hyperstep_board::boards::{BOARDS, Board};
use hyperstep_image::{Config, Platform, TargetName, TargetRequest};
use hyperstep_runner::{Local, Station};
use hyperstep_text::suggest;
use miette::{Result, bail, ensure};

use crate::config::LabBoard;

/// Where the user wants an image to run. What is left open has a default.
#[derive(Clone, Default)]
pub struct Destination {
    /// The target.
    pub target: Option<TargetName>,
    /// One board of the SDK, or any number of the lab's.
    pub boards: Vec<String>,
    /// The kernel's configuration.
    pub config: Option<Config>,
    /// The folder of the Microkit SDK.
    pub sdk: Option<PathBuf>,
}

impl Destination {
    /// The target to build for. `fleet` must have been chosen from `self.boards`.
    pub fn request(&self, fleet: &Fleet) -> TargetRequest<'_> {
        let Self { target, config, ref sdk, .. } = *self;
        TargetRequest { target, board: fleet.kind, config, sdk: sdk.as_deref() }
    }
}

/// The boards that the user has named.
pub struct Fleet {
    /// The SDK board that they all are. `None` if the user named no board.
    pub kind: Option<&'static Board>,
    /// The named boards that are the lab's. If there are none, a run uses QEMU, or the lab's boards
    /// of this kind if QEMU does not model it.
    pool: Vec<LabBoard>,
    /// All of the lab's boards.
    lab: Vec<LabBoard>,
}

impl Fleet {
    /// Looks for each name among the SDK's boards and those of the `lab`.
    pub fn choose(names: &[String], lab: Vec<LabBoard>) -> Result<Self> {
        let mut pool = Vec::<LabBoard>::new();
        for name in names {
            match (Board::named(name), lab.iter().find(|board| board.name == *name)) {
                (_, Some(board)) => pool.push(board.clone()),
                (Some(kind), _) if names.len() == 1 => {
                    return Ok(Self { kind: Some(kind), pool, lab });
                }
                (Some(_), _) => bail!("only a lab's boards can be named together"),
                (None, None) => {
                    let known = BOARDS.iter().map(|board| board.name);
                    let known = known.chain(lab.iter().map(|board| board.name.as_str()));
                    let help = suggest(name, known, "`hyperstep boards` lists them");
                    bail!(help = help, "there is no board {name}");
                }
            }
        }
        if let Some(other) = pool.iter().find(|other| other.kind.name != pool[0].kind.name) {
            bail!(
                "{} and {} are of different kinds, so they cannot run one image",
                pool[0].name,
                other.name
            );
        }
        Ok(Self { kind: pool.first().map(|board| board.kind), pool, lab })
    }

    /// One station for each job. Their scratch files go in `folder`.
    pub fn stations(
        self,
        platform: &Platform,
        jobs: Option<usize>,
        gdb: Option<u16>,
        folder: &Path,
    ) -> Result<Vec<Box<dyn Station>>> {
        let board = platform.board();
        let mut pool = self.pool;
        if let (Some(Board { name, qemu: [], .. }), []) = (board, &pool[..]) {
            pool.extend(self.lab.into_iter().filter(|board| board.kind.name == *name));
            ensure!(
                !pool.is_empty(),
                help = "describe one in hyperstep.toml, or make its image with `hyperstep build`",
                "QEMU does not model {name}, and the lab has no such board"
            );
        }
        if !pool.is_empty() {
            ensure!(gdb.is_none(), "--gdb does not work with a lab's board");
            return lab_stations(pool, platform, jobs);
        }
        let local = |_| Ok(Box::new(Local::new(board, gdb, folder.to_owned())?) as _);
        (0..jobs.unwrap_or(1)).map(local).collect()
    }
}

fn lab_stations(
    mut pool: Vec<LabBoard>,
    platform: &Platform,
    jobs: Option<usize>,
) -> Result<Vec<Box<dyn Station>>> {
    let jobs = jobs.unwrap_or(pool.len());
    ensure!(jobs <= pool.len(), "-j {jobs} needs as many boards, and the pool has {}", pool.len());
    pool.truncate(jobs);
    for (index, board) in pool.iter().enumerate() {
        let LabBoard { name, kind, port, .. } = board;
        if let Some(twin) = pool[..index].iter().find(|other| other.port == *port) {
            bail!("{} and {name} have the same port, {port}", twin.name);
        }
        ensure!(
            platform.target != TargetName::Bare || board.load_address() == kind.load_address,
            "a bare image runs only at {:#x}, and {name} has another `load-address`",
            kind.load_address
        );
    }
    Ok(pool.into_iter().map(|board| Box::new(board) as _).collect())
}
