//! The rules that say which bytes are a valid value. A get drops an invalid one, as HAMR's does.

#![expect(unsafe_code, reason = "C's glue gives its rules as a pointer and a length")]

use hyperstep_board::Bytes;

use crate::Wire;

/// What one part of a value must be. `offset` is where that part starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Rule {
    /// A byte that is 0 or 1.
    Boolean { offset: u32 },
    /// A 32-bit number below `members`.
    Enum { offset: u32, members: u32 },
    /// `length` bytes, of which at least one is NUL.
    String { offset: u32, length: u32 },
    /// `count` elements of `size` bytes. The next `rules` rules apply to each element.
    Array { offset: u32, count: u32, size: u32, rules: u32 },
}

/// All the rules of one type. It is a `&'static [Rule]` in a layout that C can write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct Rules {
    first: *const Rule,
    count: usize,
}

// SAFETY: it stands for a shared reference to plain data.
unsafe impl Sync for Rules {}

impl Rules {
    #[inline]
    pub const fn new(rules: &'static [Rule]) -> Self {
        Self { first: rules.as_ptr(), count: rules.len() }
    }

    #[inline]
    pub const fn is_empty(self) -> bool {
        self.count == 0
    }

    #[inline]
    pub fn allow(self, value: &Bytes) -> bool {
        // SAFETY: `new` takes a static slice, and C's glue names a static array unless it is empty.
        self.is_empty()
            || allow(unsafe { core::slice::from_raw_parts(self.first, self.count) }, value)
    }
}

#[inline]
fn allow(mut rest: &[Rule], value: &Bytes) -> bool {
    while let Some(&rule) = rest.split_off_first() {
        let from = |offset: u32| &value[offset as usize..];
        let holds = match rule {
            Rule::Boolean { offset } => bool::decode(from(offset)).is_some(),
            Rule::Enum { offset, members } => u32::decode(from(offset)) < Some(members),
            Rule::String { offset, length } => {
                from(offset)[..length as usize].iter().any(|byte| byte.get() == 0)
            }
            Rule::Array { offset, count, size, rules } => {
                let inner;
                (inner, rest) = rest.split_at(rules as usize);
                allow_each(inner, from(offset), count, size)
            }
        };
        if !holds {
            return false;
        }
    }
    true
}

/// The recursion is kept here, so that [`allow`] can be inlined.
#[inline(never)]
fn allow_each(rules: &[Rule], array: &Bytes, count: u32, size: u32) -> bool {
    array.chunks_exact(size as usize).take(count as usize).all(|element| allow(rules, element))
}

#[cfg(test)]
mod tests {
    use core::cell::Cell;

    use super::*;

    /// Two of `{ enum of 3, bool, char[3] }`, then a free byte and a Boolean.
    const RULES: Rules = Rules::new(&[
        Rule::Array { offset: 0, count: 2, size: 8, rules: 3 },
        Rule::Enum { offset: 0, members: 3 },
        Rule::Boolean { offset: 4 },
        Rule::String { offset: 5, length: 3 },
        Rule::Boolean { offset: 17 },
    ]);

    #[test]
    fn a_value_is_invalid_if_any_part_is_at_any_depth() {
        let valid = [2, 0, 0, 0, 1, 0, 7, 7, 0, 0, 0, 0, 0, 7, 7, 0, 9, 1];
        assert!(RULES.allow(&valid.map(Cell::new)));
        for (at, byte) in [(0, 3), (3, 1), (4, 2), (5, 7), (8, 3), (12, 2), (15, 7), (17, 2)] {
            let bytes = valid.map(Cell::new);
            bytes[at].set(byte);
            assert!(!RULES.allow(&bytes), "byte {at}");
        }
    }
}
