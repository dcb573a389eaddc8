//! Turns `--board` and `-j` into stations.

use std::path::Path;

use hyperstep_board::boards::{BOARDS, Board};
use hyperstep_model::suggest;
use miette::{Result, bail, miette};

use crate::project::Site;
use crate::run::{Local, Station};
use crate::target::Platform;

/// The boards that the user has named.
pub struct Fleet {
    /// What they all are, unless none was named.
    pub kind: Option<&'static Board>,
}

impl Fleet {
    pub fn choose(names: &[String], _site: &Site) -> Result<Self> {
        let kind = match names {
            [] => None,
            [name] => Some(Board::named(name).ok_or_else(|| {
                let help = suggest(
                    name,
                    BOARDS.iter().map(|board| board.name),
                    "`hyperstep boards` lists them",
                );
                miette!(help = help, "there is no board {name}")
            })?),
            _ => bail!("only a lab's boards can be named together"),
        };
        Ok(Self { kind })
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
        if let Some(Board { name, qemu: [], .. }) = board {
            bail!(
                help = "describe one in hyperstep.toml, or make its image with `hyperstep build`",
                "QEMU does not model {name}, and the lab has no such board"
            );
        }
        let local = |_| Ok(Box::new(Local::new(board, gdb, folder.to_owned())?) as _);
        (0..jobs.unwrap_or(1)).map(local).collect()
    }
}
