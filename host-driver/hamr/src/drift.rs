//! Finds drift: the differences between a model and the tree that HAMR generated.
//!
//! The glue is always made from the model, so drift changes no check. It means that what is tested
//! is not what the tree would ship.

mod wiring;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use hyperstep_glue::c_type;
use hyperstep_image::Allowable;
use hyperstep_model::{
    DataType, Direction, Dispatch, Port, PortKind, Shape, Slot, System, Thread, Type, TypeId,
};
use hyperstep_project::ProjectDir;
use hyperstep_project::manifest::{self, Manifest};
use hyperstep_text::counted;
use hyperstep_verdict::Caveat;
use miette::{Result, miette};

pub use self::wiring::{depths, queue_of, variable};
use crate::schedule;
use crate::tree::{self, Description, Facts, Place, ThreadGlue, Tree};

/// An image's label holds the caveats, and has little room. So only this many differences are
/// listed, each with this many bytes at most.
const MAX_LISTED: usize = 20;
const MAX_LINE_BYTES: usize = 1000;

/// One thing in which the tree is not what the model says.
#[derive(Clone)]
pub struct Difference {
    place: Option<Place>,
    what: String,
}

/// Gathers the differences between one system and one tree.
struct Comparison<'a> {
    system: &'a System,
    manifest: &'a Manifest,
    description: &'a Description,
    /// Each thread's glue, in the system's order.
    glue: Vec<Option<ThreadGlue>>,
    found: Vec<Difference>,
}

/// Every difference between a system and a tree.
pub fn between(dir: &ProjectDir, system: &System, tree: &Tree) -> Result<Vec<Difference>> {
    let (manifest, description) = (&dir.manifest, &tree.description()?);
    let glue = system.threads.iter().map(|thread| tree.glue(manifest.code_name(&thread.name)));
    let glue = glue.collect::<Result<_>>()?;
    let mut comparison = Comparison { system, manifest, description, glue, found: Vec::new() };
    comparison.code(dir, tree);
    for (name, place) in surplus_in(description, system, manifest, tree) {
        comparison.add(&place, format!("the thread {name} is in the tree, but not in the model"));
    }
    comparison.protection_domains();
    comparison.ports(dir, tree);
    comparison.types(tree)?;
    comparison.wiring();
    Ok(comparison.found)
}

/// The differences between a system and the description that a build has made, in this file.
pub fn as_built(
    dir: &ProjectDir,
    system: &System,
    tree: Option<&Tree>,
    file: &Path,
) -> Result<Vec<Difference>> {
    let (manifest, description) = (&dir.manifest, &Description::of_file(file, &dir.inputs)?);
    let glue =
        |thread: &Thread| tree.map_or(Ok(None), |it| it.glue(manifest.code_name(&thread.name)));
    let glue = system.threads.iter().map(glue).collect::<Result<_>>()?;
    let mut comparison = Comparison { system, manifest, description, glue, found: Vec::new() };
    comparison.protection_domains();
    comparison.wiring();
    // A schedule in the manifest has a caveat of its own.
    let built = schedule::of_tree(Description::of_file(file, &dir.inputs)?, system, manifest);
    if let Some((file, slots)) = built.filter(|_| manifest.schedule.is_none()) {
        let order = |slots: &[Slot]| Vec::from_iter(slots.iter().filter_map(|it| it.thread));
        if !slots.is_ok_and(|slots| order(&slots) == order(&system.schedule)) {
            comparison.add(
                &Place::new(&file, 1),
                "the schedule is not the one that is tested".to_owned(),
            );
        }
    }
    Ok(comparison.found)
}

/// Fails with the differences, or returns them as caveats if the manifest allows drift.
pub fn judge(dir: &ProjectDir, differences: &[Difference]) -> Result<Vec<Caveat>> {
    let line = |Difference { place, what }: &Difference| {
        let mut line = match place {
            Some(Place { file, line }) => {
                format!("{}:{line}: {what}", dir.relative(file).display())
            }
            None => what.clone(),
        };
        if line.len() > MAX_LINE_BYTES {
            line.replace_range(line.floor_char_boundary(MAX_LINE_BYTES).., "...");
        }
        line
    };
    let mut lines = Vec::from_iter(differences.iter().take(MAX_LISTED).map(line));
    if differences.len() > MAX_LISTED {
        let rest = counted(differences.len() - MAX_LISTED, "more difference");
        lines.push(format!("the model and the tree have {rest}"));
    }
    if lines.is_empty() || dir.manifest.allow.contains(&Allowable::Drift) {
        return Ok(lines.into_iter().map(|line| Allowable::Drift.caveat(line)).collect());
    }
    let help = format!(
        "the tree would ship something other than the model, so generate it again, or name \
         another with --tree; {}",
        Allowable::Drift.advice()
    );
    Err(miette!(help = help, "drift: {}", lines.join("\n")))
}

/// How many threads the tree ships that the model lacks.
pub fn surplus_threads(system: &System, manifest: &Manifest, tree: &Tree) -> Result<usize> {
    Ok(surplus_in(&tree.description()?, system, manifest, tree).len())
}

/// The tree's threads that the model lacks. They are read from the tree's description, or from its
/// folders if it has none.
fn surplus_in(
    description: &Description,
    system: &System,
    manifest: &Manifest,
    tree: &Tree,
) -> Vec<(String, Place)> {
    let domains = &description.domains;
    let mut threads: Vec<_> = if domains.is_empty() {
        let place = |name: &str| Some(Place::new(&tree.main_file(name)?, 1));
        tree.threads().into_iter().filter_map(|name| Some((name.clone(), place(&name)?))).collect()
    } else {
        // HAMR gives each thread a monitor, which a driver that the user added does not have.
        let is_thread =
            |name: &str| domains.contains_key(&format!("{name}_MON")) && !tree::is_hamrs_own(name);
        let threads = domains.iter().filter(|(name, _)| is_thread(name));
        threads.map(|(name, domain)| (name.clone(), domain.place.clone())).collect()
    };
    let ours = || system.threads.iter().map(|thread| manifest.code_name(&thread.name));
    threads.retain(|(name, _)| ours().all(|known| known != name));
    threads
}

impl<'a> Comparison<'a> {
    fn add(&mut self, place: &Place, what: String) {
        self.found.push(Difference { place: Some(place.clone()), what });
    }

    /// Adds a difference unless both sides say the same of `subject`.
    fn compare(&mut self, place: &Place, subject: &str, ours: &str, theirs: &str) {
        if ours != theirs {
            self.add(place, format!("{subject} is {ours} in the model, but {theirs} in the tree"));
        }
    }

    /// What the tree calls a thread.
    fn name(&self, thread: &'a Thread) -> &'a str {
        self.manifest.code_name(&thread.name)
    }

    fn code(&mut self, dir: &ProjectDir, tree: &Tree) {
        let manifest = self.manifest;
        for thread in self.system.threads.iter().filter(|it| manifest.thread(&it.name).needs_tree())
        {
            let (name, ours) = (self.name(thread), thread.language);
            if let (Some(theirs), Some(file)) = (tree.language(name), tree.main_file(name)) {
                let [ours, theirs] = [ours, theirs].map(|language| format!("{language:?}"));
                self.compare(&Place::new(&file, 1), &format!("the thread {name}"), &ours, &theirs);
                continue;
            }
            let (thread, code) = (&thread.name, tree.code(name, ours));
            let what = format!(
                "the {ours:?} thread {thread} has no code in {}. If that is meant, set `name`, \
                 `code` or `stand-in` under `[threads.{thread}]` in {}",
                dir.relative(&code).display(),
                manifest::FILE
            );
            self.found.push(Difference { place: None, what });
        }
    }

    /// Compares each thread's domain, program and stack.
    fn protection_domains(&mut self) {
        let Description { file, is_generated, domains, numbers, .. } = self.description;
        for thread in &self.system.threads {
            let name = self.name(thread);
            // The monitor wakes the thread, so both must be in its domain.
            let members = [name.to_owned(), format!("{name}_MON")];
            let mut numbers = members.iter().filter_map(|member| numbers.get(member));
            if let Some((number, place)) = numbers.find(|(number, _)| *number != thread.domain) {
                let [ours, theirs] = [thread.domain, *number].map(|it| format!("in domain {it}"));
                self.compare(place, &format!("the thread {name}"), &ours, &theirs);
            }
            let Some(domain) = domains.get(name) else {
                if *is_generated || !domains.is_empty() {
                    let what = format!("the thread {name} is in the model, but not in the tree");
                    self.add(&Place::new(file, 1), what);
                }
                continue;
            };
            let place = &domain.place;
            if let Some(image) = &domain.image
                && image.rsplit('/').next() != Some(&format!("{name}.elf"))
            {
                self.add(place, format!("the thread {name} runs {image:?}, and not its own code"));
            }
            let theirs = domain.stack_bytes.map_or("not a plain number".to_owned(), bytes);
            let subject = format!("the stack of {name}");
            self.compare(place, &subject, &bytes(thread.stack_bytes), &theirs);
        }
    }

    /// Compares each thread's ports and dispatch with its glue.
    fn ports(&mut self, dir: &ProjectDir, tree: &Tree) {
        let (system, description) = (self.system, self.description);
        let all_glue = std::mem::take(&mut self.glue);
        for (thread, glue) in system.threads.iter().zip(&all_glue) {
            let name = self.name(thread);
            let Some(glue) = glue else {
                if let Some(domain) =
                    description.domains.get(name).filter(|_| description.is_generated)
                {
                    let folder = tree.component(name);
                    let folder = dir.relative(&folder).display();
                    self.add(&domain.place, format!("the glue of {name} is missing from {folder}"));
                }
                continue;
            };
            let ours = thread.ports.iter().map(|port| (port.name.clone(), port_of(system, port)));
            let (ours, mut theirs) = (BTreeMap::from_iter(ours), glue.ports.clone());
            theirs.retain(|port, _| ours.contains_key(port) || !is_for_monitors(port));
            self.compare_all(&format!("the port {name}."), ours, theirs, &glue.header);
            if let Some((theirs, place)) = &glue.dispatch {
                let handlers = thread.triggers.iter().map(|&port| system[port].name.as_str());
                let handlers = Vec::from_iter(handlers);
                let is_sporadic = thread.dispatch == Dispatch::Sporadic;
                let ours = tree::describe_dispatch(is_sporadic.then_some(&handlers));
                self.compare(place, &format!("the thread {name}"), &ours, theirs);
            }
        }
        self.glue = all_glue;
    }

    fn types(&mut self, tree: &Tree) -> Result<()> {
        let (system, is_generated) = (self.system, self.description.is_generated);
        let mut theirs = tree.types()?.unwrap_or_default();
        let carried = port_types(system);
        let mut ours = BTreeMap::new();
        for (index, ty) in system.types.iter().enumerate() {
            let name = format!("{}_{}", ty.package, ty.name);
            let found = theirs.get(&name).map(|(description, _)| description);
            // HAMR leaves out the types that nothing uses.
            if found.is_some() || is_generated && carried.contains(&TypeId(index)) {
                let has_size = found.is_some_and(|it| it.ends_with(" bytes"));
                ours.insert(name, type_of(system, ty, has_size));
            }
        }
        // Ignore types that only the tree has, since HAMR adds some for its monitors.
        theirs.retain(|name, _| ours.contains_key(name));
        self.compare_all("the type ", ours, theirs, &tree.types_header());
        Ok(())
    }

    /// Compares two lists of descriptions by name. An item that the tree lacks is reported at
    /// `start`.
    fn compare_all(
        &mut self,
        prefix: &str,
        ours: BTreeMap<String, String>,
        mut theirs: Facts,
        start: &Place,
    ) {
        for (name, ours) in ours {
            match theirs.remove(&name) {
                Some((theirs, place)) => {
                    self.compare(&place, &format!("{prefix}{name}"), &ours, &theirs)
                }
                None => {
                    self.add(start, format!("{prefix}{name} is in the model, but not in the tree"))
                }
            }
        }
        for (name, (_, place)) in theirs {
            self.add(&place, format!("{prefix}{name} is in the tree, but not in the model"));
        }
    }
}

fn bytes(count: u64) -> String {
    format!("{count} bytes")
}

/// Whether HAMR added a port or a queue of this name, to show a state variable to its monitors.
fn is_for_monitors(name: &str) -> bool {
    name.starts_with("sv_")
}

fn payload(port: &Port) -> Option<Type> {
    match port.kind {
        PortKind::Data(ty) | PortKind::EventData(ty) => Some(ty),
        PortKind::Event => None,
    }
}

fn port_of(system: &System, port: &Port) -> String {
    let payload = payload(port).map(|ty| c_type(system, ty));
    let depth = (!matches!(port.kind, PortKind::Data(_))).then_some(port.queue_size);
    tree::describe_port(port.direction == Direction::In, payload.as_deref(), depth)
}

fn type_of(system: &System, ty: &DataType, with_size: bool) -> String {
    match &ty.shape {
        Shape::Enum(members) => format!("enum {{{}}}", members.join(", ")),
        Shape::Struct(fields) => {
            let fields = fields.iter().map(|f| format!("{} {};", c_type(system, f.ty), f.name));
            format!("struct {{{}}}", Vec::from_iter(fields).join(" "))
        }
        &Shape::Array { element, length } => {
            let size = if with_size { format!(" of {} bytes", ty.bytes) } else { String::new() };
            format!("{}[{length}]{size}", c_type(system, element))
        }
    }
}

/// The named types that ports carry, at any depth.
fn port_types(system: &System) -> BTreeSet<TypeId> {
    let ports = system.threads.iter().flat_map(|thread| &thread.ports);
    let (mut pending, mut carried) = (Vec::from_iter(ports.filter_map(payload)), BTreeSet::new());
    while let Some(ty) = pending.pop() {
        if let Type::Data(id) = ty
            && carried.insert(id)
        {
            match &system[id].shape {
                Shape::Enum(_) => {}
                Shape::Struct(fields) => pending.extend(fields.iter().map(|field| field.ty)),
                Shape::Array { element, .. } => pending.push(*element),
            }
        }
    }
    carried
}
