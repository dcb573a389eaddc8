//! Where Hyperstep's own memory lies: in the controller for the regions, and in each domain for its
//! stub.

use std::collections::BTreeMap;
use std::ops::Range;

use hyperstep_board::map::PAGE;
use hyperstep_meta::{LARGE_PAGE, pages};
use hyperstep_supervisor::stub::{KERNEL_STATE_BYTES, STORE};
use miette::Result;

use crate::description::{Domain, System};
use crate::program::Program;
use crate::roles::{Kind, Roles};
use crate::xml::Place;

/// The most memory that a reset restores. An image holds it three times.
const MAX_STATE: u64 = 256 << 20;
/// The stub is put at a multiple of this, as high as there is room below [`STUB_END`]. That is far
/// from where a stray pointer is likely to lead.
const STUB_STEP: u64 = 1 << 30;
const STUB_END: u64 = 0xe7_0000_0000;

/// A region that the controller maps.
pub struct Mapped {
    /// Its offset in the memory map's area for regions.
    pub offset: usize,
    /// The offsets of its two saved copies.
    pub copies: [usize; 2],
}

/// Hyperstep's memory in one domain.
pub struct Stub {
    pub address: u64,
    /// The size of the area for its saved copies.
    pub store_bytes: usize,
}

pub struct Memory {
    /// By the region's index in the description.
    pub regions: BTreeMap<usize, Mapped>,
    /// The offsets of the area that holds all the regions' copies.
    pub copies: Range<usize>,
    /// By the domain's index in the description.
    pub stubs: BTreeMap<usize, Stub>,
}

impl Memory {
    /// `sizes` has that of each region, and `programs` that of each real domain.
    pub fn new(
        system: &System,
        roles: &Roles,
        sizes: &[u64],
        programs: &BTreeMap<usize, &Program>,
    ) -> Result<Self> {
        let mut total = 0;
        let mut count = |bytes: u64, place: &Place| {
            total += bytes;
            let message = format_args!(
                "with this, a reset would restore more than its limit of {} MiB",
                MAX_STATE >> 20
            );
            if total > MAX_STATE { Err(place.error(message)) } else { Ok(()) }
        };
        let (mut regions, mut end, mut copied) = (BTreeMap::new(), 0_usize, 0);
        let is_ram = |&index: &usize| matches!(roles.regions[index], Kind::Ram | Kind::MadeRam);
        for index in (0..sizes.len()).filter(is_ram) {
            count(sizes[index], &system.regions[index].element.place)?;
            let bytes = sizes[index] as usize;
            // Microkit uses large pages only if every mapping allows them.
            let offset = end.next_multiple_of(if bytes.is_multiple_of(LARGE_PAGE) {
                LARGE_PAGE
            } else {
                PAGE
            });
            regions.insert(index, Mapped { offset, copies: [copied, copied + bytes] });
            (end, copied) = (offset + bytes, copied + 2 * bytes);
        }
        let start = end.next_multiple_of(LARGE_PAGE);
        regions.values_mut().flat_map(|it| &mut it.copies).for_each(|offset| *offset += start);

        let mut stubs = BTreeMap::new();
        for (&index, program) in programs {
            let domain = &system.domains[index];
            let own = domain.stack_bytes
                + program.statics.iter().map(|it| it.end - it.start).sum::<u64>();
            count(own, &domain.element.place)?;
            let store_bytes = pages(2 * (KERNEL_STATE_BYTES + own) as usize);
            let address = free_address(domain, program, sizes, STORE + store_bytes as u64);
            let no_room = || {
                domain
                    .element
                    .place
                    .error("this domain's address space has no room for Hyperstep's stub")
            };
            stubs.insert(index, Stub { address: address.ok_or_else(no_room)?, store_bytes });
        }
        Ok(Self { regions, copies: start..start + pages(copied), stubs })
    }
}

fn free_address(domain: &Domain, program: &Program, sizes: &[u64], bytes: u64) -> Option<u64> {
    let maps = domain.maps.iter().map(|map| map.address..map.address + sizes[map.region]);
    let taken = Vec::from_iter(maps.chain(program.segments.iter().cloned()));
    // It keeps its distance, so that running off the end of a mapping still faults.
    let is_free = |&start: &u64| {
        taken.iter().all(|it| it.end + STORE <= start || start + bytes + STORE <= it.start)
    };
    (1..STUB_END / STUB_STEP).rev().map(|step| step * STUB_STEP).find(is_free)
}
