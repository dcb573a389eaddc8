//! A recursive descent parser for GUMBO blocks.

mod composition;
mod expr;
mod section;

use super::Block;
use super::lexer::{self, Token, TokenKind};
use crate::error::Fault;
use crate::source::{Name, NamePath, Span};

type Parsed<T> = Result<T, Box<Fault>>;

/// Parses the comment `body`, delimiters included, that follows `head` in `file`.
pub(crate) fn parse(file: &str, head: Span, body: Span) -> Block {
    let inside = file[body.range()].strip_prefix("/*{").and_then(|rest| rest.strip_suffix("}*/"));
    let Some(inside) = inside else {
        let fault = Fault::new(
            head,
            "a GUMBO block must start with `/*{` and end with `}*/`",
            "the first `*/` ends it, so use `//` for comments inside it",
        );
        return Block { head, faults: vec![fault], ..Block::default() };
    };
    let start = body.start + "/*{".len();
    let mut parser = Parser {
        tokens: lexer::tokens(file, Span::new(body.file, start..start + inside.len())),
        position: 0,
        depth: 0,
        callees: Vec::new(),
        block: Block { head, ..Block::default() },
    };
    parser.sections();
    parser.block
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    position: usize,
    /// How many expressions or schemas are open.
    depth: usize,
    /// What has been called since the current function began.
    callees: Vec<NamePath>,
    block: Block,
}

impl<'a> Parser<'a> {
    fn nth(&self, ahead: usize) -> Token<'a> {
        self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> Token<'a> {
        self.nth(0)
    }

    fn bump(&mut self) -> Token<'a> {
        let token = self.peek();
        self.position += usize::from(token.kind != TokenKind::End);
        token
    }

    fn at(&self, text: &str) -> bool {
        self.peek().text == text
    }

    fn at_end(&self) -> bool {
        self.peek().kind == TokenKind::End
    }

    fn is_name(&self, ahead: usize) -> bool {
        matches!(self.nth(ahead).kind, TokenKind::Word | TokenKind::Quoted)
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        self.position += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn expected(&self, what: &str) -> Box<Fault> {
        let Token { kind, text, span } = self.peek();
        let (found, help) = match kind {
            TokenKind::End => ("the end of the block".into(), "complete the item before it"),
            TokenKind::Text => {
                ("a string".into(), "a string can only be a description, which follows a name")
            }
            TokenKind::Invalid if text.starts_with('"') => {
                ("a string with no end".into(), "close it with `\"`")
            }
            _ => (
                format!("`{text}`"),
                match text {
                    "=" => "equality is `==`, and a function's body follows `:=`",
                    "!" => "negation is `not`",
                    "&" | "|" => "conjunction is `and` or `&`, and disjunction is `or` or `|`",
                    _ => "check the syntax here and just before",
                },
            ),
        };
        Box::new(Fault::new(span, format!("expected {what}, found {found}"), help))
    }

    /// From `start` to the last token that was taken.
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.position.saturating_sub(1)].span)
    }

    fn name(&mut self) -> Parsed<Name> {
        if !self.is_name(0) {
            return Err(self.expected("a name"));
        }
        let Token { text, span, .. } = self.bump();
        Ok(Name { text: text.trim_matches('\'').to_owned(), span })
    }

    fn path(&mut self, separator: &str) -> Parsed<NamePath> {
        let mut path = NamePath { qualifiers: Vec::new(), last: self.name()? };
        while self.eat(separator) {
            let next = self.name()?;
            path.qualifiers.push(std::mem::replace(&mut path.last, next));
        }
        Ok(path)
    }

    /// One or more items with commas between them.
    fn list<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items in parentheses.
    fn parenthesized<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect("(")?;
        let items = if self.at(")") { Vec::new() } else { self.list(item)? };
        self.expect(")")?;
        Ok(items)
    }

    fn description(&mut self) -> Option<String> {
        (self.peek().kind == TokenKind::Text).then(|| {
            let text = self.bump().text;
            let lines =
                text[1..text.len() - 1].lines().enumerate().map(|(index, line)| match index {
                    0 => line.trim_end(),
                    _ => line.trim().strip_prefix('|').unwrap_or(line.trim()),
                });
            lines.collect::<Vec<_>>().join("\n").replace("\\\"", "\"")
        })
    }

    /// Parses an item. After an error it skips to a word for which `resumes` holds, so that the
    /// items that follow are still checked.
    fn recovering<T>(
        &mut self,
        item: impl FnOnce(&mut Self) -> Parsed<T>,
        resumes: impl Fn(&str) -> bool,
    ) -> Option<T> {
        let start = self.position;
        let fault = match item(self) {
            Ok(item) => return Some(item),
            Err(fault) => fault,
        };
        self.block.faults.push(*fault);
        self.depth = 0;
        if self.position == start {
            self.bump();
        }
        // These words can be names too, but no name is followed by a word, bar an operator.
        let starts_item = |parser: &Self| {
            resumes(parser.peek().text)
                && (parser.is_name(1) || parser.nth(1).text == "@")
                && expr::operator(parser.nth(1).text).is_none()
        };
        while !self.at_end() && !starts_item(self) {
            self.bump();
        }
        None
    }
}
