//! Tests of everything that decides a result. They run whole boots against a fake system, and read
//! the lines that are printed.

mod fake;
mod ledger;
mod property;
mod records;
mod runner;
mod selection;
