//! A linked image, and its copy with one boot's parameters in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use miette::{Result, bail, miette};
use object::{Object, ObjectSection, ObjectSegment, ObjectSymbol};
use tempfile::TempDir;

use super::{Build, stamp};
use crate::files::{self, About};
use crate::target::Target;
use crate::tool;

pub const DESCRIPTION: &str = "test.system";

/// The linked files of one build, in a folder that no later build touches.
pub struct Image {
    pub target: Target,
    folder: TempDir,
    /// The executable that holds each unit, by its number.
    pub units: Vec<PathBuf>,
}

/// What one boot starts: a loader's image, or on `host` an executable.
pub struct Bootable {
    pub file: PathBuf,
    _folder: TempDir,
}

impl Image {
    pub(super) fn hold(build: &Build<'_>, units: &[PathBuf], others: &[PathBuf]) -> Result<Self> {
        let runs = build.project.output().join("runs");
        files::create_folder(&runs)?;
        // A run that is killed leaves its folder behind.
        for old in files::children(&runs) {
            if stamp::modified(&old).and_then(|time| time.elapsed().ok())
                > Some(Duration::from_secs(7 * 24 * 3600))
            {
                _ = fs::remove_dir_all(old);
            }
        }
        let folder = tempfile::tempdir_in(&runs).about("write in", &runs)?;
        let hold = |file: &PathBuf| -> Result<PathBuf> {
            let held = folder.path().join(file.file_name().unwrap_or_default());
            if !held.exists() {
                fs::hard_link(file, &held)
                    .or_else(|_| fs::copy(file, &held).map(drop))
                    .about("copy", file)?;
            }
            Ok(held)
        };
        others.iter().try_for_each(|file| hold(file).map(drop))?;
        let units = units.iter().map(hold).collect::<Result<_>>()?;
        Ok(Self { target: build.target.clone(), folder, units })
    }

    /// Puts run parameters into a copy of the image. Nothing is compiled or linked.
    pub fn with_parameters(&self, parameters: &[u8]) -> Result<Bootable> {
        let folder =
            tempfile::tempdir_in(self.folder.path()).about("write in", self.folder.path())?;
        let controller = &self.units[0];
        let elf = patched(controller, parameters)?;
        let copy = folder.path().join(controller.file_name().unwrap_or_default());
        let file = folder.path().join("loader.img");
        let file = match &self.target {
            Target::Host => {
                files::write(&copy, elf)?;
                fs::set_permissions(
                    &copy,
                    fs::metadata(controller).about("read", controller)?.permissions(),
                )
                .about("write", &copy)?;
                copy
            }
            Target::Bare => {
                files::write(&file, flattened(&elf).about("read", controller)?)?;
                file
            }
            Target::Sel4(kernel) => {
                files::write(&copy, elf)?;
                let mut microkit = Command::new(kernel.sdk.tool());
                // The tool takes the SDK from this variable, and each program from the first folder that has it.
                microkit.env("MICROKIT_SDK", &kernel.sdk.folder).current_dir(folder.path());
                microkit.arg(self.folder.path().join(DESCRIPTION)).args([
                    "--board",
                    &kernel.board,
                    "--config",
                    &kernel.config,
                ]);
                microkit
                    .arg("-o")
                    .arg(&file)
                    .arg("--search-path")
                    .arg(folder.path())
                    .arg(self.folder.path());
                tool::run(&mut microkit, "packing the image with Microkit's tool")?;
                file
            }
        };
        Ok(Bootable { file, _folder: folder })
    }
}

fn patched(path: &Path, parameters: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = files::read(path)?;
    let file = object::File::parse(&*bytes).about("read", path)?;
    let room = file.symbol_by_name("hyperstep_parameters").and_then(|symbol| {
        let section = file.section_by_index(symbol.section_index()?).ok()?;
        Some((
            (section.file_range()?.0 + symbol.address() - section.address()) as usize,
            symbol.size() as usize,
        ))
    });
    let (offset, size) =
        room.ok_or_else(|| miette!("{} has no room for run parameters", path.display()))?;
    if parameters.len() >= size {
        bail!(
            "the filters and saved seeds take {} bytes, and the limit is {}",
            parameters.len(),
            size - 1
        );
    }
    bytes[offset..][..parameters.len()].copy_from_slice(parameters);
    Ok(bytes)
}

/// An executable's memory, from its first segment on.
fn flattened(elf: &[u8]) -> object::Result<Vec<u8>> {
    let file = object::File::parse(elf)?;
    let start = file.segments().map(|segment| segment.address()).min().unwrap_or(0);
    let mut memory = Vec::new();
    for segment in file.segments() {
        memory.resize((segment.address() - start) as usize, 0);
        memory.extend(segment.data()?);
    }
    Ok(memory)
}
