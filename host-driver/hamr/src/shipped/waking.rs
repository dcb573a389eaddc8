//! Checks the channels by which a thread is woken when it ships. No test uses them, since the controller
//! plays the domains at their ends.

use hyperstep_microkit::Shipment;
use miette::{Result, bail};

use crate::tree::Tree;

/// Fails unless the pacer or the scheduler can wake a thread's `_MON`, and that the thread, by the IDs
/// that their code uses. `number` is the thread's channel in the schedule.
pub fn check(shipment: &Shipment, tree: Option<&Tree>, name: &str, number: u32) -> Result<()> {
    let monitor = format!("{name}_MON");
    let id = |component: &str, file: &str, constant: &str| {
        tree.map_or(Ok(None), |it| {
            it.constant(&format!("components/{component}/src/{file}.c"), constant)
        })
    };
    let own = |constant| id(name, &monitor, constant);
    let paced = id("pacer", "pacer", &format!("PORT_TO_{}", monitor.to_uppercase()))?;
    let links = [
        ("pacer", &*monitor, [paced, own("PORT_PACER")?]),
        ("scheduler", &*monitor, [Some(number), own("SCHEDULER_CH")?]),
        (&*monitor, name, [own("PORT_TO_CHILD")?.or(own("USER_PD")?), None]),
    ];
    for (from, to, wanted) in links.into_iter().filter(|(from, ..)| shipment.has(from)) {
        let fits = |ids: &[u8; 2]| {
            ids.iter().zip(wanted).all(|(&id, it)| it.is_none_or(|it| it == u32::from(id)))
        };
        if !shipment.links(from, to).iter().any(fits) {
            let [near, far] =
                wanted.map(|id| id.map_or(String::new(), |id| format!(" (as its channel {id})")));
            bail!(
                "{name} would never run: the shipped system has no channel from {from}{near} to {to}{far}"
            );
        }
    }
    Ok(())
}
