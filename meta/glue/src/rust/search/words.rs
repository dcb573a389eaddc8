//! Finds the *words* of Rust sources and contracts: the short arrays of bytes that they spell out.
//!
//! Rust compares two arrays of up to 16 bytes as two integers, and such a comparison is traced only
//! if the integers have a usual size. So the search cannot learn these arrays from a run. The
//! same goes for a number that a contract puts together from bytes, since contracts use `i128`.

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

    /// Adds the array of bytes that an expression constructs, and the constants among its operands,
    /// unless they are indexes.
    pub fn add_expr(&mut self, expr: &Expr) {
        let numbers = expr.operands().into_iter().map(|operand| match operand.kind {
            ExprKind::Int(int) => u64::try_from(int).ok(),
            _ => None,
        });
        match expr.kind {
            ExprKind::Index(..) => return,
            ExprKind::Construct(..) => {
                self.add(numbers.clone().map(|number| number?.try_into().ok()).collect());
            }
            _ => {}
        }
        numbers.flatten().for_each(|number| self.add_number(number));
    }

    /// Adds a number of several bytes in both byte orders, at each usual size that has room for it.
    fn add_number(&mut self, number: u64) {
        let needed = 8 - number.leading_zeros() as usize / 8;
        for size in [2, 4, 8].into_iter().filter(|&size| 1 < needed && needed <= size).take(2) {
            let (little, big) = (number.to_le_bytes(), number.to_be_bytes());
            self.0.extend([little[..size].to_vec(), big[8 - size..].to_vec()]);
        }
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

    #[test]
    fn a_number_of_several_bytes_is_spelled_in_both_orders() {
        let mut words = Words::default();
        [255, 0x1680].into_iter().for_each(|number| words.add_number(number));
        let spelled = [&[0, 0, 0x16, 0x80][..], &[0x16, 0x80], &[0x80, 0x16], &[0x80, 0x16, 0, 0]];
        assert_eq!(Vec::from_iter(words.0), spelled);
    }
}
