//! The declarations of a model's files, as one tree.

mod cst;
mod lower;
mod value;

pub(crate) use lower::parse;
pub(crate) use value::{Value, ValueKind};

use crate::error::Fault;
use crate::gumbo::Block;
use crate::source::{Name, NamePath, Span};

/// Every element of every file, but for the AADL library's.
#[derive(Debug)]
pub(crate) struct Tree {
    elements: Vec<Element>,
}

/// An index into a [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Id(usize);

impl Id {
    /// The nameless package that holds the files' outermost elements.
    pub const TOP: Self = Self(0);
}

/// A package, a definition or a usage.
#[derive(Debug, Default)]
pub(crate) struct Element {
    pub kind: Kind,
    pub name: Option<Name>,
    /// All of it but a body in braces.
    pub span: Span,
    pub parent: Option<Id>,
    pub members: Vec<Id>,
    pub imports: Vec<Import>,
    pub is_abstract: bool,
    pub direction: Option<(Flow, Span)>,
    /// What follows `:>`.
    pub bases: Vec<NamePath>,
    /// What follows `:`, or an alias's `for`.
    pub typing: Option<NamePath>,
    /// What follows `:>>`.
    pub redefines: Option<Name>,
    /// Whether that follows `:>` instead, as a port's `type` does in older models.
    pub only_subsets: bool,
    pub value: Option<Value>,
    /// What a connection or an allocation joins.
    pub ends: Option<[NamePath; 2]>,
    pub blocks: Vec<Block>,
    /// What cannot be supported in it, to be reported if a root uses it.
    pub faults: Vec<Fault>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    #[default]
    Package,
    Alias,
    /// A definition of a part, a port, a connection or an allocation.
    Definition,
    Enumeration,
    /// Any other definition. It changes nothing unless it is used, and it cannot be used.
    ForeignDefinition,
    Part,
    Attribute,
    Port,
    Connection,
    Allocation,
    /// A usage with no keyword, such as `in :>> type : T`, or a member of an enumeration.
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flow {
    In,
    Out,
    InOut,
}

#[derive(Debug)]
pub(crate) struct Import {
    pub path: NamePath,
    /// Whether it ends in `::*`.
    pub wildcard: bool,
    pub public: bool,
}

impl Element {
    /// Its name, or that of what it redefines. It is empty if there is neither.
    pub fn name(&self) -> &str {
        self.name.as_ref().or(self.redefines.as_ref()).map_or("", |name| &name.text)
    }

    pub fn name_span(&self) -> Span {
        self.name.as_ref().or(self.redefines.as_ref()).map_or(self.span, |name| name.span)
    }
}

impl Tree {
    /// Every element, each before its members.
    pub fn iter(&self) -> impl Iterator<Item = (Id, &Element)> {
        self.elements.iter().enumerate().map(|(index, element)| (Id(index), element))
    }

    /// An element and those around it, from the inside out.
    pub fn scopes(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |&id| self[id].parent)
    }

    /// An element's name, after those of the elements around it.
    pub fn qualified(&self, id: Id, separator: &str) -> String {
        let named = self.scopes(id).filter(|&id| id != Id::TOP);
        let mut names: Vec<_> = named.map(|id| self[id].name()).collect();
        names.reverse();
        names.join(separator)
    }
}

impl std::ops::Index<Id> for Tree {
    type Output = Element;

    fn index(&self, id: Id) -> &Element {
        &self.elements[id.0]
    }
}
