//! The tables that the driver generates for one image.

use core::ops::Range;

use hyperstep_board::unit::Entry;
use hyperstep_board::{Unit, map};

#[repr(C)]
struct Area {
    address: usize,
    size: usize,
}

#[repr(C)]
struct Image {
    units: *const &'static Entry,
    unit_count: usize,
    areas: *const Area,
    area_count: usize,
}

unsafe extern "C" {
    static hyperstep_image: Image;
}

fn units() -> &'static [&'static Entry] {
    // SAFETY: the generated table is constant, and its count is its array's length.
    unsafe { core::slice::from_raw_parts(hyperstep_image.units, hyperstep_image.unit_count) }
}

pub fn entry(unit: Unit) -> &'static Entry {
    units()[unit.number()]
}

/// The parts of the map to back with zeroed memory.
pub fn areas() -> impl Iterator<Item = Range<usize>> {
    // SAFETY: as in `units`.
    let areas =
        unsafe { core::slice::from_raw_parts(hyperstep_image.areas, hyperstep_image.area_count) };
    areas.iter().map(|area| area.address..area.address + area.size)
}

/// The page after each unit's statics.
pub fn guard_pages() -> impl Iterator<Item = usize> {
    units().iter().map(|entry| entry.statics_end.as_ptr().addr().next_multiple_of(map::PAGE))
}
