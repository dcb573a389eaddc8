//! Initializers, with designators and with braces left out.

use std::collections::BTreeSet;

use lang_c::ast::{Designator, Expression, Initializer, InitializerListItem};
use lang_c::span::Node;

use super::operands::Operands;
use super::{Lowerer, Result, literal};
use crate::effects::Effects;
use crate::program::{At, Expr, Stmt, VariableId};
use crate::types::{CHAR, Type};

/// An aggregate, and which of its parts is next.
struct Cursor {
    address: Expr,
    ty: Type,
    index: usize,
}

/// Adds a part, by the indices that lead to it, unless it holds or lies in one that is there.
fn is_new(given: &mut BTreeSet<Vec<usize>>, part: Vec<usize>) -> bool {
    let holds = given.range(part.clone()..).next().is_some_and(|it| it.starts_with(&part));
    !holds && !(1..part.len()).any(|end| given.contains(&part[..end])) && given.insert(part)
}

impl Lowerer<'_> {
    pub(super) fn initialize(
        &mut self,
        id: VariableId,
        initializer: &Initializer,
        at: &At,
    ) -> Result<()> {
        let (address, ty) = (Expr::Address(id), self.program[id].ty.clone());
        let mut operands = Operands::default();
        let is_zeroed =
            matches!(initializer, Initializer::List(_)) || matches!(ty, Type::Array(..));
        self.out.extend(is_zeroed.then(|| Stmt::Zero(id, at.clone())));
        let length = match initializer {
            Initializer::List(items) => self.list(address, &ty, items, at, &mut operands)?,
            Initializer::Expression(expr)
                if let Some(length) = self.text(&address, &ty, expr, at)? =>
            {
                length
            }
            Initializer::Expression(expr) => {
                let value = self.value(expr)?;
                let value = self.convert(value, &ty, at)?;
                self.store(address, &ty, value, at);
                return Ok(());
            }
        };
        if let Type::Array(_, unknown @ None) = &mut self.program.variables[id.0].ty {
            *unknown = Some(length);
        }
        let may_read = |it: &Effects| {
            it.names.contains(&id) && (!it.calls.is_empty() || it.reads.contains(&None))
        };
        if operands.effects.iter().any(|it| it.reads.contains(&Some(id))) {
            return at.place.doubtful("the list reads the variable which it initializes");
        } else if operands.effects.iter().any(may_read) {
            return at.place.unsupported("a list that may read the variable which it initializes");
        }
        self.unsequenced(operands.effects, at);
        Ok(())
    }

    /// Stores a string in an array of characters, if that is what they are, and gives its length.
    fn text(
        &mut self,
        address: &Expr,
        ty: &Type,
        expr: &Node<Expression>,
        at: &At,
    ) -> Result<Option<usize>> {
        let (Type::Array(element, length), Expression::StringLiteral(parts)) = (ty, &expr.node)
        else {
            return Ok(None);
        };
        match element.scalar() {
            Some(CHAR) => {}
            Some(other) if other.size() == 1 => {
                return at.place.unsupported("a string of this type");
            }
            _ => return Ok(None),
        }
        let mut bytes = literal::string(&parts.node, &at.place)?;
        bytes.truncate(length.unwrap_or(usize::MAX));
        self.store_bytes(address, &bytes, at);
        Ok(Some(bytes.len()))
    }

    /// The cursor's next part, unless it is past the end. A scalar is its own only part.
    fn part(&self, cursor: &Cursor, at: &At) -> Result<Option<Cursor>> {
        let (whole, index) = (cursor.address.clone(), cursor.index);
        let part = match &cursor.ty {
            Type::Array(element, length) if length.is_none_or(|length| index < length) => {
                let (size, ty) = (self.size(element, &at.place)?, (**element).clone());
                Some((Expr::Offset([whole, Expr::Int(index as i128)].into(), size, ty.clone()), ty))
            }
            Type::Array(..) => None,
            &Type::Struct(record) => {
                self.size(&cursor.ty, &at.place)?;
                let member = self.program.records.members(record).get(index);
                member.map(|it| (Expr::Member(whole.into(), record, index), it.1.clone()))
            }
            ty => self.size(ty, &at.place).map(|_| (index == 0).then(|| (whole, ty.clone())))?,
        };
        Ok(part.map(|(address, ty)| Cursor { address, ty, index: 0 }))
    }

    fn next_part(&self, path: &[Cursor], at: &At) -> Result<Cursor> {
        let part = self.part(&path[path.len() - 1], at)?;
        part.map_or_else(|| at.place.wrong("the list has too many elements"), Ok)
    }

    fn designate(
        &mut self,
        path: &mut Vec<Cursor>,
        designators: &[Node<Designator>],
        at: &At,
    ) -> Result<()> {
        path.truncate(1);
        for (depth, designator) in designators.iter().enumerate() {
            if depth > 0 {
                path.push(self.next_part(path, at)?);
            }
            let index = match (&designator.node, &path[depth].ty) {
                (Designator::Index(index), _) => self.constant(index)?.try_into().ok(),
                (Designator::Member(name), ty @ &Type::Struct(record)) => {
                    self.size(ty, &at.place)?;
                    self.program
                        .records
                        .members(record)
                        .iter()
                        .position(|it| it.0 == name.node.name)
                }
                (_, ty) => self.size(ty.element(), &at.place).map(|_| None)?,
            };
            path[depth].index =
                index.map_or_else(|| at.place.unsupported("a range of elements"), Ok)?;
        }
        Ok(())
    }

    /// Stores a list in what has been zeroed, and gives its length.
    fn list(
        &mut self,
        address: Expr,
        ty: &Type,
        items: &[Node<InitializerListItem>],
        at: &At,
        operands: &mut Operands,
    ) -> Result<usize> {
        if let [Node { node: only, .. }] = items
            && let (Initializer::Expression(expr), []) =
                (&only.initializer.node, &only.designation[..])
            && let Some(length) = self.text(&address, ty, expr, at)?
        {
            return Ok(length);
        }
        let (mut path, mut length) = (vec![Cursor { address, ty: ty.clone(), index: 0 }], 0);
        let mut given = BTreeSet::new();
        for Node { node: item, .. } in items {
            if !item.designation.is_empty() {
                self.designate(&mut path, &item.designation, at)?;
            }
            while let [.., outer, inner] = &mut path[..]
                && self.part(inner, at)?.is_none()
            {
                outer.index += 1;
                path.pop();
            }
            let mut part = self.next_part(&path, at)?;
            match &item.initializer.node {
                Initializer::List(items) => {
                    _ = self.list(part.address, &part.ty, items, at, operands)?
                }
                Initializer::Expression(expr) => {
                    let value = self.value_operand(operands, expr)?;
                    while self.text(&part.address, &part.ty, expr, at)?.is_none() {
                        if part.ty.scalar().is_some() || part.ty == value.ty {
                            let value = self.convert(value, &part.ty, at)?;
                            self.store(part.address, &part.ty, value, at);
                            break;
                        }
                        path.push(part);
                        part = self.next_part(&path, at)?;
                    }
                }
            }
            // Compilers drop all of what came before, and not only the part that is given again.
            if !is_new(&mut given, path.iter().map(|it| it.index).collect()) {
                return at.place.unsupported("a list that initializes one part twice");
            }
            length = length.max(path[0].index + 1);
            path.last_mut().expect("the whole is never left").index += 1;
        }
        Ok(length)
    }
}
