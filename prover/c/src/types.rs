//! C's types, as aarch64 has them.

use std::fmt::{self, Display};
use std::rc::Rc;

use hyperstep_term::{Bounds, Term};

/// The most scalars that one object may have.
pub const MAX_SCALARS: usize = 1 << 16;

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    Int { signed: bool, bits: u32 },
    Pointer,
}

pub const CHAR: Scalar = Scalar::Int { signed: false, bits: 8 };
pub const INT: Scalar = Scalar::Int { signed: true, bits: 32 };
pub const UNSIGNED: Scalar = Scalar::Int { signed: false, bits: 32 };
pub const LONG: Scalar = Scalar::Int { signed: true, bits: 64 };
pub const SIZE: Scalar = Scalar::Int { signed: false, bits: 64 };

/// What annotations call them, after a `T`. The first name of each is the one that is shown.
pub const NAMES: [(&str, Scalar); 13] = [
    ("bool", Scalar::Bool),
    ("ptr", Scalar::Pointer),
    ("char", CHAR),
    ("uchar", CHAR),
    ("schar", Scalar::Int { signed: true, bits: 8 }),
    ("short", Scalar::Int { signed: true, bits: 16 }),
    ("ushort", Scalar::Int { signed: false, bits: 16 }),
    ("int", INT),
    ("uint", UNSIGNED),
    ("long", LONG),
    ("int64", LONG),
    ("ulong", SIZE),
    ("uint64", SIZE),
];

impl Scalar {
    pub fn size(self) -> usize {
        match self {
            Self::Bool => 1,
            Self::Int { bits, .. } => bits as usize / 8,
            Self::Pointer => 8,
        }
    }

    pub fn bits(self) -> u32 {
        8 * self.size() as u32
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::Int { signed: true, .. })
    }

    pub fn range(self) -> Bounds {
        let count = if self == Self::Bool { 2 } else { 1 << self.bits() };
        if self.is_signed() { (-count / 2, count / 2 - 1) } else { (0, count - 1) }
    }

    /// The bytes that `count` scalars of this type take.
    pub fn bytes(self, count: Term) -> Term {
        count * Term::int(self.size() as i128)
    }

    /// The type after the integer promotions.
    pub fn promoted(self) -> Self {
        if self.size() < 4 { INT } else { self }
    }

    /// The type of two operands after the usual arithmetic conversions.
    pub fn common(self, other: Self) -> Self {
        std::cmp::max_by_key(self.promoted(), other.promoted(), |it| (it.size(), !it.is_signed()))
    }
}

impl Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "T{}", NAMES.iter().find(|it| it.1 == *self).expect("each has a name").0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Void,
    /// `_Bool` or an integer.
    Number(Scalar),
    /// `long long`, signed or not. Its values are those of `long`, but its objects are not.
    LongLong(Scalar),
    /// An enum, which is known by its first member.
    Enum(Scalar, Rc<str>),
    Pointer(Rc<Type>),
    Array(Rc<Type>, Option<usize>),
    /// An index into [`Records`].
    Struct(usize),
    /// Its result, and its parameters unless it is variadic.
    Function(Rc<Type>, Option<Rc<[Type]>>),
    /// Any other, by name. Only using it is refused, since headers are full of them.
    Unsupported(Rc<str>),
}

impl Type {
    pub fn scalar(&self) -> Option<Scalar> {
        match *self {
            Self::Number(scalar) | Self::LongLong(scalar) | Self::Enum(scalar, _) => Some(scalar),
            Self::Pointer(_) => Some(Scalar::Pointer),
            _ => None,
        }
    }

    /// What an array of any depth is made of.
    pub fn element(&self) -> &Self {
        if let Self::Array(element, _) = self { element.element() } else { self }
    }

    /// How many arrays deep it is.
    pub fn dimensions(&self) -> usize {
        if let Self::Array(element, _) = self { 1 + element.dimensions() } else { 0 }
    }

    /// What is left once all its pointers and arrays are followed.
    pub fn innermost(&self) -> &Self {
        match self {
            Self::Pointer(inner) | Self::Array(inner, _) => inner.innermost(),
            _ => self,
        }
    }

    /// The type of the value in such an object. Any integer's value is a [`Self::Number`].
    pub fn of_value(&self) -> Self {
        match *self {
            Self::LongLong(scalar) | Self::Enum(scalar, _) => Self::Number(scalar),
            _ => self.clone(),
        }
    }

    /// Whether C takes the two for one type, as it does an enum and its integer type.
    pub fn is_compatible(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Enum(a, _), Self::Number(b)) | (Self::Number(a), Self::Enum(b, _)) => a == b,
            (Self::Pointer(a), Self::Pointer(b)) => a.is_compatible(b),
            (Self::Array(a, m), Self::Array(b, n)) => m == n && a.is_compatible(b),
            _ => self == other,
        }
    }

    pub fn pointer(&self) -> Self {
        Self::Pointer(self.clone().into())
    }
}

/// A struct's members, or a description of the struct if they cannot be known.
pub type Members = Result<Vec<(&'static str, Type)>, Rc<str>>;

pub struct Record {
    pub name: &'static str,
    pub members: Members,
    /// The positions of the members that are `const`.
    pub constants: Vec<usize>,
    /// Whether it stands for several of C's types: structs with no tag and the same members.
    pub is_ambiguous: bool,
}

/// The struct types of a program.
#[derive(Default)]
pub struct Records(pub Vec<Record>);

/// The measures of a type that an object can have.
#[derive(Clone, Copy)]
pub struct Layout {
    pub size: usize,
    pub align: usize,
    pub scalars: usize,
}

impl Records {
    pub fn members(&self, record: usize) -> &[(&'static str, Type)] {
        self.0[record].members.as_deref().unwrap_or_default()
    }

    /// Whether an object of the type, or a member of it at any depth, passes a test.
    pub fn contains(&self, ty: &Type, test: &dyn Fn(&Type) -> bool) -> bool {
        let ty = ty.element();
        test(ty)
            || matches!(*ty, Type::Struct(record)
                if self.members(record).iter().any(|it| self.contains(&it.1, test)))
    }

    pub fn is_ambiguous(&self, ty: &Type) -> bool {
        matches!(*ty, Type::Struct(record) if self.0[record].is_ambiguous)
    }

    /// A type's layout, or a description of the type if no object can have it.
    pub fn layout(&self, ty: &Type) -> Result<Layout, Rc<str>> {
        let layout = match ty {
            Type::Number(_) | Type::LongLong(_) | Type::Enum(..) | Type::Pointer(_) => {
                let size = ty.scalar().map_or(0, Scalar::size);
                Layout { size, align: size, scalars: 1 }
            }
            &Type::Array(ref element, Some(length @ 1..)) => {
                let Layout { size, align, scalars } = self.layout(element)?;
                let [size, scalars] = [size, scalars].map(|it| it.saturating_mul(length));
                Layout { size, align, scalars }
            }
            &Type::Struct(record) => {
                let mut whole = Layout { size: 0, align: 1, scalars: 0 };
                for (_, ty) in self.0[record].members.as_ref().map_err(Rc::clone)? {
                    let part = self.layout(ty)?;
                    whole.size = whole.size.next_multiple_of(part.align) + part.size;
                    whole.align = whole.align.max(part.align);
                    whole.scalars += part.scalars;
                }
                Layout { size: whole.size.next_multiple_of(whole.align), ..whole }
            }
            Type::Array(..) => return Err("an array with no length".into()),
            Type::Void => return Err("an object of type `void`".into()),
            Type::Function(..) => return Err("a pointer to a function".into()),
            Type::Unsupported(what) => return Err(what.clone()),
        };
        match layout.scalars > MAX_SCALARS {
            true => Err(format!("an object of more than {MAX_SCALARS} scalars").into()),
            false => Ok(layout),
        }
    }

    pub fn member(&self, address: Term, record: usize, index: usize) -> Term {
        address.field(self.0[record].name, self.members(record)[index].0, record)
    }

    /// The members or elements of an object whose type has a layout.
    pub fn parts<'a>(&'a self, address: Term, ty: &'a Type) -> Vec<(Term, &'a Type)> {
        match *ty {
            Type::Array(ref element, Some(length)) => {
                let size = self.layout(element).map_or(0, |it| it.size);
                (0..length)
                    .map(|it| (address + Term::int((it * size) as i128), &**element))
                    .collect()
            }
            Type::Struct(record) => (self.members(record).iter().enumerate())
                .map(|(index, (_, ty))| (self.member(address, record, index), ty))
                .collect(),
            _ => Vec::new(),
        }
    }

    /// One scalar of each member at any depth. For an array, those of its first element.
    pub fn sample_scalars(&self, address: Term, ty: &Type) -> Vec<(Term, Scalar)> {
        let ty = ty.element();
        match ty.scalar() {
            Some(scalar) => vec![(address, scalar)],
            None => self
                .parts(address, ty)
                .into_iter()
                .flat_map(|it| self.sample_scalars(it.0, it.1))
                .collect(),
        }
    }

    /// How each of its scalars is named, after `name`.
    pub fn paths(&self, name: &str, ty: &Type) -> Vec<String> {
        match *ty {
            Type::Array(ref element, Some(length)) => (0..length)
                .flat_map(|index| self.paths(&format!("{name}[{index}]"), element))
                .collect(),
            Type::Struct(record) => {
                let members = self.members(record).iter();
                members
                    .flat_map(|(member, ty)| self.paths(&format!("{name}.{member}"), ty))
                    .collect()
            }
            _ => vec![name.to_owned()],
        }
    }

    /// Its scalars, in order.
    pub fn leaves(&self, address: Term, ty: &Type) -> Vec<(Term, Scalar)> {
        match ty.scalar() {
            Some(scalar) => vec![(address, scalar)],
            None => {
                self.parts(address, ty).into_iter().flat_map(|it| self.leaves(it.0, it.1)).collect()
            }
        }
    }
}
