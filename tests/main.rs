//! End-to-end tests: each runs the real binaries on a copy of a project.

mod example;
mod support;
