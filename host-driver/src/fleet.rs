//! Turns `--board` and `-j` into stations.

use std::path::Path;

use hyperstep_board::boards::{BOARDS, Board};
use hyperstep_model::suggest;
use miette::{Result, bail, ensure};

use crate::lab::{self, Bench};
use crate::project::Site;
use crate::run::{Local, Station};
use crate::target::{Platform, TargetName};

/// The boards that the user has named.
pub struct Fleet {
    /// What they all are, unless none was named.
    pub kind: Option<&'static Board>,
    /// Those that are the lab's. With none, the kind decides.
    pool: Vec<Bench>,
    lab: Vec<Bench>,
}

impl Fleet {
    pub fn choose(names: &[String], site: &Site) -> Result<Self> {
        let (lab, mut pool) = (lab::benches(site)?, Vec::<Bench>::new());
        for name in names {
            match (Board::named(name), lab.iter().find(|bench| bench.name == *name)) {
                (_, Some(bench)) => pool.push(bench.clone()),
                (Some(kind), _) if names.len() == 1 => {
                    return Ok(Self { kind: Some(kind), pool, lab });
                }
                (Some(_), _) => bail!("only a lab's boards can be named together"),
                (None, None) => {
                    let known = BOARDS.iter().map(|board| board.name);
                    let known = known.chain(lab.iter().map(|bench| bench.name.as_str()));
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
        Ok(Self { kind: pool.first().map(|bench| bench.kind), pool, lab })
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
            pool.extend(self.lab.into_iter().filter(|bench| bench.kind.name == *name));
            ensure!(
                !pool.is_empty(),
                help = "describe one in hyperstep.toml, or make its image with `hyperstep build`",
                "QEMU does not model {name}, and the lab has no such board"
            );
        }
        if !pool.is_empty() {
            ensure!(gdb.is_none(), "--gdb does not work with a lab's board");
            return benches(pool, platform, jobs);
        }
        let local = |_| Ok(Box::new(Local::new(board, gdb, folder.to_owned())?) as _);
        (0..jobs.unwrap_or(1)).map(local).collect()
    }
}

fn benches(
    mut pool: Vec<Bench>,
    platform: &Platform,
    jobs: Option<usize>,
) -> Result<Vec<Box<dyn Station>>> {
    let jobs = jobs.unwrap_or(pool.len());
    ensure!(jobs <= pool.len(), "-j {jobs} needs as many boards, and the pool has {}", pool.len());
    pool.truncate(jobs);
    for (index, bench) in pool.iter().enumerate() {
        let Bench { name, kind, port, .. } = bench;
        if let Some(twin) = pool[..index].iter().find(|other| other.port == *port) {
            bail!("{} and {name} have the same port, {port}", twin.name);
        }
        ensure!(
            platform.target != TargetName::Bare || bench.load_address() == kind.load_address,
            "a bare image runs only at {:#x}, and {name} has another `load-address`",
            kind.load_address
        );
    }
    Ok(pool.into_iter().map(|bench| Box::new(bench) as _).collect())
}
