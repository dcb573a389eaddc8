//! Reads plain assignments and calls from a Python file, and runs nothing.

use std::collections::HashMap;

/// How many names may stand for one another before a value is given up on.
const MAX_ALIASES: usize = 16;

/// One simple statement, on one line and with no comment.
pub struct Statement {
    pub line: usize,
    pub text: String,
    /// Whether it runs exactly once: nothing but a `def` is around it.
    pub is_certain: bool,
}

pub struct Script {
    pub statements: Vec<Statement>,
    /// For each name that is assigned, the statement that gives it its only value, if one does.
    values: HashMap<String, Option<usize>>,
}

/// A call, or a tuple if there is nothing before the parenthesis.
pub struct Call<'a> {
    pub callee: &'a str,
    pub arguments: Vec<&'a str>,
}

impl Script {
    pub fn parse(text: &str) -> Self {
        let statements = statements(text);
        let mut values = HashMap::<String, Option<usize>>::new();
        for (index, statement) in statements.iter().enumerate() {
            let plain = statement.plain_assignment();
            for name in statement.targets() {
                let is_same = |&old: &usize| statements[old].plain_assignment() == plain;
                let is_only = values.get(name).is_none_or(|old| old.as_ref().is_some_and(is_same));
                values.insert(name.to_owned(), (plain.is_some() && is_only).then_some(index));
            }
        }
        Self { statements, values }
    }

    pub fn assigns(&self, name: &str) -> bool {
        self.values.contains_key(name)
    }

    /// The statement that gives a name its value, unless that is in any doubt.
    pub fn definition(&self, name: &str) -> Option<&Statement> {
        self.values.get(name)?.map(|index| &self.statements[index])
    }

    /// What an expression stands for: itself, unless it is a name with one value.
    pub fn value<'a>(&'a self, expression: &'a str) -> &'a str {
        let next = |name: &&str| Some(self.definition(name)?.plain_assignment()?.1);
        std::iter::successors(Some(expression), next).take(MAX_ALIASES).last().unwrap_or(expression)
    }

    /// The contents of a string that has no escapes.
    pub fn string<'a>(&'a self, expression: &'a str) -> Option<&'a str> {
        let value = self.value(expression);
        let inside = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
        inside('"').or_else(|| inside('\'')).filter(|text| !text.contains(['"', '\'', '\\']))
    }
}

impl Statement {
    /// The name and the value of an unconditional `name = value`.
    pub fn plain_assignment(&self) -> Option<(&str, &str)> {
        keyword(&self.text).filter(|_| self.is_certain)
    }

    /// The names that it gives a value in any way, such as `a += 1`, `a: int = 1` or `a, b = c`.
    pub fn targets(&self) -> impl Iterator<Item = &str> {
        let mut sides = split(&self.text, '=');
        sides.pop();
        let names = sides.into_iter().flat_map(|side| split(side, ','));
        names.filter_map(|target| {
            let target = target.split(':').next()?;
            Some(target.trim_matches(|it: char| !is_word(it))).filter(|name| is_name(name))
        })
    }
}

impl<'a> Call<'a> {
    pub fn parse(expression: &'a str) -> Option<Self> {
        let (callee, rest) = expression.split_once('(')?;
        let inside = rest.strip_suffix(')')?;
        // In `f(a) + g(b)`, the first parenthesis closes too early.
        let is_whole = scan(inside).all(|token| token.depth >= 0);
        let mut arguments = split(inside, ',');
        arguments.pop_if(|last| last.is_empty());
        is_whole.then_some(Self { callee: callee.trim(), arguments })
    }

    /// Whether it calls this, plain or as a member of something.
    pub fn is_of(&self, name: &str) -> bool {
        self.callee.rsplit('.').next() == Some(name)
    }

    /// The argument with this keyword.
    pub fn named(&self, name: &str) -> Option<&'a str> {
        self.arguments.iter().find_map(|it| keyword(it).filter(|it| it.0 == name)).map(|it| it.1)
    }

    /// The argument with this keyword, or else the one at this position.
    pub fn argument(&self, name: &str, position: usize) -> Option<&'a str> {
        let unnamed = self.arguments.get(position).filter(|it| keyword(it).is_none());
        self.named(name).or(unnamed.copied())
    }

    /// Whether it has a `*list` or a `**table`, which may hold any argument.
    pub fn is_open(&self) -> bool {
        self.arguments.iter().any(|argument| argument.starts_with('*'))
    }
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(is_word)
}

/// The two sides of `name = value`.
fn keyword(text: &str) -> Option<(&str, &str)> {
    match split(text, '=')[..] {
        [name, value] if is_name(name) => Some((name, value)),
        _ => None,
    }
}

/// A string, a comment, a continuation of a line or one other character.
struct Token<'a> {
    at: usize,
    text: &'a str,
    /// The brackets that are open after it.
    depth: i32,
}

fn scan(text: &str) -> impl Iterator<Item = Token<'_>> {
    let (mut at, mut depth) = (0, 0);
    std::iter::from_fn(move || {
        let rest = &text[at..];
        let first = rest.chars().next()?;
        let length = match first {
            '"' | '\'' => string_length(rest),
            '#' => rest.find('\n').unwrap_or(rest.len()),
            '\\' => rest.find('\n').map_or(rest.len(), |end| end + 1),
            other => other.len_utf8(),
        };
        depth += i32::from(matches!(first, '(' | '[' | '{'));
        depth -= i32::from(matches!(first, ')' | ']' | '}'));
        at += length;
        Some(Token { at: at - length, text: &rest[..length], depth })
    })
}

/// The bytes of the string that `text` starts with.
fn string_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let quotes = if bytes.starts_with(&[bytes[0]; 3]) { 3 } else { 1 };
    let mut at = quotes;
    while at < bytes.len() && !bytes[at..].starts_with(&bytes[..quotes]) {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    bytes.len().min(at + quotes)
}

/// Splits at each `separator` that is outside strings and brackets, and is no part of a comparison.
fn split(text: &str, separator: char) -> Vec<&str> {
    let is_comparison =
        |at: usize| text[..at].ends_with(['=', '!', '<', '>']) || text[at + 1..].starts_with('=');
    let cuts = scan(text).filter(|token| token.depth == 0 && token.text.starts_with(separator));
    let cuts = cuts.map(|token| token.at).filter(|&at| separator != '=' || !is_comparison(at));
    let mut start = 0;
    let piece = |end: usize| text[std::mem::replace(&mut start, end + 1)..end].trim();
    cuts.chain([text.len()]).map(piece).collect()
}

/// Each logical line with its first line's number and its indentation, and with no comment.
fn logical_lines(text: &str) -> Vec<(usize, String)> {
    let (mut lines, mut number) = (vec![(1, String::new())], 1);
    for token in scan(text.trim_start_matches('\u{feff}')) {
        number += token.text.matches('\n').count();
        let (_, line) = lines.last_mut().expect("there is a first line");
        match token.text.as_bytes()[0] {
            b'\n' if token.depth <= 0 => lines.push((number, String::new())),
            b'\n' | b'\r' | b'\\' | b'#' => line.push(' '),
            _ => line.push_str(token.text),
        }
    }
    lines.retain(|(_, line)| !line.trim().is_empty());
    lines
}

fn statements(text: &str) -> Vec<Statement> {
    const HEADS: [&str; 13] = [
        "async", "case", "class", "def", "elif", "else", "except", "finally", "for", "if", "try",
        "while", "with",
    ];
    // The indentation of each open block's head, and whether it is a `def`.
    let mut blocks = Vec::<(usize, bool)>::new();
    let mut statements = Vec::new();
    for (line, text) in logical_lines(text) {
        let indent = text.len() - text.trim_start().len();
        blocks.retain(|&(outer, _)| outer < indent);
        let mut body = text.trim();
        let word = body.split(|it| !is_word(it)).next().unwrap_or_default();
        let colon = scan(body).find(|token| token.depth == 0 && token.text == ":");
        if let Some(colon) = colon.filter(|_| HEADS.contains(&word) || body.ends_with(':')) {
            blocks.push((indent, word == "def"));
            body = &body[colon.at + 1..];
        }
        let is_certain = blocks.iter().all(|&(_, is_def)| is_def);
        let simple = split(body, ';').into_iter().filter(|text| !text.is_empty());
        statements.extend(simple.map(|text| Statement { line, text: text.to_owned(), is_certain }));
    }
    statements
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statements_have_their_lines_and_no_comments() {
        let text = "a = f(1, # one\r\n  '#)')\n\"\"\"\nb = 'é'\n\"\"\"\nc = \\\n 2; d = c\n";
        let script = Script::parse(text);
        assert_eq!(Vec::from_iter(script.statements.iter().map(|it| it.line)), [1, 3, 6, 6]);
        assert_eq!(Call::parse(script.value("a")).unwrap().arguments, ["1", "'#)'"]);
        assert_eq!([script.value("b"), script.value("d")], ["b", "2"]);
    }

    #[test]
    fn a_name_with_a_doubtful_value_stands_for_itself() {
        for more in
            ["n = 2", "n += 1", "n: int = 1", "m, n = f()", "if x: n = 1", "for i in x:\n n = 1"]
        {
            assert_eq!(Script::parse(&format!("n = 1\n{more}")).value("n"), "n", "{more}");
        }
        for more in ["n = 1", "n == 2", "f(n=2)", "m.n = 2", "def f(n=2):\n  n = 1"] {
            assert_eq!(Script::parse(&format!("n = 1\n{more}")).value("n"), "1", "{more}");
        }
    }

    #[test]
    fn broken_text_is_read_as_far_as_it_goes() {
        for text in ["a = 'x", "a = \"\\é", "a = ((", "a = ))\nb", "\\", "=", "a = b\nb = a"] {
            assert!(Script::parse(text).string("a").is_none(), "{text}");
        }
    }
}
