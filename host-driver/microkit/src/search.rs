//! Chooses what `hyperstep fuzz` drives, and generates the search's plan.

use hyperstep_protocol::call::Function;
use hyperstep_text::suggest;
use miette::{Result, bail};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::constants;
use crate::description::End;
use crate::design::Design;
use crate::program::{Program, is_librarys};
use crate::roles::Kind;
use crate::shipment::Shipment;

/// How much is watched of each variable or region, and of each domain's statics in all.
const WATCHED_BYTES: u64 = 256;
const DOMAIN_BYTES: u64 = 1024;

/// One function on one channel, interrupt, region or UART.
struct Lane {
    function: Function,
    owner: usize,
    number: u64,
    /// A real domain that it reaches, by its index in the description.
    peer: usize,
    /// The name of its stand-in, domain or region.
    name: String,
    /// Whether it is a device that does this, and not a stand-in.
    is_device: bool,
}

/// One search.
pub struct Search {
    /// What it does, in words.
    pub driven: Vec<String>,
    /// What it could do, and leaves alone.
    pub undriven: Vec<String>,
    /// The file of tests that runs it.
    pub file: String,
}

impl Lane {
    fn describe(&self, design: &Design) -> String {
        let (Self { name, number, .. }, peer) = (self, &design.system.domains[self.peer].name);
        match self.function {
            Function::Notify => format!("{name} notifies {peer}"),
            Function::BeginCall => format!("{name} calls {peer}"),
            Function::Answer => format!("{name} answers {peer}"),
            Function::Interrupt => format!("{name}'s interrupt {number}"),
            Function::TypeIn => format!("typing into {name}"),
            _ => format!("writes to {name}"),
        }
    }
}

impl Shipment {
    /// Each stand-in's ends of the channels to real domains, with the stand-in's index in the plan.
    fn ends(&self) -> impl Iterator<Item = (usize, &End, &End)> {
        let Design { system, roles, .. } = &self.design;
        let ends = roles.stand_ins.iter().enumerate().flat_map(|(owner, &it)| {
            system.ends_of(it).map(move |(own, other)| (owner, own, other))
        });
        ends.filter(|(.., other)| roles.is_real(other.domain))
    }

    /// All that the description lets the stand-ins and the devices do.
    fn lanes(&self) -> Vec<Lane> {
        let (Design { system, roles, .. }, mut lanes) = (&self.design, Vec::new());
        let mut add = |function, owner, number, peer, name: &str, is_device| {
            lanes.push(Lane { function, owner, number, peer, name: name.to_owned(), is_device });
        };
        for (owner, own, other) in self.ends() {
            let rights = [
                (own.notifies, Function::Notify),
                (own.calls, Function::BeginCall),
                (other.calls, Function::Answer),
            ];
            for (_, function) in rights.into_iter().filter(|it| it.0) {
                add(
                    function,
                    owner,
                    own.id.into(),
                    other.domain,
                    &system.domains[own.domain].name,
                    false,
                );
            }
        }
        let sizes = self.design.region_sizes();
        for (owner, &index) in self.memory.regions.keys().enumerate() {
            let mut maps = roles.stand_ins.iter().flat_map(|&it| &system.domains[it].maps);
            let is_written = maps.any(|map| map.region == index && map.is_writable);
            let peer = roles.users(system, index).pop();
            if let Some(peer) = peer.filter(|_| is_written || roles.regions[index] == Kind::MadeRam)
            {
                add(
                    Function::WriteRegion,
                    owner,
                    sizes[index],
                    peer,
                    &system.regions[index].name,
                    !is_written,
                );
            }
        }
        for (owner, &index) in roles.real.iter().enumerate() {
            for interrupt in &system.domains[index].interrupts {
                add(
                    Function::Interrupt,
                    owner,
                    interrupt.id.into(),
                    index,
                    &system.domains[index].name,
                    true,
                );
            }
        }
        for (owner, uart) in roles.uarts.iter().enumerate() {
            add(
                Function::TypeIn,
                owner,
                0,
                roles.users(system, uart.region)[0],
                &system.regions[uart.region].name,
                true,
            );
        }
        lanes
    }

    /// The search that plays the devices too or not, and leaves the things with these names alone.
    pub fn search(&self, plays_devices: bool, left: &[String]) -> Result<Search> {
        let (design, all) = (&self.design, self.lanes());
        let names = || all.iter().map(|lane| &*lane.name);
        if let Some(name) = left.iter().find(|name| names().all(|it| it != *name)) {
            bail!(
                help = suggest(name, names(), "name a stand-in or a region"),
                "--leave names {name}, which is not driven"
            );
        }
        let (lanes, others): (Vec<_>, Vec<_>) = all
            .iter()
            .partition(|lane| (plays_devices || !lane.is_device) && !left.contains(&lane.name));
        let [driven, undriven] =
            [&lanes, &others].map(|all| Vec::from_iter(all.iter().map(|it| it.describe(design))));
        // A write wakes no domain, and an answer needs a call. But a domain may call as it initializes.
        if lanes.iter().all(|lane| lane.function == Function::WriteRegion) {
            bail!(
                help = "name `stand-ins` under [microkit] in hyperstep.toml, or pass --interrupts",
                "there is nothing to drive: no stand-in has a channel to a real domain"
            );
        }
        let lanes = lanes.iter().map(|&&Lane { function, owner, number, peer, .. }| {
            let (function, owner, number) = (format_ident!("{function:?}"), owner as u32, number as u32);
            let peer = design.roles.real.iter().position(|&it| it == peer).expect("the domain is real");
            quote!(Lane { function: Function::#function, owner: #owner, number: #number, peer: #peer })
        });
        let ends = |is_wanted: fn(&End) -> bool| {
            self.ends().filter(move |(.., other)| is_wanted(other)).map(|(owner, own, _)| {
                let (owner, number) = (owner as u32, u32::from(own.id));
                quote!((#owner, #number))
            })
        };
        let (servers, listeners) = (ends(|other| other.calls), ends(|other| other.notifies));
        let domains = design.roles.real.iter().map(|it| domain(&design.elfs[it].program));
        let regions = self.memory.regions.keys().map(|_| WATCHED_BYTES as u32);
        let file = quote! {
            use ::hyperstep_clients::plan::*;

            static PLAN: Plan = Plan {
                lanes: &[#(#lanes),*],
                servers: &[#(#servers),*],
                listeners: &[#(#listeners),*],
                domains: &[#(#domains),*],
                regions: &[#(#regions),*],
            };

            crate::system_tests! {
                fn search() { ::hyperstep_clients::run(&PLAN); }
            }
        };
        let file = prettyplease::unparse(&syn::parse2(file).expect("generated code is Rust"));
        Ok(Search { driven, undriven, file })
    }
}

/// What the search knows of an ELF. It watches the smallest variables, which tend to say the most.
fn domain(program: &Program) -> TokenStream {
    let mut symbols = Vec::from_iter(
        program.symbols.iter().filter(|it| it.is_writable && !is_librarys(&it.name)),
    );
    symbols.sort_by_key(|it| it.bytes);
    let mut total = 0;
    let variables = symbols.iter().map_while(|symbol| {
        let (address, bytes) = (symbol.address, symbol.bytes.min(WATCHED_BYTES));
        total += bytes;
        let bytes = bytes as usize;
        (total <= DOMAIN_BYTES).then(|| quote!((#address, #bytes)))
    });
    let (start, code) = &program.code;
    let own = program.functions.iter().filter_map(|it| {
        code.get(it.start.checked_sub(*start)? as usize..(it.end - start) as usize)
    });
    let constants = constants::of(&Vec::from_iter(own).concat());
    quote!(Domain { constants: &[#(#constants),*], variables: &[#(#variables),*] })
}
