//! Takes commands from a terminal or from a script, until there are no more.

use std::io::{self, IsTerminal};

use hyperstep_support::Printer;
use hyperstep_verdict::Verdict;
use miette::{Result, WrapErr, bail};

use crate::command::Command;
use crate::link::Link;
use crate::names::Names;
use crate::prompt::Prompt;
use crate::script;
use crate::session::Session;
use crate::trouble::Trouble;

pub fn run(link: Link<'_>, names: &Names<'_>, printer: &Printer) -> Result<Verdict> {
    let mut session = match Session::begin(link, names, printer) {
        Ok(session) => session,
        Err(trouble) => return trouble.ending(),
    };
    let mut shortfall = None;
    if io::stdin().is_terminal() {
        converse(&mut session, names, printer)?;
    } else {
        follow_script(&mut session, names, printer)?;
        shortfall = session.is_unused().then(|| "the script has no command".to_owned());
    }
    Ok(session.end().or_else(Trouble::ending)?.unless(shortfall))
}

/// Takes commands from a terminal. It goes on even after the target is lost, so that the user can
/// still save the session.
fn converse(session: &mut Session<'_>, names: &Names<'_>, printer: &Printer) -> Result<()> {
    let mut prompt = Prompt::new(names)?;
    printer.diagnostic("`help` lists the commands, and Tab completes them.");
    while let Some(text) = prompt.read(&format!("{}> ", session.position()))? {
        // Pasted text arrives all at once. After a bad line, the rest of it is dropped.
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
            printer.diagnostic(format_args!("error: {why}"));
            break;
        }
    }
    Ok(())
}

fn follow_script(session: &mut Session<'_>, names: &Names<'_>, printer: &Printer) -> Result<()> {
    for (number, line) in (1..).zip(script::lines(io::stdin().lock())) {
        let line = line.wrap_err_with(|| format!("cannot read line {number} of the script"))?;
        let line = line.trim();
        let outcome = match Command::parse(line, names) {
            Ok(None) => Ok(()),
            Ok(Some(Command::Quit)) => break,
            Ok(Some(command)) => {
                printer.result(format_args!("> {}", line.replace(char::is_control, " ")));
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
