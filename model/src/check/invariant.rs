//! The GUMBO blocks of data types.

use super::Checker;
use super::expr::Section;
use super::function::{Named, Variables};
use crate::{Owner, Shape};

impl Checker<'_> {
    /// Checks the invariants of every type so far, and of those that they bring in.
    pub(super) fn invariants(&mut self) {
        while let Some((id, blocks)) = self.types.unchecked.pop() {
            if blocks.is_empty() {
                continue;
            }
            self.admit_sections(&blocks, "a data type", &["functions", "invariants"]);
            let mut variables = Variables::new();
            if let Shape::Struct(fields) = &self.system[id].shape {
                let named = fields.iter().enumerate();
                variables.extend(named.map(|(index, field)| {
                    (field.name.clone(), Ok(Named::Field(id, index, field.ty)))
                }));
            }
            let env = self.new_env(
                Owner::Definition(self.system[id].name.clone()),
                &blocks,
                variables,
                false,
            );
            self.check_functions(env);
            self.require_distinct(
                "invariant",
                blocks.iter().flat_map(|(_, block)| &block.invariants).map(|it| &it.name),
            );
            for (scope, block) in blocks {
                for invariant in &block.invariants {
                    if let Ok(clause) = self.typer(scope, env, Section::Invariant).clause(invariant)
                    {
                        self.system.types[id.0].invariants.push(clause);
                    }
                }
            }
        }
    }
}
