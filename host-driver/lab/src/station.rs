//! A lab's board as a station of the runner.

use std::fs::File;

use hyperstep_runner::{Clocks, Console, Station};
use hyperstep_support::Context;
use miette::{Result, WrapErr};

use crate::config::{LabBoard, Load};
use crate::self_check;
use crate::session::Session;

impl Station for LabBoard {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn place(&self) -> String {
        format!("on the lab's board {}", self.name)
    }

    fn clocks(&self) -> Clocks {
        let is_emulated = self.entry.emulated.unwrap_or(self.kind.is_virt());
        Clocks { has_counter: true, has_tick: false, are_real: !is_emulated }
    }

    fn guard(&self, image: &mut Vec<u8>) -> Result<()> {
        match self.entry.load {
            Load::Command { .. } | Load::Card { .. } => self_check::add(image, self.kind),
            // U-Boot says how much of a fresh file has arrived.
            Load::Tftp(_) | Load::Ymodem { .. } => Ok(()),
        }
    }

    fn boot(
        &mut self,
        image: &[u8],
        log: &mut File,
        cx: &Context,
    ) -> Result<Box<dyn Console + '_>> {
        let session = Session::begin(self, image, log, cx);
        Ok(Box::new(session.wrap_err_with(|| format!("cannot boot {}", self.name))?))
    }
}
