//! A design on its way into an image, whichever front end's controller goes with it.

use std::collections::BTreeMap;
use std::path::Path;

use hyperstep_image::{Compiler, Image, Kernel, Parts, Program, shipped};
use hyperstep_project::ProjectDir;
use hyperstep_support::Printer;
use hyperstep_verdict::Caveat;
use miette::Result;
use proc_macro2::TokenStream;

use crate::design::Design;
use crate::glue::Glue;
use crate::memory::Memory;
use crate::original;
use crate::rewrite::{self, copy};
use crate::setup::Setup;
use crate::wiring::Holder;

/// A system's description and ELFs, laid out beside Hyperstep's own parts.
pub struct Shipment {
    pub(crate) design: Design,
    pub(crate) memory: Memory,
    pub(crate) kernel: Kernel,
}

/// One of the real domains.
pub struct Resident<'a> {
    /// Its index in the plan.
    pub place: usize,
    /// The path of its ELF, as it is shown to the user.
    pub path: &'a Path,
    /// The ELF that has its symbols, and its debug information if there is any.
    pub elf: &'a [u8],
}

impl Shipment {
    /// Reads what a build has made.
    pub fn open(
        dir: &ProjectDir,
        setup: &Setup<'_>,
        kernel: &Kernel,
        printer: &Printer,
    ) -> Result<Self> {
        Self::new(Design::read(dir, setup, Some(kernel), printer)?, kernel)
    }

    pub(crate) fn new(design: Design, kernel: &Kernel) -> Result<Self> {
        let programs =
            BTreeMap::from_iter(design.elfs.iter().map(|(&index, elf)| (index, &elf.program)));
        let memory = Memory::new(&design.system, &design.roles, &design.region_sizes(), &programs)?;
        Ok(Self { design, memory, kernel: kernel.clone() })
    }

    fn index_of(&self, domain: &str) -> Option<usize> {
        self.design.system.domains.iter().position(|it| it.name == domain)
    }

    /// The real domain with this name.
    pub fn resident(&self, domain: &str) -> Option<Resident<'_>> {
        let index = self.index_of(domain)?;
        let (place, elf) =
            (self.design.roles.real.iter().position(|&it| it == index)?, &self.design.elfs[&index]);
        Some(Resident {
            place,
            path: &elf.image.path,
            elf: &elf.symbols.as_ref().unwrap_or(&elf.image).bytes,
        })
    }

    /// The index in the plan of the region that a domain's variable points to. `initial` is the
    /// variable's value in the ELF, which stays unless the description sets another.
    pub fn region(&self, domain: &str, variable: &str, initial: u64) -> Option<usize> {
        let maps = &self.design.system.domains[self.index_of(domain)?].maps;
        let named = maps.iter().rfind(|it| it.variable.as_deref() == Some(variable));
        let map = named.or_else(|| maps.iter().find(|it| it.address == initial))?;
        self.memory.regions.keys().position(|&it| it == map.region)
    }

    /// The controller's channel on which a stand-in notifies a real domain.
    pub fn channel(&self, stand_in: &str, domain: &str) -> Option<u8> {
        let (stand_in, domain) = (self.index_of(stand_in)?, self.index_of(domain)?);
        let mut ends = self.design.system.ends_of(stand_in);
        let (own, _) = ends.find(|(own, other)| own.notifies && other.domain == domain)?;
        match self.design.wiring.holders.get(&(stand_in, own.id))? {
            &Holder::Controller(channel) => Some(channel),
            Holder::Agent(..) => None,
        }
    }

    /// Whether the description has this domain.
    pub fn has(&self, domain: &str) -> bool {
        self.index_of(domain).is_some()
    }

    /// The IDs at both ends of each channel on which one domain can notify another.
    pub fn links(&self, from: &str, to: &str) -> Vec<[u8; 2]> {
        let ends = self.index_of(from).into_iter().flat_map(|it| self.design.system.ends_of(it));
        let ends =
            ends.filter(|(own, other)| own.notifies && Some(other.domain) == self.index_of(to));
        ends.map(|(own, other)| [own.id, other.id]).collect()
    }

    /// What no test of it covers.
    pub fn caveats(&self) -> Vec<Caveat> {
        self.design.caveats()
    }

    pub(crate) fn glue(&self) -> Glue<'_> {
        Glue { design: &self.design, memory: &self.memory, config: self.kernel.config }
    }

    /// The controller's plan of the domains, as an expression. `stack_bytes` is the
    /// expressions for those fields.
    pub fn plan(&self, stack_bytes: TokenStream) -> TokenStream {
        self.glue().plan(stack_bytes)
    }

    /// Each real domain's ELF.
    pub fn programs(&self) -> Vec<Program> {
        self.design.roles.real.iter().map(|&index| self.program(index)).collect()
    }

    /// Links and packs its image. The only unit among the `parts` is the controller.
    pub fn link(&self, compiler: &Compiler<'_>, parts: Parts) -> Result<Image> {
        let design = &self.design;
        let system = shipped::System {
            programs: self.programs(),
            symbols: design.roles.real.iter().map(|&index| copy::symbols(design, index)).collect(),
            files: self.files(),
            name: &design.name,
            original: original::system(design).description(),
            describe: &|layout| rewrite::system(design, &self.memory, layout).description(),
        };
        shipped::link(compiler, &self.kernel, parts, system)
    }

    fn program(&self, domain: usize) -> Program {
        let image = &self.design.elfs[&domain].image;
        Program {
            domain: self.design.system.domains[domain].name.clone(),
            file: image.path.display().to_string(),
            sha256: image.sha256.clone(),
        }
    }

    /// The user's files, by the names that the rewritten description gives them.
    fn files(&self) -> Vec<(String, &[u8])> {
        let (design, mut files) = (&self.design, Vec::new());
        for (&index, elf) in &design.elfs {
            files.push((copy::image(design, index), &*elf.image.bytes));
            files.extend(
                elf.symbols.iter().map(|file| (copy::symbols(design, index), &*file.bytes)),
            );
        }
        files.extend(
            design.fillings.iter().map(|(&index, file)| (copy::filling(index), &*file.bytes)),
        );
        let traps = design.traps().into_iter().enumerate();
        files.extend(traps.map(|(index, (domain, ..))| {
            (copy::code(index), &*design.elfs[&domain].program.code.1)
        }));
        files
    }
}
