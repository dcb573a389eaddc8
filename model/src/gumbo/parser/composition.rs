//! Compositions: aliases, a schema and properties.

use super::{Parsed, Parser};
use crate::error::Fault;
use crate::gumbo::{Alias, Assertion, Composition, Point, Property, Step};
use crate::limits::MAX_NESTING;

impl Parser<'_> {
    /// What follows the keyword `composition`.
    pub(super) fn composition(&mut self) -> Parsed<Composition> {
        let start = self.tokens[self.position - 1].span;
        let name = self.name()?;
        self.expect("{")?;
        let components = self.aliases("components")?;
        let ports = self.aliases("ports")?;
        let state = self.aliases("state")?;
        self.expect("schema")?;
        let schema = self.sequence()?;
        let mut properties = Vec::new();
        while !self.eat("}") {
            properties.push(self.property()?);
        }
        Ok(Composition {
            name,
            components,
            ports,
            state,
            schema,
            properties,
            span: self.since(start),
        })
    }

    fn aliases(&mut self, section: &str) -> Parsed<Vec<Alias>> {
        let mut aliases = Vec::new();
        if self.eat(section) {
            while self.nth(1).text == "=" {
                let name = self.name()?;
                self.bump();
                aliases.push(Alias { name, target: self.path(".")? });
                self.expect(";")?;
            }
        }
        Ok(aliases)
    }

    /// One or more steps in braces.
    fn sequence(&mut self) -> Parsed<Vec<Step>> {
        Ok(self.braced(";")?.into_iter().flatten().collect())
    }

    fn braced(&mut self, separator: &str) -> Parsed<Vec<Vec<Step>>> {
        if self.depth == MAX_NESTING {
            let what = "the schema is nested too deeply";
            return Err(Box::new(Fault::limit(self.peek().span, what, MAX_NESTING, "flatten it")));
        }
        self.expect("{")?;
        self.depth += 1;
        let mut elements = vec![self.element()?];
        while self.eat(separator) && !self.at("}") {
            elements.push(self.element()?);
        }
        self.depth -= 1;
        if self.eat("}") {
            Ok(elements)
        } else {
            Err(self.expected(&format!("`{separator}` or `}}`")))
        }
    }

    fn element(&mut self) -> Parsed<Vec<Step>> {
        let opens = self.nth(1).text == "{";
        if opens && self.eat("sequence") {
            return self.sequence();
        }
        let step = if opens && self.eat("split") {
            Step::Split(self.braced(",")?)
        } else if self.is_name(1) && self.eat("label") {
            Step::Label(self.name()?)
        } else {
            Step::Component(self.name()?)
        };
        Ok(vec![step])
    }

    fn property(&mut self) -> Parsed<Property> {
        let start = self.peek().span;
        let is_abstract = self.eat("abstract");
        self.expect("property")?;
        let name = self.name()?;
        let bases = if self.eat(":>") || self.eat("specializes") {
            self.list(Self::name)?
        } else {
            Vec::new()
        };
        let description = self.description();
        self.expect("{")?;
        let mut assertions = Vec::new();
        while !self.eat("}") {
            let mut points = [Point::At, Point::Before, Point::After].into_iter();
            let Some(point) = points.find(|point| self.at(point.keyword())) else {
                return Err(self.expected("`at`, `before`, `after` or `}`"));
            };
            assertions.push(Assertion { point, clause: self.clause()? });
        }
        Ok(Property { is_abstract, name, bases, description, assertions, span: self.since(start) })
    }
}
