//! The memory of one image, as Microkit and as the executor are told of it.

use std::fmt::Write;

use hyperstep_board::boards::{Bits, Board};
use hyperstep_board::snapshot::{self, Level};
use hyperstep_board::{Unit, map};
use hyperstep_model::Direction;
use hyperstep_ports::Queue;
use hyperstep_scheduler::TICK_MILLISECONDS;
use serde::Serialize;

use crate::layout::{CONTROLLER_HEAP, THREAD_HEAP, fit, pages};
use crate::{Error, Glue};

/// What is known of a unit only once it is linked.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// The size of its statics.
    pub statics_bytes: usize,
    /// Whether it uses the heap that Hyperstep gives it.
    pub has_heap: bool,
}

#[derive(Serialize)]
struct Mapping {
    domain: String,
    writable: bool,
}

#[derive(Serialize)]
struct Area {
    name: String,
    address: usize,
    size: usize,
    mappings: Vec<Mapping>,
}

/// The domains and memory areas of one image. `meta.py` has its twin, `Layout`.
#[derive(Serialize)]
pub struct Image {
    units: Vec<String>,
    areas: Vec<Area>,
    tick_channel: usize,
    tick_period_us: u64,
}

impl Glue<'_> {
    /// The name of each unit's domain and files, by its number.
    pub fn unit_names(&self) -> Vec<String> {
        // Microkit keeps 63 bytes of a name. The number keeps cut names, and reserved ones, apart.
        let threads = self.system.threads.iter().enumerate();
        let threads = threads.map(|(index, thread)| format!("t{}_{:.56}", index + 1, thread.name));
        ["controller".to_owned()].into_iter().chain(threads).collect()
    }

    /// The macros that the scheduler's and the platform's C is compiled with.
    pub fn c_defines(&self, board: &Board) -> Vec<(String, String)> {
        let (code, uart) = (map::domain_code(2), &board.uart);
        let defines = [
            ("CONTROL_ADDRESS", format!("{:#x}ul", map::CONTROL)),
            ("STACK_TOP", format!("{:#x}ul", Unit::CONTROLLER.stack().end)),
            ("UNIT_STRIDE", format!("{:#x}ul", Unit::STRIDE)),
            ("UNIT_COUNT", format!("{}u", self.system.threads.len() + 1)),
            ("UNIT_CODE", format!("{code:#x}ul")),
            ("CODE_STRIDE", format!("{:#x}ul", map::domain_code(3) - code)),
            (
                "UART_ADDRESS",
                format!("{:#x}ul", map::UART + board.uart_address as usize % map::PAGE),
            ),
            ("UART_DATA", format!("{:#x}u", uart.data)),
            ("UART_INPUT", format!("{:#x}u", uart.input)),
        ];
        let registers = [("READY", uart.ready), ("ARRIVED", uart.arrived)]
            .into_iter()
            .chain(uart.enable.map(|bits| ("ENABLE", bits)));
        let registers = registers.flat_map(|(name, Bits { offset, mask, value })| {
            [("OFFSET", offset), ("MASK", mask), ("VALUE", value)]
                .map(|(part, number)| (format!("UART_{name}_{part}"), format!("{number:#x}u")))
        });
        defines.into_iter().map(|(name, value)| (name.to_owned(), value)).chain(registers).collect()
    }

    /// The image whose units have these footprints.
    pub fn image(&self, footprints: &[Footprint]) -> Result<Image, Error> {
        let mut image = Image {
            units: self.unit_names(),
            areas: Vec::new(),
            tick_channel: Unit::MAX,
            tick_period_us: TICK_MILLISECONDS * 1000,
        };
        let controller = [(Unit::CONTROLLER, true)];
        image.add("control", map::CONTROL, map::PAGE, controller);
        image.areas[0].mappings.push(Mapping { domain: "scheduler".to_owned(), writable: true });
        image.add("ledger", map::LEDGER.start, map::LEDGER.len(), controller);
        image.add("tracking", map::TRACKING.address(), self.layout.tracking_bytes, controller);
        image.add("archive", map::ARCHIVE.address(), 2 * self.layout.archive_bytes, controller);

        for connection in &self.layout.connections {
            let port = connection.port;
            let readers =
                connection.consumers.iter().map(|input| (Unit::thread(input.thread.0), false));
            let writer = (self.system[port].direction == Direction::Out)
                .then(|| (Unit::thread(port.thread.0), true));
            let (address, bytes) = (
                map::QUEUES.address() + connection.offset,
                Queue::room(connection.size, connection.capacity),
            );
            image.add("queue", address, bytes, writer.into_iter().chain(controller).chain(readers));
        }
        for (number, &footprint) in footprints.iter().enumerate() {
            self.add_unit(&mut image, Unit::numbered(number), footprint)?;
        }
        Ok(image)
    }

    fn add_unit(&self, image: &mut Image, unit: Unit, footprint: Footprint) -> Result<(), Error> {
        let (own, shared) = ([(unit, true)], [(unit, true), (Unit::CONTROLLER, true)]);
        let (stack, heap, levels) = match unit.thread_index() {
            Some(index) => {
                image.add(
                    "mailbox",
                    unit.mailbox().address(),
                    self.layout.mailbox_bytes[index],
                    shared,
                );
                (self.layout.stack_bytes[index], THREAD_HEAP, &[Level::Boot, Level::Property][..])
            }
            None => (self.controller_stack, CONTROLLER_HEAP, &[Level::Boot][..]),
        };
        let name = &image.units[unit.number()];
        fit(format!("the statics of {name}"), footprint.statics_bytes, map::MAX_MEMORY - heap)?;

        image.add("outbox", unit.outbox().address(), unit.outbox().size(), shared);
        image.add(
            "stack",
            unit.stack().end - stack,
            stack,
            [(unit, true), (Unit::CONTROLLER, false)],
        );
        if footprint.has_heap {
            image.add("heap", unit.heap(), heap, own);
        }
        // The controller's snapshot is taken before it has allocated.
        let copied = if footprint.has_heap && unit != Unit::CONTROLLER { heap } else { 0 };
        for &level in levels {
            let area = snapshot::area(unit, level, footprint.statics_bytes, copied);
            image.add("snapshot", area.address(), area.size(), own);
        }
        Ok(())
    }
}

impl Image {
    /// Adds an area that these units may read, and perhaps write. A unit's first mention counts.
    fn add(
        &mut self,
        kind: &str,
        address: usize,
        bytes: usize,
        users: impl IntoIterator<Item = (Unit, bool)>,
    ) {
        let mut mappings: Vec<Mapping> = Vec::new();
        for (unit, writable) in users {
            let domain = self.units[unit.number()].clone();
            if mappings.iter().all(|mapping| mapping.domain != domain) {
                mappings.push(Mapping { domain, writable });
            }
        }
        self.areas.push(Area {
            name: format!("{kind}_{address:x}"),
            address,
            size: pages(bytes),
            mappings,
        });
    }

    /// How much memory its areas take.
    pub fn bytes(&self) -> usize {
        self.areas.iter().map(|area| area.size).sum()
    }

    /// The input of `meta.py`.
    pub fn json(&self, board: &Board) -> String {
        let mut layout = serde_json::json!(self);
        let page = board.uart_address & !(map::PAGE as u64 - 1);
        layout["uart"] = serde_json::json!({ "address": map::UART, "physical": page });
        format!("{layout:#}")
    }

    /// The tables of a `bare` or `host` image, as C. `board/executor/src/image.rs` reads them.
    pub fn executor_tables(&self) -> String {
        let (mut declarations, mut units, mut areas) =
            (String::new(), String::new(), String::new());
        for number in 0..self.units.len() {
            _ = writeln!(declarations, "extern const char hyperstep_unit_{number}[];");
            _ = writeln!(units, "    hyperstep_unit_{number},");
        }
        for Area { name, address, size, .. } in &self.areas {
            _ = writeln!(areas, "    {{{address:#x}, {size:#x}}}, /* {name} */");
        }
        let (unit_count, area_count) = (self.units.len(), self.areas.len());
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
