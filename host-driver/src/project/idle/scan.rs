//! What one Rust file has in the way of tests. It is read as tokens, so comments and strings do not
//! count.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytes;
use miette::Result;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::files::About;

const MACRO: &str = "system_tests";

#[derive(Default)]
pub struct Scan {
    /// Whether it calls `system_tests!`.
    pub has_declaration: bool,
    /// What is marked `#[test]` or `#[cfg(test)]`, which no image has.
    marked: Vec<String>,
    /// The functions outside `system_tests!` that are shaped like a test, and assert something.
    lookalikes: Vec<String>,
    /// The modules that have some other `#[cfg]`.
    conditional: Vec<String>,
    /// Every identifier but a function's own name.
    words: Vec<String>,
}

/// What the tokens being read lie in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// The file itself, or a `mod` of it.
    Module,
    /// A `macro_rules!`, which declares no test until it is called.
    Definition,
    Other,
}

fn read(file: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    DecodeReaderBytes::new(File::open(file)?).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A token as it is written, or for a group its opening bracket.
fn word(token: &TokenTree) -> String {
    match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Parenthesis => "(".to_owned(),
        TokenTree::Group(group) if group.delimiter() == Delimiter::Bracket => "[".to_owned(),
        TokenTree::Group(_) => "{".to_owned(),
        other => other.to_string(),
    }
}

impl Scan {
    pub fn of(file: &Path) -> Result<Self> {
        Ok(Self::of_text(&read(file).about("read", file)?))
    }

    /// Quick for the many files that do not.
    pub fn declares_tests(file: &Path) -> bool {
        file.is_file()
            && read(file).is_ok_and(|it| it.contains(MACRO) && Self::of_text(&it).has_declaration)
    }

    fn of_text(text: &str) -> Self {
        let mut scan = Self::default();
        match text.parse() {
            Ok(stream) => scan.add(stream, Place::Module),
            // No compiler will complain of a half-written file that is not built.
            Err(_) => scan.has_declaration = text.contains(&format!("{MACRO}!")),
        }
        scan
    }

    fn add(&mut self, stream: TokenStream, place: Place) {
        let tokens = Vec::from_iter(stream);
        let words = Vec::from_iter(tokens.iter().map(word));
        let words = Vec::from_iter(words.iter().map(String::as_str));
        let mut is_dead_code_allowed = false;
        for (index, token) in tokens.iter().enumerate() {
            let (before, after) = (&words[..index], &words[index + 1..]);
            let group = match token {
                TokenTree::Group(group) => group,
                TokenTree::Ident(name) if !before.ends_with(&["fn"]) => {
                    self.words.push(name.to_string());
                    continue;
                }
                _ => continue,
            };
            let text = || group.stream().to_string().replace(' ', "");
            let inner = match (before, words[index]) {
                _ if place == Place::Definition => Place::Definition,
                ([.., "macro_rules", "!", _], _) => Place::Definition,
                ([.., "mod", _], "{") => place,
                ([.., MACRO, "!"], _) => {
                    self.has_declaration = true;
                    Place::Other
                }
                ([.., "#"] | [.., "#", "!"], "[") => {
                    is_dead_code_allowed |=
                        text().contains("dead_code") || text().contains("unused");
                    self.add_attribute(&text(), after);
                    Place::Other
                }
                ([.., "fn", name, "("], "{") if place == Place::Module => {
                    let is_bare = tokens[index - 1].to_string() == "()";
                    if is_bare && !is_dead_code_allowed && text().contains("assert") {
                        self.lookalikes.push((*name).to_owned());
                    }
                    Place::Other
                }
                _ => Place::Other,
            };
            is_dead_code_allowed &= words[index] != "{";
            self.add(group.stream(), inner);
        }
    }

    fn add_attribute(&mut self, attribute: &str, rest: &[&str]) {
        let item = rest.split_inclusive(|word| matches!(*word, ";" | "{")).next().unwrap_or(&[]);
        let name_after = |keywords: &[&str]| {
            item.windows(2).find(|pair| keywords.contains(&pair[0])).map(|pair| pair[1].to_owned())
        };
        let is_marker = matches!(attribute, "test" | "cfg(test)")
            || attribute.ends_with("::test")
            || attribute.starts_with("cfg(all(test,");
        if is_marker && !item.contains(&"use") {
            let name = name_after(&["fn", "mod", "suite"]);
            self.marked.push(name.unwrap_or_else(|| format!("marked `#[{attribute}]`")));
        } else if attribute.starts_with("cfg(") {
            self.conditional.extend(name_after(&["mod"]));
        }
    }

    /// Whether it begins as the console's `save` does.
    pub fn is_saved_session(&self) -> bool {
        self.words.iter().take(4).eq(["crate", MACRO, "suite", "console"])
    }

    /// Whether it declares this module with a `#[cfg]`, by which the user may leave it out.
    pub fn leaves_out(&self, module: &OsStr) -> bool {
        self.conditional.iter().any(|name| module == name.as_str())
    }

    /// A test of this file that neither the runner nor any of the tests' files would call.
    pub fn stray_test(&self, all: &[&Self]) -> Option<&String> {
        let is_unused = |name: &&String| all.iter().all(|file| !file.words.contains(name));
        self.marked.last().or(self.lookalikes.iter().find(is_unused))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stray(text: &str) -> Option<String> {
        let scan = Scan::of_text(text);
        scan.stray_test(&[&scan]).cloned()
    }

    #[test]
    fn a_test_that_would_not_run_is_named() {
        for text in [
            "#[test] fn lost() {}",
            "#[ test ] #[ignore] pub fn lost() {}",
            "#[tokio::test] async fn lost() {}",
            "#[cfg(test)] mod unit { #[test] fn lost() {} }",
            "#[cfg(test)] mod lost;",
            "proptest! { #[test] fn lost(n in 0..9) {} }",
            "system_tests! { #[cfg(test)] fn lost() {} }",
            "system_tests! { #[cfg(test)] suite lost {} }",
            "system_tests! { fn runs() {} } fn lost() { sys_assert!(false); }",
            "#[allow(dead_code)] fn a() {} mod inner { fn lost() { assert_eq!(1, 2); } }",
        ] {
            assert_eq!(stray(text).as_deref(), Some("lost"), "{text}");
        }
    }

    #[test]
    fn helpers_and_comments_are_no_tests() {
        for text in [
            "// #[test] fn a() {}\nconst A: &str = \"#[test]\";",
            "#[cfg(test)] use core::fmt;",
            "fn check() { sys_assert!(true); } system_tests! { fn a() { check(); } }",
            "fn check(n: u8) { assert!(n > 0); } fn unused() { step(); }",
            "#[allow(dead_code)] fn spare() { assert!(true); }",
            "system_tests! { suite s { fn a() { sys_assert!(true); } } }",
        ] {
            assert_eq!(stray(text), None, "{text}");
        }
    }

    #[test]
    fn only_a_call_of_the_macro_declares_tests() {
        let declares = |text| Scan::of_text(text).has_declaration;
        assert!(declares("mod a { crate::system_tests! { fn a() {} } }"));
        assert!(declares("system_tests! { fn half_written() {"));
        assert!(!declares("use crate::system_tests::api; // system_tests! {}"));
        assert!(!declares("macro_rules! system_tests { () => { $crate::system_tests! {} } }"));
    }
}
