//! The tokens of an annotation.

use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"\s+")]
pub enum Kind {
    #[regex(r"[A-Za-z_][A-Za-z0-9_]*")]
    Word,
    /// A macro of C may give it a suffix.
    #[regex(r"(0[xX][0-9a-fA-F]+|[0-9]+)(i|[uUlL]*)")]
    Number,
    #[regex(r"\*\*|\|\||&&|==>|<=>|\|--|==|!=|<=|>=|<<|>>|::|:=|\+\+|[-+*/%&|^<>!?:.,;()\[\]]")]
    Sign,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// Whether no space comes before it.
    pub is_joined: bool,
}

/// An annotation's tokens, or else the text that is no token.
pub fn tokens(text: &str) -> Result<Vec<Token<'_>>, &str> {
    let mut end = 0;
    let token = |(kind, span): (Result<Kind, ()>, logos::Span)| {
        let is_joined = std::mem::replace(&mut end, span.end) == span.start;
        kind.map(|kind| Token { kind, text: &text[span.clone()], is_joined })
            .map_err(|()| &text[span])
    };
    Kind::lexer(text).spanned().map(token).collect()
}

/// A number as C reads it.
pub fn number(text: &str) -> Option<i128> {
    let digits = text.trim_end_matches(['i', 'u', 'U', 'l', 'L']);
    let value = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(digits) => i128::from_str_radix(digits, 16),
        None => i128::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    value.ok().filter(|&it| it < 1 << 96)
}
