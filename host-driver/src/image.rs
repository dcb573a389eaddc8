//! A bootable file, into whose copies each boot's parameters go.

mod room;

use std::fs;
use std::path::{Path, PathBuf};

use hyperstep_verdict::Caveat;
use miette::{Result, bail};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::allow::Allowable;
use crate::files::{self, About};
use crate::scratch::Scratch;
use crate::seeds::SavedSeeds;
use crate::target::Platform;
use room::Room;

/// Raised when an older image would be judged less strictly than a new one.
pub const LABEL_VERSION: u32 = 2;
/// The most that QEMU's boards have room for above their load address.
const MAX_BYTES: u64 = 1 << 30;
/// In a folder of symbols, the file with the hash of their image.
const OWNER: &str = "image.sha256";

/// What an image says of itself.
#[derive(Clone, Serialize, Deserialize)]
pub struct Label {
    pub version: u32,
    pub platform: Platform,
    /// Where the project and Hyperstep's cache lay, which tells the user's lines from others.
    pub root: PathBuf,
    pub cache: PathBuf,
    /// The name of the executable that holds each unit, by its number.
    pub units: Vec<String>,
    pub threads: Vec<Budget>,
    /// The faults that the project's manifest lets pass.
    pub allowed: Vec<Allowable>,
    /// What no run of it checks.
    pub caveats: Vec<Caveat>,
    /// The seeds that are committed beside its tests.
    pub seeds: SavedSeeds,
}

/// What the model allows a thread.
#[derive(Clone, Serialize, Deserialize)]
pub struct Budget {
    pub name: String,
    pub nanos: Option<u64>,
    pub stack_bytes: Option<u64>,
}

impl Label {
    /// The C file that puts it into an image.
    pub fn source(&self) -> Result<String> {
        Room::source(&serde_json::to_vec(self).about("label the image of", &self.root)?)
    }
}

pub struct Image {
    bytes: Vec<u8>,
    /// An image that HAMR built has neither.
    own: Option<(Room, Label)>,
    /// The folder of its executables, with their debug information.
    pub symbols: Option<PathBuf>,
    _held: Option<Scratch>,
}

impl Image {
    pub fn open(path: &Path) -> Result<Self> {
        if !(1..=MAX_BYTES).contains(&fs::metadata(path).about("read", path)?.len()) {
            bail!("{} is empty, or larger than {MAX_BYTES} bytes", path.display());
        }
        let mut image = Self::parse(files::read(path)?, path)?;
        let (body, seal) = image.bytes.split_at(image.bytes.len().saturating_sub(blake3::OUT_LEN));
        if image.own.is_some() && blake3::hash(body) != *seal {
            bail!("{} is damaged: it is not as `hyperstep build` wrote it", path.display());
        }
        let folder = path.with_added_extension("symbols");
        if fs::read_to_string(folder.join(OWNER)).is_ok_and(|hash| hash == image.sha256()) {
            image.symbols = Some(folder);
        }
        Ok(image)
    }

    fn parse(bytes: Vec<u8>, path: &Path) -> Result<Self> {
        let own = match Room::find(&bytes) {
            Err(why) => bail!("{} is damaged: {why}", path.display()),
            Ok(None) => None,
            Ok(Some(room)) => match serde_json::from_slice::<Label>(&room.label(&bytes)) {
                Ok(label) if label.version == LABEL_VERSION => Some((room, label)),
                _ => {
                    bail!("{} is damaged, or is from another version of Hyperstep", path.display())
                }
            },
        };
        Ok(Self { bytes, own, symbols: None, _held: None })
    }

    /// A fresh build's image, whose executables lie in a folder that no later build touches.
    /// It is sealed with its hash, which no loader reads.
    pub fn built(path: &Path, executables: Scratch) -> Result<Self> {
        let mut bytes = files::read(path)?;
        bytes.extend(*blake3::hash(&bytes).as_bytes());
        let image = Self::parse(bytes, path)?;
        if image.own.is_none() {
            bail!("{} has lost its room for run parameters", path.display());
        }
        Ok(Self { symbols: Some(executables.path().to_owned()), _held: Some(executables), ..image })
    }

    /// Writes it where [`open`](Self::open) finds it, with its symbols beside it.
    pub fn save(&self, path: &Path) -> Result<()> {
        if fs::read(path).is_ok_and(|old| !old.is_empty() && matches!(Room::find(&old), Ok(None))) {
            bail!("{} is not one of Hyperstep's images, so it is not replaced", path.display());
        }
        let folder = path.with_added_extension("symbols");
        _ = fs::remove_file(folder.join(OWNER));
        for file in self.executables() {
            files::write(&folder.join(files::name(&file)), files::read(&file)?)?;
        }
        files::write(&folder.join(OWNER), self.sha256())?;
        files::write(path, &self.bytes)
    }

    pub fn executables(&self) -> Vec<PathBuf> {
        let files = self.symbols.iter().flat_map(|folder| files::children(folder));
        files.filter(|file| file.extension().is_some_and(|end| end == "elf")).collect()
    }

    pub fn label(&self) -> Option<&Label> {
        self.own.as_ref().map(|(_, label)| label)
    }

    /// The hash of the file, before any boot's parameters are in it.
    pub fn sha256(&self) -> String {
        format!("{:x}", Sha256::digest(&self.bytes))
    }

    /// A copy with these run parameters, if it has room for any. No tool takes part.
    pub fn with_parameters(&self, parameters: &[u8]) -> Result<Vec<u8>> {
        let mut copy = self.bytes.clone();
        self.own.iter().try_for_each(|(room, _)| room.fill(&mut copy, parameters))?;
        Ok(copy)
    }
}
