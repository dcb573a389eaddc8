//! GUMBO functions, and the names that are in scope in a block.

use std::collections::HashMap;
use std::rc::Rc;

use super::expr::{Access, Section};
use super::{Checked, Checker, Reported, all};
use crate::error::Fault;
use crate::gumbo::{self, Block};
use crate::limits::MAX_NESTING;
use crate::names::{LookupError, Namespace};
use crate::source::{NamePath, Span};
use crate::sysml::{Id, Kind};
use crate::{Field, Function, FunctionId, Owner, PortId, StateId, Type, TypeId};

/// The qualifier under which HAMR puts a package's library.
const LIBRARY: &str = "GUMBO__Library";

/// The checker's knowledge of functions.
#[derive(Default)]
pub(super) struct Functions<'a> {
    pub envs: Vec<Environment<'a>>,
    declared: Vec<Declared<'a>>,
    /// The environment of each package's library.
    libraries: HashMap<Id, EnvId>,
    /// How many bodies are being checked.
    open: usize,
}

/// An index into [`Functions::envs`].
pub(super) type EnvId = usize;

/// What the GUMBO blocks of one library, thread, data type or system can name.
#[derive(Clone)]
pub(super) struct Environment<'a> {
    owner: Owner,
    functions: Rc<HashMap<&'a str, usize>>,
    pub variables: Rc<Variables>,
    /// Whether a declaration was lost to an error. An unknown name is then not reported again.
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
    env: EnvId,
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
        let mut envs = Vec::new();
        for (id, package) in self.tree.iter().filter(|(_, element)| element.kind == Kind::Package) {
            self.report_deferred(&package.faults);
            let mut incomplete = false;
            let mut blocks = Vec::new();
            for block in &package.blocks {
                incomplete |= self.report_deferred(&block.faults);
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
            let env = self.new_env(Owner::Library(name), &blocks, Variables::new(), incomplete);
            self.functions.libraries.insert(id, env);
            envs.push(env);
        }
        for env in envs {
            self.check_functions(env);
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

    /// Makes an environment with these variables and the functions of `blocks`.
    pub(super) fn new_env(
        &mut self,
        owner: Owner,
        blocks: &[(Id, &'a Block)],
        variables: Variables,
        incomplete: bool,
    ) -> EnvId {
        let env = self.functions.envs.len();
        self.require_distinct(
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
                    env,
                    progress: Progress::Unchecked,
                });
            }
        }
        self.functions.envs.push(Environment {
            owner,
            functions: Rc::new(functions),
            variables: Rc::new(variables),
            incomplete,
        });
        env
    }

    /// A copy of an environment, with the same functions and other variables.
    pub(super) fn env_with(&mut self, env: EnvId, variables: Variables) -> EnvId {
        let envs = &mut self.functions.envs;
        envs.push(Environment { variables: Rc::new(variables), ..envs[env].clone() });
        envs.len() - 1
    }

    pub(super) fn check_functions(&mut self, env: EnvId) {
        let mut functions: Vec<_> = self.functions.envs[env].functions.values().copied().collect();
        functions.sort_unstable();
        for index in functions {
            self.callee(index, self.functions.declared[index].syntax.name.span).ok();
        }
    }

    /// The environments in which a call of `path` is looked up, in order.
    fn envs_for(
        &self,
        scope: Id,
        env: EnvId,
        path: &'a NamePath,
    ) -> Result<Vec<EnvId>, LookupError<'a>> {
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
                let own = path.simple().map(|_| env);
                own.into_iter().chain(self.resolver.visible(scope).filter_map(library)).collect()
            }
        })
    }

    /// The index of the function that `path` names, if it names one.
    pub(super) fn find_function(
        &mut self,
        scope: Id,
        env: EnvId,
        path: &'a NamePath,
    ) -> Checked<Option<usize>> {
        let envs = self.envs_for(scope, env, path).unwrap_or_default();
        let declared = &self.functions;
        let mut found = envs
            .iter()
            .filter_map(|&env| declared.envs[env].functions.get(path.last.text.as_str()).copied());
        let Some(first) = found.next() else {
            return Ok(None);
        };
        // A block's own function hides a library's.
        let is_own = declared.envs[env].functions.get(path.last.text.as_str()) == Some(&first);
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
        env: EnvId,
        path: &'a NamePath,
        built_in: &[&'a str],
    ) -> Reported {
        let envs = match self.envs_for(scope, env, path) {
            Ok(envs) => envs,
            Err(miss) => return self.missed(scope, path, miss, Namespace::Types),
        };
        let envs: Vec<_> = envs.into_iter().map(|env| self.functions.envs[env].clone()).collect();
        if envs.iter().any(|env| env.incomplete) {
            return Reported;
        }
        let known = envs.iter().flat_map(|env| env.functions.keys()).chain(built_in).copied();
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
        let Declared { syntax, scope, env, .. } = self.functions.declared[index];
        let depth = self.check_callees(syntax, scope, env)?;
        self.require_distinct(
            "parameter",
            syntax.parameters.iter().map(|parameter| &parameter.name),
        );
        let parameters = all(syntax.parameters.iter().map(|parameter| {
            let name = self.identifier(&parameter.name.text, parameter.name.span);
            Ok(Field { name, ty: self.any_type(scope, &parameter.ty)? })
        }));
        let result = self.any_type(scope, &syntax.result);
        let (parameters, result) = (parameters?, result?);

        let mut typer = self.typer(scope, env, Section::Function).with_parameters(parameters);
        let body = syntax.body.as_ref().map(|body| typer.expect(body, result)).transpose()?;
        let (parameters, captures) = typer.into_parameters();
        let function = Function {
            name: self.identifier(&syntax.name.text, syntax.name.span),
            owner: self.functions.envs[env].owner.clone(),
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
        env: EnvId,
    ) -> Checked<usize> {
        let mut depth = 1;
        if self.functions.open <= MAX_NESTING {
            for path in &syntax.callees {
                if let Ok(Some(index)) = self.find_function(scope, env, path)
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
