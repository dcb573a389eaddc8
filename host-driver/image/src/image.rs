//! A bootable image. Each boot uses a copy, with that boot's run parameters filled in.

use std::fs;
use std::path::{Path, PathBuf};

use hyperstep_support::files::{self, FileContext};
use hyperstep_support::sha256;
use miette::{Result, bail};

use crate::builder::Builder;
use crate::debug_files::DebugFiles;
use crate::label::{LABEL_VERSION, Label};
use crate::notes::Notes;
use crate::parameter_area::ParameterArea;
use crate::sources::Sources;
use crate::topology::Topology;

/// The size of the largest image. QEMU's boards have no more memory above their load address.
const MAX_BYTES: u64 = 1 << 30;

/// The bytes that a station boots, with what is known of them.
pub struct Image {
    /// The whole file.
    bytes: Vec<u8>,
    /// How many of those bytes boot. The rest are its notes.
    bootable: usize,
    /// The image's parameter area and label. `None` if HAMR built the image.
    own: Option<(ParameterArea, Label)>,
    /// Its executables, with their debug information.
    pub symbols: Option<DebugFiles>,
    /// The system in it, unless HAMR built it.
    pub topology: Option<Topology>,
    /// What it was built from, which is nothing if HAMR built it.
    pub sources: Sources,
}

impl Image {
    /// Reads a saved image, built by Hyperstep or by HAMR.
    pub fn open(path: &Path) -> Result<Self> {
        if !(1..=MAX_BYTES).contains(&fs::metadata(path).about("read", path)?.len()) {
            bail!("{} is empty, or larger than {MAX_BYTES} bytes", path.display());
        }
        let image = Self::parse(files::read(path)?, path)?;
        Ok(Self { symbols: DebugFiles::beside(path, &image.sha256()), ..image })
    }

    pub(crate) fn parse(bytes: Vec<u8>, path: &Path) -> Result<Self> {
        let (length, notes) = Notes::split(&bytes).map(|(start, it)| (start.len(), it)).unzip();
        Self::new(length.unwrap_or(bytes.len()), bytes, notes, path)
    }

    /// `length` is that of the bootable bytes.
    fn new(length: usize, bytes: Vec<u8>, notes: Option<Notes>, path: &Path) -> Result<Self> {
        let bootable = &bytes[..length];
        let own = match ParameterArea::find(bootable) {
            Err(why) => bail!("{} is damaged: {why}", path.display()),
            Ok(None) if notes.is_some() => {
                bail!("{} has lost its room for run parameters", path.display())
            }
            Ok(None) => None,
            Ok(Some(area)) => match serde_json::from_slice::<Label>(&area.label(bootable)) {
                Ok(label) if label.version == LABEL_VERSION && notes.is_some() => {
                    Some((area, label))
                }
                _ => {
                    bail!("{} is damaged, or is from another version of Hyperstep", path.display())
                }
            },
        };
        let (topology, sources) = notes.map(|it| (it.topology, it.sources)).unzip();
        let sources = sources.unwrap_or_default();
        Ok(Self { bytes, bootable: length, own, symbols: None, topology, sources })
    }

    /// Reads what a build has just packed from these executables, and adds its notes.
    pub(crate) fn built(
        build: &Builder<'_>,
        path: &Path,
        executables: &[PathBuf],
        topology: Topology,
    ) -> Result<Self> {
        let (plan, mut bytes) = (&build.plan, files::read(path)?);
        let sources = build.gathered().finish(&build.cx.inputs, plan.root)?;
        let (length, notes) = (bytes.len(), Notes { topology, sources });
        notes.append_to(&mut bytes).about("describe", path)?;
        Ok(Self {
            symbols: Some(DebugFiles::keep(build, executables)?),
            ..Self::new(length, bytes, Some(notes), path)?
        })
    }

    /// Writes the image to `path`, and its executables to a `.symbols` folder beside it.
    pub fn save(&self, path: &Path) -> Result<()> {
        if fs::read(path)
            .is_ok_and(|old| !old.is_empty() && matches!(ParameterArea::find(&old), Ok(None)))
        {
            bail!("{} is not one of Hyperstep's images, so it is not replaced", path.display());
        }
        self.symbols.iter().try_for_each(|it| it.save_beside(path, &self.sha256()))?;
        files::write(path, &self.bytes)
    }

    /// The ELF files in its folder of symbols.
    pub fn executables(&self) -> Vec<PathBuf> {
        self.symbols.as_ref().map(DebugFiles::executables).unwrap_or_default()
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
        sha256(&self.bytes)
    }

    /// A copy of the image with these run parameters. An image that HAMR built is copied unchanged.
    pub fn with_parameters(&self, parameters: &[u8]) -> Result<Vec<u8>> {
        let mut copy = self.bytes[..self.bootable].to_vec();
        self.own.iter().try_for_each(|(area, _)| area.fill(&mut copy, parameters))?;
        Ok(copy)
    }
}
