//! Every clause of the system, in the order of the counters that say how often it was checked.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use hyperstep_model::{Clause, Location, Shape, System, ThreadId, Type, TypeId};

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

pub struct Entry {
    pub kind: &'static str,
    /// Its thread, its type, or its composition and property.
    pub owner: String,
    pub name: String,
    pub location: Location,
}

#[derive(Default)]
pub struct Catalog {
    pub entries: Vec<Entry>,
    counters: BTreeMap<Section, Vec<Range<usize>>>,
}

impl Catalog {
    pub fn new(system: &System) -> Self {
        let mut catalog = Self::default();
        for id in carried_types(system) {
            let invariants = system[id].invariants.iter().map(|clause| ("invariant", clause));
            catalog.add(
                system,
                Section::Invariants(id),
                &system.type_name(Type::Data(id)),
                invariants,
            );
        }
        layout::threads(system).for_each(|thread| catalog.add_thread(system, thread));
        for (outer, composition) in system.compositions.iter().enumerate() {
            for (inner, property) in composition.properties.iter().enumerate() {
                let owner = format!("{}/{}", composition.name, property.name);
                let clauses = Vec::from_iter(property.assertions.iter().map(|assertion| {
                    let name = match &assertion.clause.name {
                        own if *own == property.name => assertion.point.clone(),
                        base => format!("{} from {base}", assertion.point),
                    };
                    Clause { name, ..assertion.clause.clone() }
                }));
                let clauses = clauses.iter().map(|clause| ("assertion", clause));
                catalog.add(system, Section::Assertions(outer, inner), &owner, clauses);
            }
        }
        catalog
    }

    /// For each clause of a section, its range of `entries`. The invariants of a type that no port
    /// or variable holds have none.
    pub fn counters(&self, section: Section) -> impl Iterator<Item = Range<usize>> {
        self.counters.get(&section).into_iter().flatten().cloned()
    }

    fn add_thread(&mut self, system: &System, id: ThreadId) {
        let (name, contract) = (&system[id].name, &system[id].contract);
        let integration = contract.integration.iter().map(|it| ("integration", &it.clause));
        self.add(system, Section::Integration(id), name, integration);
        let initialize = contract.initialize.iter().map(|clause| ("initialize", clause));
        self.add(system, Section::Initialize(id), name, initialize);
        let assumes = clauses::assumes(system, id);
        self.add(
            system,
            Section::Assumes(id),
            name,
            assumes.iter().map(|clause| ("assume", clause)),
        );
        let guarantees = clauses::guarantees(system, id);
        let cases = || clauses::sections(system, id).flat_map(|(_, section)| &section.cases);
        let guarantees = guarantees.iter().map(|clause| {
            let is_case = cases().any(|case| case.guarantee.location == clause.location);
            (if is_case { "case" } else { "guarantee" }, clause)
        });
        self.add(system, Section::Guarantees(id), name, guarantees);
    }

    fn add<'c>(
        &mut self,
        system: &System,
        section: Section,
        owner: &str,
        clauses: impl Iterator<Item = (&'static str, &'c Clause)>,
    ) {
        for (kind, clause) in clauses {
            let (start, parts) =
                (self.entries.len(), clauses::parts(system, &clause.expr).unwrap_or(1));
            self.entries.extend((1..=parts).map(|part| Entry {
                kind,
                owner: owner.to_owned(),
                name: match parts {
                    1 => clause.name.clone(),
                    _ => format!("{} (part {part} of {parts})", clause.name),
                },
                location: clause.location.clone(),
            }));
            self.counters.entry(section).or_default().push(start..self.entries.len());
        }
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
