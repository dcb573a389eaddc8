//! From declarations to a [`System`].
//!
//! The checker starts at a root and visits only what it uses. It goes on after an error, so that
//! one run finds them all. Whatever depends on something that failed fails silently, by passing on
//! its [`Reported`].

mod composition;
mod connection;
mod contract;
mod data;
mod expr;
mod function;
mod handlers;
mod instance;
mod invariant;
mod layout;
mod lookup;
mod members;
mod property;
mod schema;
mod setting;
mod thread;

use std::collections::{BTreeSet, HashMap};

use hyperstep_text::suggest;

use crate::error::Fault;
use crate::names::Resolver;
use crate::source::{Name, Span};
use crate::sysml::{Id, Kind, Tree};
use crate::{Location, Model, System, Warning};

/// Shows that an error has been recorded, so that no `System` will be given out.
#[derive(Clone, Copy, Debug)]
struct Reported;

type Checked<T> = Result<T, Reported>;

/// Suggestions compare a name with many others. Past this many errors they are left out, which
/// keeps the time linear.
const MAX_SUGGESTIONS: usize = 200;

/// The definitions that can be instantiated.
pub(crate) fn roots(model: &Model) -> Vec<Id> {
    let mut checker = Checker::new(model);
    let concrete =
        model.tree.iter().filter(|(_, it)| it.kind == Kind::Definition && !it.is_abstract);
    concrete.map(|(id, _)| id).filter(|&id| checker.is_root(id)).collect()
}

pub(crate) fn instantiate(model: &Model, root: Id) -> Result<System, Vec<Fault>> {
    let mut checker = Checker::new(model);
    checker.system.name = model.tree[root].name().to_owned();
    checker.libraries();
    let outcome = checker.root(root);
    checker.invariants();
    if outcome.is_err() || checker.failed {
        return Err(checker.faults);
    }
    // Taken now, since a type that the root does not use is not judged.
    let warnings = std::mem::take(&mut checker.warnings).into_iter();
    checker.system.warnings = warnings
        .map(|(span, message, is_unread_type)| Warning {
            location: checker.locate(span),
            message,
            is_unread_type,
        })
        .collect();
    checker.unused_types();
    Ok(checker.system)
}

struct Checker<'a> {
    model: &'a Model,
    tree: &'a Tree,
    resolver: Resolver<'a>,
    system: System,
    faults: Vec<Fault>,
    /// The fields of each [`Warning`]. It is a set, since a definition is checked once for each
    /// instance.
    warnings: BTreeSet<(Span, String, bool)>,
    /// Whether there was an error, or a use of something that had failed before.
    failed: bool,
    /// The members of all that has been flattened, which bounds the work on nested parts.
    instantiated: usize,
    types: data::Types<'a>,
    functions: function::Functions<'a>,
    constants: HashMap<Id, Checked<property::Constant>>,
}

impl<'a> Checker<'a> {
    fn new(model: &'a Model) -> Self {
        Self {
            model,
            tree: &model.tree,
            resolver: Resolver { tree: &model.tree, names: &model.names },
            system: System {
                name: String::new(),
                types: Vec::new(),
                functions: Vec::new(),
                threads: Vec::new(),
                schedule: Vec::new(),
                compositions: Vec::new(),
                warnings: Vec::new(),
            },
            faults: Vec::new(),
            warnings: BTreeSet::new(),
            failed: false,
            instantiated: 0,
            types: data::Types::default(),
            functions: function::Functions::default(),
            constants: HashMap::new(),
        }
    }

    fn report(&mut self, fault: Fault) -> Reported {
        self.faults.push(fault);
        self.failed = true;
        Reported
    }

    fn error(
        &mut self,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Reported {
        self.report(Fault::new(span, message, help))
    }

    /// Warns that HAMR reads this text differently from SysML.
    fn warn(&mut self, span: Span, message: impl Into<String>) {
        self.warnings.insert((span, message.into(), false));
    }

    /// Reports faults that parsing left for later, and says whether there were any.
    fn report_deferred(&mut self, faults: &[Fault]) -> bool {
        self.instantiated += faults.len();
        for fault in faults {
            self.report(fault.clone());
        }
        !faults.is_empty()
    }

    fn suggest<'c>(
        &self,
        name: &Name,
        candidates: impl IntoIterator<Item = &'c str>,
        otherwise: &str,
    ) -> String {
        if self.faults.len() < MAX_SUGGESTIONS {
            suggest(&name.text, candidates, otherwise)
        } else {
            otherwise.to_owned()
        }
    }

    fn unknown<'c>(
        &mut self,
        what: &str,
        name: &Name,
        candidates: impl IntoIterator<Item = &'c str>,
        otherwise: &str,
    ) -> Reported {
        let help = self.suggest(name, candidates, otherwise);
        self.error(name.span, format!("unknown {what} `{name}`"), help)
    }

    fn duplicate(&mut self, what: &str, name: &str, span: Span, first: Span) -> Reported {
        let fault = Fault::new(
            span,
            format!("the {what} `{name}` is declared twice"),
            "rename one of them",
        );
        self.report(fault.and(first, "first declared here"))
    }

    /// Reports each name that repeats an earlier one.
    fn require_distinct<'n>(&mut self, what: &str, names: impl IntoIterator<Item = &'n Name>) {
        let mut seen = HashMap::new();
        for name in names {
            let first = *seen.entry(&name.text).or_insert(name.span);
            if first != name.span {
                self.duplicate(what, &name.text, name.span, first);
            }
        }
    }

    /// Checks a name that generated code will use as an identifier.
    fn identifier(&mut self, name: &str, span: Span) -> String {
        let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let help =
            "use ASCII letters, digits and `_`, but not `_` alone, and do not start with a digit";
        if name.is_empty() {
            self.error(span, "this needs a name", help);
        } else if !is_word || name == "_" || name.starts_with(|first: char| first.is_ascii_digit())
        {
            self.error(span, format!("`{name}` cannot be a name in generated code"), help);
        }
        name.to_owned()
    }

    /// The packages around an element, joined by `_`.
    fn package_name(&mut self, package: Id, user: Span) -> String {
        if package == Id::TOP {
            self.error(
                user,
                "this is outside every package",
                "move it into one: generated code uses the package's name",
            );
        }
        let tree = self.tree;
        for scope in tree.scopes(package).filter(|&scope| scope != Id::TOP) {
            self.identifier(tree[scope].name(), tree[scope].name_span());
        }
        tree.qualified(package, "_")
    }

    fn locate(&self, span: Span) -> Location {
        span.locate(&self.model.sources)
    }
}

/// Collects every result, unlike `collect`, which would stop checking at the first failure.
fn all<T>(results: impl IntoIterator<Item = Checked<T>>) -> Checked<Vec<T>> {
    let results: Vec<_> = results.into_iter().collect();
    results.into_iter().collect()
}
