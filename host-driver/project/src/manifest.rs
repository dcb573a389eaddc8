//! `hyperstep.toml`, which names what discovery cannot find.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use hyperstep_image::{Allowable, TargetName};
use hyperstep_support::{Inputs, files};
use miette::{Result, bail};
use serde::{Deserialize, Deserializer};
use toml::Spanned;

/// The manifest's name.
pub const FILE: &str = "hyperstep.toml";
const VERSION: u32 = 1;

/// The contents of `hyperstep.toml`. Once it is read, its paths are absolute and exist.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Manifest {
    #[serde(rename = "version")]
    _version: u32,
    /// The faults that pass, as caveats.
    #[serde(default)]
    pub allow: Vec<Allowable>,
    /// The files and folders of the model.
    #[serde(default, deserialize_with = "paths")]
    pub model: Vec<PathBuf>,
    /// The model's root system.
    pub system: Option<String>,
    /// The tree that HAMR generated.
    pub tree: Option<PathBuf>,
    /// The file of tests.
    pub tests: Option<PathBuf>,
    /// Where tests run, unless a flag says.
    pub target: Option<TargetName>,
    /// The most characters in a model's string.
    pub string_length: Option<usize>,
    /// The slots, in place of the tree's.
    pub schedule: Option<Vec<SlotEntry>>,
    /// The settings of threads, by their names in the model.
    #[serde(default)]
    pub threads: BTreeMap<String, ThreadEntry>,
    /// The crate of each GUMBO library, by its package.
    #[serde(default)]
    pub libraries: BTreeMap<String, PathBuf>,
    /// Entries that replace those of the same name in the user's `Cargo.toml`s.
    #[serde(default)]
    pub dependencies: toml::Table,
    /// The lab's boards, by their names.
    #[serde(default)]
    pub boards: BTreeMap<String, hyperstep_lab::Entry>,
    /// The system as it ships.
    pub microkit: Option<Microkit>,
    #[serde(skip)]
    text: String,
}

/// The table `[microkit]`. Its paths are as written, since the build may have yet to make them.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Microkit {
    /// The system description. Only a HAMR project can leave it out.
    pub system: Option<Spanned<PathBuf>>,
    /// The folders of the ELFs.
    #[serde(default, deserialize_with = "paths")]
    pub search_path: Vec<PathBuf>,
    /// The folders of ELFs that have the same names and loadable bytes, and debug information too.
    #[serde(default, deserialize_with = "paths")]
    pub twins: Vec<PathBuf>,
    /// The command that builds them.
    pub build: Option<Spanned<Vec<String>>>,
    /// The domains that tests play.
    #[serde(default)]
    pub stand_ins: Vec<Spanned<String>>,
    /// The regions of devices that are to be RAM.
    #[serde(default)]
    pub ram: Vec<Spanned<String>>,
    /// The regions that are to be emulated UARTs.
    #[serde(default)]
    pub pl011: Vec<Spanned<UartEntry>>,
    /// How long the domains may run before they must be idle.
    pub watchdog_ms: Option<NonZeroU32>,
}

/// One emulated UART.
#[derive(Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "a UART is a region's name, or a table with `region` and `irq`"
)]
pub enum UartEntry {
    /// Its region. Its interrupt is the only one that its driver has.
    Region(String),
    /// Its region and its interrupt.
    WithInterrupt {
        /// The region's name.
        region: String,
        /// The interrupt's number in the description.
        irq: u64,
    },
}

/// One slot of the schedule.
#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "a slot is a thread's name, or a table with `thread` or `ms` or both"
)]
pub enum SlotEntry {
    /// A thread's name.
    Thread(String),
    /// A slot with its length.
    Timed(TimedSlot),
}

/// A slot with its length.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TimedSlot {
    /// The thread that runs in the slot. A slot with none is padding.
    pub thread: Option<String>,
    /// Its length in milliseconds.
    pub ms: u32,
}

/// The settings of one thread.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ThreadEntry {
    /// What the tree and the code call it.
    pub name: Option<String>,
    /// Its crate, its one Rust file or its C files, in place of the tree's.
    #[serde(default, deserialize_with = "paths")]
    pub code: Vec<PathBuf>,
    /// Further folders of C headers.
    #[serde(default, deserialize_with = "paths")]
    pub include: Vec<PathBuf>,
    /// Whether only the tests drive its outputs.
    #[serde(default)]
    pub stand_in: bool,
}

fn paths<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<PathBuf>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a path or a list of paths")]
    enum Paths {
        One(PathBuf),
        Many(Vec<PathBuf>),
    }
    Ok(match Paths::deserialize(deserializer)? {
        Paths::One(path) => vec![path],
        Paths::Many(paths) => paths,
    })
}

impl Manifest {
    /// The manifest in `root`, or an empty one.
    pub fn of(root: &Path, inputs: &Inputs) -> Result<Self> {
        let file = root.join(FILE);
        if !file.exists() {
            return Ok(Self::default());
        }
        let text = inputs.read_text(&file)?;
        let mut manifest =
            Self { text: text.clone(), ..files::parse_versioned(&file, &text, VERSION)? };
        for path in manifest.paths() {
            if !root.join(&*path).exists() {
                inputs.note_file(&root.join(&*path));
                bail!("{FILE} names {}, which does not exist", path.display());
            }
            *path = inputs.canonical(&root.join(&*path))?;
        }
        manifest.threads.iter().try_for_each(|(thread, entry)| entry.check(thread))?;
        Ok(manifest)
    }

    /// The file and the line at which a value is written.
    pub fn place<T>(&self, value: &Spanned<T>) -> String {
        format!("{FILE}:{}", 1 + self.text[..value.span().start].matches('\n').count())
    }

    fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let threads = self.threads.values_mut();
        (self.model.iter_mut().chain(&mut self.tree).chain(&mut self.tests))
            .chain(self.libraries.values_mut())
            .chain(threads.flat_map(|entry| entry.code.iter_mut().chain(&mut entry.include)))
    }

    /// The settings of one of the model's threads.
    pub fn thread(&self, name: &str) -> &ThreadEntry {
        static PLAIN: ThreadEntry =
            ThreadEntry { name: None, code: Vec::new(), include: Vec::new(), stand_in: false };
        self.threads.get(name).unwrap_or(&PLAIN)
    }

    /// What the tree and the code call one of the model's threads.
    pub fn code_name<'a>(&'a self, thread: &'a str) -> &'a str {
        self.thread(thread).name.as_deref().unwrap_or(thread)
    }
}

impl ThreadEntry {
    /// Whether its code is the tree's.
    pub fn needs_tree(&self) -> bool {
        self.code.is_empty() && !self.stand_in
    }

    fn check(&self, thread: &str) -> Result<()> {
        if self.stand_in && !self.code.is_empty() {
            bail!("{FILE} makes {thread} a stand-in, which has no code, and gives it `code`");
        }
        let is_identifier = |name: &str| {
            name.starts_with(|first: char| !first.is_ascii_digit())
                && name.chars().all(|next| next.is_ascii_alphanumeric() || next == '_')
        };
        match &self.name {
            Some(name) if !is_identifier(name) => {
                bail!("{FILE} calls {thread} {name:?}, which is not an identifier")
            }
            _ => Ok(()),
        }
    }
}
