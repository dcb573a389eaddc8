//! The GUMBO blocks of systems: compositions, their aliases and their properties.

use std::collections::HashMap;

use super::expr::Section;
use super::function::{EnvId, Named, Variables};
use super::instance::Instances;
use super::schema::{Components, Net};
use super::thread::Threads;
use super::{Checked, Checker, Reported, all};
use crate::error::Fault;
use crate::gumbo::{self, Alias};
use crate::library::Class;
use crate::limits::MAX_NESTING;
use crate::source::Name;
use crate::sysml::Id;
use crate::{Assertion, Clause, Composition, Owner, Property, ThreadId};

/// Where a composition is declared.
#[derive(Clone, Copy)]
struct Site<'s, 'a> {
    instances: &'s Instances<'a>,
    threads: &'s Threads,
    /// The index of its system's instance.
    system: usize,
    scope: Id,
    env: EnvId,
}

impl<'a> Checker<'a> {
    pub(super) fn compositions(&mut self, instances: &Instances<'a>, threads: &Threads) {
        let mut envs = HashMap::new();
        let mut names = HashMap::new();
        for (system, instance) in instances.of_class(Class::System) {
            let members = &instance.members;
            // A system's functions read nothing of it, so its instances share them.
            let carriers: Vec<_> = members.blocks.iter().map(|&(carrier, _)| carrier).collect();
            let env = *envs.entry(carriers).or_insert_with(|| {
                self.admit_sections(&members.blocks, "a system", &["functions", "composition"]);
                let owner = Owner::Definition(
                    self.tree[members.definition.unwrap_or(instance.id)].name().to_owned(),
                );
                let env =
                    self.new_env(owner, &members.blocks, Variables::new(), members.incomplete);
                self.check_functions(env);
                env
            });
            for &(scope, block) in &members.blocks {
                for syntax in &block.compositions {
                    let Name { text, span } = &syntax.name;
                    match names.insert(text, *span) {
                        None => {
                            let composition = self.composition(
                                Site { instances, threads, system, scope, env },
                                syntax,
                            );
                            self.system.compositions.extend(composition);
                        }
                        Some(first) if first == *span => {
                            let message = format!(
                                "the composition `{text}` is in a system that has several instances"
                            );
                            self.error(*span, message, "state one for each instance in the root");
                        }
                        Some(first) => {
                            self.duplicate("composition", text, *span, first);
                        }
                    }
                }
            }
        }
    }

    fn composition(
        &mut self,
        site: Site<'_, 'a>,
        syntax: &'a gumbo::Composition,
    ) -> Checked<Composition> {
        let mut composition = Composition {
            name: self.identifier(&syntax.name.text, syntax.name.span),
            components: Vec::new(),
            ports: Vec::new(),
            state: Vec::new(),
            places: Vec::new(),
            transitions: Vec::new(),
            properties: Vec::new(),
            location: self.locate(syntax.span),
        };
        self.require_distinct("alias", syntax.components.iter().map(|alias| &alias.name));
        self.require_distinct(
            "alias",
            syntax.ports.iter().chain(&syntax.state).map(|alias| &alias.name),
        );

        let mut components = Components::new();
        for alias in &syntax.components {
            let name = self.identifier(&alias.name.text, alias.name.span);
            let thread = self.aliased_thread(site, alias);
            composition.components.extend(thread.map(|thread| (name, thread)));
            components.entry(&alias.name.text).or_insert(thread);
        }
        let mut variables = Variables::new();
        for (aliases, what) in [(&syntax.ports, "port"), (&syntax.state, "state variable")] {
            for alias in aliases {
                let name = self.identifier(&alias.name.text, alias.name.span);
                let named = self.aliased_variable(site, &components, alias, what);
                match named {
                    Ok(Named::Port(id)) => composition.ports.push((name.clone(), id)),
                    Ok(Named::State(id)) => composition.state.push((name.clone(), id)),
                    _ => {}
                }
                variables.entry(name).or_insert(named);
            }
        }
        let env = self.env_with(site.env, variables);
        let net = self.net(syntax, &components)?;
        composition.properties =
            self.properties(Site { env, ..site }, &net, &components, &syntax.properties)?;
        Ok(Composition { places: net.places, transitions: net.transitions, ..composition })
    }

    fn aliased_thread(&mut self, site: Site<'_, 'a>, alias: &Alias) -> Checked<ThreadId> {
        let instance = self.descend(site.instances, site.system, alias.target.names())?;
        site.threads.get(&instance).map(|&(thread, _)| thread).ok_or_else(|| {
            let message = format!("`{}` is not a thread", alias.target.last);
            self.error(
                alias.target.span(),
                message,
                "give the path down to a thread, as in `process.thread`",
            )
        })
    }

    fn aliased_variable(
        &mut self,
        site: Site<'_, 'a>,
        components: &Components<'a>,
        alias: &Alias,
        what: &str,
    ) -> Checked<Named> {
        let target = &alias.target;
        let [component] = &target.qualifiers[..] else {
            return Err(self.error(
                target.span(),
                format!("this does not name a component's {what}"),
                "write `component.name`, with an alias from `components`",
            ));
        };
        let thread = self.component(components, component)?;
        let &(_, env) = site.threads.values().find(|&&(id, _)| id == thread).ok_or(Reported)?;
        let named = self.variable(env, &target.last, what)?;
        let (actual, section) = match named {
            Named::Port(_) => ("port", "ports"),
            _ => ("state variable", "state"),
        };
        if actual != what {
            return Err(self.error(
                target.last.span,
                format!("`{}` is a {actual}", target.last),
                format!("move its alias under `{section}`"),
            ));
        }
        Ok(named)
    }

    /// Checks every property, and gives the concrete ones.
    fn properties(
        &mut self,
        site: Site<'_, 'a>,
        net: &Net<'a>,
        components: &Components<'a>,
        syntax: &'a [gumbo::Property],
    ) -> Checked<Vec<Property>> {
        self.require_distinct("property", syntax.iter().map(|property| &property.name));
        let by_name: HashMap<_, _> = syntax
            .iter()
            .map(|property| property.name.text.as_str())
            .zip(0..syntax.len())
            .rev()
            .collect();
        let mut own = Vec::new();
        for property in syntax {
            own.push(all(property.assertions.iter().map(|gumbo::Assertion { point, clause }| {
                let place = self.place(net, components, *point, &clause.name);
                let checked = self.typer(site.scope, site.env, Section::Assertion).clause(clause);
                Ok(Assertion {
                    place: place?,
                    point: format!("{} {}", point.keyword(), clause.name),
                    clause: Clause { name: property.name.text.clone(), ..checked? },
                })
            })));
        }
        let properties = syntax.iter().enumerate().map(|(index, property)| {
            let name = self.identifier(&property.name.text, property.name.span);
            let mut ancestry = Vec::new();
            self.property_ancestry(syntax, &by_name, index, &mut Vec::new(), &mut ancestry)?;
            if property.is_abstract {
                return Ok(None);
            }
            let assertions = all(ancestry.into_iter().map(|index| own[index].clone()))?.concat();
            Ok(Some(Property {
                name,
                description: property.description.clone(),
                assertions,
                location: self.locate(property.span),
            }))
        });
        Ok(all(properties)?.into_iter().flatten().collect())
    }

    /// Adds a property's ancestors to `ancestry`, each once, and then the property.
    fn property_ancestry(
        &mut self,
        syntax: &[gumbo::Property],
        by_name: &HashMap<&str, usize>,
        index: usize,
        open: &mut Vec<usize>,
        ancestry: &mut Vec<usize>,
    ) -> Checked<()> {
        if ancestry.contains(&index) {
            return Ok(());
        }
        if let Some(start) = open.iter().position(|&other| other == index) {
            // Wherever the cycle is entered, the same member of it is blamed.
            let name = &syntax[open[start..].iter().copied().min().unwrap_or(index)].name;
            return Err(self.error(
                name.span,
                format!("`{name}` inherits from itself"),
                "remove one `:>` of the cycle",
            ));
        }
        if open.len() + ancestry.len() == MAX_NESTING {
            let span = syntax[open[0]].name.span;
            return Err(self.report(Fault::limit(
                span,
                "the property has too many ancestors",
                MAX_NESTING,
                "merge some of them",
            )));
        }
        open.push(index);
        for base in &syntax[index].bases {
            let Some(&base) = by_name.get(base.text.as_str()) else {
                return Err(self.unknown(
                    "property",
                    base,
                    by_name.keys().copied(),
                    "declare it in this composition",
                ));
            };
            self.property_ancestry(syntax, by_name, base, open, ancestry)?;
        }
        open.pop();
        ancestry.push(index);
        Ok(())
    }
}
