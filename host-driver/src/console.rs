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
mod session;
pub mod value;

use std::io::{self, BufRead, IsTerminal};

use command::Command;
use hyperstep_verdict::Status;
pub use link::Link;
use miette::{IntoDiagnostic, Report, Result, WrapErr, bail};
pub use names::Names;
use prompt::Prompt;
use session::Session;

use crate::output;

/// An exit status, with the last line's words.
type Ending = (Status, String);

/// Why a line was not carried out.
#[derive(Clone)]
pub enum Trouble {
    /// It is wrong, and has changed nothing.
    BadLine(String),
    /// The target takes no more commands.
    Ended(Status, String),
}

impl From<String> for Trouble {
    fn from(why: String) -> Self {
        Self::BadLine(why)
    }
}

impl Trouble {
    pub fn lost(error: &Report) -> Self {
        let causes = Vec::from_iter(error.chain().map(ToString::to_string)).join(": ");
        Self::Ended(Status::Untrusted, format!("the target was lost: {causes}"))
    }

    pub fn ending(self) -> Result<Ending> {
        match self {
            Self::BadLine(why) => bail!("{why}"),
            Self::Ended(status, why) => Ok((status, why)),
        }
    }
}

pub fn run(link: Link<'_>, names: &Names<'_>) -> Result<Ending> {
    let mut session = match Session::begin(link, names) {
        Ok(session) => session,
        Err(trouble) => return trouble.ending(),
    };
    if io::stdin().is_terminal() {
        converse(&mut session, names)?;
    } else {
        follow_script(&mut session, names)?;
    }
    session.end().or_else(Trouble::ending)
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
                Err(Trouble::Ended(_, why)) => format!("{why}; `save` and `quit` still work"),
            };
            output::diagnostic(format_args!("error: {why}"));
            break;
        }
    }
    Ok(())
}

fn follow_script(session: &mut Session<'_>, names: &Names<'_>) -> Result<()> {
    for (number, line) in (1..).zip(io::stdin().lock().split(b'\n')) {
        let line = line.into_diagnostic().wrap_err("cannot read the script")?;
        // A comment may be in any encoding.
        let line = String::from_utf8_lossy(&line);
        let line = line.trim_start_matches('\u{feff}').trim();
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
