//! The `observers` crate: the system's tables, with a predicate for each clause.

use std::collections::BTreeMap;

use hyperstep_model::{
    Clause, Composition, Direction, Dispatch, FunctionId, Language, Location, Place, PortId,
    Property, Shape, ThreadId, Type, TypeId, Variable,
};
use hyperstep_ports::Orders;
use hyperstep_text::paths;
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::expr::Cells;
use super::outcome::Outcomes;
use super::{ident, large_crate_root, number};
use crate::Glue;
use crate::catalog::{Counted, Section};
use crate::clauses::{self, Reads};
use crate::layout::{self, CompositionLayout, is_event, payload};

fn option(value: Option<impl quote::ToTokens>) -> TokenStream {
    value.map_or(quote!(None), |value| quote!(Some(#value)))
}

fn bits(places: &[Place]) -> Literal {
    let bits = places.iter().fold(0u64, |bits, place| bits | 1 << place.0);
    format!("{bits:#b}").parse().expect("it is a literal")
}

/// Collects the clauses that may go unchecked while it writes the tables.
struct Tables<'a> {
    glue: &'a Glue<'a>,
    doubtful: Vec<TokenStream>,
    outcomes: Outcomes<'a>,
}

impl Glue<'_> {
    /// The root of the `observers` crate. `last` is the one that was generated before, if any.
    pub fn observers_crate(&self, last: Option<String>) -> String {
        let system = self.system;
        let mut tables = Tables { glue: self, doubtful: Vec::new(), outcomes: Outcomes::new(self) };
        let types: Vec<_> =
            (0..system.types.len()).map(|id| tables.data_type(TypeId(id))).collect();
        let threads: Vec<_> = layout::threads(system).map(|thread| tables.thread(thread)).collect();
        let compositions: Vec<_> = (system.compositions.iter().zip(&self.layout.compositions))
            .enumerate()
            .map(|(index, (composition, layout))| tables.composition(index, composition, layout))
            .collect();
        let connections =
            self.layout.connections.iter().map(|connection| self.connection(connection));
        let slots = system.schedule.iter().map(|slot| {
            let (thread, nanos) =
                (option(slot.thread.map(|t| number(t.0))), Literal::u64_unsuffixed(slot.nanos));
            quote!(Slot { thread: #thread, nanos: #nanos })
        });
        let functions = (0..system.functions.len()).map(|id| self.function(FunctionId(id)));
        let (imports, tracking, doubtful) =
            (Self::port_imports(), number(self.layout.tracking_bytes), tables.doubtful);
        let (catalog, conjuncts) = (self.catalog_fields(), self.conjunct_items());
        let variants = tables.outcomes.functions();
        let advice = &self.sources.invariant_advice;
        let invariants = match self.sources.allows_invariants {
            true => quote!(Allowed),
            false => quote!(Enforced { advice: #advice }),
        };
        let items = quote! {
            #![allow(unused)]
            use ::hyperstep_observers::{Cell, eval, outcome, table::*};
            #imports

            pub static SYSTEM: System = System {
                threads: &[#(#threads),*],
                connections: &[#(#connections),*],
                slots: &[#(#slots),*],
                compositions: &[#(#compositions),*],
                tracking: map::TRACKING.part(0, #tracking),
                doubtful: &[#(#doubtful),*],
                invariants: Invariants::#invariants,
                #catalog
            };

            const fn cell(offset: usize, size: usize) -> Cell {
                Cell::new(map::TRACKING, offset, size)
            }
            #(#types)*
            #(#functions)*
            #variants
            #conjuncts
        };
        large_crate_root("The system's tables and contracts.", items, last)
    }

    fn catalog_fields(&self) -> TokenStream {
        let named = self.catalog.clauses().map(|(section, Counted { owner, name, entries, .. })| {
            let is_initial = matches!(section, Section::Initialize(_));
            let place = self.place(&self.catalog.entries[entries.start].location);
            let [start, end] = [entries.start, entries.end].map(number);
            quote! {
                Named { owner: #owner, name: #name, place: #place, is_initial: #is_initial, counters: #start..#end }
            }
        });
        let counters = number(self.catalog.entries.len());
        quote!(counters: #counters, named: &[#(#named),*],)
    }

    fn connection(&self, connection: &layout::Connection) -> TokenStream {
        let end = |port: &PortId| {
            let [thread, rank] = [port.thread.0, self.layout.ports[port].rank].map(number);
            quote!((#thread, #rank))
        };
        let port = &self.system[connection.port];
        let name = self.port_name(connection.port);
        let (is_event, queue, depth) =
            (is_event(port), self.queue(connection.port), number(connection.depth));
        let producer = option((port.direction == Direction::Out).then(|| end(&connection.port)));
        let consumers = connection.consumers.iter().map(end);
        quote! {
            Connection {
                name: #name,
                is_event: #is_event,
                inspector: #queue.inspector(#depth),
                producer: #producer,
                consumers: &[#(#consumers),*],
            }
        }
    }

    fn type_table(&self, ty: Type) -> TokenStream {
        let rust = self.rust_type(ty);
        match ty {
            Type::Data(id) => {
                let name = format_ident!("{}_t{}", self.system[id].name, id.0);
                quote!(#name)
            }
            _ => quote!(Type::of::<#rust>(&[], &[])),
        }
    }

    /// The cell in which a thread's own clauses find a variable.
    pub(super) fn own_cell(&self, variable: Variable) -> TokenStream {
        let offset = match variable {
            Variable::Port(port) => self.layout.ports[&port].cell,
            Variable::PreState(state) => self.layout.state[&state].before,
            Variable::State(state) => self.layout.state[&state].after,
            _ => unreachable!("{variable:?} has no cell"),
        };
        self.cell(offset, layout::stored_type(self.system, variable))
    }

    /// A variable's thread, and its `Source` there.
    fn source(&self, variable: Variable) -> (ThreadId, TokenStream) {
        let (thread, source, index) = match variable {
            Variable::Port(id) => {
                let source = match &self.system[id] {
                    port if port.direction == Direction::Out => quote!(Output),
                    port if port.source.is_none() && !is_event(port) => quote!(Unconnected),
                    _ => quote!(Input),
                };
                (id.thread, source, self.layout.ports[&id].rank)
            }
            Variable::State(id) => (id.thread, quote!(State), id.index),
            _ => unreachable!("{variable:?} is no port or state variable"),
        };
        let index = number(index);
        (thread, quote!(Source::#source(#index)))
    }

    fn place(&self, location: &Location) -> String {
        let file = paths::portable(&location.file, &self.sources.root);
        format!("{}:{}", file.display(), location.line)
    }

    /// Whether a thread's state is known only if its own code exposes it.
    fn hides_state(&self, thread: ThreadId) -> bool {
        self.system[thread].language == Language::C || self.sources.stand_ins.contains(&thread)
    }
}

impl Tables<'_> {
    /// Records a clause that may go unchecked: it reads `state` that the thread may never publish,
    /// or has an `obstacle`.
    fn doubt(
        &mut self,
        check: &str,
        clause: &Clause,
        state: &[TokenStream],
        obstacle: Option<String>,
    ) {
        let (name, place, obstacle) =
            (&clause.name, self.glue.place(&clause.location), option(obstacle));
        self.doubtful.push(quote! {
            Doubtful { check: #check, name: #name, place: #place, state: &[#(#state),*], obstacle: #obstacle }
        });
    }

    fn clause(
        &mut self,
        check: &str,
        (clause, counted): (&Clause, &Counted),
        subject: Option<Type>,
        queue: Option<PortId>,
        cells: Cells<'_>,
    ) -> TokenStream {
        let (glue, reads) = (self.glue, Reads::of(&clause.expr));
        let state = reads.variables.iter().filter_map(|variable| match variable {
            Variable::State(id) | Variable::PreState(id) => Some(id),
            _ => None,
        });
        let unreachable = state.clone().find_map(|id| glue.sources.unreachable.get(id));
        let hidden = state.filter(|id| unreachable.is_none() && glue.hides_state(id.thread));
        let hidden = Vec::from_iter(hidden.map(|&id| glue.variable(id)));
        let obstacle = (reads.all_functions(glue.system).into_iter())
            .find(|id| glue.system[*id].body.is_none() && !glue.sources.executable.contains_key(id))
            .map(|id| format!("{} has no executable form", glue.system[id].name))
            .or(unreachable.cloned());
        if !hidden.is_empty() || obstacle.is_some() {
            self.doubt(check, clause, &hidden, obstacle);
        }
        let [start, end] = [counted.entries.start, counted.entries.end].map(number);
        let (name, place, outcome) = (
            &clause.name,
            glue.place(&clause.location),
            glue.predicate(&clause.expr, subject, cells, |scope| {
                self.outcomes.of(&clause.expr, counted.role, scope)
            }),
        );
        let queue = option(queue.map(|port| glue.source(Variable::Port(port)).1));
        quote! {
            Clause { name: #name, place: #place, outcome: #outcome, counters: #start..#end, queue: #queue }
        }
    }

    /// The table of one of a thread's checks. A stand-in's guarantees are never checked, but they
    /// stay in the table, since the fuzzer's values must meet them.
    fn check<'c>(
        &mut self,
        thread: ThreadId,
        kind: &str,
        clauses: impl IntoIterator<Item = (&'c Clause, &'c Counted)>,
        subject: Option<Type>,
    ) -> TokenStream {
        let glue = self.glue;
        let check = format!("{} {kind}", glue.system[thread].name);
        let mut entries = Vec::new();
        for (clause, counted) in clauses {
            let (known, queue) = (self.doubtful.len(), clauses::queue_of(glue.system, clause));
            entries.push(self.clause(&check, (clause, counted), subject, queue, &|variable| {
                glue.own_cell(variable)
            }));
            if kind != "CEP_Pre" && glue.sources.stand_ins.contains(&thread) {
                self.doubtful.truncate(known);
                self.doubt(&check, clause, &[], Some("its thread is a stand-in".to_owned()));
            }
        }
        quote!(&[#(#entries),*])
    }

    fn data_type(&mut self, id: TypeId) -> TokenStream {
        let (glue, ty) = (self.glue, Type::Data(id));
        let (definition, rust) = (&glue.system[id], glue.rust_type(ty));
        let check = format!("{}::{} invariants", definition.package, definition.name);
        let invariants: Vec<_> = (definition.invariants.iter())
            .zip(glue.catalog.section(Section::Invariants(id)))
            .map(|clause| {
                self.clause(&check, clause, Some(ty), None, &|_| {
                    unreachable!("an invariant reads its subject alone")
                })
            })
            .collect();
        let parts = match definition.shape {
            Shape::Array { element, length } => vec![(quote!(0), length, element)],
            _ => (glue.fields(ty).iter())
                .map(|field| {
                    let name = ident(&field.name);
                    (quote!(::core::mem::offset_of!(#rust, #name)), 1, field.ty)
                })
                .collect(),
        };
        let parts = parts.into_iter().filter(|part| glue.layout.facts(part.2).has_invariants);
        let parts = parts.map(|(offset, count, ty)| {
            let (count, ty) = (number(count), glue.type_table(ty));
            quote!(Part { offset: #offset, count: #count, ty: &#ty })
        });
        let name = glue.type_table(ty);
        quote!(static #name: Type = Type::of::<#rust>(&[#(#invariants),*], &[#(#parts),*]);)
    }

    fn port(&mut self, id: PortId) -> TokenStream {
        let glue = self.glue;
        let port = &glue.system[id];
        let (kind, end) = match port.direction {
            Direction::In => ("CEP_Pre", glue.input(id)),
            Direction::Out => ("CEP_Post", glue.queue(id)),
        };
        let clauses = glue.system[id.thread].contract.integration.iter();
        let clauses = clauses.zip(glue.catalog.section(Section::Integration(id.thread)));
        let clauses = clauses.filter(|(i, _)| i.port == id).map(|(i, n)| (&i.clause, n));
        let clauses = self.check(id.thread, kind, clauses, Some(payload(port)));
        let (name, is_event) = (&port.name, is_event(port));
        let (ty, cell) = (glue.type_table(payload(port)), glue.own_cell(Variable::Port(id)));
        quote!(Port { name: #name, is_event: #is_event, ty: &#ty, end: #end, cell: #cell, clauses: #clauses })
    }

    fn thread(&mut self, id: ThreadId) -> TokenStream {
        let (glue, system) = (self.glue, self.glue.system);
        let thread = &system[id];
        let [inputs, outputs] = [Direction::In, Direction::Out].map(|direction| {
            Vec::from_iter(layout::ports(system, id, direction).map(|port| self.port(port)))
        });
        let state = layout::state(system, id).map(|state| {
            let (name, ty, variable) = (&system[state].name, glue.type_table(system[state].ty), glue.variable(state));
            let [before, after] = [Variable::PreState(state), Variable::State(state)].map(|v| glue.own_cell(v));
            quote!(State { name: #name, ty: &#ty, variable: #variable, before: #before, after: #after })
        });
        let mut check = |kind, clauses: &[Clause], section| {
            self.check(id, kind, clauses.iter().zip(glue.catalog.section(section)), None)
        };
        let initialize = check("IEP_Post", &thread.contract.initialize, Section::Initialize(id));
        let assumes = check("CEP_Pre", &clauses::assumes(system, id), Section::Assumes(id));
        let guarantees =
            check("CEP_Post", &clauses::guarantees(system, id), Section::Guarantees(id));
        let (name, is_sporadic, unit) =
            (&thread.name, thread.dispatch == Dispatch::Sporadic, Glue::unit(id));
        let budget = option(thread.execution_nanos.map(Literal::u64_unsuffixed));
        let is_stand_in = glue.sources.stand_ins.contains(&id);
        let [channel, stack_bytes, orders, rest] = [
            thread.domain as usize,
            glue.layout.stack_bytes[id.0],
            Orders::ROOM,
            glue.layout.mailbox_bytes[id.0] - Orders::ROOM,
        ]
        .map(number);
        quote! {
            Thread {
                name: #name,
                channel: #channel,
                is_sporadic: #is_sporadic,
                is_stand_in: #is_stand_in,
                budget_nanos: #budget,
                stack_bytes: #stack_bytes,
                mailbox: #unit.mailbox().part(#orders, #rest),
                inputs: &[#(#inputs),*],
                outputs: &[#(#outputs),*],
                state: &[#(#state),*],
                initialize: #initialize,
                assumes: #assumes,
                guarantees: #guarantees,
            }
        }
    }

    fn composition(
        &mut self,
        index: usize,
        composition: &Composition,
        layout: &CompositionLayout,
    ) -> TokenStream {
        let (glue, system) = (self.glue, self.glue.system);
        let cell =
            |variable| glue.cell(layout.aliases[&variable], layout::stored_type(system, variable));
        let transitions = (0..composition.places.len()).map(|place| {
            let taker = composition.transitions.iter().find(|it| it.inputs.contains(&Place(place)));
            option(taker.map(|transition| {
                let thread = option(transition.thread.map(|thread| number(thread.0)));
                let (inputs, outputs) = (bits(&transition.inputs), bits(&transition.outputs));
                quote!(Transition { thread: #thread, inputs: #inputs, outputs: #outputs })
            }))
        });
        let mut aliases = vec![Vec::new(); system.threads.len()];
        let mut indices = BTreeMap::new();
        let ports = composition.ports.iter().map(|(name, id)| (Variable::Port(*id), name));
        let state = composition.state.iter().map(|(name, id)| (Variable::State(*id), name));
        let mut names = BTreeMap::<_, Vec<&str>>::new();
        ports.chain(state).for_each(|(it, name)| names.entry(it).or_default().push(name));
        for &variable in layout.aliases.keys() {
            let ((thread, source), cell) = (glue.source(variable), cell(variable));
            let name = names[&variable].join(" = ");
            indices.insert(variable, [thread.0, aliases[thread.0].len()]);
            aliases[thread.0].push(quote!(Alias { name: #name, of: #source, cell: #cell }));
        }
        let properties: Vec<_> = composition
            .properties
            .iter()
            .enumerate()
            .map(|(inner, property)| {
                self.property(
                    composition,
                    property,
                    Section::Assertions(index, inner),
                    &cell,
                    &indices,
                )
            })
            .collect();
        let (name, marking) = (&composition.name, number(layout.marking));
        quote! {
            Composition {
                name: #name,
                marking: map::TRACKING.part(#marking, 8),
                transitions: &[#(#transitions),*],
                aliases: &[#(&[#(#aliases),*]),*],
                properties: &[#(#properties),*],
            }
        }
    }

    fn property(
        &mut self,
        composition: &Composition,
        property: &Property,
        section: Section,
        cells: Cells<'_>,
        alias_indices: &BTreeMap<Variable, [usize; 2]>,
    ) -> TokenStream {
        let check = format!("{}/{} SysAssert", composition.name, property.name);
        let mut points = vec![BTreeMap::<_, (Vec<_>, Vec<_>)>::new(); composition.places.len()];
        for (assertion, counted) in
            property.assertions.iter().zip(self.glue.catalog.section(section))
        {
            let clause = self.clause(&check, (&assertion.clause, counted), None, None, cells);
            let reads = Reads::of(&assertion.clause.expr).variables.into_iter().map(|variable| {
                let [thread, index] = alias_indices[&variable].map(number);
                quote!((#thread, #index))
            });
            let point = points[assertion.place.0].entry(&assertion.point).or_default();
            point.extend([(clause, quote!(&[#(#reads),*]))]);
        }
        let points = points.into_iter().map(|spellings| {
            let each = spellings
                .into_iter()
                .map(|(name, (clauses, reads))| {
                quote!(Point { name: #name, clauses: &[#(#clauses),*], reads: &[#(#reads),*] })
            });
            quote!(&[#(#each),*])
        });
        let name = &property.name;
        quote!(Property { name: #name, points: &[#(#points),*] })
    }
}
