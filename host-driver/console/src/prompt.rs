//! The line editor, with history and completion.

use miette::{IntoDiagnostic, Result, WrapErr};
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{CompletionType, Config, Context, Editor, Helper, Highlighter, Hinter, Validator};

use crate::command::COMMANDS;
use crate::names::{Access, Names};

pub struct Prompt<'a>(Editor<Completion<'a>, DefaultHistory>);

impl<'a> Prompt<'a> {
    pub fn new(names: &'a Names<'a>) -> Result<Self> {
        let config = Config::builder().completion_type(CompletionType::List).auto_add_history(true);
        let mut editor = Editor::with_config(config.build()).into_diagnostic()?;
        editor.set_helper(Some(Completion(names)));
        Ok(Self(editor))
    }

    /// The next line, until Ctrl-D. Ctrl-C only drops what was typed.
    pub fn read(&mut self, prompt: &str) -> Result<Option<String>> {
        match self.0.readline(prompt) {
            Err(ReadlineError::Eof) => Ok(None),
            Err(ReadlineError::Interrupted) => Ok(Some(String::new())),
            line => line.map(Some).into_diagnostic().wrap_err("cannot read the terminal"),
        }
    }
}

#[derive(Helper, Highlighter, Hinter, Validator)]
struct Completion<'a>(&'a Names<'a>);

impl Completer for Completion<'_> {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        let before =
            line[..at].trim_end_matches(|next: char| next.is_alphanumeric() || next == '_');
        let (names, start) = (self.0, &line[before.len()..at]);
        let spaced = |word: &str| format!("{word} ");
        let mut words: Vec<String> = match Vec::from_iter(before.split_whitespace())[..] {
            [] => COMMANDS.iter().map(|entry| spaced(entry.0)).collect(),
            ["get"] => names.all(Access::Get).map(spaced).collect(),
            ["put"] => names.all(Access::Put).map(spaced).collect(),
            ["clear"] => names.all(Access::Clear).map(spaced).collect(),
            ["state" | "run_to_thread"] => names.thread_names().map(spaced).collect(),
            ["put", name, ..] if let Ok(holder) = names.find(name, Access::Put) => {
                names.notation().words(names.ty(holder))
            }
            ["save", ..] => return FilenameCompleter::new().complete_path(line, at),
            _ => Vec::new(),
        };
        words.retain(|word| word.starts_with(start));
        words.sort();
        words.dedup();
        let pair = |word: String| Pair { display: word.trim_end().to_owned(), replacement: word };
        Ok((before.len(), words.into_iter().map(pair).collect()))
    }
}
