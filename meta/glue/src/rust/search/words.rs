//! Finds the *words* of Rust sources and contracts: the short arrays of bytes that they spell out.
//!
//! Rust compares two arrays of up to 16 bytes as two integers, and such a comparison is traced only
//! if the integers have a usual size. So the search cannot learn these arrays from a run.

use std::collections::BTreeSet;

use hyperstep_model::{Expr, ExprKind};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::Lit;

#[derive(Default)]
pub struct Words(pub BTreeSet<Vec<u8>>);

impl Words {
    fn add(&mut self, bytes: Option<Vec<u8>>) {
        self.0.extend(bytes.filter(|bytes| matches!(bytes.len(), 3 | 5..=7 | 9..=16)));
    }

    /// Adds what a contract constructs from these operands, if they are all bytes.
    pub fn add_constructed(&mut self, operands: &[&Expr]) {
        let byte = |operand: &&Expr| match operand.kind {
            ExprKind::Int(int) => int.try_into().ok(),
            _ => None,
        };
        self.add(operands.iter().map(byte).collect());
    }

    /// Adds the byte strings and array literals of a file. It is only tokenized, since it may have
    /// Verus's syntax.
    pub fn add_source(&mut self, text: &str) {
        self.add_tokens(text.parse().unwrap_or_default());
    }

    fn add_tokens(&mut self, tokens: TokenStream) {
        for token in tokens {
            match token {
                TokenTree::Literal(literal) => {
                    if let Lit::ByteStr(string) = Lit::new(literal) {
                        self.add(Some(string.value()));
                    }
                }
                TokenTree::Group(group) => {
                    if group.delimiter() == Delimiter::Bracket {
                        self.add(array(&Vec::from_iter(group.stream())));
                    }
                    self.add_tokens(group.stream());
                }
                TokenTree::Ident(_) | TokenTree::Punct(_) => {}
            }
        }
    }
}

/// The bytes of `a, b, c` or of `a; n`.
fn array(tokens: &[TokenTree]) -> Option<Vec<u8>> {
    match tokens {
        [element, TokenTree::Punct(mark), count] if mark.as_char() == ';' => {
            Some(vec![byte(element)?; byte(count)?.into()])
        }
        _ => tokens.iter().step_by(2).map(byte).collect(),
    }
}

fn byte(token: &TokenTree) -> Option<u8> {
    let TokenTree::Literal(literal) = token else { return None };
    match Lit::new(literal.clone()) {
        Lit::Int(int) => int.base10_parse().ok(),
        Lit::Byte(byte) => Some(byte.value()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_arrays_of_bytes_whose_comparison_is_not_traced_are_words() {
        let mut words = Words::default();
        words.add_source(
            r#"verus! { fn f() { g(b"HELLO", [0xff; 6], [1u8, b'a', 0b11,], [1, 2, 3, 4], [1, 2, 300], [0; 99], "text!") } }"#,
        );
        assert_eq!(Vec::from_iter(words.0), [&[1, 97, 3][..], b"HELLO", &[255; 6]]);
    }
}
