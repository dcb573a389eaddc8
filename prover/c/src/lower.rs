//! From translation units to one [`Program`].
//!
//! A compiler has accepted the text, so most of what is refused here is valid C that is not
//! supported. A refusal inside a function counts only against that function.

mod annotation;
mod assignment;
mod declaration;
mod expr;
mod initializer;
mod literal;
mod operands;
mod operator;
mod pointer;
mod record;
mod statement;
mod types;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::mem;
use std::rc::Rc;

use lang_c::ast::ExternalDeclaration;
use lang_c::driver::{Config, parse_preprocessed};
use lang_c::span::Span;

use crate::effects::Effects;
use crate::program::{At, Expr, FunctionId, Program, Site, Stmt, Variable, VariableId};
use crate::source::{Annotation, Place, Refusal, Source};
use crate::types::Type;

type Result<T> = std::result::Result<T, Refusal>;

#[derive(Clone)]
enum Name {
    Variable(VariableId),
    Function(FunctionId),
    Constant(i128),
    /// An earlier parameter of the parameter list that is being read.
    Parameter,
    /// A `typedef`, and whether it is `const`.
    Type(Type, bool),
    Unsupported(Rc<str>),
}

#[derive(Default)]
struct Scope {
    names: HashMap<String, Name>,
    tags: HashMap<String, Type>,
}

/// What translation units share, and what can be checked only when all are known.
#[derive(Default)]
struct Linker {
    variables: HashMap<String, VariableId>,
    records: HashMap<String, usize>,
    /// Operands that C evaluates in no fixed order.
    unsequenced: Vec<(FunctionId, Vec<Effects>, At)>,
    flaws: Vec<(FunctionId, Refusal)>,
}

/// The function whose body is being lowered.
struct Current {
    id: FunctionId,
    parameters: Vec<(Option<String>, Type)>,
    result: Option<VariableId>,
}

struct Lowerer<'a> {
    program: &'a mut Program,
    linker: &'a mut Linker,
    source: &'a Source,
    scopes: Vec<Scope>,
    /// The records that this translation unit has defined.
    defined: BTreeSet<usize>,
    /// The annotations that are not yet attached to anything, by the offset of the token that
    /// follows them.
    annotations: BTreeMap<usize, Vec<Annotation>>,
    current: Option<Current>,
    out: Vec<Stmt>,
    /// The variables that end with the innermost block.
    locals: Vec<VariableId>,
    /// The temporaries, which end with the current statement.
    temporaries: Vec<VariableId>,
    /// How many expressions are around the one that is being lowered.
    depth: usize,
}

pub fn lower(sources: &[Source]) -> Result<Program> {
    let (mut program, mut linker) = (Program::default(), Linker::default());
    program.logic = crate::spec::Logic::prelude();
    for source in sources {
        source.directive.clone().map_or(Ok(()), Err)?;
        let mut annotations = BTreeMap::<_, Vec<_>>::new();
        for annotation in &source.annotations {
            annotations.entry(annotation.next).or_default().push(annotation.clone());
        }
        let mut lowerer = Lowerer {
            program: &mut program,
            linker: &mut linker,
            source,
            scopes: vec![Scope::default()],
            defined: BTreeSet::new(),
            annotations,
            current: None,
            out: Vec::new(),
            locals: Vec::new(),
            temporaries: Vec::new(),
            depth: 0,
        };
        lowerer.unit()?;
    }
    for (function, operands, at) in linker.unsequenced {
        let operands = Vec::from_iter(operands.into_iter().map(|it| it.with_callees(&program)));
        let any = |clash: fn(&Effects, &Effects, &Program) -> bool| {
            let mut writers = operands.iter().enumerate().filter(|it| !it.1.writes.is_empty());
            writers.any(|(index, writer)| {
                let mut others = operands.iter().enumerate().filter(|other| other.0 != index);
                others.any(|(_, other)| clash(writer, other, &program))
            })
        };
        let what = format!("`{}`, whose result may depend on the order of evaluation,", at.text);
        let flaw = if any(Effects::may_race) {
            at.place.doubtful(format_args!("{what} may be undefined: split it into statements"))
        } else if any(Effects::may_interfere) {
            at.place.unsupported(what)
        } else {
            Ok(())
        };
        linker.flaws.extend(flaw.err().map(|it| (function, it)));
    }
    for (function, flaw) in linker.flaws {
        if let Some(body) = &mut program.functions[function.0].body
            && body.as_ref().err().is_none_or(|known| known.cause < flaw.cause)
        {
            *body = Err(flaw);
        }
    }
    Ok(program)
}

impl Lowerer<'_> {
    fn unit(&mut self) -> Result<()> {
        let parsed = match parse_preprocessed(&Config::with_gcc(), self.source.parsable()) {
            Ok(parsed) => parsed,
            Err(error) => {
                let rest = &self.source.text[error.offset..];
                let near =
                    self.source.quote(error.offset, error.offset + rest.find('\n').unwrap_or(0));
                let place = self.source.place(error.offset);
                return place.unsupported(format_args!("the syntax at `{near}`"));
            }
        };
        self.refuse_nested_types(&parsed.unit)?;
        let list = Name::Type(Type::Unsupported("a variadic function".into()), false);
        self.bind("__builtin_va_list", list);
        for item in &parsed.unit.0 {
            self.definitions(self.source.token_from(item.span.start))?;
            match &item.node {
                ExternalDeclaration::Declaration(it) => self.declaration(it)?,
                ExternalDeclaration::FunctionDefinition(it) => self.definition(it)?,
                ExternalDeclaration::StaticAssert(_) => {}
            }
        }
        self.definitions(usize::MAX)?;
        self.refuse_unused(0..usize::MAX)
    }

    fn place(&self, span: Span) -> Place {
        self.source.place(self.source.token_from(span.start))
    }

    fn at(&self, span: Span) -> At {
        Site { place: self.place(span), text: self.source.quote(span.start, span.end) }.into()
    }

    fn scope(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("the file's never ends")
    }

    fn bind(&mut self, name: &str, meaning: Name) {
        self.scope().names.insert(name.to_owned(), meaning);
    }

    fn lookup(&self, name: &str) -> Option<&Name> {
        self.scopes.iter().rev().find_map(|scope| scope.names.get(name))
    }

    fn size(&self, ty: &Type, place: &Place) -> Result<usize> {
        self.program.records.layout(ty).map(|it| it.size).or_else(|what| place.unsupported(what))
    }

    fn variable(&mut self, name: Option<&str>, ty: Type) -> VariableId {
        let name = name.map(str::to_owned);
        self.program.variables.push(Variable { name, ty, escapes: false, storage: None });
        VariableId(self.program.variables.len() - 1)
    }

    /// A variable that lasts for the statement.
    fn temporary(&mut self, ty: &Type, place: &Place) -> Result<VariableId> {
        self.size(ty, place)?;
        let id = self.variable(None, ty.clone());
        self.temporaries.push(id);
        Ok(id)
    }

    /// Runs `lower`, and returns the statements that it made without adding them to the output.
    fn capture<T>(&mut self, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Vec<Stmt>)> {
        let outer = mem::take(&mut self.out);
        let result = lower(self);
        let inner = mem::replace(&mut self.out, outer);
        Ok((result?, inner))
    }

    /// Adds what `lower` makes, in a block with its temporaries.
    fn with_temporaries(
        &mut self,
        place: &Place,
        lower: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let outer = mem::take(&mut self.temporaries);
        let result = self.capture(lower);
        let (own, ((), body)) = (mem::replace(&mut self.temporaries, outer), result?);
        if own.is_empty() {
            self.out.extend(body);
        } else {
            let body = own.iter().map(|&it| Stmt::Declare(it)).chain(body).collect();
            self.out.push(Stmt::Block(own, body, place.clone()));
        }
        Ok(())
    }

    /// What `lower` makes, in a scope of its own that ends at `end`.
    fn block(&mut self, end: Place, lower: impl FnOnce(&mut Self) -> Result<()>) -> Result<Stmt> {
        let outer = mem::take(&mut self.locals);
        self.scopes.push(Scope::default());
        let result = self.capture(lower);
        self.scopes.pop();
        Ok(Stmt::Block(mem::replace(&mut self.locals, outer), result?.1, end))
    }

    /// Stores a scalar, or copies a struct from its address.
    fn store(&mut self, to: Expr, ty: &Type, value: Expr, at: &At) {
        self.out.push(match ty.scalar() {
            Some(scalar) => Stmt::Store { address: to, scalar, value, at: at.clone() },
            None => Stmt::Copy { to, from: value, ty: ty.clone(), at: at.clone() },
        });
    }
}
