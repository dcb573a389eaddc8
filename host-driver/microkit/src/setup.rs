//! Where a system's files are, and what changes if the controller steps it by a schedule of its own.

use std::path::PathBuf;

use hyperstep_project::ProjectDir;
use hyperstep_project::manifest::{FILE, Microkit};
use miette::{Result, bail};

use crate::description::System;
use crate::xml::Element;

/// What to read.
pub struct Setup<'a> {
    /// The manifest's table.
    pub table: &'a Microkit,
    /// The system description.
    pub description: PathBuf,
    /// The folders of the files that it names.
    pub folders: Vec<PathBuf>,
    /// How the controller steps it, if it does.
    pub stepping: Option<Stepping<'a>>,
}

/// The controller runs one domain at a time, in place of the domains that would schedule them.
pub struct Stepping<'a> {
    /// The domains that it steps.
    pub stepped: Vec<&'a str>,
    /// Whether it plays the domain with this name, which has channels to the domains with these.
    pub is_played: &'a dyn Fn(&str, &[&str]) -> bool,
    /// How long a step may take, unless the manifest says.
    pub watchdog_ms: u32,
}

impl<'a> Setup<'a> {
    /// What the manifest's table names. The project's folder comes last, as in Microkit's tool.
    pub fn of(dir: &ProjectDir, table: &'a Microkit) -> Result<Self> {
        let Some(system) = &table.system else {
            bail!("{FILE} names no `system` under [microkit]");
        };
        let description = dir.root.join(system.get_ref());
        dir.inputs.note_product(&description);
        if !description.is_file() {
            let (place, name) = (dir.manifest.place(system), dir.relative(&description).display());
            bail!("{place}: the system description {name} does not exist");
        }
        let folders =
            table.search_path.iter().map(|it| dir.root.join(it)).chain([dir.root.clone()]);
        Ok(Self { table, description, folders: folders.collect(), stepping: None })
    }
}

impl Stepping<'_> {
    /// Takes out of a description what the stepping replaces: the domain schedule, in any of its forms.
    /// A stepped domain also stops being passive, which makes its memory quicker to reach.
    pub(crate) fn simplify(&self, mut element: Element) -> Element {
        let is_schedule = |it: &Element| match &*it.name {
            "include" => it.get("href").is_some_and(|file| file.contains("schedule")),
            name => name == "domains" || name == "domain_schedule",
        };
        let children = std::mem::take(&mut element.children).into_iter();
        element.children =
            children.filter(|it| !is_schedule(it)).map(|it| self.simplify(it)).collect();
        let is_stepped = element.get("name").is_some_and(|name| self.stepped.contains(&name));
        element.without(if is_stepped { &["domain", "passive"] } else { &["domain"] })
    }

    /// The domains that the controller plays.
    pub(crate) fn played(&self, system: &System) -> Vec<usize> {
        let name = |domain: usize| &*system.domains[domain].name;
        Vec::from_iter((0..system.domains.len()).filter(|&domain| {
            let peers = Vec::from_iter(system.ends_of(domain).map(|(_, other)| name(other.domain)));
            (self.is_played)(name(domain), &peers)
        }))
    }
}
