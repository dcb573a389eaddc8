//! A Microkit system description, as the user ships it.
//!
//! This refuses what Hyperstep cannot work with, and what only the kernel would refuse, at boot.
//! Microkit's tool checks the rest.

mod grammar;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use hyperstep_board::map::PAGE;
use hyperstep_text::suggest;
use miette::Result;

use crate::xml::{Element, Place};

/// The most domains in any system.
pub const MAX_DOMAINS: usize = 63;
/// The highest ID of a channel or a child.
pub const MAX_ID: u8 = 61;
const DEFAULT_BUDGET: u64 = 1000;
/// The budgets and periods that the kernel takes on every board.
const TIMES: RangeInclusive<u64> = 20..=1 << 40;
const DEFAULT_STACK: u64 = 8192;

pub struct System {
    /// As it is written.
    pub root: Element,
    /// Parents come before their children.
    pub domains: Vec<Domain>,
    pub regions: Vec<Region>,
    pub channels: Vec<Channel>,
    /// Where its domain schedule is, if it has one.
    pub schedule: Option<Place>,
}

pub struct Domain {
    /// As it is written, but without its child domains.
    pub element: Element,
    pub name: String,
    pub parent: Option<usize>,
    pub priority: u8,
    /// In microseconds.
    pub budget: u64,
    pub period: u64,
    pub is_passive: bool,
    pub has_fpu: bool,
    pub stack_bytes: u64,
    pub maps: Vec<Map>,
    pub interrupts: Vec<Interrupt>,
    /// The domains whose capabilities it has in its `cspace`.
    pub borrows_from: Vec<usize>,
    /// The symbols that Microkit's tool sets in its ELF.
    pub patched: Vec<(String, Place)>,
}

pub struct Map {
    pub region: usize,
    pub address: u64,
    /// The variable that is set to that address.
    pub variable: Option<String>,
    pub is_readable: bool,
    pub is_writable: bool,
    pub is_cached: bool,
}

pub struct Interrupt {
    pub number: u64,
    pub id: u8,
}

pub struct Region {
    pub element: Element,
    pub name: String,
    /// It is `None` if the region takes its size from what fills it.
    pub bytes: Option<u64>,
    pub page_bytes: u64,
    pub physical: Option<u64>,
    /// The domains that have its physical address patched in.
    pub located_by: Vec<usize>,
}

pub struct Channel {
    pub ends: [End; 2],
}

pub struct End {
    pub element: Element,
    pub domain: usize,
    pub id: u8,
    pub notifies: bool,
    pub calls: bool,
}

/// The index of the thing of this kind that an attribute names.
fn find<'a>(
    element: &Element,
    attribute: &str,
    kind: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize> {
    let name = element.required(attribute)?;
    names.clone().position(|known| known == name).ok_or_else(|| {
        let help = suggest(name, names, &format!("name a {kind} of this file"));
        element.place.advise(format_args!("there is no {kind} `{name}`"), help)
    })
}

fn require_unique<'a>(kind: &str, elements: impl Iterator<Item = &'a Element>) -> Result<()> {
    let mut names = BTreeSet::new();
    for element in elements {
        let name = element.required("name")?;
        if !names.insert(name) {
            return Err(element.place.error(format_args!("there is another {kind} `{name}`")));
        }
    }
    Ok(())
}

/// Lists the domains under an element, each with its parent.
fn flatten<'a>(
    element: &'a Element,
    parent: Option<usize>,
    all: &mut Vec<(&'a Element, Option<usize>)>,
) {
    for child in element.all("protection_domain") {
        all.push((child, parent));
        flatten(child, Some(all.len() - 1), all);
    }
}

impl System {
    /// Reads a description's root element.
    pub fn of(root: Element) -> Result<Self> {
        if root.name != "system" {
            return Err(root.place.error("a system description's root element is `system`"));
        }
        grammar::check(&root)?;
        let mut elements = Vec::new();
        flatten(&root, None, &mut elements);
        if let Some((element, _)) = elements.get(MAX_DOMAINS) {
            return Err(element
                .place
                .error(format_args!("too many domains: Microkit allows {MAX_DOMAINS}")));
        } else if elements.is_empty() {
            return Err(root.place.error("the system has no domain"));
        }
        require_unique("domain", elements.iter().map(|it| it.0))?;
        require_unique("region", root.all("memory_region"))?;

        let regions = root.all("memory_region").map(Region::of).collect::<Result<_>>()?;
        let schedule = root.all("domains").next().map(|element| element.place.clone());
        let mut system = Self {
            root: root.clone(),
            domains: Vec::new(),
            regions,
            channels: Vec::new(),
            schedule,
        };
        let names = elements.iter().filter_map(|(element, _)| element.get("name"));
        for &(element, parent) in &elements {
            system.add_domain(element, parent, names.clone())?;
            check_schedule(&root, element)?;
        }
        root.all("channel").try_for_each(|element| system.add_channel(element))?;
        Ok(system)
    }

    fn add_domain<'a>(
        &mut self,
        element: &Element,
        parent: Option<usize>,
        names: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<()> {
        let mut domain = Domain::of(element, parent)?;
        let region = |element, attribute| {
            find(element, attribute, "region", self.regions.iter().map(|it| &*it.name))
        };
        for map in element.all("map") {
            let (region, address) =
                (region(map, "mr")?, map.number_up_to("vaddr", u64::MAX >> 16)?);
            let permissions = map.get("perms").unwrap_or("rw");
            if permissions == "w" || permissions.contains(|letter| !"rwx".contains(letter)) {
                return Err(map
                    .place
                    .error("`perms` is made of `r`, `w` and `x`, and is not `w` alone"));
            }
            let (is_writable, is_cached) = (permissions.contains('w'), map.flag("cached", true)?);
            let is_readable = permissions.contains('r');
            domain.maps.push(Map {
                region,
                address,
                variable: map.get("setvar_vaddr").map(str::to_owned),
                is_readable,
                is_writable,
                is_cached,
            });
        }
        let located = element.all("setvar").map(|setvar| region(setvar, "region_paddr"));
        for region in located.collect::<Result<Vec<_>>>()? {
            self.regions[region].located_by.push(self.domains.len());
        }
        for capability in element.all("cspace").flat_map(|cspace| &cspace.children) {
            domain.borrows_from.push(find(capability, "pd", "domain", names.clone())?);
        }
        if let Some(parent) = parent {
            let id = element.number_up_to("id", MAX_ID.into())?;
            let mut siblings = self.domains.iter().filter(|it| it.parent == Some(parent));
            if siblings.any(|it| it.element.number("id").ok().flatten() == Some(id)) {
                return Err(element.place.error(format_args!("another child has the id {id}")));
            }
            self.domains[parent].note_patched(element, &["setvar_id"]);
        } else if element.get("id").or(element.get("setvar_id")).is_some() {
            return Err(element.place.error("only a child domain has an `id`"));
        }
        self.domains.push(domain);
        element.all("irq").try_for_each(|irq| self.add_interrupt(irq))
    }

    /// Adds an interrupt to the last domain.
    fn add_interrupt(&mut self, element: &Element) -> Result<()> {
        let (domain, number) =
            (self.domains.len() - 1, element.number_up_to("irq", u32::MAX.into())?);
        if self.domains.iter().flat_map(|it| &it.interrupts).any(|it| it.number == number) {
            return Err(element.place.error(format_args!("the interrupt {number} is taken")));
        } else if !matches!(element.get("trigger"), None | Some("level" | "edge")) {
            return Err(element.place.error("`trigger` must be `level` or `edge`"));
        }
        let id = self.free_id(domain, element)?;
        self.domains[domain].interrupts.push(Interrupt { number, id });
        Ok(())
    }

    fn add_channel(&mut self, element: &Element) -> Result<()> {
        let [first, second] = &element.children[..] else {
            return Err(element.place.error("a channel has two ends"));
        };
        let ends = [self.end(first)?, self.end(second)?];
        for [own, other] in [[&ends[0], &ends[1]], [&ends[1], &ends[0]]] {
            let [caller, server] = [own, other].map(|end| &self.domains[end.domain]);
            if own.calls && caller.priority >= server.priority {
                let (caller, server) = (&caller.name, &server.name);
                return Err(own.element.place.error(format_args!(
                    "{caller} can call {server} only if that has a higher priority"
                )));
            }
            self.domains[own.domain].note_patched(&own.element, &["setvar_id"]);
        }
        self.channels.push(Channel { ends });
        Ok(())
    }

    fn end(&self, element: &Element) -> Result<End> {
        let domain = find(element, "pd", "domain", self.domains.iter().map(|it| &*it.name))?;
        let (notifies, calls) = (element.flag("notify", true)?, element.flag("pp", false)?);
        Ok(End {
            element: element.clone(),
            domain,
            id: self.free_id(domain, element)?,
            notifies,
            calls,
        })
    }

    /// An element's `id`, which no other channel or interrupt of the domain may have.
    fn free_id(&self, domain: usize, element: &Element) -> Result<u8> {
        let id = element.number_up_to("id", MAX_ID.into())? as u8;
        if self.ids_of(domain).any(|taken| taken == id) {
            let name = &self.domains[domain].name;
            return Err(element
                .place
                .error(format_args!("{name} has another channel or interrupt {id}")));
        }
        Ok(id)
    }

    /// The IDs of a domain's channels and interrupts.
    pub fn ids_of(&self, domain: usize) -> impl Iterator<Item = u8> {
        let interrupts = self.domains[domain].interrupts.iter().map(|it| it.id);
        self.ends_of(domain).map(|(own, _)| own.id).chain(interrupts)
    }

    /// Each of a domain's ends of a channel, with the other end.
    pub fn ends_of(&self, domain: usize) -> impl Iterator<Item = (&End, &End)> {
        let both = self.channels.iter().flat_map(|Channel { ends: [a, b] }| [(a, b), (b, a)]);
        both.filter(move |(own, _)| own.domain == domain)
    }
}

/// Fails unless a domain is in the domain schedule just if there is one.
fn check_schedule(root: &Element, element: &Element) -> Result<()> {
    match root.all("domains").next() {
        Some(all) => {
            let names = Vec::from_iter(all.all("domain").filter_map(|it| it.get("name")));
            find(element, "domain", "scheduling domain", names.into_iter()).map(drop)
        }
        None if element.get("domain").is_some() => {
            Err(element.place.error("the system has no domain schedule"))
        }
        None => Ok(()),
    }
}

impl Domain {
    /// All of a domain that needs no other part of the system.
    fn of(element: &Element, parent: Option<usize>) -> Result<Self> {
        let (place, budget) = (&element.place, element.number("budget")?.unwrap_or(DEFAULT_BUDGET));
        let period = element.number("period")?.unwrap_or(budget);
        let stack_bytes = element.number("stack_size")?.unwrap_or(DEFAULT_STACK);
        let priority =
            element.get("priority").map(|_| element.number_up_to("priority", 254)).transpose()?;
        if budget > period {
            return Err(place.error("`budget` must be at most `period`"));
        } else if !TIMES.contains(&budget) || !TIMES.contains(&period) {
            return Err(
                place.error("the kernel takes a `budget` and a `period` from 20 µs to 2^40")
            );
        } else if !(PAGE as u64..=16 << 20).contains(&stack_bytes) || stack_bytes % PAGE as u64 != 0
        {
            return Err(place.error("`stack_size` must be whole pages, from 4 KiB to 16 MiB"));
        } else if element.number("cpu")?.is_some_and(|cpu| cpu != 0) {
            return Err(place.error("several cores are not supported, so `cpu` must be 0"));
        } else if element.all("program_image").count() != 1 {
            return Err(place.error("a domain has one `program_image`"));
        }
        let mut own = element.clone();
        own.children.retain(|child| child.name != "protection_domain");
        let mut domain = Self {
            name: element.required("name")?.to_owned(),
            parent,
            priority: priority.unwrap_or(0) as u8,
            budget,
            period,
            is_passive: element.flag("passive", false)?,
            has_fpu: element.flag("fpu", true)?,
            stack_bytes,
            maps: Vec::new(),
            interrupts: Vec::new(),
            borrows_from: Vec::new(),
            patched: Vec::new(),
            element: own.clone(),
        };
        for child in &own.children {
            domain.note_patched(
                child,
                &["symbol", "setvar_id", "setvar_vaddr", "setvar_size", "setvar_prefill_size"],
            );
        }
        Ok(domain)
    }

    fn note_patched(&mut self, element: &Element, attributes: &[&str]) {
        let symbols = attributes.iter().filter_map(|attribute| element.get(attribute));
        self.patched.extend(symbols.map(|symbol| (symbol.to_owned(), element.place.clone())));
    }

    /// Its `program_image`.
    pub fn image(&self) -> &Element {
        self.element.all("program_image").next().expect("each domain was seen to have one")
    }
}

impl Region {
    fn of(element: &Element) -> Result<Self> {
        let (bytes, page_bytes) =
            (element.number("size")?, element.number("page_size")?.unwrap_or(PAGE as u64));
        let is_filled = element.get("prefill_path").or(element.get("prefill_bootinfo")).is_some();
        let physical = element.number("phys_addr")?;
        if ![PAGE, hyperstep_meta::LARGE_PAGE].contains(&(page_bytes as usize)) {
            return Err(element.place.error("`page_size` must be 0x1000 or 0x200000"));
        } else if bytes
            .map_or(!is_filled, |bytes| bytes == 0 || bytes % page_bytes != 0 || bytes >> 48 != 0)
        {
            return Err(element.place.error("a region needs a `size` that is whole pages"));
        } else if physical.is_some_and(|address| address % page_bytes != 0 || address >> 48 != 0) {
            return Err(element.place.error("`phys_addr` must be the start of a page"));
        }
        let name = element.required("name")?.to_owned();
        Ok(Self {
            element: element.clone(),
            name,
            bytes,
            page_bytes,
            physical,
            located_by: Vec::new(),
        })
    }
}
