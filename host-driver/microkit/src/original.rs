//! The user's own description, for Microkit's tool to judge.
//!
//! The rewritten one leaves out stand-ins, physical addresses and the schedule. A mistake in those
//! would keep the system from shipping, and no test would show it.

use hyperstep_board::map::PAGE;
use hyperstep_image::shipped::AGENT;

use crate::design::Design;
use crate::rewrite::copy;
use crate::xml::Element;

const PATCHES: [&str; 4] = ["setvar_id", "setvar_vaddr", "setvar_size", "setvar_prefill_size"];

/// The root element. Each file is named as its copy is, and a stand-in has an agent's program.
pub fn system(design: &Design) -> Element {
    change(design, design.system.root.clone(), None)
}

/// `owner` is the domain that the element lies in.
fn change(design: &Design, mut element: Element, owner: Option<usize>) -> Element {
    let Design { system, roles, fillings, .. } = design;
    let domain_named = |name| system.domains.iter().position(|it| Some(&*it.name) == name);
    let owner = owner.or_else(|| domain_named(element.get("pd")));
    let inner = domain_named(element.get("name")).filter(|_| element.name == "protection_domain");
    let is_real = |domain: Option<usize>| domain.is_none_or(|it| roles.is_real(it));
    element.children = (std::mem::take(&mut element.children).into_iter())
        .filter(|child| child.name != "setvar" || is_real(inner))
        .map(|child| change(design, child, inner.or(owner)))
        .collect();
    let region = system.regions.iter().position(|it| Some(&*it.name) == element.get("name"));
    match (&*element.name, owner, region) {
        ("program_image", Some(owner), _) if roles.is_real(owner) => {
            copy::program_image(design, owner, element)
        }
        ("program_image", ..) => element.without(&["path_for_symbols"]).with("path", AGENT),
        ("memory_region", _, Some(region)) if fillings.contains_key(&region) => {
            element.with("prefill_path", copy::filling(region))
        }
        // Only stand-ins use it, so its file need not exist.
        ("memory_region", _, Some(region)) if element.get("prefill_path").is_some() => {
            let bytes = system.regions[region].bytes.unwrap_or(PAGE as u64);
            element.without(&["prefill_path"]).with("size", bytes)
        }
        _ if is_real(owner) => element,
        _ => element.without(&PATCHES),
    }
}
