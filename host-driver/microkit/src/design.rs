//! A system's description and ELFs, with all that Hyperstep decides about them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hyperstep_board::boards::{Board, VIRT};
use hyperstep_board::map::PAGE;
use hyperstep_image::Kernel;
use hyperstep_project::ProjectDir;
use hyperstep_supervisor::qemu;
use hyperstep_support::{Printer, files};
use hyperstep_text::paths;
use hyperstep_verdict::{Caveat, CaveatKind};
use miette::{Result, WrapErr, bail};

use crate::description::System;
use crate::program::{self, Program};
use crate::roles::{Kind, Roles, Source};
use crate::setup::Setup;
use crate::wiring::Wiring;
use crate::xml::Element;
use crate::{kernel, timing, user_build};

/// The start of the names of the domains and regions that Hyperstep adds.
pub const OWN: &str = "hyperstep_";
const DEFAULT_WATCHDOG_MS: u32 = 2000;
/// The size of the largest ELF, or file that fills a region.
const MAX_FILE_BYTES: u64 = 1 << 30;

/// One of the files that the description names.
pub struct File {
    /// Its path, as it is shown to the user.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    pub sha256: String,
}

/// A real domain's ELF.
pub struct Elf {
    pub image: File,
    /// The file of its symbols, if that is another.
    pub symbols: Option<File>,
    pub program: Program,
}

/// A Microkit system as it is tested.
pub struct Design {
    /// The path of its description, as it is shown to the user.
    pub name: String,
    pub(crate) system: System,
    pub(crate) roles: Roles,
    pub(crate) wiring: Wiring,
    /// The priority in a test for each that ships.
    pub(crate) priorities: BTreeMap<u8, u8>,
    pub(crate) board: &'static Board,
    pub(crate) watchdog_ms: u32,
    /// The region of the real device that is the board's console, if a domain drives that.
    pub(crate) console: Option<usize>,
    /// By the domain's index in the description. It is empty if there was no SDK to build them with.
    pub(crate) elfs: BTreeMap<usize, Elf>,
    /// The file that fills each region that has one.
    pub(crate) fillings: BTreeMap<usize, File>,
}

impl Design {
    /// Runs the user's build, and reads what it has made. With no kernel, it reads what is there.
    pub fn open(dir: &ProjectDir, kernel: Option<&Kernel>, printer: &Printer) -> Result<Self> {
        let table = dir.manifest.microkit.as_ref().expect("the caller has seen the table");
        let _lock =
            kernel.map(|kernel| user_build::run(dir, table, kernel, printer)).transpose()?;
        Self::read(dir, &Setup::of(dir, table)?, kernel, printer)
    }

    /// Reads what a build has made.
    pub(crate) fn read(
        dir: &ProjectDir,
        setup: &Setup<'_>,
        kernel: Option<&Kernel>,
        printer: &Printer,
    ) -> Result<Self> {
        let Setup { table, description, stepping, .. } = setup;
        let name = dir.relative(description).display().to_string();
        printer.status(if stepping.is_some() { "Shipped" } else { "System" }, &name);
        let text = files::read_text(description)?;
        dir.inputs.note_content(description, text.as_bytes(), true);
        let root = Element::parse(&name, &text)?;
        let system = System::of(stepping.iter().fold(root, |root, it| it.simplify(root)))?;
        let played = stepping.as_ref().map(|it| it.played(&system)).unwrap_or_default();
        let usual_ms = stepping.as_ref().map_or(DEFAULT_WATCHDOG_MS, |it| it.watchdog_ms);
        let elements = system
            .domains
            .iter()
            .map(|it| &it.element)
            .chain(system.regions.iter().map(|it| &it.element));
        if let Some(element) =
            { elements }.find(|it| it.get("name").is_some_and(|name| name.starts_with(OWN)))
        {
            return Err(element
                .place
                .error(format_args!("names that start with `{OWN}` are Hyperstep's")));
        }

        let board = kernel.map_or(VIRT, |kernel| kernel.board);
        kernel.map(|it| kernel::check_interrupts(it, &system)).transpose()?;
        let ram = kernel.map(kernel::ram).transpose()?.unwrap_or_default();
        let roles = Roles::new(&system, &dir.manifest, table, &played, board, &ram)?;
        let mut design = Self {
            name,
            wiring: Wiring::new(&system, &roles)?,
            priorities: timing::priorities(system.domains.iter().map(|domain| domain.priority)),
            board,
            watchdog_ms: table.watchdog_ms.map_or(usual_ms, Into::into),
            console: find_console(&system, &roles, board)?,
            elfs: BTreeMap::new(),
            fillings: BTreeMap::new(),
            system,
            roles,
        };
        if kernel.is_none() && table.build.is_some() {
            printer.status("Note", "with no Microkit SDK, `build` did not run and no ELF was read");
        } else {
            design.read_files(dir, setup, kernel)?;
        }
        Ok(design)
    }

    fn read_files(
        &mut self,
        dir: &ProjectDir,
        setup: &Setup<'_>,
        kernel: Option<&Kernel>,
    ) -> Result<()> {
        let read = |element: &Element, attribute| {
            element
                .get(attribute)
                .map(|name| read_file(dir, &setup.folders, element, name))
                .transpose()
        };
        for (index, region) in self.system.regions.iter().enumerate() {
            if self.roles.regions[index] != Kind::Unused {
                self.fillings
                    .extend(read(&region.element, "prefill_path")?.map(|file| (index, file)));
            }
        }
        for &index in &self.roles.real {
            let domain = &self.system.domains[index];
            let (element, place) = (domain.image(), &domain.image().place);
            let image = read_file(dir, &setup.folders, element, element.required("path")?)?;
            let symbols = match read(element, "path_for_symbols")? {
                None => read_twin(dir, setup, element, &image)?,
                named => named,
            };
            let path = image.path.display();
            let program = Program::read(&image.bytes, &symbols.as_ref().unwrap_or(&image).bytes)
                .map_err(|what| place.error(format_args!("{path} {what}")))?;
            if let Some(kernel) = kernel.filter(|kernel| kernel.config != program.config) {
                let (built, wanted) = (program.config, kernel.config);
                return Err(place.advise(
                    format_args!("{path} was built for the {built} kernel, and this run has the {wanted} kernel"),
                    format_args!("build it again with MICROKIT_CONFIG={wanted}, or pass --config {built}"),
                ));
            }
            let lacks =
                |name: &str| program.symbols.iter().all(|it| it.name != name || it.bytes != 8);
            if let Some((symbol, place)) = domain.patched.iter().find(|(symbol, _)| lacks(symbol)) {
                return Err(place
                    .error(format_args!("{path} has no variable `{symbol}` of 8 bytes to set")));
            }
            self.elfs.insert(index, Elf { image, symbols, program });
        }
        Ok(())
    }

    /// The size of each region.
    pub(crate) fn region_sizes(&self) -> Vec<u64> {
        Vec::from_iter(self.system.regions.iter().enumerate().map(|(index, region)| {
            let filled = self.fillings.get(&index).map_or(1, |file| file.bytes.len() as u64);
            region.bytes.unwrap_or(filled.next_multiple_of(region.page_bytes))
        }))
    }

    /// A domain's priority in a test.
    pub(crate) fn priority(&self, domain: usize) -> u8 {
        self.priorities[&self.system.domains[domain].priority]
    }

    /// What no test of this system covers.
    pub fn caveats(&self) -> Vec<Caveat> {
        let (system, roles, mut caveats) = (&self.system, &self.roles, Vec::new());
        let mut add = |kind, what: String| caveats.push(Caveat::new(kind, what));
        if let Some(place) = &system.schedule {
            add(
                CaveatKind::NotAsShipped,
                format!(
                    "the domain schedule ({place}) was left out, so the domains ran by priority alone"
                ),
            );
        }
        for (index, region) in
            system.regions.iter().enumerate().filter(|(it, _)| roles.regions[*it] == Kind::Device)
        {
            let how = if self.console == Some(index) && self.board.uart.family == "PL011" {
                "pl011"
            } else {
                "ram"
            };
            let name = &region.name;
            add(
                CaveatKind::RealDevice,
                format!(
                    "{name} is a real device, which no reset restores: `{how} = [{name:?}]` under [microkit] replaces it"
                ),
            );
        }
        for &index in &roles.real {
            let domain = &system.domains[index];
            let (name, budget, period) = (&domain.name, domain.budget, domain.period);
            if budget < period {
                add(
                    CaveatKind::NotAsShipped,
                    format!("{name} ran without its budget of {budget} µs in each {period} µs"),
                );
            }
            if domain.element.get("smc") == Some("true") {
                add(
                    CaveatKind::RealDevice,
                    format!("{name} can call the firmware, which no reset restores"),
                );
            }
            for (interrupt, source) in domain.interrupts.iter().zip(&roles.sources[index]) {
                let (number, unseen) =
                    (interrupt.number, "a missing acknowledgement does not show");
                match source {
                    Source::Line(_) => {}
                    Source::Registers => add(
                        CaveatKind::Unguarded,
                        format!(
                            "on this board nothing masks {name}'s interrupt {number}, so {unseen}"
                        ),
                    ),
                    Source::Device => add(
                        CaveatKind::RealDevice,
                        format!(
                            "{name}'s interrupt {number} comes from a real device, so no reset restores it and {unseen}"
                        ),
                    ),
                }
            }
        }
        caveats
    }
}

/// Reads the twin of an element's ELF, if the manifest's `twins` have one.
fn read_twin(
    dir: &ProjectDir,
    setup: &Setup<'_>,
    element: &Element,
    image: &File,
) -> Result<Option<File>> {
    let name = files::name(&image.path);
    let mut folders = setup.table.twins.iter().map(|it| dir.root.join(it));
    let Some(folder) = folders.find(|it| it.join(&name).exists()) else { return Ok(None) };
    let twin = read_file(dir, &[folder], element, &name)?;
    if !program::are_twins(&image.bytes, &twin.bytes) {
        let (twin, image) = (twin.path.display(), image.path.display());
        bail!(
            help = "build both again, from the same sources",
            "{twin} does not have the loadable bytes of {image}"
        );
    }
    Ok(Some(twin))
}

/// Reads a file that an element names, from the first folder that has it.
fn read_file(dir: &ProjectDir, folders: &[PathBuf], element: &Element, name: &str) -> Result<File> {
    folders.iter().for_each(|folder| dir.inputs.note_product(&folder.join(name)));
    let Some(path) = folders.iter().map(|folder| folder.join(name)).find(|path| path.is_file())
    else {
        let tried =
            Vec::from_iter(folders.iter().map(|it| dir.relative(it).to_string_lossy())).join(", ");
        let help =
            "build it, and name its folder in `search-path` under [microkit] in hyperstep.toml";
        return Err(element
            .place
            .advise(format_args!("{name} is in none of these folders: {tried}"), help));
    };
    if files::Revision::of(&path).is_some_and(|file| file.bytes > MAX_FILE_BYTES) {
        return Err(element
            .place
            .error(format_args!("{name} is larger than {MAX_FILE_BYTES} bytes")));
    }
    let bytes = files::read(&path).wrap_err_with(|| element.place.to_string())?;
    let sha256 = dir.inputs.note_content(&path, &bytes, false);
    Ok(File { path: paths::portable(&path, &dir.root), bytes, sha256 })
}

/// The region of a real device that is the board's console, if there is one. It fails if a region
/// covers any other device that Hyperstep needs.
fn find_console(system: &System, roles: &Roles, board: &Board) -> Result<Option<usize>> {
    let (uart, mut console) = (board.uart_address & !(PAGE as u64 - 1), None);
    let own = [qemu::CONSOLE, qemu::INTERRUPT_SOURCE].into_iter().filter(|_| board.is_virt());
    for (index, region) in system.regions.iter().enumerate() {
        let (Kind::Device, Some(start)) = (roles.regions[index], region.physical) else { continue };
        let range = start..start + region.bytes.unwrap_or(region.page_bytes);
        if start == uart && range.end - start <= 1 << 19 {
            console = Some(index);
        } else if let Some(page) = own.clone().chain([uart]).find(|page| range.contains(page)) {
            return Err(region.element.place.advise(
                format_args!(
                    "{} covers the device at {page:#x}, which Hyperstep needs",
                    region.name
                ),
                "make it smaller, or name it in `ram` under [microkit] in hyperstep.toml",
            ));
        }
    }
    Ok(console)
}
