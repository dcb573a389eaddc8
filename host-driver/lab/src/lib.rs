//! Runs images on a lab's boards: it powers each board, loads the image and reads the console.
//!
//! A [`Fleet`] turns the names that the user gave into stations, be they boards or QEMUs. This
//! crate knows no project. It uses `runner`, `image`, `support`, `verdict`, `board` and `text`.

#![forbid(unsafe_code)]

mod config;
mod fleet;
mod job;
mod line;
mod power;
mod screen;
mod self_check;
mod session;
mod station;
mod terminal;
mod tftp;
mod uboot;
mod ymodem;

pub use config::{Entry, LabBoard, boards};
pub use fleet::{Destination, Fleet};
