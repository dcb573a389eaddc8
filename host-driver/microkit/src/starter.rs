//! The manifest and the first test that `hyperstep init` writes for a system description.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use hyperstep_board::boards::VIRT;
use hyperstep_image::Kernel;
use hyperstep_support::{Printer, files, tool};
use miette::{Result, bail};
use toml::Value;

use crate::description::{Domain, System};
use crate::design::Design;
use crate::glue::module_name;
use crate::user_build;
use crate::xml::Element;

const FIRST_TESTS: &str = include_str!("first_tests.rs.in");

/// The text of a file with one test, which reads the name that a real domain was given.
pub fn first_tests(design: &Design) -> String {
    let real = (0..design.system.domains.len()).find(|&it| design.roles.is_real(it));
    test_of(&design.system.domains[real.expect("some domain is real")].name)
}

fn test_of(domain: &str) -> String {
    // Some libraries keep only 16 bytes of the name.
    let name = &domain.as_bytes()[..domain.len().min(16)];
    // No text of the user's is searched for a later blank.
    let (before, after) = FIRST_TESTS.split_once("MODULE").expect("the template has each blank");
    let after = after
        .replace("LENGTH", &name.len().to_string())
        .replace("NAME", &name.escape_ascii().to_string());
    [before, &module_name(domain), &after].concat()
}

/// The first files of a project.
pub struct Starter {
    /// The text of `hyperstep.toml`.
    pub manifest: String,
    /// The text of `tests.rs`.
    pub tests: String,
}

impl Starter {
    /// The system description in a folder, if it has just one.
    pub fn description_in(folder: &Path) -> Result<Option<PathBuf>> {
        let mut found = files::children(folder);
        found.retain(|it| {
            it.is_file()
                && it.extension().is_some_and(|end| end == "system")
                && !files::name(it).starts_with('.')
        });
        if let [first, second, ..] = &found[..] {
            bail!(
                help = "write hyperstep.toml with `version = 1`, and with `system = \"NAME.system\"` under `[microkit]`",
                "the system may be {} or {}",
                files::name(first),
                files::name(second)
            );
        }
        Ok(found.pop())
    }

    /// The files for the folder of this description. If it has a Makefile, that is run, to see which
    /// ELFs it makes and where they go.
    ///
    /// A `make` that fails still becomes the `build` command, so that the user sees its error and no
    /// run tests old ELFs.
    pub fn new(description: &Path, kernel: Option<&Kernel>, printer: &Printer) -> Result<Self> {
        let (root, name) = (description.parent().unwrap_or(description), files::name(description));
        let system = System::of(Element::parse(&name, &files::read_text(description)?)?)?;
        let has_makefile =
            ["GNUmakefile", "makefile", "Makefile"].iter().any(|it| root.join(it).is_file());
        let is_built = !has_makefile
            || kernel.is_some_and(|kernel| {
                printer.status("Trying", "make");
                let made = tool::run(&mut user_build::command("make", &[], root, kernel), "make");
                let advice = "if it needs arguments, add them to `build` in hyperstep.toml";
                made.inspect_err(|_| printer.status("Note", format_args!("make failed: {advice}")))
                    .is_ok()
            });

        let mut manifest = format!("version = 1\n\n[microkit]\nsystem = {}\n", Value::from(name));
        let folders = search_path(&system, root);
        let has_elf = |domain: &&Domain| {
            let name = domain.image().get("path").unwrap_or_default();
            folders.iter().any(|folder| root.join(folder).join(name).is_file())
        };
        let (real, missing): (Vec<_>, Vec<_>) = system.domains.iter().partition(has_elf);
        // An ELF that is missing only for want of a build must not make its domain a stand-in.
        let is_built = is_built && !real.is_empty();
        let stand_ins = Vec::from_iter(missing.iter().filter(|_| is_built).map(|it| &*it.name));
        if !stand_ins.is_empty() {
            printer.status(
                "Stand-ins",
                format_args!("{}, since no ELF was found for them", stand_ins.join(", ")),
            );
        }
        let (folders, stand_ins) = (Value::from(folders), Value::from(stand_ins));
        if !has_makefile {
            let advice = "set `build` in hyperstep.toml, or a run after an edit tests the old ELFs";
            printer.status("Note", format_args!("there is no Makefile: {advice}"));
        }
        let comment = if has_makefile { "" } else { "# " };
        _ = writeln!(manifest, "# Where the ELFs are.\nsearch-path = {folders}");
        _ = writeln!(
            manifest,
            "# Runs before each test run, with MICROKIT_SDK, MICROKIT_BOARD and MICROKIT_CONFIG set."
        );
        _ = writeln!(manifest, "{comment}build = [\"make\", \"-s\"]");
        _ = writeln!(
            manifest,
            "# The domains that tests play, in place of their ELFs.\nstand-ins = {stand_ins}"
        );
        if let Some(uart) = emulable_uart(&system) {
            _ = writeln!(
                manifest,
                "# Tests type into this UART, and read what is sent to it.\npl011 = [{}]",
                Value::from(uart)
            );
        }
        Ok(Self {
            manifest,
            tests: test_of(&real.first().copied().unwrap_or(&system.domains[0]).name),
        })
    }
}

/// The folders under `root` that have the domains' ELFs. Of several with one name, the newest counts.
fn search_path(system: &System, root: &Path) -> Vec<String> {
    let entries = walkdir::WalkDir::new(root).max_depth(6).into_iter();
    let entries =
        entries.filter_entry(|it| it.depth() == 0 || !files::name(it.path()).starts_with('.'));
    let all = Vec::from_iter(
        entries.flatten().filter(|it| it.file_type().is_dir()).map(|it| it.into_path()),
    );
    let mut folders = Vec::new();
    for name in system.domains.iter().filter_map(|domain| domain.image().get("path")) {
        let revision = |folder: &PathBuf| files::Revision::of(&folder.join(name));
        let rank = |folder: &&PathBuf| {
            // The first run has the debug kernel.
            let is_release =
                folder.strip_prefix(root).is_ok_and(|it| it.to_string_lossy().contains("release"));
            (folders.contains(*folder), !is_release, revision(folder).map(|file| file.changed))
        };
        let best = all.iter().filter(|it| revision(it).is_some()).max_by_key(rank);
        if let Some(folder) = best.filter(|it| !folders.contains(*it)) {
            folders.push(folder.clone());
        }
    }
    let shown = folders.iter().filter_map(|it| it.strip_prefix(root).ok()?.to_str());
    let shown = Vec::from_iter(shown.map(|it| if it.is_empty() { "." } else { it }.to_owned()));
    if shown.is_empty() { vec!["build".to_owned()] } else { shown }
}

/// The region of the default board's UART, if one top-level domain drives that with no other interrupt.
fn emulable_uart(system: &System) -> Option<&str> {
    let region = system.regions.iter().position(|it| it.physical == Some(VIRT.uart_address))?;
    let users = Vec::from_iter(
        system.domains.iter().filter(|it| it.maps.iter().any(|map| map.region == region)),
    );
    matches!(users[..], [driver] if driver.parent.is_none() && driver.interrupts.len() <= 1)
        .then_some(&system.regions[region].name)
}
