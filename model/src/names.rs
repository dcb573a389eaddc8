//! Finding what a name means: in the scopes around it, then in what each of them imports.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use crate::library;
use crate::limits::MAX_NESTING;
use crate::source::{Name, NamePath};
use crate::sysml::{Id, Import, Kind, Tree};

/// An index of a [`Tree`]'s names.
#[derive(Debug)]
pub(crate) struct Names {
    scopes: HashMap<Id, Scope>,
}

#[derive(Debug, Default)]
struct Scope {
    members: HashMap<String, Vec<Id>>,
    imported: OnceLock<Imported>,
}

/// What a scope's imports make visible, with what those packages import in public.
#[derive(Debug, Default)]
struct Imported {
    packages: Vec<Id>,
    members: HashMap<String, Vec<Id>>,
}

/// Types and values do not hide each other, since `part p : p` is common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Namespace {
    /// Packages and definitions.
    Types,
    /// Attributes and the members of enumerations.
    Values,
}

/// Why a path names no one element.
#[derive(Debug)]
pub(crate) enum LookupError<'a> {
    /// This name of it is unknown, inside the element that the names before it lead to.
    Unknown(&'a Name, Option<Id>),
    Ambiguous(&'a Name, [Id; 2]),
}

impl Names {
    pub fn new(tree: &Tree) -> Self {
        let mut scopes = HashMap::<_, Scope>::new();
        for (id, element) in tree.iter() {
            if !element.imports.is_empty() {
                scopes.entry(id).or_default();
            }
            if let (Some(parent), Some(name)) = (element.parent, &element.name) {
                let members = &mut scopes.entry(parent).or_default().members;
                members.entry(name.text.clone()).or_default().push(id);
            }
        }
        Self { scopes }
    }
}

/// A tree with its index.
#[derive(Clone, Copy)]
pub(crate) struct Resolver<'a> {
    pub tree: &'a Tree,
    pub names: &'a Names,
}

impl<'a> Resolver<'a> {
    /// The element that `path` names when it is written in `scope`.
    pub fn resolve(
        self,
        scope: Id,
        path: &'a NamePath,
        namespace: Namespace,
    ) -> Result<Id, LookupError<'a>> {
        self.walk(scope, &path.qualifiers, &path.last, namespace)
    }

    /// As [`Self::resolve`], for a path in two pieces.
    pub fn walk(
        self,
        scope: Id,
        qualifiers: &'a [Name],
        last: &'a Name,
        namespace: Namespace,
    ) -> Result<Id, LookupError<'a>> {
        let mut within = None;
        for name in qualifiers {
            let found = self.step(scope, within, name, Namespace::Types)?;
            within = Some(self.unalias(found));
        }
        self.step(scope, within, last, namespace).map(|found| self.unalias(found))
    }

    /// The target of an alias. One that leads outside the model, or nowhere, stands for itself.
    fn unalias(self, id: Id) -> Id {
        let follow = |&id: &Id| {
            let path =
                self.tree[id].typing.as_ref().filter(|_| self.tree[id].kind == Kind::Alias)?;
            let step = |within, name, namespace| self.step(id, within, name, namespace).ok();
            let within = path
                .qualifiers
                .iter()
                .try_fold(None, |within, name| step(within, name, Namespace::Types).map(Some))?;
            step(within, &path.last, Namespace::Types)
                .or_else(|| step(within, &path.last, Namespace::Values))
        };
        std::iter::successors(Some(id), follow).take(MAX_NESTING).last().unwrap_or(id)
    }

    fn step(
        self,
        scope: Id,
        within: Option<Id>,
        name: &'a Name,
        namespace: Namespace,
    ) -> Result<Id, LookupError<'a>> {
        let found = match within {
            Some(within) => self.find(within, name, namespace),
            None => self.tree.scopes(scope).find_map(|scope| self.find(scope, name, namespace)),
        };
        found.unwrap_or(Err(LookupError::Unknown(name, within)))
    }

    fn find(
        self,
        scope: Id,
        name: &'a Name,
        namespace: Namespace,
    ) -> Option<Result<Id, LookupError<'a>>> {
        let pick = |candidates: &mut dyn Iterator<Item = Id>| {
            let mut fitting = candidates.filter(|&id| self.is_in(id, namespace));
            let first = fitting.next()?;
            Some(match fitting.find(|&other| other != first) {
                Some(second) => Err(LookupError::Ambiguous(name, [first, second])),
                None => Ok(first),
            })
        };
        pick(&mut self.own(scope, &name.text)).or_else(|| {
            let imported = self.imported(scope)?;
            let named = imported.members.get(&name.text).into_iter().flatten().copied();
            let wild = imported.packages.iter().flat_map(|&package| self.own(package, &name.text));
            pick(&mut named.chain(wild))
        })
    }

    fn is_in(self, id: Id, namespace: Namespace) -> bool {
        match self.tree[id].kind {
            Kind::Alias => true,
            Kind::Package | Kind::Definition | Kind::Enumeration | Kind::ForeignDefinition => {
                namespace == Namespace::Types
            }
            Kind::Attribute | Kind::Plain => namespace == Namespace::Values,
            Kind::Part | Kind::Port | Kind::Connection | Kind::Allocation => false,
        }
    }

    fn own(self, scope: Id, name: &str) -> impl Iterator<Item = Id> + use<'a> {
        let members = self.names.scopes.get(&scope).and_then(|scope| scope.members.get(name));
        members.into_iter().flatten().copied()
    }

    fn imported(self, scope: Id) -> Option<&'a Imported> {
        let gather = || {
            let mut imported = Imported::default();
            let mut seen = HashSet::from([scope]);
            let mut pending = vec![scope];
            while let Some(importer) = pending.pop() {
                let imports = self.tree[importer].imports.iter();
                for import in imports.filter(|import| import.public || importer == scope) {
                    for target in self.targets(importer, import) {
                        if !import.wildcard {
                            imported
                                .members
                                .entry(import.path.last.text.clone())
                                .or_default()
                                .push(target);
                        } else if seen.insert(target) {
                            imported.packages.push(target);
                            pending.push(target);
                        }
                    }
                }
            }
            imported
        };
        Some(self.names.scopes.get(&scope)?.imported.get_or_init(gather))
    }

    /// What an import names. It is not looked for in other imports, which keeps cycles harmless.
    fn targets(self, scope: Id, import: &Import) -> Vec<Id> {
        let first = &import.path.qualifiers.first().unwrap_or(&import.path.last).text;
        let start = self.tree.scopes(scope).find(|&scope| self.own(scope, first).next().is_some());
        import.path.names().fold(Vec::from_iter(start), |found, name| {
            found.into_iter().flat_map(|scope| self.own(scope, &name.text)).collect()
        })
    }

    /// The scopes whose members can be named in `scope` with no qualifier, the nearest first.
    pub fn visible(self, scope: Id) -> impl Iterator<Item = Id> + use<'a> {
        self.tree.scopes(scope).flat_map(move |scope| {
            let imported = self.imported(scope).into_iter().flat_map(|imported| &imported.packages);
            std::iter::once(scope).chain(imported.copied())
        })
    }

    /// The names of a scope's own members.
    pub fn members(
        self,
        scope: Id,
        namespace: Namespace,
    ) -> impl Iterator<Item = &'a str> + use<'a> {
        let members = self.tree[scope].members.iter().filter(move |&&id| self.is_in(id, namespace));
        members.map(move |&id| self.tree[id].name())
    }

    /// An import around `scope` that names nothing, and so may be why a name is unknown.
    pub fn broken_import(self, scope: Id) -> Option<&'a NamePath> {
        self.tree.scopes(scope).find_map(|scope| {
            let is_broken = |import: &&Import| {
                !import.path.names().next().is_some_and(|first| library::is_package(&first.text))
                    && self.targets(scope, import).is_empty()
            };
            self.tree[scope].imports.iter().find(is_broken).map(|import| &import.path)
        })
    }
}
