//! Stepping the live system by hand, or by a script.
//!
//! ```text
//! a line ──▶ command ──▶ session ──▶ link ──▶ the controller's built-in test
//!            names and   what was    checked
//!            values      done        messages
//! ```

mod command;
mod link;
mod names;
mod prompt;
mod script;
mod session;
pub mod value;

use std::io::{self, IsTerminal};

use command::Command;
use hyperstep_verdict::Verdict;
pub use link::Link;
use miette::{Report, Result, WrapErr, bail};
pub use names::Names;
use prompt::Prompt;
use session::Session;

use crate::output;

/// Why a line was not carried out.
#[derive(Clone)]
pub enum Trouble {
    /// It is wrong, and has changed nothing.
    BadLine(String),
    /// The target takes no more commands.
    Ended(Verdict),
}

impl From<String> for Trouble {
    fn from(why: String) -> Self {
        Self::BadLine(why)
    }
}

impl Trouble {
    pub fn lost(error: &Report) -> Self {
        let causes = Vec::from_iter(error.chain().map(ToString::to_string)).join(": ");
        Self::Ended(Verdict::untrusted(&format!("the target was lost: {causes}")))
    }

    pub fn ending(self) -> Result<Verdict> {
        match self {
            Self::BadLine(why) => bail!("{why}"),
            Self::Ended(verdict) => Ok(verdict),
        }
    }
}

pub fn run(link: Link<'_>, names: &Names<'_>) -> Result<Verdict> {
    let mut session = match Session::begin(link, names) {
        Ok(session) => session,
        Err(trouble) => return trouble.ending(),
    };
    let mut shortfall = None;
    if io::stdin().is_terminal() {
        converse(&mut session, names)?;
    } else {
        follow_script(&mut session, names)?;
        shortfall = session.is_unused().then(|| "the script has no command".to_owned());
    }
    Ok(session.end().or_else(Trouble::ending)?.unless(shortfall))
}

/// Even a lost target does not end it, since the user may yet save.
fn converse(session: &mut Session<'_>, names: &Names<'_>) -> Result<()> {
    let mut prompt = Prompt::new(names)?;
    output::diagnostic("`help` lists the commands, and Tab completes them.");
    while let Some(text) = prompt.read(&format!("{}> ", session.position()))? {
        // What is pasted comes as one text. Its lines after a bad one are dropped.
        for line in text.lines() {
            let outcome = match Command::parse(line, names) {
                Ok(None) => Ok(()),
                Ok(Some(Command::Quit)) => return Ok(()),
                Ok(Some(command)) => session.obey(command),
                Err(why) => Err(why.into()),
            };
            let why = match outcome {
                Ok(()) => continue,
                Err(Trouble::BadLine(why)) => why,
                Err(Trouble::Ended(end)) => {
                    format!("{}; `save` and `quit` still work", end.message())
                }
            };
            output::diagnostic(format_args!("error: {why}"));
            break;
        }
    }
    Ok(())
}

fn follow_script(session: &mut Session<'_>, names: &Names<'_>) -> Result<()> {
    for (number, line) in (1..).zip(script::lines(io::stdin().lock())) {
        let line = line.wrap_err_with(|| format!("cannot read line {number} of the script"))?;
        let line = line.trim();
        let outcome = match Command::parse(line, names) {
            Ok(None) => Ok(()),
            Ok(Some(Command::Quit)) => break,
            Ok(Some(command)) => {
                output::result(format_args!("> {}", line.replace(char::is_control, " ")));
                session.obey(command)
            }
            Err(why) => Err(why.into()),
        };
        match outcome {
            Ok(()) => {}
            Err(Trouble::BadLine(why)) => bail!("line {number}: {why}"),
            Err(Trouble::Ended(..)) => break,
        }
    }
    Ok(())
}
