//! Scans one Rust file for tests, and for things that look like tests. It reads tokens, so comments
//! and strings do not count.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytes;
use hyperstep_support::files::FileContext;
use miette::Result;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

const MACRO: &str = "system_tests";
const ASSERTIONS: [&str; 2] = ["sys_assert", "sys_assert_eq"];
/// The functions that run the system, and so have its contracts checked.
const STEPS: [&str; 7] =
    ["sstep", "hstep", "run_to_slot", "run_to_thread", "run_to_hp", "run_to_state", "run_property"];

/// The functions in `pd` that run a system of shipped domains.
const STIRS: [&str; 4] = ["notify", "call", "answer", "interrupt"];

#[derive(Default)]
pub struct Scan {
    /// Whether it calls `system_tests!`.
    pub has_declaration: bool,
    /// Whether it has a system test's assertion, or calls a function of `api` that steps.
    uses_harness: bool,
    /// The items marked `#[test]` or `#[cfg(test)]`, which are compiled into no image.
    marked: Vec<String>,
    /// The functions outside `system_tests!` that take no arguments and assert something.
    lookalikes: Vec<String>,
    /// The functions outside `system_tests!` that take no arguments and assert nothing, but step
    /// the system.
    steppers: Vec<String>,
    /// The modules that have some other `#[cfg]`.
    conditional: Vec<String>,
    /// Every identifier but a function's own name.
    words: Vec<String>,
}

/// The kind of code that the tokens being read are in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// The file itself, a `mod` of it or a function's body, where a function is no test.
    Items,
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

    /// Scans a file if it declares system tests or uses their assertions or steps. A search of the
    /// text first rules out most files without tokenizing them.
    pub fn of_tests(file: &Path) -> Option<Self> {
        let text = file.is_file().then(|| read(file))?.ok()?;
        let mut signs = [MACRO].iter().chain(&ASSERTIONS).chain(&STEPS);
        let scan = signs.any(|sign| text.contains(sign)).then(|| Self::of_text(&text))?;
        (scan.has_declaration || scan.uses_harness).then_some(scan)
    }

    fn of_text(text: &str) -> Self {
        let mut scan = Self::default();
        match text.parse() {
            Ok(stream) => scan.add(stream, Place::Items),
            // A file that does not tokenize and is not built gets no compiler error, so search its
            // text.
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
                    self.uses_harness |= match (before, after) {
                        ([.., "api", ":", ":"], ["(", ..]) => STEPS.contains(&words[index]),
                        (_, ["!", "(", ..]) => ASSERTIONS.contains(&words[index]),
                        _ => false,
                    };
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
                ([.., "fn", name, "("], "{") => {
                    let is_bare = tokens[index - 1].to_string() == "()";
                    if place == Place::Items && is_bare && !is_dead_code_allowed {
                        self.add_function(name, &text());
                    }
                    Place::Items
                }
                _ => Place::Other,
            };
            is_dead_code_allowed &= words[index] != "{";
            self.add(group.stream(), inner);
        }
    }

    fn add_function(&mut self, name: &str, body: &str) {
        if body.contains("assert") {
            self.lookalikes.push(name.to_owned());
        } else if STEPS.iter().any(|step| body.contains(&format!("{step}(")))
            || body.contains("pd::")
                && STIRS.iter().any(|stir| body.contains(&format!("::{stir}(")))
        {
            self.steppers.push(name.to_owned());
        }
    }

    fn add_attribute(&mut self, attribute: &str, rest: &[&str]) {
        let item = rest.split_inclusive(|word| matches!(*word, ";" | "{")).next().unwrap_or(&[]);
        let name_after = |keywords: &[&str]| {
            item.windows(2).find(|pair| keywords.contains(&pair[0])).map(|pair| pair[1].to_owned())
        };
        let is_marker = matches!(attribute, "test" | "cfg(test)")
            || attribute.ends_with("::test")
            || attribute.strip_prefix("cfg(all(").is_some_and(has_test_among);
        if is_marker && !item.contains(&"use") {
            let name = name_after(&["fn", "mod", "suite"]);
            self.marked.push(name.unwrap_or_else(|| format!("marked `#[{attribute}]`")));
        } else if attribute.starts_with("cfg(") {
            self.conditional.extend(name_after(&["mod"]));
        }
    }

    /// Whether the file begins as one that the console's `save` writes.
    pub fn is_saved_session(&self) -> bool {
        self.words.iter().take(4).eq(["crate", MACRO, "suite", "console"])
    }

    /// Whether the file declares `module` with a `#[cfg]`, which may leave it out on purpose.
    pub fn leaves_out(&self, module: &OsStr) -> bool {
        self.conditional.iter().any(|name| module == name.as_str())
    }

    /// A test in this file that would never run: the runner does not know it, and none of `all` the
    /// files calls it.
    pub fn stray_test(&self, all: &[&Self]) -> Option<&String> {
        self.marked.last().or(unused(&self.lookalikes, all).next())
    }

    /// The file's functions that step the system and are never called. Every dispatch is checked,
    /// so such a function may be a test even though it asserts nothing.
    pub fn uncalled_steppers<'a>(&'a self, all: &[&Self]) -> impl Iterator<Item = &'a String> {
        unused(&self.steppers, all)
    }
}

fn unused<'a>(names: &'a [String], all: &[&Scan]) -> impl Iterator<Item = &'a String> {
    names.iter().filter(|name| all.iter().all(|file| !file.words.contains(name)))
}

/// Whether `test` itself is one of a list of conditions, and not just a part of one.
fn has_test_among(conditions: &str) -> bool {
    let mut depth = 0;
    conditions.split_inclusive(['(', ',', ')']).any(|part| {
        let is_test = depth == 0 && matches!(part, "test," | "test)");
        depth += i32::from(part.ends_with('(')) - i32::from(part.ends_with(')'));
        is_test
    })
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
            "system_tests! { #[cfg(all(not(miri), test))] fn lost() {} }",
            "system_tests! { fn runs() { fn lost() { sys_assert!(false); } } }",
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
            "#[cfg(all(unix, not(test)))] fn a() {} #[cfg(all(any(test, unix)))] fn b() {}",
            "system_tests! { fn a() { fn check() { assert!(true); } check(); } }",
            "fn check() { sys_assert!(true); } system_tests! { fn a() { check(); } }",
            "fn check(n: u8) { assert!(n > 0); } fn unused() { step(); }",
            "#[allow(dead_code)] fn spare() { assert!(true); }",
            "system_tests! { suite s { fn a() { sys_assert!(true); } } }",
        ] {
            assert_eq!(stray(text), None, "{text}");
        }
    }

    #[test]
    fn a_function_that_steps_and_is_never_called_is_named() {
        let scan = Scan::of_text(
            "fn idle() { api::hstep(1); } fn used() { sstep(1); } fn other() { reset(); }
             #[allow(dead_code)] fn spare() { api::hstep(1); }
             system_tests! { fn runs() { used(); api::hstep(1); } }",
        );
        assert_eq!(Vec::from_iter(scan.uncalled_steppers(&[&scan])), ["idle"]);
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
