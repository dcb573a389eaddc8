//! The memory of one image, and its descriptions for Microkit and for the executor.

use std::fmt::Write;

use hyperstep_board::boards::Board;
use hyperstep_board::snapshot::{self, Level};
use hyperstep_board::{Unit, map};
use hyperstep_scheduler::TICK_MILLISECONDS;
use serde::Serialize;

use crate::size::{TooLarge, fit, pages};

/// The controller or a thread, once it is linked.
#[derive(Clone, Debug, Serialize)]
pub struct Domain {
    /// The name of its protection domain.
    pub name: String,
    /// The name of the file that holds it.
    pub elf: String,
    /// The address at which it starts.
    pub entry: u64,
    /// The size of its stack.
    pub stack_bytes: usize,
    /// The size of the heap that Hyperstep offers it.
    pub heap_bytes: usize,
    /// Whether it uses that heap.
    pub has_heap: bool,
    /// The size of its statics.
    pub statics_bytes: usize,
}

/// Memory that some units map, at the same address in each.
#[derive(Clone, Debug)]
pub struct Region {
    /// What it is for, such as `queue`. Its name starts with this.
    pub kind: &'static str,
    /// Where it starts.
    pub address: usize,
    /// How much of it is used.
    pub bytes: usize,
    /// Each unit that maps it, and whether that unit may write. If a unit is listed twice, the
    /// first entry decides.
    pub users: Vec<(Unit, bool)>,
}

#[derive(Serialize)]
struct Mapping {
    domain: String,
    writable: bool,
}

/// Whole pages, at the same address in each domain that maps them.
#[derive(Serialize)]
pub struct Area {
    /// A name that no other area has.
    pub name: String,
    /// Where it starts.
    pub address: usize,
    /// Its size.
    pub size: usize,
    mappings: Vec<Mapping>,
}

/// The domains and memory areas of one image. `meta.py` has a type of the same name and fields.
#[derive(Serialize)]
pub struct Layout {
    domains: Vec<Domain>,
    areas: Vec<Area>,
    tick_channel: usize,
    tick_period_us: u64,
}

impl Layout {
    /// Gives each domain its own memory, beside the regions that they share. The controller is
    /// the first domain.
    pub fn new(domains: &[Domain], regions: &[Region]) -> Result<Self, TooLarge> {
        let mut layout = Self {
            domains: domains.to_vec(),
            areas: Vec::new(),
            tick_channel: Unit::MAX,
            tick_period_us: TICK_MILLISECONDS * 1000,
        };
        let controller = &[(Unit::CONTROLLER, true)];
        layout.add("control", map::CONTROL, map::PAGE, controller);
        layout.areas[0].mappings.push(Mapping { domain: "scheduler".to_owned(), writable: true });
        layout.add("ledger", map::LEDGER.start, map::LEDGER.len(), controller);
        for Region { kind, address, bytes, users } in regions {
            layout.add(kind, *address, *bytes, users);
        }
        for (number, domain) in domains.iter().enumerate() {
            layout.add_own_memory(Unit::numbered(number), domain)?;
        }
        Ok(layout)
    }

    fn add_own_memory(&mut self, unit: Unit, domain: &Domain) -> Result<(), TooLarge> {
        let &Domain { ref name, stack_bytes, heap_bytes, has_heap, statics_bytes, .. } = domain;
        fit(format!("the statics of {name}"), statics_bytes, map::MAX_MEMORY - heap_bytes)?;

        let (own, outbox) = ((unit, true), unit.outbox());
        self.add("outbox", outbox.address(), outbox.size(), &[own, (Unit::CONTROLLER, true)]);
        let stack = unit.stack().end - stack_bytes;
        self.add("stack", stack, stack_bytes, &[own, (Unit::CONTROLLER, false)]);
        if has_heap {
            self.add("heap", unit.heap(), heap_bytes, &[own]);
        }
        // The controller has one snapshot, which is taken before it has used its heap.
        let (levels, copied_heap) = match unit {
            Unit::CONTROLLER => (&[Level::Boot][..], 0),
            _ => (&[Level::Boot, Level::Property][..], if has_heap { heap_bytes } else { 0 }),
        };
        for &level in levels {
            let area = snapshot::area(unit, level, statics_bytes, copied_heap);
            self.add("snapshot", area.address(), area.size(), &[own]);
        }
        Ok(())
    }

    fn add(&mut self, kind: &str, address: usize, bytes: usize, users: &[(Unit, bool)]) {
        let mut mappings: Vec<Mapping> = Vec::new();
        for &(unit, writable) in users {
            let domain = self.domains[unit.number()].name.clone();
            if mappings.iter().all(|mapping| mapping.domain != domain) {
                mappings.push(Mapping { domain, writable });
            }
        }
        let name = format!("{kind}_{address:x}");
        self.areas.push(Area { name, address, size: pages(bytes), mappings });
    }

    /// Every area.
    pub fn areas(&self) -> &[Area] {
        &self.areas
    }

    /// The input of `meta.py`.
    pub fn json(&self, board: &Board) -> String {
        let mut layout = serde_json::json!(self);
        let page = board.uart_address & !(map::PAGE as u64 - 1);
        layout["uart"] = serde_json::json!({ "address": map::UART, "physical": page });
        format!("{layout:#}")
    }

    /// Where each domain starts on `sel4`, as C. `board/sel4/parent.c` or the supervisor reads it.
    pub fn start_table(&self) -> String {
        let rows = self.domains.iter().enumerate().map(|(number, domain)| {
            let (entry, stack_top) = (domain.entry, Unit::numbered(number).stack().end);
            format!("    {{{entry:#x}, {stack_top:#x}}},\n")
        });
        format!(
            "/* Generated by Hyperstep. */\nconst unsigned long hyperstep_starts[][2] = {{\n{}}};\n",
            String::from_iter(rows)
        )
    }

    /// The tables of a `bare` or `host` image, as C. `board/executor/src/image.rs` reads them.
    pub fn executor_tables(&self) -> String {
        let (mut declarations, mut units, mut areas) =
            (String::new(), String::new(), String::new());
        for number in 0..self.domains.len() {
            _ = writeln!(declarations, "extern const char hyperstep_unit_{number}[];");
            _ = writeln!(units, "    hyperstep_unit_{number},");
        }
        for Area { name, address, size, .. } in &self.areas {
            _ = writeln!(areas, "    {{{address:#x}, {size:#x}}}, /* {name} */");
        }
        let (unit_count, area_count) = (self.domains.len(), self.areas.len());
        format!(
            "/* Generated by Hyperstep. */
#include <stddef.h>

{declarations}
static const void *const units[] = {{
{units}}};

static const size_t areas[][2] = {{
{areas}}};

const struct {{
    const void *units;
    size_t unit_count;
    const void *areas;
    size_t area_count;
}} hyperstep_image = {{units, {unit_count}, areas, {area_count}}};
"
        )
    }
}
