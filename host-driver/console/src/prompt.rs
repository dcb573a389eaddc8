//! The line editor, with history and completion.

use miette::{IntoDiagnostic, Result, WrapErr};
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{CompletionType, Config, Context, Editor, Helper, Highlighter, Hinter, Validator};

use crate::line::{COMMON, Entry};

pub struct Prompt<F: Fn(&[&str]) -> Vec<String>>(Editor<Completion<F>, DefaultHistory>);

impl<F: Fn(&[&str]) -> Vec<String>> Prompt<F> {
    /// `arguments` lists what may follow these words of one of the `commands`.
    pub fn new(commands: &'static [Entry], arguments: F) -> Result<Self> {
        let config = Config::builder().completion_type(CompletionType::List).auto_add_history(true);
        let mut editor = Editor::with_config(config.build()).into_diagnostic()?;
        editor.set_helper(Some(Completion { commands, arguments }));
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
struct Completion<F: Fn(&[&str]) -> Vec<String>> {
    commands: &'static [Entry],
    arguments: F,
}

impl<F: Fn(&[&str]) -> Vec<String>> Completer for Completion<F> {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        let before =
            line[..at].trim_end_matches(|next: char| next.is_alphanumeric() || next == '_');
        let start = &line[before.len()..at];
        let mut words: Vec<String> = match Vec::from_iter(before.split_whitespace())[..] {
            [] => {
                self.commands.iter().chain(&COMMON).map(|entry| format!("{} ", entry.0)).collect()
            }
            ["save", ..] => return FilenameCompleter::new().complete_path(line, at),
            ref words => (self.arguments)(words),
        };
        words.retain(|word| word.starts_with(start));
        words.sort();
        words.dedup();
        let pair = |word: String| Pair { display: word.trim_end().to_owned(), replacement: word };
        Ok((before.len(), words.into_iter().map(pair).collect()))
    }
}
