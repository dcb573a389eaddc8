//! Splits a line into its command and its arguments.

use hyperstep_text::suggest;

/// A command's name, arguments and job. An argument in brackets is optional.
pub type Entry = (&'static str, &'static str, &'static str);

/// The commands that every kind of system has.
pub const COMMON: [Entry; 3] = [
    ("save", "[FILE]", "Write what was done as tests, or print them"),
    ("help", "", "Show this"),
    ("quit", "", "End the session"),
];

pub fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}

/// A comment starts at a `#` that starts a word.
fn without_comment(line: &str) -> &str {
    let mut marks = line.match_indices('#').map(|(at, _)| &line[..at]);
    marks.find(|code| code.is_empty() || code.ends_with(char::is_whitespace)).unwrap_or(line).trim()
}

/// The command on a line with the rest of that, unless it has none.
pub fn split<'a>(
    line: &'a str,
    own: &'static [Entry],
) -> Result<Option<(&'static Entry, &'a str)>, String> {
    let (verb, rest) = first_word(without_comment(line));
    let all = || own.iter().chain(&COMMON);
    match all().find(|entry| entry.0 == verb) {
        _ if verb.is_empty() => Ok(None),
        Some(entry) => Ok(Some((entry, rest))),
        None => {
            let help = suggest(verb, all().map(|entry| entry.0), "`help` lists them");
            Err(format!("there is no command {verb:?}; {help}"))
        }
    }
}

/// The error for a command with the wrong arguments.
pub fn usage(verb: &str, arguments: &str) -> String {
    format!("usage: {verb} {arguments}").trim_end().to_owned()
}
