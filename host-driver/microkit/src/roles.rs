//! What each of the description's domains, regions and interrupts is in a test, by the manifest.

use std::ops::Range;

use hyperstep_board::boards::Board;
use hyperstep_project::manifest::{Manifest, Microkit, UartEntry};
use hyperstep_supervisor::qemu;
use hyperstep_supervisor::watch::MAX_TRAPS;
use hyperstep_text::suggest;
use miette::{Result, bail, ensure};
use toml::Spanned;

use crate::description::{Interrupt, System};

/// Interrupts below this come from the processor itself, such as from its timer.
const FIRST_SHARED_INTERRUPT: u64 = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Memory, as it is described.
    Ram,
    /// A device's region that the manifest turns into memory.
    MadeRam,
    /// The emulated PL011 with this index.
    Uart(usize),
    /// A real device.
    Device,
    /// It has a physical address and no real domain uses it, so it is left out.
    Unused,
}

/// Where an interrupt comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// Only from tests, through QEMU's interrupt controller and with this number.
    Line(u64),
    /// Only from tests, which write it into the domain's registers.
    Registers,
    Device,
}

pub struct Uart {
    pub region: usize,
    /// The domain that gets its interrupt, and that interrupt's ID.
    pub interrupt: Option<(usize, u8)>,
}

pub struct Roles {
    /// The domains that run their own ELFs, in the order in which Microkit starts them.
    pub real: Vec<usize>,
    pub stand_ins: Vec<usize>,
    /// Each region's kind.
    pub regions: Vec<Kind>,
    pub uarts: Vec<Uart>,
    /// The source of each of each domain's interrupts. A stand-in has none.
    pub sources: Vec<Vec<Source>>,
}

fn find<'a, T>(
    manifest: &Manifest,
    (entry, name): (&Spanned<T>, &str),
    kind: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize> {
    if let Some(index) = names.clone().position(|known| known == name) {
        return Ok(index);
    }
    let all = format!("it has {}", Vec::from_iter(names.clone()).join(", "));
    bail!(
        help = suggest(name, names, &all),
        "{}: the system has no {kind} `{name}`",
        manifest.place(entry)
    )
}

impl Roles {
    /// `played` are stand-ins beside the manifest's, and `ram` is the physical memory of the `board`.
    pub fn new(
        system: &System,
        manifest: &Manifest,
        table: &Microkit,
        played: &[usize],
        board: &Board,
        ram: &[Range<u64>],
    ) -> Result<Self> {
        let names = system.domains.iter().map(|it| &*it.name);
        let stand_ins = table
            .stand_ins
            .iter()
            .map(|it| find(manifest, (it, it.get_ref()), "domain", names.clone()));
        let stand_ins = stand_ins.collect::<Result<Vec<_>>>()?;
        let (stand_ins, mut real): (Vec<_>, Vec<_>) =
            (0..system.domains.len()).partition(|it| stand_ins.contains(it) || played.contains(it));
        real.sort_by_key(|&index| &system.domains[index].name);
        if let ([], [first, ..]) = (&real[..], &table.stand_ins[..]) {
            bail!(
                "{}: every domain is a stand-in, so nothing would be tested",
                manifest.place(first)
            );
        }
        ensure!(!real.is_empty(), "every domain is a stand-in, so nothing would be tested");
        let mut machines =
            real.iter().flat_map(|&index| system.domains[index].element.all("virtual_machine"));
        if let Some(machine) = machines.next() {
            let help = "make the domain that holds it a stand-in, in hyperstep.toml";
            return Err(machine.place.advise("virtual machines are not supported", help));
        }

        let mut roles =
            Self { real, stand_ins, regions: Vec::new(), uarts: Vec::new(), sources: Vec::new() };
        roles.regions =
            (0..system.regions.len()).map(|index| roles.plain_kind(system, index, ram)).collect();
        let names = system.regions.iter().map(|it| &*it.name);
        for entry in &table.ram {
            let region = find(manifest, (entry, entry.get_ref()), "region", names.clone())?;
            if roles.regions[region] != Kind::Ram {
                roles.regions[region] = Kind::MadeRam;
            }
        }
        for entry in &table.pl011 {
            let (name, number) = match entry.get_ref() {
                UartEntry::Region(name) => (name, None),
                UartEntry::WithInterrupt { region, irq } => (region, Some(*irq)),
            };
            let region = find(manifest, (entry, name), "region", names.clone())?;
            roles.add_uart(system, region, number, &manifest.place(entry))?;
        }
        roles.choose_sources(system, board)?;
        Ok(roles)
    }

    pub fn is_real(&self, domain: usize) -> bool {
        self.real.contains(&domain)
    }

    /// A domain's parent, if it has one that is real.
    pub fn real_parent(&self, system: &System, domain: usize) -> Option<usize> {
        system.domains[domain].parent.filter(|&parent| self.is_real(parent))
    }

    /// Whether a real domain has a capability to this one, by which it can change its priority.
    pub fn is_steered(&self, system: &System, domain: usize) -> bool {
        self.real_parent(system, domain).is_some()
            || self.real.iter().any(|&it| system.domains[it].borrows_from.contains(&domain))
    }

    /// The real domains that map a region.
    pub fn users(&self, system: &System, region: usize) -> Vec<usize> {
        let maps =
            |&domain: &usize| system.domains[domain].maps.iter().any(|it| it.region == region);
        self.real.iter().copied().filter(maps).collect()
    }

    fn plain_kind(&self, system: &System, index: usize, ram: &[Range<u64>]) -> Kind {
        let region = &system.regions[index];
        let is_used = !self.users(system, index).is_empty()
            || region.located_by.iter().any(|&it| self.is_real(it));
        match region.physical {
            None => Kind::Ram,
            Some(_) if !is_used => Kind::Unused,
            Some(address) if ram.iter().any(|range| range.contains(&address)) => Kind::Ram,
            Some(_) => Kind::Device,
        }
    }

    fn add_uart(
        &mut self,
        system: &System,
        region: usize,
        number: Option<u64>,
        place: &str,
    ) -> Result<()> {
        let (name, users) = (&system.regions[region].name, self.users(system, region));
        if matches!(self.regions[region], Kind::MadeRam | Kind::Uart(_)) {
            bail!("{place}: `ram` and `pl011` name {name} twice");
        } else if users.is_empty() {
            bail!("{place}: no real domain maps {name}");
        } else if let Some(&child) =
            users.iter().find(|&&user| self.real_parent(system, user).is_some())
        {
            let child = &system.domains[child].name;
            bail!(
                "{place}: {name} cannot be emulated for {child}, since its accesses would go to its own parent as faults"
            );
        }
        let owners = if number.is_some() { &self.real } else { &users };
        let interrupts = owners
            .iter()
            .flat_map(|&owner| system.domains[owner].interrupts.iter().map(move |it| (owner, it)));
        let interrupts = Vec::from_iter(
            interrupts.filter(|(_, it)| number.is_none_or(|number| it.number == number)),
        );
        let interrupt = match (&interrupts[..], number) {
            ([], None) => None,
            ([], Some(number)) => bail!("{place}: no real domain has the interrupt {number}"),
            (&[(owner, interrupt)], _) => Some((owner, interrupt.id)),
            ([(_, first), ..], _) => bail!(
                help = format!("write it as `{{ region = {name:?}, irq = {} }}`", first.number),
                "{place}: the driver of {name} has several interrupts"
            ),
        };
        self.regions[region] = Kind::Uart(self.uarts.len());
        self.uarts.push(Uart { region, interrupt });
        let maps = self.real.iter().flat_map(|&domain| &system.domains[domain].maps);
        if maps.filter(|map| matches!(self.regions[map.region], Kind::Uart(_))).count() > MAX_TRAPS
        {
            bail!("{place}: emulated UARTs can be mapped at most {MAX_TRAPS} times in all");
        }
        Ok(())
    }

    /// An interrupt stays real if it is the processor's own, or if its domain drives a real device.
    fn choose_sources(&mut self, system: &System, board: &Board) -> Result<()> {
        let all = || system.domains.iter().flat_map(|domain| &domain.interrupts);
        let mut lines = qemu::INTERRUPTS.filter(|&line| all().all(|it| it.number != line));
        for (index, domain) in system.domains.iter().enumerate() {
            let has_device = domain.maps.iter().any(|map| self.regions[map.region] == Kind::Device);
            let source = |&Interrupt { number, id }: &Interrupt| {
                let is_emulated = self.uarts.iter().any(|uart| uart.interrupt == Some((index, id)));
                if !is_emulated && (has_device || number < FIRST_SHARED_INTERRUPT) {
                    Ok(Source::Device)
                } else if board.is_virt() {
                    let too_many = || {
                        domain
                            .element
                            .place
                            .error("the system has more interrupts than QEMU can raise")
                    };
                    lines.next().map(Source::Line).ok_or_else(too_many)
                } else {
                    Ok(Source::Registers)
                }
            };
            let sources = domain.interrupts.iter().filter(|_| self.is_real(index)).map(source);
            let sources = sources.collect::<Result<_>>()?;
            self.sources.push(sources);
        }
        Ok(())
    }
}
