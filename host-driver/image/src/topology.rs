//! The system in an image, in terms that suit any kind of project.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

pub use hyperstep_meta::Region;
use serde::{Deserialize, Serialize};

/// What a front end tells the runner and the reports of a system.
#[derive(Clone, Serialize, Deserialize)]
pub struct Topology {
    /// The system's name.
    pub name: String,
    /// What a drawing of it shows.
    pub legend: String,
    /// The user's domains. HAMR's threads are in the order in which the controller numbers them.
    pub domains: Vec<Domain>,
    /// The connections between their ports.
    pub links: Vec<Link>,
    /// The memory that they and the controller share.
    #[serde(skip)]
    pub regions: Vec<Region>,
    /// Where each clause of a contract is written, in the order of the coverage figures.
    pub clauses: Vec<Excerpt>,
    /// The text of each file that has a clause, as it was when the image was built.
    pub texts: BTreeMap<PathBuf, String>,
}

/// One of the user's threads or protection domains.
#[derive(Clone, Serialize, Deserialize)]
pub struct Domain {
    /// The name that results give it.
    pub name: String,
    /// A few words on what it is, such as "Rust, periodic".
    pub note: String,
    /// What orders it in a drawing, such as its first slot. One with none comes last.
    pub rank: Option<usize>,
    /// Its ports, connected or not.
    pub ports: Vec<Port>,
    /// How long one dispatch may take.
    pub budget_nanos: Option<u64>,
    /// The size of the stack that it ships with.
    pub stack_bytes: Option<u64>,
}

/// Where a link may start or end.
#[derive(Clone, Serialize, Deserialize)]
pub struct Port {
    /// Its name within its domain.
    pub name: String,
    /// Whether it receives.
    pub is_input: bool,
    /// Whether each thing that is sent is received once, rather than sampled.
    pub is_event: bool,
    /// Whether what is sent has a value.
    pub has_data: bool,
}

/// One end of a link: a port, given by indexes.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct End {
    /// The index of its domain.
    pub domain: usize,
    /// Its index among that domain's ports.
    pub port: usize,
}

/// A one-way connection.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Link {
    /// The port that sends.
    pub from: End,
    /// The port that receives.
    pub to: End,
}

/// A clause or one part of a clause, as the model's text has it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Excerpt {
    /// Such as `guarantee` or `invariant`.
    pub kind: String,
    /// Its thread, type or property.
    pub owner: String,
    /// Its name, and which part it is.
    pub name: String,
    /// The file, as it is shown to the user.
    pub file: PathBuf,
    /// The line on which it starts, from 1.
    pub line: u32,
    /// Its bytes.
    pub span: Range<usize>,
    /// What the model says of it in words.
    pub description: Option<String>,
    /// If this is one side of an `or` in the clause, the text of that side.
    pub side: Option<String>,
}
