//! Statements.

use hyperstep_term::Term;
use lang_c::ast::{BlockItem, Expression, ForInitializer, Label, Statement, SwitchStatement};
use lang_c::span::{Node, Span};

use super::{Lowerer, Result};
use crate::arithmetic;
use crate::program::{Expr, Loop, Stmt};
use crate::source::Place;
use crate::types::Type;

type Test<'a> = Option<&'a Node<Expression>>;

impl Lowerer<'_> {
    /// The offset of the last character.
    fn last(&self, span: Span) -> usize {
        self.source.text[..span.end].trim_end().len().saturating_sub(1)
    }

    pub(super) fn end(&self, span: Span) -> Place {
        self.source.place(self.last(span))
    }

    pub(super) fn line(&mut self, place: &Place, when: &'static str) {
        self.program.lines.insert(place.clone());
        self.out.push(Stmt::Line(place.clone(), when));
    }

    /// A statement that has no other inside it.
    fn simple(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let place = self.place(span);
        self.line(&place, "before");
        self.with_temporaries(&place, lower)?;
        self.line(&place, "after");
        Ok(())
    }

    fn item(&mut self, item: &Node<BlockItem>) -> Result<()> {
        self.inline_annotations(self.source.token_from(item.span.start))?;
        match &item.node {
            BlockItem::Declaration(it) => self.simple(item.span, |this| this.declaration(it)),
            BlockItem::Statement(statement) => self.statement(statement),
            BlockItem::StaticAssert(_) => Ok(()),
        }
    }

    fn nested(&mut self, statement: &Node<Statement>) -> Result<Vec<Stmt>> {
        Ok(vec![self.block(self.end(statement.span), |this| this.statement(statement))?])
    }

    pub(super) fn statement(&mut self, statement: &Node<Statement>) -> Result<()> {
        let (span, place) = (statement.span, self.place(statement.span));
        self.inline_annotations(self.source.token_from(span.start))?;
        if !matches!(statement.node, Statement::Compound(_) | Statement::Expression(_)) {
            self.line(&place, "before");
        }
        let lowered = match &statement.node {
            Statement::Expression(None) => return Ok(()),
            Statement::Expression(Some(expr)) => {
                return self.simple(span, |this| this.discard(expr));
            }
            Statement::Compound(items) => self.block(self.end(span), |this| {
                items.iter().try_for_each(|item| this.item(item))?;
                this.inline_annotations(this.last(span))?;
                this.line(&this.end(span), "at the end of");
                Ok(())
            })?,
            Statement::If(Node { node: it, .. }) => self.block(self.end(span), |this| {
                this.with_temporaries(&place, |this| {
                    let test = this.test(&it.condition)?;
                    let then = this.nested(&it.then_statement)?;
                    let otherwise =
                        it.else_statement.as_ref().map(|it| this.nested(it)).transpose()?;
                    this.out.push(Stmt::If(test, then, otherwise.unwrap_or_default()));
                    Ok(())
                })
            })?,
            Statement::Switch(it) => self.block(self.end(span), |this| {
                this.with_temporaries(&place, |this| this.switch(&it.node))
            })?,
            Statement::While(Node { node: it, .. }) => {
                self.repeat(span, &it.statement, [Some(&it.expression), None], None)?
            }
            Statement::DoWhile(Node { node: it, .. }) => {
                self.repeat(span, &it.statement, [None, Some(&it.expression)], None)?
            }
            Statement::For(Node { node: it, .. }) => self.block(self.end(span), |this| {
                this.with_temporaries(&place, |this| match &it.initializer.node {
                    ForInitializer::Expression(expr) => this.discard(expr),
                    ForInitializer::Declaration(declaration) => this.declaration(declaration),
                    ForInitializer::Empty | ForInitializer::StaticAssert(_) => Ok(()),
                })?;
                let tests = [it.condition.as_deref(), None];
                let repeat = this.repeat(span, &it.statement, tests, it.step.as_deref())?;
                this.out.push(repeat);
                Ok(())
            })?,
            Statement::Break => Stmt::Break,
            Statement::Continue => Stmt::Continue,
            Statement::Return(value) => {
                self.with_temporaries(&place, |this| this.give(value.as_deref(), span))?;
                Stmt::Return(place)
            }
            Statement::Goto(_) => return place.unsupported("`goto`"),
            Statement::Asm(_) => return place.unsupported("`asm`"),
            Statement::Labeled(it) if matches!(it.node.label.node, Label::Identifier(_)) => {
                return place.unsupported("a label for `goto`");
            }
            Statement::Labeled(_) => return place.unsupported("a `case` inside another statement"),
        };
        self.out.push(lowered);
        Ok(())
    }

    fn give(&mut self, value: Option<&Node<Expression>>, span: Span) -> Result<()> {
        match (value, self.current.as_ref().and_then(|it| it.result)) {
            (Some(value), Some(result)) => {
                let (value, ty) = (self.value(value)?, self.program[result].ty.clone());
                let at = self.at(span);
                let value = self.convert(value, &ty, &at)?;
                self.store(Expr::Address(result), &ty, value, &at);
                Ok(())
            }
            (Some(value), None) => self.discard(value),
            (None, _) => Ok(()),
        }
    }

    /// A loop with a test before its body or after it.
    fn repeat(
        &mut self,
        span: Span,
        body: &Node<Statement>,
        tests: [Test<'_>; 2],
        step: Test<'_>,
    ) -> Result<Stmt> {
        let place = self.place(span);
        let invariant = self.invariant(span.start..self.source.token_from(body.span.start) + 1)?;
        let mut part = |test: Test<'_>, step: Test<'_>| {
            self.block(place.clone(), |this| {
                this.with_temporaries(&place, |this| {
                    if let Some(test) = test {
                        let test = this.test(test)?;
                        this.out.push(Stmt::If(test, Vec::new(), vec![Stmt::Break]));
                    }
                    step.map_or(Ok(()), |step| this.discard(step))
                })
            })
        };
        let (head, step) = (part(tests[0], None)?, vec![part(tests[1], step)?]);
        let body = [head].into_iter().chain(self.nested(body)?).collect();
        Ok(Stmt::Loop(Loop { invariant, body, step, place }.into()))
    }

    fn switch(&mut self, switch: &SwitchStatement) -> Result<()> {
        let (value, at) = (self.value(&switch.expression)?, self.at(switch.expression.span));
        let scalar = self.scalar(&value.ty, switch.expression.span)?.promoted();
        let value = self.convert(value, &Type::Number(scalar), &at)?;
        let Statement::Compound(items) = &switch.statement.node else {
            return at.place.unsupported("a `switch` with no braces");
        };
        // No value leads to what stands before the first label.
        let mut arms = vec![(Vec::new(), Vec::new())];
        let block = self.block(self.end(switch.statement.span), |this| {
            for item in items {
                let BlockItem::Statement(statement) = &item.node else {
                    arms.last_mut().expect("one").1.extend(this.capture(|this| this.item(item))?.1);
                    continue;
                };
                let (mut statement, mut labels) = (statement, Vec::new());
                let start = this.source.token_from(statement.span.start);
                arms.last_mut()
                    .expect("one")
                    .1
                    .extend(this.capture(|this| this.inline_annotations(start))?.1);
                while let Statement::Labeled(Node { node: it, span }) = &statement.node {
                    labels.push(match &it.label.node {
                        Label::Case(value) => {
                            arithmetic::convert(Term::int(this.constant(value)?), scalar).as_int()
                        }
                        Label::Default => None,
                        Label::CaseRange(_) => {
                            return this.place(*span).unsupported("a range of cases");
                        }
                        Label::Identifier(_) => break,
                    });
                    statement = &it.statement;
                }
                arms.extend((!labels.is_empty()).then_some((labels, Vec::new())));
                arms.last_mut()
                    .expect("one")
                    .1
                    .extend(this.capture(|this| this.statement(statement))?.1);
            }
            // A jump to a label can pass a declaration.
            for (_, body) in &mut arms {
                body.retain(|it| !matches!(it, Stmt::Declare(_)));
            }
            this.out.extend(this.locals.iter().map(|&it| Stmt::Declare(it)));
            this.out.push(Stmt::Switch(value, arms));
            Ok(())
        })?;
        self.out.push(block);
        Ok(())
    }
}
