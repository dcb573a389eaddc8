//! The flags that several commands have.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use hyperstep_image::{Config, TargetName};
use hyperstep_lab::Destination;
use hyperstep_project::Choice;
use hyperstep_report::Reports;
use hyperstep_runner::coverage::CoverageGoal;

pub const EXIT_STATUS: &str = "Exit status: 0 passed, 1 a test or contract failed, \
    2 bad usage, model or build, 3 the run cannot be trusted.";

#[derive(Clone, Copy, ValueEnum)]
pub enum TargetArg {
    /// Protection domains on seL4: the verdict that counts
    Sel4,
    /// One aarch64 image with no kernel, under QEMU
    Bare,
    /// One native process
    Host,
}

impl From<TargetArg> for TargetName {
    fn from(flag: TargetArg) -> Self {
        match flag {
            TargetArg::Sel4 => Self::Sel4,
            TargetArg::Bare => Self::Bare,
            TargetArg::Host => Self::Host,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ConfigArg {
    /// With assertions, and a console on which it reports faults
    Debug,
    /// The kernel that ships
    Release,
}

impl From<ConfigArg> for Config {
    fn from(flag: ConfigArg) -> Self {
        match flag {
            ConfigArg::Debug => Self::Debug,
            ConfigArg::Release => Self::Release,
        }
    }
}

#[derive(Args)]
pub(crate) struct ProjectArgs {
    /// A file or folder of the model [default: the sysml*/ that matches the tree]
    #[arg(long, value_name = "PATH")]
    pub model: Vec<PathBuf>,
    /// The root system [default: the one that matches the tree]
    #[arg(long, value_name = "NAME")]
    pub system: Option<String>,
    /// The tree that HAMR generated [default: the hamr/microkit*/ that matches the model]
    #[arg(long, value_name = "DIR")]
    pub tree: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct BuildArgs {
    #[command(flatten)]
    pub project: ProjectArgs,
    /// Run the thread ELFs that HAMR's own build has made, on sel4
    #[arg(long)]
    pub shipped: bool,
    /// Where to run [default: sel4 if there is an SDK, otherwise host]
    #[arg(long)]
    pub target: Option<TargetArg>,
    /// A board of the SDK, or one or more of the lab's [default: qemu_virt_aarch64]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub board: Vec<String>,
    /// The kernel's configuration [default: debug]
    #[arg(long)]
    pub config: Option<ConfigArg>,
    /// The tests to build, in place of the project's own
    #[arg(long, value_name = "FILE")]
    pub tests: Option<PathBuf>,
    /// The Microkit SDK
    #[arg(long, value_name = "PATH")]
    pub sdk: Option<PathBuf>,
}

impl ProjectArgs {
    pub fn choice(&self) -> Choice {
        Choice {
            model: self.model.clone(),
            system: self.system.clone(),
            tree: self.tree.clone(),
            is_shipped: false,
        }
    }
}

impl BuildArgs {
    pub fn choice(&self) -> Choice {
        Choice { is_shipped: self.shipped, ..self.project.choice() }
    }

    pub fn destination(&self) -> Destination {
        Destination {
            target: self.target.map(Into::into),
            boards: self.board.clone(),
            config: self.config.map(Into::into),
            sdk: self.sdk.clone(),
        }
    }
}

#[derive(Args)]
pub struct StrictArgs {
    /// Fail if there is any caveat, that is, if anything was left unchecked
    #[arg(long)]
    pub strict: bool,
}

#[derive(Args)]
pub struct CoverageArgs {
    /// List the clauses that were never checked with their antecedent true
    #[arg(long)]
    coverage: bool,
    /// Fail unless this share of the clauses was checked with their antecedent true
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    fail_under: Option<f64>,
}

fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.strip_suffix('%').unwrap_or(text).parse().ok();
    percent.filter(|it| (0.0..=100.0).contains(it)).ok_or("it must be a number from 0 to 100")
}

impl CoverageArgs {
    pub fn is_wanted(&self) -> bool {
        self.coverage || self.fail_under.is_some()
    }

    pub fn goal(&self) -> CoverageGoal {
        CoverageGoal { lists_gaps: self.coverage, fail_under: self.fail_under }
    }
}

#[derive(Args)]
pub struct ReportArgs {
    /// Write a JUnit report, which fails unless the run passes
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write an HTML page with the verdict, the system, its coverage and each failure's timeline
    #[arg(long = "report", value_name = "FILE")]
    page: Option<PathBuf>,
    /// What goes to standard output
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    message_format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    /// The result lines, then the verdict
    Human,
    /// One JSON document. The lines go to standard error
    Json,
}

impl ReportArgs {
    pub fn reports(&self) -> Reports {
        let is_json = self.message_format == Format::Json;
        Reports { junit: self.junit.clone(), page: self.page.clone(), is_json }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentage_is_from_0_to_100() {
        assert_eq!(["0", "99.5%"].map(parse_percent), [Ok(0.0), Ok(99.5)]);
        assert!(["-1", "101", "NaN", ""].iter().all(|text| parse_percent(text).is_err()));
    }
}
