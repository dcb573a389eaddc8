//! An error as text, for where it is not shown as a report.

use miette::Report;

/// The error and its causes, joined by colons.
pub fn with_causes(error: &Report) -> String {
    Vec::from_iter(error.chain().map(ToString::to_string)).join(": ")
}
