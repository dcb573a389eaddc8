//! Looks for identifiers in Rust sources, outside comments and strings. The sources are only
//! tokenized, since they may have Verus's syntax.

use std::path::Path;

use hyperstep_support::{Inputs, files};
use miette::Result;
use proc_macro2::{TokenStream, TokenTree};

/// The identifiers of some sources, in order.
pub struct Tokens(Vec<String>);

impl Tokens {
    pub fn of(file: &Path) -> Result<Self> {
        let mut tokens = Self(Vec::new());
        // A file that does not tokenize counts as empty. The compiler will report it.
        tokens.add(String::from_utf8_lossy(&files::read(file)?).parse().unwrap_or_default());
        Ok(tokens)
    }

    pub fn under(folder: &Path, inputs: &Inputs) -> Result<Self> {
        let each = inputs.find(folder, "rs")?.into_iter().map(|file| Self::of(&file));
        Ok(Self(
            each.collect::<Result<Vec<_>>>()?.into_iter().flat_map(|tokens| tokens.0).collect(),
        ))
    }

    fn add(&mut self, stream: TokenStream) {
        for token in stream {
            match token {
                TokenTree::Ident(word) => self.0.push(word.to_string()),
                TokenTree::Group(group) => self.add(group.stream()),
                TokenTree::Punct(_) | TokenTree::Literal(_) => {}
            }
        }
    }

    /// Whether these identifiers occur one after another.
    pub fn has(&self, words: &[&str]) -> bool {
        self.0.windows(words.len()).any(|window| window == words)
    }
}
