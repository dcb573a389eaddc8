//! A system as text, for `hyperstep check`: its parts, and all that a test changes.

use std::fmt::{self, Display};

use hyperstep_text::sections;

use crate::description::{Channel, End};
use crate::design::Design;
use crate::glue::module_name;
use crate::roles::{Kind, Source};
use crate::timing::SLICE;

impl Display for Design {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "System {}", self.name)?;
        f.write_str(&sections([
            ("Domains", self.domain_rows()),
            ("Channels", self.system.channels.iter().map(|it| self.channel_row(it)).collect()),
            ("Regions", self.region_rows()),
            ("Changed for testing", self.changes()),
        ]))
    }
}

impl Design {
    fn domain_rows(&self) -> Vec<String> {
        Vec::from_iter(self.system.domains.iter().enumerate().map(|(index, domain)| {
            let mut facts = vec![match self.elfs.get(&index) {
                Some(elf) => elf.image.path.display().to_string(),
                None if self.roles.is_real(index) => {
                    domain.image().get("path").unwrap_or_default().to_owned()
                }
                None => "stand-in".to_owned(),
            }];
            facts.extend(domain.is_passive.then(|| "passive".to_owned()));
            facts.extend(
                domain
                    .parent
                    .map(|parent| format!("child of {}", self.system.domains[parent].name)),
            );
            facts.extend(
                domain.interrupts.iter().map(|it| format!("interrupt {} as {}", it.number, it.id)),
            );
            format!(
                "pd::{}\tpriority {}\t{}",
                module_name(&domain.name),
                domain.priority,
                facts.join(", ")
            )
        }))
    }

    fn channel_row(&self, Channel { ends }: &Channel) -> String {
        let [first, second] =
            ends.each_ref().map(|&End { domain, id, notifies, calls, .. }| {
                let rights = match (calls, notifies) {
                    (true, true) => "calls and notifies",
                    (true, false) => "calls",
                    (false, true) => "notifies",
                    (false, false) => "only listens",
                };
                format!("{} {id}\t{rights}", self.system.domains[domain].name)
            });
        format!("{first}\t<->\t{second}")
    }

    fn region_rows(&self) -> Vec<String> {
        let sizes = self.region_sizes();
        Vec::from_iter(self.system.regions.iter().enumerate().map(|(index, region)| {
            let module = format!("region::{}", module_name(&region.name));
            let (name, kind) = match self.roles.regions[index] {
                Kind::Ram | Kind::MadeRam => (&module, "RAM"),
                Kind::Uart(_) => (&module, "emulated PL011"),
                Kind::Device => (&region.name, "real device"),
                Kind::Unused => (&region.name, "left out"),
            };
            let users = self.system.domains.iter().flat_map(|domain| {
                let maps = domain.maps.iter().filter(|map| map.region == index);
                maps.map(|map| {
                    format!("{} {}", domain.name, if map.is_writable { "writes" } else { "reads" })
                })
            });
            format!("{name}\t{:#x}\t{kind}\t{}", sizes[index], Vec::from_iter(users).join(", "))
        }))
    }

    fn changes(&self) -> Vec<String> {
        let Self { system, roles, .. } = self;
        let mut rows = vec![
            "every domain\thas Hyperstep's stub mapped, and a channel from the controller"
                .to_owned(),
            format!("every domain\thas a budget and a period of {SLICE} µs"),
        ];
        rows.extend(system.schedule.iter().map(|_| "the domain schedule\tis left out".to_owned()));
        for (index, domain) in system.domains.iter().enumerate() {
            let mut add = |change: String| rows.push(format!("{}\t{change}", domain.name));
            if !roles.is_real(index) {
                add("is played by the tests".to_owned());
                continue;
            } else if roles.real_parent(system, index).is_none() {
                add("is a child of the supervisor".to_owned());
            }
            if self.priority(index) != domain.priority {
                add(format!("has priority {} for {}", self.priority(index), domain.priority));
            }
            if domain.budget < domain.period {
                add(format!(
                    "loses its budget of {} µs in each {} µs",
                    domain.budget, domain.period
                ));
            }
            for (interrupt, source) in domain.interrupts.iter().zip(&roles.sources[index]) {
                if let Source::Line(line) = source {
                    add(format!(
                        "has interrupt {line} for {}, so that only tests raise it",
                        interrupt.number
                    ));
                }
            }
        }
        for (region, kind) in system.regions.iter().zip(&roles.regions) {
            let change = match kind {
                Kind::Ram | Kind::Device => continue,
                Kind::MadeRam => "loses its physical address, and is RAM",
                Kind::Uart(_) => "is an emulated PL011",
                Kind::Unused => "is left out, since no real domain uses it",
            };
            rows.push(format!("{}\t{change}", region.name));
        }
        rows
    }
}
