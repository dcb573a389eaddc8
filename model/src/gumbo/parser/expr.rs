//! Expressions, by precedence climbing.

use super::{Parsed, Parser};
use crate::BinaryOp;
use crate::error::Fault;
use crate::gumbo::lexer::TokenKind;
use crate::gumbo::{Expr, ExprKind, Number, Rigidity};
use crate::limits::MAX_EXPRESSION_DEPTH;
use crate::source::Span;

/// The precedence of `not` and `-`, which is above that of every binary operator.
const UNARY: u8 = 11;

/// An infix token's precedence and operator. A range has no operator.
pub(super) fn operator(text: &str) -> Option<(u8, Option<BinaryOp>)> {
    let (precedence, op) = match text {
        "implies" => (1, BinaryOp::Implies),
        "or" | "|" => (2, BinaryOp::Or),
        "xor" => (3, BinaryOp::Xor),
        "and" | "&" => (4, BinaryOp::And),
        "==" => (5, BinaryOp::Equal),
        "!=" => (5, BinaryOp::NotEqual),
        "<" => (6, BinaryOp::Less),
        "<=" => (6, BinaryOp::LessOrEqual),
        ">" => (6, BinaryOp::Greater),
        ">=" => (6, BinaryOp::GreaterOrEqual),
        ".." => return Some((7, None)),
        "+" => (8, BinaryOp::Add),
        "-" => (8, BinaryOp::Subtract),
        "*" => (9, BinaryOp::Multiply),
        "/" => (9, BinaryOp::Divide),
        "%" => (9, BinaryOp::Remainder),
        "**" | "^" => (10, BinaryOp::Power),
        _ => return None,
    };
    Some((precedence, Some(op)))
}

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Parsed<Expr> {
        self.expr_at_precedence(0)
    }

    /// An expression whose operators bind at least as tightly as `lowest`.
    fn expr_at_precedence(&mut self, lowest: u8) -> Parsed<Expr> {
        if self.depth == MAX_EXPRESSION_DEPTH {
            return Err(too_deep(self.peek().span));
        }
        self.depth += 1;
        let start = self.peek().span;
        let mut left = self.operand()?;
        while let Some((precedence, op)) =
            operator(self.peek().text).filter(|&(it, _)| it >= lowest)
        {
            self.bump();
            let to_the_right = matches!(op, Some(BinaryOp::Implies | BinaryOp::Power));
            let right = self.expr_at_precedence(precedence + u8::from(!to_the_right))?;
            left = self.node(
                start,
                match op {
                    Some(op) => ExprKind::Binary(op, left, right),
                    None => ExprKind::Range(left, right),
                },
            )?;
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operand(&mut self) -> Parsed<Expr> {
        let start = self.peek().span;
        let primary = match (self.peek().kind, self.peek().text) {
            (_, "if") => return self.conditional(start),
            (_, "not" | "-") => return self.unary(start),
            (_, "(") => self.group(start),
            (TokenKind::Whole | TokenKind::Fraction, _) => self.number(start),
            (TokenKind::Word | TokenKind::Quoted, _) => self.named(start),
            _ => Err(self.expected("an expression")),
        };
        self.postfix(start, primary?)
    }

    fn conditional(&mut self, start: Span) -> Parsed<Expr> {
        self.bump();
        let condition = self.expr()?;
        self.expect("?")?;
        let then = self.expr()?;
        self.expect("else")?;
        let otherwise = self.expr()?;
        self.node(start, ExprKind::If(condition, then, otherwise))
    }

    fn unary(&mut self, start: Span) -> Parsed<Expr> {
        let is_not = self.bump().text == "not";
        let mut operand = self.expr_at_precedence(UNARY)?;
        match &mut *operand.kind {
            _ if is_not => self.node(start, ExprKind::Not(operand)),
            // The sign belongs to the literal, or `-128 [i8]` would be out of range.
            ExprKind::Number(number) if !number.digits.starts_with('-') => {
                number.digits.insert(0, '-');
                Ok(Expr { span: self.since(start), ..operand })
            }
            _ => self.node(start, ExprKind::Negate(operand)),
        }
    }

    fn group(&mut self, start: Span) -> Parsed<Expr> {
        self.expect("(")?;
        let inner = self.expr()?;
        self.expect(")")?;
        Ok(Expr { span: self.since(start), ..inner })
    }

    fn number(&mut self, start: Span) -> Parsed<Expr> {
        let token = self.bump();
        let mut suffix = None;
        if self.eat("[") {
            suffix = Some(self.name()?);
            self.expect("]")?;
        }
        let is_whole = token.kind == TokenKind::Whole;
        self.node(
            start,
            ExprKind::Number(Number { digits: token.text.to_owned(), is_whole, suffix }),
        )
    }

    fn named(&mut self, start: Span) -> Parsed<Expr> {
        if let word @ ("true" | "false") = self.peek().text {
            self.bump();
            return self.node(start, ExprKind::Bool(word == "true"));
        }
        let path = self.path("::")?;
        if !self.at("(") {
            return self.node(start, ExprKind::Name(path));
        }
        let arguments = self.parenthesized(Self::expr)?;
        self.callees.push(path.clone());
        self.node(start, ExprKind::Call(path, arguments))
    }

    fn postfix(&mut self, start: Span, mut base: Expr) -> Parsed<Expr> {
        loop {
            let kind = if self.eat(".") {
                ExprKind::Select(base, self.name()?)
            } else if self.eat("#") {
                ExprKind::Index(base, self.group(self.peek().span)?)
            } else if self.eat("->") {
                self.quantifier(base)?
            } else {
                return Ok(base);
            };
            base = self.node(start, kind)?;
        }
    }

    fn quantifier(&mut self, range: Expr) -> Parsed<ExprKind> {
        if self.eat("ControlFunctions") {
            self.expect("::")?;
        }
        let universal = self.eat("forAll");
        if !universal && !self.eat("exists") {
            return Err(self.expected("`forAll` or `exists`"));
        }
        self.expect("{")?;
        self.eat("in");
        let variable = self.name()?;
        self.expect(";")?;
        let body = self.expr()?;
        self.expect("}")?;
        Ok(ExprKind::Quantified { universal, range, variable, body })
    }

    /// Makes a node, and checks the depth of its tree. A chain of operators deepens the tree
    /// without making the parser recurse.
    fn node(&self, start: Span, kind: ExprKind) -> Parsed<Expr> {
        let below = match &kind {
            ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::Name(_) => 0,
            ExprKind::Select(a, _) | ExprKind::Not(a) | ExprKind::Negate(a) => a.depth,
            ExprKind::Index(a, b)
            | ExprKind::Binary(_, a, b)
            | ExprKind::Range(a, b)
            | ExprKind::Quantified { range: a, body: b, .. } => a.depth.max(b.depth),
            ExprKind::If(a, b, c) => a.depth.max(b.depth).max(c.depth),
            ExprKind::Call(_, arguments) => arguments.iter().map(|a| a.depth).max().unwrap_or(0),
        };
        let span = self.since(start);
        if below == MAX_EXPRESSION_DEPTH {
            return Err(too_deep(span));
        }
        Ok(Expr { rigidity: rigidity(&kind), kind: Box::new(kind), span, depth: below + 1 })
    }
}

fn rigidity(kind: &ExprKind) -> Rigidity {
    use BinaryOp::{Add, Divide, Multiply, Power, Subtract};
    match kind {
        ExprKind::Number(Number { suffix: None, is_whole: true, .. }) => Rigidity::AnyNumber,
        ExprKind::Number(Number { suffix: None, .. }) => Rigidity::AnyFloat,
        ExprKind::Negate(a) | ExprKind::Binary(Power, a, _) => a.rigidity,
        ExprKind::Binary(Add | Subtract | Multiply | Divide, a, b) | ExprKind::If(_, a, b) => {
            a.rigidity.max(b.rigidity)
        }
        _ => Rigidity::Fixed,
    }
}

fn too_deep(span: Span) -> Box<Fault> {
    let help = "split it into several clauses or functions";
    Box::new(Fault::limit(span, "the expression is nested too deeply", MAX_EXPRESSION_DEPTH, help))
}
