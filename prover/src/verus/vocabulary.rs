//! The modules that conditions are stated over, apart from the contracts.

use std::collections::BTreeMap;

use hyperstep_model::{FunctionId, Place, Shape, ThreadId, Variable};

use super::Crate;
use super::expr::{OPERATORS, Writer, operand_type};
use super::names::{self, cell_type, ident, rust_type};
use crate::Cell;

pub fn conjunction(terms: impl IntoIterator<Item = String>) -> String {
    let terms = Vec::from_iter(terms);
    if terms.is_empty() { "true".to_owned() } else { terms.join("\n    && ") }
}

pub fn predicate(name: &str, parameters: &str, body: &str) -> String {
    format!("pub open spec fn {name}({parameters}) -> bool {{\n    {body}\n}}\n\n")
}

const STEP: &str = "pre: SystemState, post: SystemState";

impl Crate<'_> {
    fn threads(&self) -> impl Iterator<Item = (ThreadId, &String)> {
        self.names.threads.iter().enumerate().map(|(index, name)| (ThreadId(index), name))
    }

    pub(super) fn data(&self) -> String {
        let (system, mut packages) = (self.system, BTreeMap::<_, String>::new());
        for ty in &system.types {
            let name = ident(&ty.name);
            *packages.entry(ident(&ty.package)).or_default() += &match &ty.shape {
                Shape::Enum(members) => {
                    let members = Vec::from_iter(members.iter().map(|member| ident(member)));
                    format!("    pub enum {name} {{ {} }}\n", members.join(", "))
                }
                Shape::Struct(fields) => {
                    let fields = String::from_iter(fields.iter().map(|field| {
                        format!(
                            "        pub {}: {},\n",
                            ident(&field.name),
                            rust_type(system, field.ty)
                        )
                    }));
                    format!("    pub struct {name} {{\n{fields}    }}\n")
                }
                Shape::Array { element, length } => {
                    format!("    pub type {name} = [{}; {length}];\n", rust_type(system, *element))
                }
            };
        }
        let module =
            |(name, types)| format!("pub mod {name} {{\n    use crate::data;\n\n{types}}}\n\n");
        packages.into_iter().map(module).collect()
    }

    pub(super) fn system_state(&self) -> String {
        let fields = String::from_iter(self.names.cells.iter().map(|(&cell, name)| {
            let (ty, origin) = (cell_type(self.system, cell), cell.name(self.system));
            format!("    pub {}: {ty}, // {origin}\n", ident(name))
        }));
        format!("pub struct SystemState {{\n{fields}}}\n\n")
    }

    pub(super) fn functions(&self) -> String {
        let (system, mut text) = (self.system, format!("{OPERATORS}\n"));
        for (index, function) in system.functions.iter().enumerate() {
            let parameter = |index: usize| format!("{}_p{index}", function.parameters[index].name);
            let parameters = function.parameters.iter().enumerate();
            let parameters = Vec::from_iter(parameters.map(|(index, field)| {
                format!("{}: {}", parameter(index), operand_type(system, field.ty))
            }));
            let (id, result) = (FunctionId(index), operand_type(system, function.result));
            let head = format!(
                "fn {}({}) -> {result}",
                names::function(system, id),
                parameters.join(", ")
            );
            let variable = &|variable| match variable {
                Variable::Parameter(index) => parameter(index),
                _ => unreachable!("a function reads its parameters alone"),
            };
            text += &format!("// Of {}.\n", names::owner(system, id));
            text += &match function.body.as_ref().map(|it| Writer { system, variable }.write(it)) {
                Some(body) => format!("pub open spec {head} {{\n    {body}\n}}\n\n"),
                None => format!("pub uninterp spec {head};\n\n"),
            };
        }
        text
    }

    pub(super) fn write_frames(&self) -> String {
        String::from_iter(self.threads().map(|(id, name)| {
            let written = Cell::written_by(self.system, id);
            let kept = self.names.cells.keys().filter(|cell| !written.contains(cell));
            let kept =
                kept.map(|&cell| ["pre", "post"].map(|it| self.names.field(it, cell)).join(" == "));
            predicate(&format!("{name}_global_write_frame"), STEP, &conjunction(kept))
                + &predicate(&format!("{name}_local_write_frame"), STEP, "true")
        }))
    }

    pub(super) fn actions(&self) -> String {
        let (system, mut text) = (self.system, String::new());
        for (id, name) in self.threads() {
            let (scope, mut terms) = (Cell::read_by(system, id), Vec::new());
            let parameters = Vec::from_iter(scope.iter().enumerate().map(|(index, &cell)| {
                format!("{}_p{index}: {}", self.names.cells[&cell], cell_type(system, cell))
            }));
            let arguments = Vec::from_iter(scope.iter().map(|&cell| self.names.field("pre", cell)));
            let [parameters, arguments] = [parameters, arguments].map(|list| list.join(", "));
            for cell in Cell::written_by(system, id) {
                let action = format!("{name}_action_{}", self.names.cells[&cell]);
                let result = cell_type(system, cell);
                text += &format!("pub uninterp spec fn {action}({parameters}) -> {result};\n\n");
                terms.push(format!("{} == {action}({arguments})", self.names.field("post", cell)));
            }
            terms.push(format!("{name}_global_write_frame(pre, post)"));
            text += &predicate(&format!("{name}_fire"), STEP, &conjunction(terms));
        }
        text
    }

    pub(super) fn assertion_name(&self, property: usize, place: Place) -> String {
        format!("sys_assert_{}_{}", self.names.properties[property], self.names.places[place.0])
    }

    pub(super) fn assertions(&self, property: usize) -> String {
        let system = self.system;
        let variable = &|variable| match variable {
            Variable::Port(id) => self.names.field("st", Cell::of(system, id)),
            Variable::State(id) => self.names.field("st", Cell::State(id)),
            _ => unreachable!("an assertion reads ports and state"),
        };
        String::from_iter((0..self.composition.places.len()).map(Place).map(|place| {
            let all = self.composition.properties[property].assertions.iter();
            let here = all.filter(|assertion| assertion.place == place);
            let body =
                conjunction(here.map(|it| Writer { system, variable }.write(&it.clause.expr)));
            predicate(&self.assertion_name(property, place), "st: SystemState", &body)
        }))
    }
}
