//! Lines become commands.

use hyperstep_glue::Value;
use hyperstep_model::{PortId, ThreadId};
use hyperstep_scheduler::Verb;

use super::names::{Access, Holder, Names};
use crate::line::{self, Entry, first_word};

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
}

pub const COMMANDS: [Entry; 14] = [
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
];

impl Command {
    /// The command with this entry in [`COMMANDS`], and these arguments.
    pub fn parse(&(verb, usage, _): &Entry, rest: &str, names: &Names<'_>) -> Result<Self, String> {
        let api = |kind, words: &[&str]| {
            let numbers = words.iter().map(|word| {
                word.parse().map_err(|_| format!("{word:?} is no number from 0 to {}", u32::MAX))
            });
            Ok::<_, String>(Self::Api(kind, numbers.collect::<Result<_, _>>()?))
        };
        Ok(match (verb, &Vec::from_iter(rest.split_whitespace())[..]) {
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
            _ => return Err(line::usage(verb, usage)),
        })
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
