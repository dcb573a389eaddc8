//! The values of properties.

use super::members::Members;
use super::setting::{Setting, read_as_unset};
use super::{Checked, Checker, Reported};
use crate::error::Fault;
use crate::gumbo;
use crate::library::{self, SIZE_UNITS, TIME_UNITS};
use crate::limits::MAX_NESTING;
use crate::names::{LookupError, Namespace};
use crate::source::{Name, NamePath, Span};
use crate::sysml::{Id, Kind, Value, ValueKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Constant {
    Whole(i128),
    Picoseconds(i128),
    /// A range of times, by its upper end.
    UpToPicoseconds(i128),
    Bits(i128),
    /// A member of one of the library's enumerations.
    Literal(&'static str),
}

/// A property's value and where it is set, if it is.
type Found<T> = Checked<Option<(T, Span)>>;

impl<'a> Checker<'a> {
    /// Refuses the body of a usage, where nothing would read that body.
    pub(super) fn refuse_body(&mut self, id: Id) {
        let tree = self.tree;
        for block in &tree[id].blocks {
            self.report(gumbo::misplaced(block.head, &format!("`{}`", tree[id].name())));
        }
        for &member in &tree[id].members {
            let message = format!("members inside `{}` are not supported", tree[id].name());
            self.error(tree[member].span, message, "move this to a definition");
        }
    }

    pub(super) fn integer_property(&mut self, members: &Members<'a>, name: &str) -> Found<i128> {
        self.integer_among(members.settings(name), name)
    }

    /// As [`Self::integer_property`], where only some of the settings count.
    pub(super) fn integer_among(&mut self, settings: &[Setting], name: &str) -> Found<i128> {
        self.property(settings, name, "a whole number", |constant| match constant {
            Constant::Whole(value) => Some(value),
            _ => None,
        })
    }

    /// A time, or the upper end of a range of times.
    pub(super) fn nanoseconds(&mut self, members: &Members<'a>, name: &str) -> Found<u64> {
        self.property(
            members.settings(name),
            name,
            "a time of at least 1 ns, such as `10 [ms]`",
            |constant| match constant {
                Constant::Picoseconds(time) | Constant::UpToPicoseconds(time) => {
                    positive(time / 1000)
                }
                _ => None,
            },
        )
    }

    pub(super) fn bytes(&mut self, members: &Members<'a>, name: &str) -> Found<u64> {
        self.property(
            members.settings(name),
            name,
            "a size in whole bytes, such as `4096 [byte]`",
            |constant| match constant {
                Constant::Bits(bits) if bits % 8 == 0 => positive(bits / 8),
                _ => None,
            },
        )
    }

    /// A property whose value must be one of the `supported` literals.
    pub(super) fn choice<T: Copy>(
        &mut self,
        members: &Members<'a>,
        name: &str,
        supported: &[(&str, T)],
    ) -> Found<T> {
        let names: Vec<_> = supported.iter().map(|&(literal, _)| literal).collect();
        let expected = format!("`{}`", names.join("` or `"));
        let literal =
            self.property(members.settings(name), name, &expected, |constant| match constant {
                Constant::Literal(literal) => Some(literal),
                _ => None,
            });
        let Some((literal, span)) = literal? else {
            return Ok(None);
        };
        match supported.iter().find(|(known, _)| *known == literal) {
            Some(&(_, value)) => Ok(Some((value, span))),
            None => Err(self.error(
                span,
                format!("the `{name}` `{literal}` is not supported"),
                format!("use {expected}"),
            )),
        }
    }

    /// Refuses any value of a property but the one that is implemented.
    pub(super) fn require_literal(&mut self, members: &Members<'a>, name: &str, literal: &str) {
        self.choice(members, name, &[(literal, ())]).ok();
    }

    /// A property's value, with an error if it is not set.
    pub(super) fn required<T>(
        &mut self,
        setting: Found<T>,
        members: &Members<'a>,
        owner: Id,
        example: &str,
    ) -> Checked<(T, Span)> {
        setting?.ok_or_else(|| {
            if members.incomplete {
                return Reported;
            }
            let owner = &self.tree[members.definition.unwrap_or(owner)];
            let name = example.split(' ').next().unwrap_or(example);
            if let [first, second, ..] = self.with_values(members.settings(name))[..] {
                let message = format!("{}, and it is required", read_as_unset(name, first, second));
                let fault = Fault::new(self.tree[second.id].span, message, "remove one of the two");
                return self.report(fault.and(self.tree[first.id].span, "also set here"));
            }
            let help = format!("add, for example, `attribute :>> {example};`");
            self.error(owner.name_span(), format!("`{}` has no `{name}`", owner.name()), help)
        })
    }

    fn property<T>(
        &mut self,
        settings: &[Setting],
        name: &str,
        expected: &str,
        convert: impl Fn(Constant) -> Option<T>,
    ) -> Found<T> {
        let Some(id) = self.only_setting(settings, name)? else { return Ok(None) };
        let value = self.value_of(id)?;
        match convert(self.evaluate(id, value, 0)?) {
            Some(converted) => Ok(Some((converted, value.span))),
            None => Err(self.error(
                value.span,
                format!("this is not a valid `{name}`"),
                format!("give {expected}"),
            )),
        }
    }

    fn value_of(&mut self, id: Id) -> Checked<&'a Value> {
        let element = &self.tree[id];
        element.value.as_ref().ok_or_else(|| {
            self.error(
                element.span,
                format!("`{}` has no value", element.name()),
                "give it one after `=`",
            )
        })
    }

    fn evaluate(&mut self, scope: Id, value: &'a Value, depth: usize) -> Checked<Constant> {
        match &value.kind {
            _ if depth == MAX_NESTING => {
                let what = "constants refer to each other in a cycle, or too deeply";
                Err(self.report(Fault::limit(
                    value.span,
                    what,
                    MAX_NESTING,
                    "give this one a number",
                )))
            }
            ValueKind::Number(digits, unit) => self.quantity(digits, unit.as_ref(), value.span),
            ValueKind::Reference(path) => self.constant(scope, path, depth),
            ValueKind::Range(ends) => {
                let low = self.evaluate(scope, &ends[0], depth + 1)?;
                match (low, self.evaluate(scope, &ends[1], depth + 1)?) {
                    (Constant::Picoseconds(low), Constant::Picoseconds(high)) if low <= high => {
                        Ok(Constant::UpToPicoseconds(high))
                    }
                    _ => {
                        let help = "put the shorter first, as in `1 [ms] .. 5 [ms]`";
                        Err(self.error(value.span, "this is not a range of times", help))
                    }
                }
            }
            ValueKind::Other => Err(self.error(
                value.span,
                "this expression is not supported as a property's value",
                "use a number that is not negative, a number with a unit, \
                 a range or a constant's name",
            )),
        }
    }

    fn constant(&mut self, scope: Id, path: &'a NamePath, depth: usize) -> Checked<Constant> {
        let tree = self.tree;
        // `Domain = Domain` means a constant outside, not the attribute itself.
        let scope = tree[scope].parent.unwrap_or(Id::TOP);
        let id =
            match (self.resolver.resolve(scope, path, Namespace::Values), library::literal(path)) {
                (Ok(id), _) => id,
                (Err(LookupError::Unknown(..)), Some(literal)) => {
                    return Ok(Constant::Literal(literal));
                }
                (Err(miss), _) => return Err(self.missed(scope, path, miss, Namespace::Values)),
            };
        // An attribute of a definition can be redefined, so its value depends on the instance.
        if tree[id].parent.is_some_and(|parent| tree[parent].kind != Kind::Package) {
            let message = format!("`{}` is not a constant", path.last);
            return Err(self.error(path.span(), message, "refer to an attribute of a package"));
        }
        if let Some(&known) = self.constants.get(&id) {
            self.failed |= known.is_err();
            return known;
        }
        self.report_deferred(&tree[id].faults);
        let constant = self.value_of(id).and_then(|value| self.evaluate(id, value, depth + 1));
        self.constants.insert(id, constant);
        constant
    }

    fn quantity(&mut self, digits: &str, unit: Option<&Name>, span: Span) -> Checked<Constant> {
        let find = |units: &[(&str, i128)]| {
            units
                .iter()
                .find(|(name, _)| unit.is_some_and(|unit| unit.text == *name))
                .map(|&(_, scale)| scale)
        };
        let constant = match (unit, find(TIME_UNITS), find(SIZE_UNITS)) {
            (None, ..) => scaled(digits, 1).map(Constant::Whole),
            (_, Some(scale), _) => scaled(digits, scale).map(Constant::Picoseconds),
            (_, _, Some(scale)) => scaled(digits, scale).map(Constant::Bits),
            (Some(unit), ..) => {
                let units: Vec<_> =
                    TIME_UNITS.iter().chain(SIZE_UNITS).map(|&(name, _)| name).collect();
                let help = format!("the units are `{}`", units.join("`, `"));
                return Err(self.error(unit.span, format!("unknown unit `{unit}`"), help));
            }
        };
        constant.ok_or_else(|| {
            self.error(
                span,
                "this number is too large or too fine",
                "write a whole number, with no exponent",
            )
        })
    }
}

/// A decimal number times `scale`, if that is whole.
fn scaled(digits: &str, scale: i128) -> Option<i128> {
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let divisor = 10_i128.checked_pow(fraction.len().try_into().ok()?)?;
    let product = format!("{whole}{fraction}").parse::<i128>().ok()?.checked_mul(scale)?;
    (product % divisor == 0).then(|| product / divisor)
}

fn positive(value: i128) -> Option<u64> {
    u64::try_from(value).ok().filter(|&value| value > 0)
}
