//! End-to-end tests: each runs the real binaries on a copy of a project.

mod agreement;
mod boards;
mod c_proofs;
mod c_semantics;
mod c_threads;
mod console;
mod coverage;
mod discovery;
mod example;
mod faults;
mod fuzz;
mod images;
mod install;
mod lab;
mod language;
mod misuse;
mod page;
mod prove;
mod rebuild;
mod refusals;
mod relay;
mod replay;
mod reports;
mod support;
mod thread_code;
mod verus;
