//! Preprocessed text: where each byte came from, and the annotations that are lifted out of it.

use std::fmt::{self, Display};
use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};

/// A line of a user's file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// The file, as the preprocessor named it.
    pub file: Arc<str>,
    /// The line, from 1.
    pub line: u32,
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// Why the prover does not accept some code.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{place}: {why}")]
pub struct Refusal {
    /// Where it is.
    pub place: Place,
    /// What it is.
    pub why: String,
    /// Whose shortcoming it is.
    pub cause: Cause,
}

/// Why code is refused, from the least to the most that it says against the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// The C may be right, but the prover does not take it. Only this lets a thread be assumed.
    Unsupported,
    /// The C may be undefined, or would not link. It must be changed before it can be proved.
    Doubtful,
    /// An annotation is wrong.
    Annotation,
    /// The C is wrong, or its behaviour is undefined.
    Wrong,
}

impl Place {
    pub(crate) fn refusal(&self, cause: Cause, why: impl Display) -> Refusal {
        Refusal { place: self.clone(), why: why.to_string(), cause }
    }

    /// Refuses the code at this place because of a limit of the prover.
    pub(crate) fn refuse<T>(&self, why: impl Display) -> Result<T, Refusal> {
        Err(self.refusal(Cause::Unsupported, why))
    }

    pub(crate) fn doubtful<T>(&self, why: impl Display) -> Result<T, Refusal> {
        Err(self.refusal(Cause::Doubtful, why))
    }

    pub(crate) fn wrong<T>(&self, why: impl Display) -> Result<T, Refusal> {
        Err(self.refusal(Cause::Wrong, why))
    }

    pub(crate) fn unsupported<T>(&self, what: impl Display) -> Result<T, Refusal> {
        self.refuse(format_args!("{what} is not supported"))
    }

    pub(crate) fn misannotated<T>(&self, why: impl Display) -> Result<T, Refusal> {
        Err(self.refusal(Cause::Annotation, why))
    }
}

#[derive(Clone)]
pub(crate) struct Annotation {
    /// The word after `cst::`.
    pub kind: String,
    pub text: String,
    pub place: Place,
    /// The offset of the C token that follows it.
    pub next: usize,
}

/// The annotations that stand on their own, outside any function.
pub(crate) const DEFINITIONS: [&str; 5] =
    ["predicate", "function", "lemma", "axiom", "static_invariant"];
const ATTACHED: [&str; 5] = ["require", "ensure", "invariant", "assert", "apply"];
/// The standard attributes, which mean nothing to a run.
const HARMLESS: [&str; 4] = ["fallthrough", "maybe_unused", "nodiscard", "deprecated"];

const LITERAL: &str = r#""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"#;

/// GCC's attributes, in the two places where the parser does not expect one.
static MISPLACED: LazyLock<Regex> = LazyLock::new(|| {
    let inner = (0..3).fold("[^()]*".to_owned(), |it, _| format!(r"(?:[^()]|\({it}\))*"));
    let attributes = format!(r"(?:[ \t\n]+__attribute__\s*\({inner}\))+");
    let tagged = format!(r"\b(?<keyword>struct|union|enum)(?<attributes>{attributes})");
    let statement = r"\b__attribute__\s*\(\(\s*_*fallthrough_*\s*\)\)";
    Regex::new(&format!("{tagged}|(?<statement>{statement})|{LITERAL}")).expect("valid")
});

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let text = r#"(?:\s*"(?:[^"\\\n]|\\.)*")+"#;
    let annotation =
        format!(r"cst\s*::\s*(?<kind>\w+)\s*\(\s*(?:`(?<ticked>[^`]*)`|(?<quoted>{text}))\s*\)");
    let attribute = format!(r"\[\s*\[\s*(?:(?:{annotation}|(?<plain>\w+))\s*\]\s*\])?");
    Regex::new(&format!(r"(?m)(?<directive>^#.*$)|(?<attribute>{attribute})|{LITERAL}"))
        .expect("valid")
});

static WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!(r"{LITERAL}|\w+|\S")).expect("valid"));

static MARKER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"^# (\d+) "((?:[^"\\]|\\.)*)""#).expect("valid"));

/// One translation unit.
pub struct Source {
    /// Plain C, with every offset and line as it was.
    pub(crate) text: String,
    pub(crate) annotations: Vec<Annotation>,
    /// Its first directive that is not supported. A compiler may yet find worse in the text.
    pub(crate) directive: Option<Refusal>,
    /// The offset at which each line starts.
    lines: Vec<(usize, Place)>,
}

impl Source {
    /// Takes GCC's output. `shorten` gives the name by which a file is shown.
    pub fn new(preprocessed: &str, shorten: impl Fn(&str) -> String) -> Result<Self, Refusal> {
        let (mut lines, mut offset) = (Vec::new(), 0);
        let mut place = Place { file: "".into(), line: 1 };
        for line in preprocessed.split_inclusive('\n') {
            lines.push((offset, place.clone()));
            offset += line.len();
            place.line += 1;
            if let Some(marker) = MARKER.captures(line) {
                let file = shorten(&marker[2].replace("\\\"", "\"").replace("\\\\", "\\"));
                place = Place { file: file.into(), line: marker[1].parse().unwrap_or(0) };
            }
        }
        lines.push((offset, place));
        let text = preprocessed.to_owned();
        let mut source = Self { text, annotations: Vec::new(), directive: None, lines };
        for token in TOKEN.captures_iter(preprocessed) {
            source.lift(&token)?;
        }
        for index in 0..source.annotations.len() {
            let next = source.token_from(source.annotations[index].next);
            source.annotations[index].next = next;
        }
        Ok(source)
    }

    /// The text without its annotations, for a compiler to check.
    pub fn plain(&self) -> &str {
        &self.text
    }

    /// What a compiler would make code of: its tokens, without prototypes and empty statements.
    pub fn code_tokens(&self) -> Vec<&str> {
        let (mut tokens, mut start, mut depth) = (Vec::new(), 0, 0);
        let lines = self.text.lines().filter(|line| !line.starts_with('#'));
        for token in lines.flat_map(|line| WORD.find_iter(line)).map(|it| it.as_str()) {
            depth += i32::from(matches!(token, "{" | "(")) - i32::from(matches!(token, "}" | ")"));
            let item = &tokens[start..];
            let is_prototype = || item.last() == Some(&")") && !item.contains(&"=");
            match token {
                ";" if matches!(tokens.last(), None | Some(&(";" | "{" | "}"))) => {}
                ";" if depth == 0 && is_prototype() => tokens.truncate(start),
                _ => tokens.push(token),
            }
            if depth == 0 && matches!(token, ";" | "}") {
                start = tokens.len();
            }
        }
        tokens
    }

    /// The text in a form that the parser takes, with every offset as it was.
    pub(crate) fn parsable(&self) -> String {
        let moved = MISPLACED.replace_all(&self.text, |found: &Captures<'_>| {
            match (found.name("keyword"), found.name("statement")) {
                (Some(keyword), _) => {
                    format!("{}{} ", &found["attributes"][1..], keyword.as_str())
                }
                (_, Some(statement)) => " ".repeat(statement.len()),
                _ => found[0].to_owned(),
            }
        });
        moved.into_owned()
    }

    fn lift(&mut self, token: &Captures<'_>) -> Result<(), Refusal> {
        let range = token.get(0).expect("it matched").range();
        let place = self.place(range.start);
        if let Some(directive) = token.name("directive").map(|it| it.as_str()) {
            // These are blanked, or they could turn off the warnings that the prover relies on.
            let about_warnings = ["#pragma GCC diagnostic", "#pragma clang diagnostic"];
            if directive.starts_with("# ") {
                return Ok(());
            } else if !about_warnings.iter().any(|start| directive.starts_with(start)) {
                let why = format_args!("`{directive}` is not supported");
                self.directive.get_or_insert(place.refusal(Cause::Unsupported, why));
            }
        } else if token.name("attribute").is_none() {
            return Ok(());
        } else if let Some(kind) = token.name("kind").map(|it| it.as_str()) {
            if !DEFINITIONS.contains(&kind) && !ATTACHED.contains(&kind) {
                let known = [ATTACHED, DEFINITIONS].concat().join(", ");
                return place.misannotated(format_args!("there is no `cst::{kind}`, only {known}"));
            }
            let text = match token.name("ticked") {
                Some(text) => text.as_str().to_owned(),
                None => token["quoted"].replace('"', " "),
            };
            let lines = text.lines().filter(|line| !line.starts_with("# "));
            let text = Vec::from_iter(lines).join("\n");
            // The parser takes no empty declaration.
            let after = self.token_from(range.end);
            if DEFINITIONS.contains(&kind) && self.text[after..].starts_with(';') {
                self.text.replace_range(after..=after, " ");
            }
            self.annotations.push(Annotation { kind: kind.into(), text, place, next: range.end });
        } else if !token.name("plain").is_some_and(|name| HARMLESS.contains(&name.as_str())) {
            return place.misannotated("this attribute is not of the form [[cst::KIND(`TEXT`)]]");
        }
        let blank = self.text[range.clone()].split('\n').map(|line| match line.starts_with("# ") {
            true => line.to_owned(),
            false => " ".repeat(line.len()),
        });
        self.text.replace_range(range, &Vec::from_iter(blank).join("\n"));
        Ok(())
    }

    /// The offset of the first token at or after this one.
    pub(crate) fn token_from(&self, mut offset: usize) -> usize {
        loop {
            let rest = self.text[offset..].trim_start();
            offset = self.text.len() - rest.len();
            match rest.split_once('\n') {
                Some((line, _)) if line.starts_with('#') => offset += line.len(),
                _ => return offset,
            }
        }
    }

    pub(crate) fn place(&self, offset: usize) -> Place {
        self.lines[self.lines.partition_point(|line| line.0 <= offset) - 1].1.clone()
    }

    /// The file that was preprocessed.
    pub(crate) fn file(&self) -> Arc<str> {
        self.lines[1.min(self.lines.len() - 1)].1.file.clone()
    }

    /// Some code on one line, cut short if it is long.
    pub(crate) fn quote(&self, start: usize, end: usize) -> String {
        let lines = self.text.get(start..end).unwrap_or_default().lines();
        let words = lines.filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace);
        let text = Vec::from_iter(words).join(" ");
        if text.chars().count() > 60 { format!("{text:.57}...") } else { text }
    }
}
