//! Names of definitions, and the errors for names that lead nowhere.

use super::{Checked, Checker, MAX_SUGGESTIONS, Reported};
use crate::error::Fault;
use crate::library::{self, Class};
use crate::names::{LookupError, Namespace};
use crate::source::{Name, NamePath};
use crate::sysml::{Id, Kind};

/// A definition of the model's or of the library's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Definition {
    Model(Id),
    Library(Class),
}

impl<'a> Checker<'a> {
    pub(super) fn find_definition(
        &self,
        scope: Id,
        path: &'a NamePath,
    ) -> Result<Definition, LookupError<'a>> {
        match self.resolver.resolve(scope, path, Namespace::Types) {
            Ok(id) if self.tree[id].kind == Kind::Alias => {
                let class = self.tree[id].typing.as_ref().and_then(library::class);
                Ok(class.map_or(Definition::Model(id), Definition::Library))
            }
            Ok(id) => Ok(Definition::Model(id)),
            Err(miss @ LookupError::Ambiguous(..)) => Err(miss),
            Err(miss) => library::class(path).map(Definition::Library).ok_or(miss),
        }
    }

    pub(super) fn definition(&mut self, scope: Id, path: &'a NamePath) -> Checked<Definition> {
        match self.find_definition(scope, path) {
            Ok(Definition::Library(Class::Unsupported(name))) => {
                let help = match name {
                    "Float" | "Real" => "use `Float_32` or `Float_64`",
                    "Natural" => "use a type with a size, such as `Unsigned_32`",
                    _ => {
                        "under a root, use systems, processes and threads, \
                         joined by data and event ports"
                    }
                };
                Err(self.error(path.span(), format!("`{name}` is not supported"), help))
            }
            Ok(definition) => Ok(definition),
            Err(miss) => Err(self.missed(scope, path, miss, Namespace::Types)),
        }
    }

    pub(super) fn missed(
        &mut self,
        scope: Id,
        path: &'a NamePath,
        miss: LookupError<'a>,
        namespace: Namespace,
    ) -> Reported {
        let (name, within) = match miss {
            LookupError::Ambiguous(name, [first, second]) => {
                let [first_name, second_name] =
                    [first, second].map(|id| self.tree.qualified(id, "::"));
                let help = if first_name == second_name {
                    "rename one of them, or leave one's file out of the model".to_owned()
                } else {
                    format!("write `{first_name}` or `{second_name}`")
                };
                let fault =
                    Fault::new(name.span, format!("`{name}` has more than one definition"), help);
                return self.report(fault.and(self.tree[second].name_span(), "one of them"));
            }
            LookupError::Unknown(name, within) => (name, within),
        };
        // The library's packages are not in the tree, so a path through them misses too early.
        let name = match within {
            None if library::is_package(&name.text) => {
                path.names().find(|name| !library::is_package(&name.text)).unwrap_or(&path.last)
            }
            _ => name,
        };
        if within.is_none()
            && path.simple().is_some()
            && let Some(import) = self.resolver.broken_import(scope)
        {
            let packages = self
                .resolver
                .members(Id::TOP, Namespace::Types)
                .chain(library::PACKAGES.iter().copied());
            return self.unknown("import", &import.last, packages, "add its file to the model");
        }
        let (what, namespace) = match namespace {
            _ if name.span != path.last.span => ("package", Namespace::Types),
            Namespace::Types => ("type", namespace),
            Namespace::Values => ("value", namespace),
        };
        let resolver = self.resolver;
        let scopes = within.into_iter().chain(resolver.visible(scope).filter(|_| within.is_none()));
        let built_in = library::class_names()
            .chain(library::literal_names())
            .chain(library::PACKAGES.iter().copied());
        let candidates =
            scopes.flat_map(|scope| resolver.members(scope, namespace)).chain(built_in);
        let help = match self.defined_elsewhere(name) {
            Some(qualified) => format!("write `{qualified}`, or import it"),
            None => self.suggest(name, candidates, "declare it, or add its file to the model"),
        };
        self.error(name.span, format!("unknown {what} `{name}`"), help)
    }

    fn defined_elsewhere(&self, name: &Name) -> Option<String> {
        if self.faults.len() >= MAX_SUGGESTIONS {
            return None;
        }
        let (id, _) = self.tree.iter().find(|(_, element)| {
            element.name() == name.text
                && element.parent.is_some_and(|parent| self.tree[parent].kind == Kind::Package)
        })?;
        Some(self.tree.qualified(id, "::"))
    }
}
