//! Lines become commands.

use std::path::PathBuf;

use hyperstep_glue::Value;
use hyperstep_model::{PortId, ThreadId};
use hyperstep_scheduler::Verb;
use hyperstep_text::suggest;

use crate::names::{Access, Holder, Names};

pub enum Command {
    /// A function of `api`, with its name and arguments.
    Api(Verb, Vec<u32>),
    RunToThread(ThreadId),
    Get(Holder),
    Put(Holder, Value),
    Clear(PortId),
    State(Option<ThreadId>),
    Schedule,
    Reset,
    Save(Option<PathBuf>),
    Help,
    Quit,
}

/// Each command's name, arguments and job. An argument in brackets is optional.
pub const COMMANDS: [(&str, &str, &str); 17] = [
    ("sstep", "[N]", "Pass N slots, or one"),
    ("hstep", "[N]", "Run until the schedule has wrapped N times, or once"),
    ("run_to_thread", "THREAD", "Run until the thread is next"),
    ("run_to_slot", "SLOT", "Run until the slot is next"),
    ("run_to_hp", "HP", "Run to the start of a later hyperperiod"),
    ("run_to_state", "HP SLOT", "Run until that slot of that hyperperiod is next"),
    ("info_state", "", "Say where the schedule stands"),
    ("stop", "", "Stop the schedule until the next reset"),
    ("schedule", "", "List the slots"),
    ("get", "NAME", "Take the next unread value of a port or a state variable"),
    ("put", "NAME [VALUE]", "Send a value or an event, or set a state variable"),
    ("clear", "NAME", "Discard what is pending for an event input"),
    ("state", "[THREAD]", "Show ports and state variables, and take nothing"),
    ("reset", "", "Return to the state after initialization"),
    ("save", "[FILE]", "Write what was done as tests, or print them"),
    ("help", "", "Show this"),
    ("quit", "", "End the session"),
];

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}

/// A comment starts at a `#` that starts a word.
fn without_comment(line: &str) -> &str {
    let mut marks = line.match_indices('#').map(|(at, _)| &line[..at]);
    marks.find(|code| code.is_empty() || code.ends_with(char::is_whitespace)).unwrap_or(line).trim()
}

impl Command {
    /// The command on a line, unless it has none.
    pub fn parse(line: &str, names: &Names<'_>) -> Result<Option<Self>, String> {
        let (verb, rest) = first_word(without_comment(line));
        if verb.is_empty() {
            return Ok(None);
        }
        let &(verb, usage, _) = COMMANDS.iter().find(|entry| entry.0 == verb).ok_or_else(|| {
            let help = suggest(verb, COMMANDS.map(|entry| entry.0), "`help` lists them");
            format!("there is no command {verb:?}; {help}")
        })?;
        let api = |kind, words: &[&str]| {
            let numbers = words.iter().map(|word| {
                word.parse().map_err(|_| format!("{word:?} is no number from 0 to {}", u32::MAX))
            });
            Ok::<_, String>(Self::Api(kind, numbers.collect::<Result<_, _>>()?))
        };
        Ok(Some(match (verb, &Vec::from_iter(rest.split_whitespace())[..]) {
            ("sstep", []) => api(Verb::Sstep, &["1"])?,
            ("hstep", []) => api(Verb::Hstep, &["1"])?,
            ("sstep", words @ [_]) => api(Verb::Sstep, words)?,
            ("hstep", words @ [_]) => api(Verb::Hstep, words)?,
            ("run_to_slot", words @ [_]) => api(Verb::RunToSlot, words)?,
            ("run_to_hp", words @ [_]) => api(Verb::RunToHp, words)?,
            ("run_to_state", words @ [_, _]) => api(Verb::RunToState, words)?,
            ("info_state", []) => api(Verb::InfoState, &[])?,
            ("stop", []) => api(Verb::Stop, &[])?,
            ("run_to_thread", [thread]) => Self::RunToThread(names.thread(thread)?),
            ("get", [name]) => Self::Get(names.find(name, Access::Get)?),
            ("put", [name, ..]) => Self::put(name, first_word(rest).1, names)?,
            ("clear", [name]) => match names.find(name, Access::Clear)? {
                Holder::Port(port) => Self::Clear(port),
                Holder::State(_) => unreachable!("only inputs can be cleared"),
            },
            ("state", []) => Self::State(None),
            ("state", [thread]) => Self::State(Some(names.thread(thread)?)),
            ("schedule", []) => Self::Schedule,
            ("reset", []) => Self::Reset,
            ("save", []) => Self::Save(None),
            ("save", _) => Self::Save(Some(rest.trim_matches(['"', '\'']).into())),
            ("help", _) => Self::Help,
            ("quit", []) => Self::Quit,
            _ => return Err(format!("usage: {verb} {usage}").trim_end().to_owned()),
        }))
    }

    fn put(name: &str, text: &str, names: &Names<'_>) -> Result<Self, String> {
        let (holder, notation) = (names.find(name, Access::Put)?, names.notation());
        let ty = names.ty(holder);
        let value = match text {
            "" if names.is_pure_event(holder) => notation.zero(ty),
            "" => {
                let example = notation.show(ty, &notation.zero(ty));
                return Err(format!("`{name}` needs a value, such as {example}"));
            }
            _ => notation.parse(ty, text)?,
        };
        Ok(Self::Put(holder, value))
    }
}
