//! GUMBO functions, and the names that are in scope in a block.

use std::collections::HashMap;
use std::rc::Rc;

use super::expr::{Access, Section};
use super::{Checked, Checker, Reported, all};
use crate::error::Fault;
use crate::gumbo::{self, Block};
use crate::limits::MAX_NESTING;
use crate::names::{Miss, Namespace};
use crate::source::{NamePath, Span};
use crate::sysml::{Id, Kind};
use crate::{Field, Function, FunctionId, Owner, PortId, StateId, Type, TypeId};

/// The qualifier under which HAMR puts a package's library.
const LIBRARY: &str = "GUMBO__Library";

/// The checker's knowledge of functions.
#[derive(Default)]
pub(super) struct Functions<'a> {
    pub homes: Vec<Home<'a>>,
    declared: Vec<Declared<'a>>,
    /// By package.
    libraries: HashMap<Id, HomeId>,
    /// How many bodies are being checked.
    open: usize,
}

/// An index into [`Functions::homes`].
pub(super) type HomeId = usize;

/// What the GUMBO blocks of one library, thread, data type or system can name.
#[derive(Clone)]
pub(super) struct Home<'a> {
    owner: Owner,
    functions: Rc<HashMap<&'a str, usize>>,
    pub variables: Rc<Variables>,
    /// Whether a declaration was lost to an error, so that an unknown name is not news.
    pub incomplete: bool,
}

pub(super) type Variables = HashMap<String, Checked<Named>>;

/// What a variable's name stands for.
#[derive(Clone, Copy)]
pub(super) enum Named {
    Port(PortId),
    State(StateId),
    /// A field of the type whose invariant it is, with the field's index and type.
    Field(TypeId, usize, Type),
}

struct Declared<'a> {
    syntax: &'a gumbo::Function,
    scope: Id,
    home: HomeId,
    progress: Progress,
}

enum Progress {
    Unchecked,
    Open,
    Done(Checked<Callee>),
}

/// What a call needs to know of a function.
#[derive(Clone)]
pub(super) struct Callee {
    pub id: FunctionId,
    /// What its body reads of its owner. Callers pass these after the declared arguments.
    pub captures: Rc<[Access]>,
    /// The longest chain of calls that starts with it.
    depth: usize,
}

impl<'a> Checker<'a> {
    /// Checks every library, and whatever else is wrong directly in a package. Threads' code can
    /// call a library that no contract does, and a misplaced `}` can leave a contract here.
    pub(super) fn libraries(&mut self) {
        let mut names = HashMap::new();
        let mut homes = Vec::new();
        for (id, package) in self.tree.iter().filter(|(_, element)| element.kind == Kind::Package) {
            self.replay(&package.faults);
            let mut incomplete = false;
            let mut blocks = Vec::new();
            for block in &package.blocks {
                incomplete |= self.replay(&block.faults);
                if block.sections.first().is_some_and(|section| section.text == "library") {
                    blocks.push((id, block));
                } else if block.faults.is_empty() {
                    self.report(gumbo::misplaced(block.head, "a package"));
                }
            }
            let Some(first) = package.blocks.first() else {
                continue;
            };
            self.admit_sections(&blocks, "a library", &["library", "functions"]);
            let name = self.package_name(id, first.head);
            if let Some(other) = names.insert(name.clone(), package.name_span()) {
                self.duplicate("library", &name, package.name_span(), other);
            }
            let home = self.home(Owner::Library(name), &blocks, Variables::new(), incomplete);
            self.functions.libraries.insert(id, home);
            homes.push(home);
        }
        for home in homes {
            self.check_functions(home);
        }
    }

    pub(super) fn admit_sections(
        &mut self,
        blocks: &[(Id, &'a Block)],
        place: &str,
        allowed: &[&str],
    ) {
        for section in blocks.iter().flat_map(|(_, block)| &block.sections) {
            if !allowed.contains(&section.text.as_str()) {
                let help = format!("{place} can have `{}`", allowed.join("`, `"));
                self.error(section.span, format!("`{section}` is not supported in {place}"), help);
            }
        }
    }

    /// Declares the functions of `blocks`.
    pub(super) fn home(
        &mut self,
        owner: Owner,
        blocks: &[(Id, &'a Block)],
        variables: Variables,
        incomplete: bool,
    ) -> HomeId {
        let home = self.functions.homes.len();
        self.distinct(
            "function",
            blocks.iter().flat_map(|(_, block)| &block.functions).map(|it| &it.name),
        );
        let mut functions = HashMap::new();
        for &(scope, block) in blocks {
            for syntax in &block.functions {
                functions.entry(syntax.name.text.as_str()).or_insert(self.functions.declared.len());
                self.functions.declared.push(Declared {
                    syntax,
                    scope,
                    home,
                    progress: Progress::Unchecked,
                });
            }
        }
        self.functions.homes.push(Home {
            owner,
            functions: Rc::new(functions),
            variables: Rc::new(variables),
            incomplete,
        });
        home
    }

    /// Another home with the same functions.
    pub(super) fn home_with(&mut self, home: HomeId, variables: Variables) -> HomeId {
        let homes = &mut self.functions.homes;
        homes.push(Home { variables: Rc::new(variables), ..homes[home].clone() });
        homes.len() - 1
    }

    pub(super) fn check_functions(&mut self, home: HomeId) {
        let mut functions: Vec<_> =
            self.functions.homes[home].functions.values().copied().collect();
        functions.sort_unstable();
        for index in functions {
            self.callee(index, self.functions.declared[index].syntax.name.span).ok();
        }
    }

    /// The homes in which a call of `path` looks, in order.
    fn homes_for(
        &self,
        scope: Id,
        home: HomeId,
        path: &'a NamePath,
    ) -> Result<Vec<HomeId>, Miss<'a>> {
        let library = |package| self.functions.libraries.get(&package).copied();
        let packages = match path.qualifiers.split_last() {
            Some((last, packages)) if last.text == LIBRARY => packages,
            _ => &path.qualifiers,
        };
        Ok(match packages.split_last() {
            Some((last, outer)) => {
                Vec::from_iter(library(self.resolver.walk(scope, outer, last, Namespace::Types)?))
            }
            None => {
                let own = path.simple().map(|_| home);
                own.into_iter().chain(self.resolver.visible(scope).filter_map(library)).collect()
            }
        })
    }

    /// The index of the function that `path` names, if it names one.
    pub(super) fn find_function(
        &mut self,
        scope: Id,
        home: HomeId,
        path: &'a NamePath,
    ) -> Checked<Option<usize>> {
        let homes = self.homes_for(scope, home, path).unwrap_or_default();
        let declared = &self.functions;
        let mut found = homes.iter().filter_map(|&home| {
            declared.homes[home].functions.get(path.last.text.as_str()).copied()
        });
        let Some(first) = found.next() else {
            return Ok(None);
        };
        // A block's own function hides a library's.
        let is_own = declared.homes[home].functions.get(path.last.text.as_str()) == Some(&first);
        match found.find(|&other| other != first) {
            Some(other) if !is_own => {
                let message = format!("more than one library has a function `{}`", path.last);
                let fault = Fault::new(
                    path.span(),
                    message,
                    format!("write `Package::{LIBRARY}::{}`", path.last),
                );
                Err(self
                    .report(fault.and(declared.declared[other].syntax.name.span, "one of them")))
            }
            _ => Ok(Some(first)),
        }
    }

    pub(super) fn unknown_function(
        &mut self,
        scope: Id,
        home: HomeId,
        path: &'a NamePath,
        built_in: &[&'a str],
    ) -> Reported {
        let homes = match self.homes_for(scope, home, path) {
            Ok(homes) => homes,
            Err(miss) => return self.missed(scope, path, miss, Namespace::Types),
        };
        let homes: Vec<_> =
            homes.into_iter().map(|home| self.functions.homes[home].clone()).collect();
        if homes.iter().any(|home| home.incomplete) {
            return Reported;
        }
        let known = homes.iter().flat_map(|home| home.functions.keys()).chain(built_in).copied();
        self.unknown(
            "function",
            &path.last,
            known,
            &format!("declare it under `functions`, or write `Package::{LIBRARY}::{}`", path.last),
        )
    }

    /// Checks a function the first time that it is needed.
    pub(super) fn callee(&mut self, index: usize, user: Span) -> Checked<Callee> {
        let declared = &mut self.functions.declared[index];
        match &declared.progress {
            Progress::Done(callee) => callee.clone(),
            Progress::Open => {
                let message =
                    format!("`{}` is recursive, which is not supported", declared.syntax.name);
                Err(self.error(user, message, "state it with `forAll` or `exists`"))
            }
            Progress::Unchecked => {
                declared.progress = Progress::Open;
                self.functions.open += 1;
                let callee = self.function(index);
                self.functions.open -= 1;
                self.functions.declared[index].progress = Progress::Done(callee.clone());
                callee
            }
        }
    }

    fn function(&mut self, index: usize) -> Checked<Callee> {
        let Declared { syntax, scope, home, .. } = self.functions.declared[index];
        let depth = self.check_callees(syntax, scope, home)?;
        self.distinct("parameter", syntax.parameters.iter().map(|parameter| &parameter.name));
        let parameters = all(syntax.parameters.iter().map(|parameter| {
            let name = self.identifier(&parameter.name.text, parameter.name.span);
            Ok(Field { name, ty: self.any_type(scope, &parameter.ty)? })
        }));
        let result = self.any_type(scope, &syntax.result);
        let (parameters, result) = (parameters?, result?);

        let mut typer = self.typer(scope, home, Section::Function).with_parameters(parameters);
        let body = syntax.body.as_ref().map(|body| typer.expect(body, result)).transpose()?;
        let (parameters, captures) = typer.into_parameters();
        let function = Function {
            name: self.identifier(&syntax.name.text, syntax.name.span),
            owner: self.functions.homes[home].owner.clone(),
            parameters,
            result,
            body,
            location: self.locate(syntax.span),
        };
        self.system.functions.push(function);
        Ok(Callee {
            id: FunctionId(self.system.functions.len() - 1),
            captures: captures.into(),
            depth,
        })
    }

    /// Checks what a function calls, and gives its depth. Doing so before the body keeps one deep
    /// expression on the stack at a time, and not one for each function of a chain.
    fn check_callees(
        &mut self,
        syntax: &'a gumbo::Function,
        scope: Id,
        home: HomeId,
    ) -> Checked<usize> {
        let mut depth = 1;
        if self.functions.open <= MAX_NESTING {
            for path in &syntax.callees {
                if let Ok(Some(index)) = self.find_function(scope, home, path)
                    && let Ok(callee) = self.callee(index, path.span())
                {
                    depth = depth.max(callee.depth + 1);
                }
            }
        }
        if depth.max(self.functions.open) > MAX_NESTING {
            return Err(self.report(Fault::limit(
                syntax.name.span,
                "calls are nested too deeply",
                MAX_NESTING,
                "merge some functions",
            )));
        }
        Ok(depth)
    }
}
