//! GUMBO's tokens. Keywords are ordinary words, so that a port may be called `state` or `case`.

use logos::Logos;

use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
#[logos(skip r"[ \t\r\n\f]+")]
pub(super) enum TokenKind {
    #[regex("[A-Za-z_][A-Za-z0-9_]*")]
    Word,
    /// A name in single quotes, which is never a keyword.
    #[regex(r"'[^'\n]*'")]
    Quoted,
    #[regex("[0-9]+")]
    Whole,
    #[regex(r"[0-9]+(\.[0-9]+([eE][+-]?[0-9]+)?|[eE][+-]?[0-9]+)")]
    Fraction,
    #[token("\"", rest_of_string)]
    Text,
    #[regex(r"::|:=|:>|==|!=|<=|>=|->|\.\.|\*\*|[-+*/%^<>=&|?#@.,:;(){}\[\]]")]
    Symbol,
    #[token("//", rest_of_line)]
    Comment,
    /// Anything else. No rule of the parser takes it.
    Invalid,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub span: Span,
}

/// The tokens of `span`, and then one [`TokenKind::End`].
pub(super) fn tokens(file: &str, span: Span) -> Vec<Token<'_>> {
    let mut tokens: Vec<_> = TokenKind::lexer(&file[span.range()])
        .spanned()
        .map(|(kind, range)| {
            let span = Span::new(span.file, span.start + range.start..span.start + range.end);
            Token { kind: kind.unwrap_or(TokenKind::Invalid), text: &file[span.range()], span }
        })
        .filter(|token| token.kind != TokenKind::Comment)
        .collect();
    let span = Span::new(span.file, span.end..span.end + 1);
    tokens.push(Token { kind: TokenKind::End, text: "", span });
    tokens
}

fn rest_of_line(lexer: &mut logos::Lexer<'_, TokenKind>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find('\n').unwrap_or(rest.len()));
}

fn rest_of_string(lexer: &mut logos::Lexer<'_, TokenKind>) -> bool {
    let rest = lexer.remainder();
    let mut escaped = false;
    let end = rest.bytes().position(|byte| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    });
    lexer.bump(end.map_or(rest.len(), |end| end + 1));
    end.is_some()
}
