//! The elements and attributes of Microkit's aarch64 system description, and their values.

use hyperstep_text::suggest;
use miette::Result;

use crate::xml::Element;

const DOMAIN: [&str; 12] = [
    "name",
    "priority",
    "budget",
    "period",
    "passive",
    "stack_size",
    "smc",
    "cpu",
    "domain",
    "fpu",
    "id",
    "setvar_id",
];
const X86: [&str; 7] =
    ["ioport", "io_address_space", "pin", "vector", "ioapic", "pcidev", "handle"];

/// The attributes and the children that an element may have.
fn rule(name: &str) -> (&'static [&'static str], &'static [&'static str]) {
    match name {
        "system" => (&[], &["protection_domain", "memory_region", "channel", "domains"]),
        "protection_domain" => (
            &DOMAIN,
            &[
                "program_image",
                "map",
                "irq",
                "setvar",
                "protection_domain",
                "virtual_machine",
                "cspace",
            ],
        ),
        "program_image" => (&["path", "path_for_symbols"], &[]),
        "map" => (
            &[
                "mr",
                "vaddr",
                "perms",
                "cached",
                "setvar_vaddr",
                "setvar_size",
                "setvar_prefill_size",
            ],
            &[],
        ),
        "irq" => (&["irq", "id", "trigger", "setvar_id"], &[]),
        "setvar" => (&["symbol", "region_paddr"], &[]),
        "virtual_machine" => (&["name", "budget", "period", "priority"], &["vcpu", "map"]),
        "vcpu" => (&["id", "cpu", "setvar_id"], &[]),
        "cspace" => (&[], &["cap_tcb", "cap_sc", "cap_vspace"]),
        "cap_tcb" | "cap_sc" | "cap_vspace" => (&["slot", "pd"], &[]),
        "memory_region" => {
            (&["name", "size", "page_size", "phys_addr", "prefill_path", "prefill_bootinfo"], &[])
        }
        "channel" => (&[], &["end"]),
        "end" => (&["pd", "id", "pp", "notify", "setvar_id"], &[]),
        "domains" => (&[], &["domain", "domain_schedule"]),
        "domain" => (&["name", "id"], &[]),
        "domain_schedule" => {
            (&["start_index", "index_shift"], &["schedule_entry", "schedule_end_marker"])
        }
        "schedule_entry" => (&["domain", "duration"], &[]),
        _ => (&[], &[]),
    }
}

/// Fails if an element, or any below it, has an attribute or a child that Microkit does not know.
pub fn check(element: &Element) -> Result<()> {
    let (attributes, children) = rule(&element.name);
    let own = element.attributes.iter().map(|(name, _)| (name, element, "attribute", attributes));
    let below = element.children.iter().map(|child| (&child.name, child, "element", children));
    for (name, at, kind, known) in own.chain(below) {
        if X86.contains(&&**name) {
            return Err(at
                .place
                .error(format_args!("`{name}` is for x86, and only aarch64 is supported")));
        } else if !known.contains(&&**name) {
            let help =
                suggest(name, known.iter().copied(), "Hyperstep reads the format of Microkit 2.3");
            return Err(at
                .place
                .advise(format_args!("`{}` has no {kind} `{name}`", element.name), help));
        }
    }
    element.children.iter().try_for_each(check)
}

impl Element {
    pub fn required(&self, attribute: &str) -> Result<&str> {
        self.get(attribute)
            .ok_or_else(|| self.place.error(format_args!("`{}` needs `{attribute}`", self.name)))
    }

    /// An attribute that is a number, if it is there.
    pub fn number(&self, attribute: &str) -> Result<Option<u64>> {
        let Some(text) = self.get(attribute) else { return Ok(None) };
        let digits = text.replace('_', "");
        let number = match digits.strip_prefix("0x") {
            Some(hex) => u64::from_str_radix(hex, 16),
            None => digits.parse(),
        };
        number.map(Some).map_err(|_| {
            self.place.error(format_args!("`{attribute}` must be a number, and is {text:?}"))
        })
    }

    /// An attribute that must be there, and be a number up to `most`.
    pub fn number_up_to(&self, attribute: &str, most: u64) -> Result<u64> {
        self.required(attribute)?;
        let number = self.number(attribute)?.filter(|&number| number <= most);
        number.ok_or_else(|| self.place.error(format_args!("`{attribute}` must be at most {most}")))
    }

    /// An attribute that is `true` or `false`.
    pub fn flag(&self, attribute: &str, default: bool) -> Result<bool> {
        self.get(attribute).map_or(Ok(default), |text| {
            text.parse().map_err(|_| {
                self.place.error(format_args!("`{attribute}` must be `true` or `false`"))
            })
        })
    }
}
