//! Helpers for reading `sysmlv2-syntax`'s lossless tree, and workarounds for its parser.

use sysml_syntax::{
    Diagnostic, Parse, SyntaxElement, SyntaxKind as K, SyntaxNode, SyntaxToken, TextRange,
};

use crate::error::Fault;
use crate::source::{Name, NamePath, Span};

/// Parses a file. The parser limits its own depth, so no input overflows the stack.
pub(super) fn parse(text: &str) -> Parse {
    sysml_syntax::parse(&unqualify_arrows(text))
}

/// Blanks the qualifiers in `xs->Package::function`, which is SysML that the parser does not take.
/// Such an expression is never evaluated here, and every offset stays as it was.
fn unqualify_arrows(text: &str) -> String {
    let (mut tokens, _) = sysml_syntax::lex(text);
    tokens.retain(|token| !token.kind.is_trivia());
    let mut blanked = text.to_owned();
    for (arrow, _) in tokens.iter().enumerate().filter(|(_, token)| token.kind == K::ARROW) {
        let pairs = tokens[arrow + 1..].chunks_exact(2);
        for token in pairs
            .take_while(|pair| pair[0].kind == K::IDENT && pair[1].kind == K::COLON_COLON)
            .flatten()
        {
            blanked.replace_range(token.range.clone(), &" ".repeat(token.range.len()));
        }
    }
    blanked
}

/// Rewords the parser's error, which names tokens by kinds such as `R_BRACE` that users have never
/// seen.
pub(super) fn syntax_error(file: usize, text: &str, error: &Diagnostic) -> Fault {
    let span = span_of(file, error.range);
    let found = match excerpt(text, span) {
        token if token.is_empty() => "the end of the file".to_owned(),
        token => format!("`{token}`"),
    };
    let message = match error.message.split_once(", found ") {
        Some((expected, _)) => {
            let expected = expected.trim_start_matches("expected ");
            let expected = match expected {
                "COMMENT_BODY" => "a `/* */` comment",
                "STRING" => "a string",
                "SEMICOLON" => "`;`",
                "R_BRACE" => "`}`",
                "R_PAREN" => "`)`",
                "R_BRACKET" => "`]`",
                other => other,
            };
            format!("expected {expected}, found {found}")
        }
        None if error.message.starts_with("unexpected token") => format!("unexpected {found}"),
        None => error.message.clone(),
    };
    let help = "check the syntax here and just before; \
                a keyword needs quotes to be a name, as in `'state'`";
    Fault::new(span, format!("syntax error: {message}"), help)
}

/// The start of a span's text, short enough for a message.
pub(super) fn excerpt(text: &str, span: Span) -> String {
    let line = text[span.range()].lines().next().unwrap_or_default();
    line.chars().take(60).collect()
}

pub(super) fn children(node: &SyntaxNode) -> impl Iterator<Item = SyntaxElement> + use<> {
    node.children_with_tokens().filter(|child| !child.kind().is_trivia())
}

pub(super) fn tokens(node: &SyntaxNode) -> impl Iterator<Item = SyntaxToken> + use<> {
    let all = node.descendants_with_tokens().filter_map(SyntaxElement::into_token);
    all.filter(|token| !token.kind().is_trivia())
}

pub(super) fn name(file: usize, token: &SyntaxToken) -> Option<Name> {
    matches!(token.kind(), K::IDENT | K::UNRESTRICTED_NAME).then(|| Name {
        text: sysml_syntax::unquote(token.text()),
        span: span_of(file, token.text_range()),
    })
}

/// The names of a node that holds only names and their separators.
pub(super) fn name_path(file: usize, node: &SyntaxNode) -> Option<NamePath> {
    let names = tokens(node).filter(|token| !matches!(token.kind(), K::COLON_COLON | K::DOT));
    NamePath::new(names.map(|token| name(file, &token)).collect::<Option<_>>()?)
}

pub(super) fn span_of(file: usize, range: TextRange) -> Span {
    Span::new(file, range.into())
}
