//! Generates the rules by which a port's get recognizes an invalid value.

use hyperstep_model::{Shape, System, Type};
use hyperstep_ports::Rule;

use crate::Glue;

/// Whether a type is `Base_Types::String`, which is the only array that is built in.
pub fn is_string(system: &System, ty: Type) -> bool {
    matches!(ty, Type::Data(id) if system[id].location.is_none())
}

impl Glue<'_> {
    /// The validity rules of a type. There are none if every bit pattern is a valid value.
    pub fn rules(&self, ty: Type) -> Vec<Rule> {
        let mut rules = Vec::new();
        self.add_rules(ty, 0, &mut rules);
        rules
    }

    fn add_rules(&self, ty: Type, offset: u32, rules: &mut Vec<Rule>) {
        if self.layout.facts(ty).is_always_valid {
            return;
        }
        let Type::Data(id) = ty else { return rules.push(Rule::Boolean { offset }) };
        match self.system[id].shape {
            Shape::Enum(ref members) => {
                rules.push(Rule::Enum { offset, members: members.len() as u32 });
            }
            Shape::Struct(_) => {
                for (at, field) in self.parts(ty) {
                    self.add_rules(field, offset + at as u32, rules);
                }
            }
            Shape::Array { length, .. } if is_string(self.system, ty) => {
                rules.push(Rule::String { offset, length: length as u32 });
            }
            Shape::Array { element, length } => {
                let inner = self.rules(element);
                let [count, size] = [length, self.size(element)].map(|it| it as u32);
                rules.push(Rule::Array { offset, count, size, rules: inner.len() as u32 });
                rules.extend(inner);
            }
        }
    }
}
