//! Turns the options into the ports that are driven.

use std::collections::BTreeSet;

use hyperstep_glue::{DrivenPorts, Glue};
use hyperstep_model::{PortId, System, ThreadId};
use hyperstep_support::Printer;
use hyperstep_text::suggest;
use miette::{IntoDiagnostic, Result, bail, ensure};

use crate::options::Options;

const LISTED: &str = "`hyperstep check` lists them";

/// A port's name, as `hyperstep check` prints it: `thread.port`.
pub fn name(system: &System, port: PortId) -> String {
    format!("{}.{}", system[port.thread].name, system[port].name)
}

/// Chooses the ports to drive, and prints their names.
pub fn choose(
    options: &Options,
    system: &System,
    glue: &Glue<'_>,
    printer: &Printer,
) -> Result<DrivenPorts> {
    let subject = options.thread.as_deref().map(|name| thread(system, name)).transpose()?;
    let added = origins(system, glue, &options.drive)?;
    let left = origins(system, glue, &options.leave)?;
    let mut ports =
        subject.map_or_else(|| glue.default_driven_ports(), |thread| glue.edge_of(thread));
    for &port in &left {
        let name = name(system, port);
        ensure!(!added.contains(&port), "{name} is named by both --drive and --leave");
        ensure!(ports.remove(&port), "--leave names {name}, which is not driven");
    }
    ports.extend(added);
    let edge = glue.edge(&ports, subject).into_diagnostic()?;
    ensure!(
        edge.port(0).is_some(),
        help = "name a port with --drive, or a thread that has inputs with --thread",
        "there is no port to drive"
    );
    ports.iter().for_each(|&port| printer.status("Driving", name(system, port)));
    Ok(edge)
}

/// The origins of the ports with these names.
pub fn origins(system: &System, glue: &Glue<'_>, names: &[String]) -> Result<BTreeSet<PortId>> {
    names.iter().map(|name| Ok(glue.origin(port(system, glue, name)?))).collect()
}

fn thread(system: &System, wanted: &str) -> Result<ThreadId> {
    let names = || system.threads.iter().map(|thread| thread.name.as_str());
    match names().position(|name| name == wanted) {
        Some(index) => Ok(ThreadId(index)),
        None => bail!(help = suggest(wanted, names(), LISTED), "there is no thread {wanted}"),
    }
}

/// Finds a port by its name, which is either `thread.port` or the name that tests use.
fn port(system: &System, glue: &Glue<'_>, wanted: &str) -> Result<PortId> {
    let ports = system.threads.iter().enumerate().flat_map(|(thread, it)| {
        (0..it.ports.len()).map(move |index| PortId { thread: ThreadId(thread), index })
    });
    let names = Vec::from_iter(ports.clone().map(|port| name(system, port)));
    match ports.zip(&names).find(|&(port, name)| name == wanted || glue.port_name(port) == wanted) {
        Some((port, _)) => Ok(port),
        None => {
            let help = suggest(wanted, names.iter().map(String::as_str), LISTED);
            bail!(help = help, "there is no port {wanted}")
        }
    }
}
