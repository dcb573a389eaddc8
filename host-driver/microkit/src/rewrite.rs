//! Writes the description of a test image: the user's, with Hyperstep's parts among it.
//!
//! ```text
//! supervisor ── tick
//!  ├─ controller      has every region that is RAM, and the stand-ins' channels with no calls
//!  ├─ agents          have the stand-ins' channels with calls
//!  └─ the user's top-level domains, each with its own children and with the stub
//! ```
//!
//! `supervisor/c/` expects the IDs and the slots that are fixed here.

use hyperstep_board::map::{self, PAGE, shipped};
use hyperstep_image::shipped::{AGENT, STUB, SUPERVISOR, TICK};
use hyperstep_meta::Layout;
use hyperstep_scheduler::TICK_MILLISECONDS;
use hyperstep_supervisor::watch::RAISED_PRIORITY;
use hyperstep_supervisor::{qemu, stub};

use crate::description::{Channel, End, Map};
use crate::design::{Design, OWN};
use crate::memory::Memory;
use crate::roles::{Kind, Source};
use crate::timing::SLICE;
use crate::wiring::{Holder, Reach};
use crate::xml::Element;

/// The name of the controller's unit, and so of its ELF.
pub const CONTROLLER: &str = "controller";
/// The budget and the period of Hyperstep's own domains, which are never held back.
const FULL_BUDGET: u64 = 1_000_000;
const TICK_BUDGET: u64 = 5_000;

/// The names of the copies of the user's files, by the index of their domain, region or trap.
pub mod copy {
    use crate::design::Design;
    use crate::xml::Element;

    pub fn image(design: &Design, domain: usize) -> String {
        let name = design.system.domains[domain].name.chars().take(60);
        let name =
            String::from_iter(name.map(|it| if it.is_ascii_alphanumeric() { it } else { '_' }));
        format!("{domain}_{name}.elf")
    }

    pub fn symbols(design: &Design, domain: usize) -> String {
        let prefix = if design.elfs[&domain].symbols.is_some() { "symbols_" } else { "" };
        format!("{prefix}{}", image(design, domain))
    }

    /// A real domain's `program_image`, with these names.
    pub fn program_image(design: &Design, domain: usize, element: Element) -> Element {
        let element = element.with("path", image(design, domain));
        match element.get("path_for_symbols") {
            Some(_) => element.with("path_for_symbols", symbols(design, domain)),
            None => element,
        }
    }

    pub fn filling(region: usize) -> String {
        format!("filling_{region}.bin")
    }

    pub fn code(trap: usize) -> String {
        format!("code_{trap}.bin")
    }
}

impl Design {
    /// Each mapping of an emulated UART, with its domain and that UART's index.
    pub(crate) fn traps(&self) -> Vec<(usize, &Map, usize)> {
        let maps = self
            .roles
            .real
            .iter()
            .flat_map(|&it| self.system.domains[it].maps.iter().map(move |map| (it, map)));
        let traps = maps.filter_map(|(domain, map)| match self.roles.regions[map.region] {
            Kind::Uart(uart) => Some((domain, map, uart)),
            _ => None,
        });
        traps.collect()
    }
}

fn own(name: impl std::fmt::Display) -> String {
    format!("{OWN}{name}")
}

fn hex(number: impl std::fmt::LowerHex) -> String {
    format!("{number:#x}")
}

fn map(region: &str, address: impl std::fmt::LowerHex, permissions: &str) -> Element {
    Element::new("map").with("mr", region).with("vaddr", hex(address)).with("perms", permissions)
}

fn end(domain: &str, id: u8) -> Element {
    Element::new("end").with("pd", domain).with("id", id)
}

fn capability(kind: &str, slot: u8, domain: &str) -> Element {
    Element::new(kind).with("slot", slot).with("pd", domain)
}

fn own_domain(name: &str, elf: &str, priority: u8) -> Element {
    let domain = Element::new("protection_domain").with("name", name).with("priority", priority);
    domain.with("budget", FULL_BUDGET).holding([Element::new("program_image").with("path", elf)])
}

/// The root element of the test image's description. `layout` has the controller's own memory.
pub fn system(design: &Design, memory: &Memory, layout: &Layout) -> Element {
    let mut writer = Writer {
        design,
        memory,
        supervisor: own_domain(&own("supervisor"), SUPERVISOR, RAISED_PRIORITY + 1),
        // The tool lets it call only higher domains. The supervisor lets it raise itself.
        controller: own_domain(&own(CONTROLLER), &format!("{CONTROLLER}.elf"), 0).with("id", 0),
        capabilities: vec![capability("cap_tcb", 1, &own(CONTROLLER))],
        regions: Vec::new(),
        channels: Vec::new(),
    };
    writer.add_own_memory(layout);
    writer.add_devices();
    writer.add_regions();
    writer.add_uarts();
    design.system.channels.iter().for_each(|channel| writer.add_channel(channel));
    writer.add_agents();
    let mut top = (0..design.system.domains.len())
        .filter(|&it| design.roles.real_parent(&design.system, it).is_none());
    let top = Vec::from_iter(top.by_ref().filter_map(|domain| writer.domain(domain)));

    let Writer { supervisor, controller, capabilities, regions, mut channels, .. } = writer;
    let (name, tick) = (own("supervisor"), own("tick"));
    channels.push(Element::new("channel").holding([end(&name, 0), end(&own(CONTROLLER), 0)]));
    channels.push(Element::new("channel").holding([end(&name, 1), end(&tick, 0)]));
    let controller = controller.holding([Element::new("cspace").holding(capabilities)]);
    let authority = Element::new("cspace").holding([capability("cap_tcb", 1, &name)]);
    let tick = own_domain(&tick, TICK, RAISED_PRIORITY + 2).with("budget", TICK_BUDGET);
    let domains = [
        supervisor.holding([authority, controller]).holding(top),
        tick.with("period", TICK_MILLISECONDS * 1000),
    ];
    Element::new("system").holding(regions).holding(domains).holding(channels)
}

struct Writer<'a> {
    design: &'a Design,
    memory: &'a Memory,
    supervisor: Element,
    controller: Element,
    /// The controller's `cspace`.
    capabilities: Vec<Element>,
    regions: Vec<Element>,
    channels: Vec<Element>,
}

impl Writer<'_> {
    /// Adds a region of Hyperstep's own, and returns it.
    fn add_region(&mut self, name: &str, bytes: usize) -> &mut Element {
        self.regions
            .push_mut(Element::new("memory_region").with("name", name).with("size", hex(bytes)))
    }

    /// Adds a region for an area of the memory map, and returns the controller's mapping of it.
    fn add_area(&mut self, name: &str, area: hyperstep_board::Region) -> Element {
        self.add_region(name, area.size());
        self.controller.children.push_mut(map(name, area.address(), "rw")).clone()
    }

    fn add_own_memory(&mut self, layout: &Layout) {
        for area in layout.areas() {
            let name = own(&area.name);
            self.add_region(&name, area.size);
            self.controller.children.push(map(&name, area.address, "rw"));
            self.supervisor
                .children
                .extend((area.address == map::CONTROL).then(|| map(&name, area.address, "rw")));
        }
        let watch = self.add_area(&own("watch"), shipped::WATCH);
        self.supervisor.children.push(watch);
        self.add_area(&own("boot_text"), shipped::BOOT_TEXT);
        self.add_region(&own("stub"), PAGE)
            .attributes
            .push(("prefill_path".to_owned(), STUB.to_owned()));
    }

    fn add_devices(&mut self) {
        let Design { board, console, system, .. } = self.design;
        let mut devices = vec![("uart", board.uart_address & !(PAGE as u64 - 1), map::UART)];
        if board.is_virt() {
            devices.push(("console", qemu::CONSOLE, shipped::PRIVATE_CONSOLE.address()));
            devices.push((
                "interrupts",
                qemu::INTERRUPT_SOURCE,
                shipped::INTERRUPT_SOURCE.address(),
            ));
            self.add_area(&own("input"), shipped::CONSOLE_INPUT);
            let setvar = Element::new("setvar").with("symbol", "hyperstep_input_physical");
            self.controller.children.push(setvar.with("region_paddr", own("input")));
        }
        for (name, physical, address) in devices {
            let shared =
                console.filter(|_| address == map::UART).map(|it| system.regions[it].name.clone());
            let name = shared.unwrap_or_else(|| {
                self.add_region(&own(name), PAGE)
                    .attributes
                    .push(("phys_addr".to_owned(), hex(physical)));
                own(name)
            });
            for domain in [&mut self.controller, &mut self.supervisor] {
                domain.children.push(map(&name, address, "rw").with("cached", false));
            }
        }
    }

    fn add_regions(&mut self) {
        let Design { system, roles, fillings, .. } = self.design;
        for (index, region) in system.regions.iter().enumerate() {
            let element = match roles.regions[index] {
                Kind::Unused => continue,
                Kind::Ram | Kind::Device => region.element.clone(),
                Kind::MadeRam | Kind::Uart(_) => region.element.clone().without(&["phys_addr"]),
            };
            self.regions.push(match fillings.contains_key(&index) {
                true => element.with("prefill_path", copy::filling(index)),
                false => element,
            });
            if let Some(mapped) = self.memory.regions.get(&index) {
                let mut maps =
                    system.domains.iter().flat_map(|it| &it.maps).filter(|it| it.region == index);
                let mapping = map(&region.name, shipped::REGIONS.address() + mapped.offset, "rw");
                self.controller.children.push(mapping.with("cached", maps.all(|it| it.is_cached)));
            }
        }
        let copies = &self.memory.copies;
        if !copies.is_empty() {
            self.add_area(&own("copies"), shipped::REGIONS.part(copies.start, copies.len()));
        }
    }

    fn add_uarts(&mut self) {
        for index in 0..self.design.roles.uarts.len() {
            let state = self.add_area(&own(format_args!("uart_{index}")), shipped::uart(index));
            self.supervisor.children.push(state);
        }
        for index in 0..self.design.traps().len() {
            let name = own(format_args!("code_{index}"));
            self.regions.push(
                Element::new("memory_region")
                    .with("name", &name)
                    .with("prefill_path", copy::code(index)),
            );
            self.supervisor.children.push(map(&name, shipped::code_copy(index), "r"));
        }
    }

    fn add_channel(&mut self, Channel { ends: [first, second] }: &Channel) {
        let Design { roles, wiring, .. } = self.design;
        let rewrite =
            |own_end: &End, other: &End| match wiring.holders.get(&(own_end.domain, own_end.id)) {
                None => roles.is_real(own_end.domain).then(|| own_end.element.clone()),
                // With `pp`, the controller can find out whether the domain waits for input.
                Some(&Holder::Controller(id)) => Some(
                    end(&own(CONTROLLER), id)
                        .with("pp", wiring.to_domains[&other.domain].channel.0 == id),
                ),
                Some(&Holder::Agent(agent, id)) => {
                    let end = end(&own(format_args!("agent_{agent}")), id);
                    Some(end.with("pp", own_end.calls).with("notify", own_end.notifies))
                }
            };
        if let (Some(first), Some(second)) = (rewrite(first, second), rewrite(second, first)) {
            self.channels.push(Element::new("channel").holding([first, second]));
        }
    }

    /// Gives the controller its capabilities to a domain, and a channel if it has none yet.
    fn connect(&mut self, name: &str, reach: Reach, can_offer: bool) {
        self.capabilities.push(capability("cap_tcb", reach.thread, name));
        self.capabilities.extend(reach.context.map(|slot| capability("cap_sc", slot, name)));
        if !reach.is_channel_shared {
            let (near, far) = (end(&own(CONTROLLER), reach.channel.0), end(name, reach.channel.1));
            self.channels.push(
                Element::new("channel")
                    .holding([near.with("pp", can_offer), far.with("notify", false)]),
            );
        }
    }

    fn add_agents(&mut self) {
        let wiring = &self.design.wiring;
        for (index, (agent, &reach)) in wiring.agents.iter().zip(&wiring.to_agents).enumerate() {
            let name = own(format_args!("agent_{index}"));
            self.add_area(&name, shipped::agent(index));
            self.connect(&name, reach, false);
            let domain = self.agent(&name, &name, agent.stand_in);
            self.supervisor
                .children
                .push(domain.with("id", reach.child.expect("each agent is a child")));
        }
    }

    /// A domain that runs the agent's program with a stand-in's priority, and has the region `page`.
    fn agent(&self, name: &str, page: &str, stand_in: usize) -> Element {
        own_domain(name, AGENT, self.design.priority(stand_in)).holding([map(
            page,
            shipped::agent(0).address(),
            "rw",
        )])
    }

    /// One of the user's domains with its children, unless it is a stand-in that leaves nothing.
    fn domain(&mut self, index: usize) -> Option<Element> {
        let Design { system, roles, wiring, .. } = self.design;
        let written = &system.domains[index].element;
        let (mut element, child) = match wiring.to_domains.get(&index) {
            Some(reach) => (self.real_domain(index, *reach), reach.child),
            None => {
                let (child, page) =
                    (*wiring.placeholders.get(&index)?, own(format_args!("placeholder_{index}")));
                self.add_region(&page, PAGE);
                let mut element = self.agent(&system.domains[index].name, &page, index);
                let kept = written
                    .attributes
                    .iter()
                    .filter(|(name, _)| name == "id" || name == "setvar_id");
                element.attributes.extend(kept.cloned());
                (element, child)
            }
        };
        if let Some(id) = child {
            element = element.without(&["setvar_id"]).with("id", id);
        }
        let children =
            (0..system.domains.len()).filter(|&it| roles.real_parent(system, it) == Some(index));
        Some(element.holding(children.filter_map(|child| self.domain(child))))
    }

    fn real_domain(&mut self, index: usize, reach: Reach) -> Element {
        let design = self.design;
        let (domain, own_memory) = (&design.system.domains[index], &self.memory.stubs[&index]);
        let (mut maps, mut sources) = (domain.maps.iter(), design.roles.sources[index].iter());
        let mut element =
            domain.element.clone().without(&["domain"]).with("priority", design.priority(index));
        element.children = Vec::from_iter(element.children.into_iter().map(|child| {
            match &*child.name {
                "program_image" => copy::program_image(design, index, child),
                // Each read and each write of such a page faults.
                "map"
                    if maps.next().is_some_and(|it| {
                        matches!(design.roles.regions[it.region], Kind::Uart(_))
                    }) =>
                {
                    child.with("perms", "x")
                }
                "irq" if let Some(Source::Line(number)) = sources.next() => {
                    child.with("irq", number).with("trigger", "edge")
                }
                _ => child,
            }
        }));

        let place =
            design.roles.real.iter().position(|&it| it == index).expect("the domain is real");
        let [jobs, store] = ["jobs", "store"].map(|kind| own(format_args!("{kind}_{index}")));
        self.add_area(&jobs, shipped::job_area(place));
        self.add_region(&store, own_memory.store_bytes);
        self.connect(&domain.name, reach, true);
        element.with("budget", SLICE).with("period", SLICE).holding([
            map(&own("stub"), own_memory.address, "rx"),
            map(&jobs, own_memory.address + stub::JOBS, "rw"),
            map(&store, own_memory.address + stub::STORE, "rw"),
        ])
    }
}
