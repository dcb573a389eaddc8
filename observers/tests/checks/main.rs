//! The observers in this process, over small tables. The tests play the threads.

mod aliases;
mod contracts;
mod coverage;
mod eval;
mod inputs;
mod report;
mod rig;
mod schemas;
mod slots;
mod tables;
