//! The station that is a lab's board: it is powered, given its image and heard over a serial line.

mod config;
mod job;
mod line;
mod power;
mod screen;
mod session;
mod terminal;
mod tftp;
mod uboot;
mod ymodem;

use std::fs::File;

pub use config::{Bench, Entry, benches};
use miette::{Result, WrapErr};

use crate::run::{Clocks, Console, Station};
use session::Session;

impl Station for Bench {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn place(&self) -> String {
        format!("on the lab's board {}", self.name)
    }

    fn clocks(&self) -> Clocks {
        Clocks { has_counter: true, has_tick: false }
    }

    fn boot(&mut self, image: &[u8], log: &mut File) -> Result<Box<dyn Console + '_>> {
        let session = Session::begin(self, image, log);
        Ok(Box::new(session.wrap_err_with(|| format!("cannot boot {}", self.name))?))
    }
}
