//! Every clause of the system, in the order of the counters that say how often it was checked.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use hyperstep_model::{Clause, Direction, Location, Shape, System, ThreadId, Type, TypeId};

use crate::parts::{Part, Role, Splitter, or_one};
use crate::{clauses, layout};

/// A list of clauses in the model.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Invariants(TypeId),
    Integration(ThreadId),
    Initialize(ThreadId),
    Assumes(ThreadId),
    Guarantees(ThreadId),
    /// A property's assertions, by the indices of the composition and of the property.
    Assertions(usize, usize),
}

/// A clause, or one part of a clause that has several.
pub struct Entry {
    /// Such as `guarantee` or `invariant`.
    pub kind: &'static str,
    /// Its thread, its type, or its composition and property.
    pub owner: String,
    /// Its name, and which part it is.
    pub name: String,
    /// What the model says of the clause in words.
    pub description: Option<String>,
    /// Where the clause is written.
    pub location: Location,
    /// If it is a side of an `or`, the file and the bytes of that side.
    pub side: Option<(Arc<Path>, Range<usize>)>,
}

/// How one clause is counted.
pub struct Counted {
    /// With `name`, what a test claims it by.
    pub owner: String,
    pub name: String,
    pub role: Role,
    /// Its parts, as indices into [`Catalog::entries`].
    pub entries: Range<usize>,
}

#[derive(Default)]
pub struct Catalog {
    pub entries: Vec<Entry>,
    sections: BTreeMap<Section, Vec<Counted>>,
}

impl Catalog {
    pub fn new(system: &System) -> Self {
        let mut lister =
            Lister { system, splitter: Splitter::new(system), catalog: Self::default() };
        for id in carried_types(system) {
            let (section, owner) = (Section::Invariants(id), system.type_name(Type::Data(id)));
            for clause in &system[id].invariants {
                lister.add(section, &owner, ("invariant", Role::Guarantee), clause);
            }
        }
        layout::threads(system).for_each(|thread| lister.add_thread(thread));
        for (outer, composition) in system.compositions.iter().enumerate() {
            for (inner, property) in composition.properties.iter().enumerate() {
                let owner = format!("{}/{}", composition.name, property.name);
                for assertion in &property.assertions {
                    let name = match &assertion.clause.name {
                        own if *own == property.name => assertion.point.clone(),
                        base => format!("{} from {base}", assertion.point),
                    };
                    let (section, clause) = (
                        Section::Assertions(outer, inner),
                        Clause { name, ..assertion.clause.clone() },
                    );
                    let counted =
                        lister.add(section, &owner, ("assertion", Role::Guarantee), &clause);
                    (counted.owner, counted.name) =
                        (composition.name.clone(), property.name.clone());
                }
            }
        }
        lister.catalog
    }

    /// The clauses of a section. The invariants of a type that no port or variable holds are left
    /// out.
    pub fn section(&self, section: Section) -> impl Iterator<Item = &Counted> {
        self.sections.get(&section).into_iter().flatten()
    }

    /// Every clause, with its section.
    pub fn clauses(&self) -> impl Iterator<Item = (Section, &Counted)> {
        self.sections.iter().flat_map(|(&section, all)| all.iter().map(move |it| (section, it)))
    }
}

/// Fills a catalog.
struct Lister<'s> {
    system: &'s System,
    splitter: Splitter<'s>,
    catalog: Catalog,
}

impl Lister<'_> {
    fn add_thread(&mut self, id: ThreadId) {
        let system = self.system;
        let (name, contract) = (&system[id].name, &system[id].contract);
        for it in &contract.integration {
            let is_input = system[it.port].direction == Direction::In;
            let role = if is_input { Role::Assumption } else { Role::Guarantee };
            self.add(Section::Integration(id), name, ("integration", role), &it.clause);
        }
        for clause in &contract.initialize {
            self.add(Section::Initialize(id), name, ("initialize", Role::Guarantee), clause);
        }
        for clause in &clauses::assumes(system, id) {
            self.add(Section::Assumes(id), name, ("assume", Role::Assumption), clause);
        }
        let cases = || clauses::sections(system, id).flat_map(|(_, section)| &section.cases);
        for clause in &clauses::guarantees(system, id) {
            let is_case = cases().any(|case| case.guarantee.location == clause.location);
            let kind = if is_case { "case" } else { "guarantee" };
            self.add(Section::Guarantees(id), name, (kind, Role::Guarantee), clause);
        }
    }

    fn add(
        &mut self,
        section: Section,
        owner: &str,
        (kind, role): (&'static str, Role),
        clause: &Clause,
    ) -> &mut Counted {
        let (Self { system, splitter, catalog }, name) = (self, &clause.name);
        let parts = or_one(splitter.parts(&clause.expr, role));
        let (start, count) = (catalog.entries.len(), parts.len());
        catalog.entries.extend((1..).zip(parts).map(|(number, part)| Entry {
            kind,
            owner: owner.to_owned(),
            name: match part {
                _ if count == 1 => name.clone(),
                Part::Rest => format!("{name} (part {number} and all after it)"),
                _ => format!("{name} (part {number} of {count})"),
            },
            description: clause.description.clone(),
            location: clause.location.clone(),
            side: match part {
                Part::Demand | Part::Rest => None,
                Part::Side { function, span } => {
                    let home = function.map_or(&clause.location, |id| &system[id].location);
                    Some((home.file.clone(), span))
                }
            },
        }));
        let (owner, name, entries) = (owner.to_owned(), name.clone(), start..start + count);
        catalog.sections.entry(section).or_default().push_mut(Counted {
            owner,
            name,
            role,
            entries,
        })
    }
}

/// The types that some port or state variable holds. No run can check the others' invariants.
pub fn carried_types(system: &System) -> BTreeSet<TypeId> {
    let mut open = Vec::new();
    for thread in &system.threads {
        open.extend(thread.ports.iter().map(layout::payload));
        open.extend(thread.state.iter().map(|state| state.ty));
    }
    let mut found = BTreeSet::new();
    while let Some(ty) = open.pop() {
        if let Type::Data(id) = ty
            && found.insert(id)
        {
            match &system[id].shape {
                Shape::Enum(_) => {}
                Shape::Struct(fields) => open.extend(fields.iter().map(|field| field.ty)),
                &Shape::Array { element, .. } => open.push(element),
            }
        }
    }
    found
}
