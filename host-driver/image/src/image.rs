//! A bootable image. Each boot uses a copy, with that boot's run parameters filled in.

use std::fs;
use std::path::{Path, PathBuf};

use hyperstep_support::Scratch;
use hyperstep_support::files::{self, FileContext};
use miette::{Result, bail};
use sha2::{Digest, Sha256};

use crate::label::{LABEL_VERSION, Label};
use crate::parameter_area::ParameterArea;
use crate::topology::Topology;

/// The size of the largest image. QEMU's boards have no more memory above their load address.
const MAX_BYTES: u64 = 1 << 30;
/// The file, in a folder of symbols, that holds the hash of the image which they belong to.
const HASH_FILE: &str = "image.sha256";

/// The bytes that a station boots, with what is known of them.
pub struct Image {
    bytes: Vec<u8>,
    /// The image's parameter area and label. `None` if HAMR built the image.
    own: Option<(ParameterArea, Label)>,
    /// The folder of its executables, with their debug information.
    pub symbols: Option<PathBuf>,
    /// The system in it. An image that was opened from a file has none.
    pub topology: Option<Topology>,
    /// Keeps the folder of a fresh build's executables from being removed.
    _scratch: Option<Scratch>,
}

impl Image {
    /// Reads a saved image, built by Hyperstep or by HAMR.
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
        if fs::read_to_string(folder.join(HASH_FILE)).is_ok_and(|hash| hash == image.sha256()) {
            image.symbols = Some(folder);
        }
        Ok(image)
    }

    pub(crate) fn parse(bytes: Vec<u8>, path: &Path) -> Result<Self> {
        let own = match ParameterArea::find(&bytes) {
            Err(why) => bail!("{} is damaged: {why}", path.display()),
            Ok(None) => None,
            Ok(Some(area)) => match serde_json::from_slice::<Label>(&area.label(&bytes)) {
                Ok(label) if label.version == LABEL_VERSION => Some((area, label)),
                _ => {
                    bail!("{} is damaged, or is from another version of Hyperstep", path.display())
                }
            },
        };
        Ok(Self { bytes, own, symbols: None, topology: None, _scratch: None })
    }

    /// Reads a freshly built image, whose executables lie in a folder that no later build touches.
    /// It appends the image's hash, which loaders ignore and [`open`](Self::open) checks.
    pub(crate) fn built(path: &Path, executables: Scratch, topology: Topology) -> Result<Self> {
        let mut bytes = files::read(path)?;
        bytes.extend(*blake3::hash(&bytes).as_bytes());
        let image = Self::parse(bytes, path)?;
        if image.own.is_none() {
            bail!("{} has lost its room for run parameters", path.display());
        }
        Ok(Self {
            symbols: Some(executables.path().to_owned()),
            topology: Some(topology),
            _scratch: Some(executables),
            ..image
        })
    }

    /// Writes the image to `path`, and its executables to a `.symbols` folder beside it.
    pub fn save(&self, path: &Path) -> Result<()> {
        if fs::read(path)
            .is_ok_and(|old| !old.is_empty() && matches!(ParameterArea::find(&old), Ok(None)))
        {
            bail!("{} is not one of Hyperstep's images, so it is not replaced", path.display());
        }
        let folder = path.with_added_extension("symbols");
        _ = fs::remove_file(folder.join(HASH_FILE));
        for file in self.executables() {
            files::write(&folder.join(files::name(&file)), files::read(&file)?)?;
        }
        files::write(&folder.join(HASH_FILE), self.sha256())?;
        files::write(path, &self.bytes)
    }

    /// The ELF files in its folder of symbols.
    pub fn executables(&self) -> Vec<PathBuf> {
        let files = self.symbols.iter().flat_map(|folder| files::children(folder));
        files.filter(|file| file.extension().is_some_and(|end| end == "elf")).collect()
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The image's label, if Hyperstep built it.
    pub fn label(&self) -> Option<&Label> {
        self.own.as_ref().map(|(_, label)| label)
    }

    /// The hash of the file, before any boot's parameters are in it.
    pub fn sha256(&self) -> String {
        format!("{:x}", Sha256::digest(&self.bytes))
    }

    /// A copy of the image with these run parameters. An image that HAMR built is copied unchanged.
    pub fn with_parameters(&self, parameters: &[u8]) -> Result<Vec<u8>> {
        let mut copy = self.bytes.clone();
        self.own.iter().try_for_each(|(area, _)| area.fill(&mut copy, parameters))?;
        Ok(copy)
    }
}
