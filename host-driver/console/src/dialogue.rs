//! Takes commands from a terminal or from a script, until there are no more.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use hyperstep_support::Printer;
use hyperstep_text::counted;
use hyperstep_verdict::Verdict;
use miette::{Result, WrapErr, bail};

use crate::line::{self, COMMON};
use crate::prompt::Prompt;
use crate::script;
use crate::subject::Subject;
use crate::trouble::Trouble;

struct Dialogue<'p, S> {
    subject: S,
    printer: &'p Printer,
    commands: usize,
    /// The files that this session has saved, with their text. `save` overwrites a file only if it
    /// is one of these and is unchanged.
    saved: Vec<(PathBuf, String)>,
}

pub fn run<'a>(subject: Result<impl Subject<'a>, Trouble>, printer: &Printer) -> Result<Verdict> {
    let mut dialogue = match subject {
        Ok(subject) => Dialogue { subject, printer, commands: 0, saved: Vec::new() },
        Err(trouble) => return trouble.ending(),
    };
    let mut shortfall = None;
    if io::stdin().is_terminal() {
        dialogue.converse()?;
    } else {
        dialogue.follow_script()?;
        shortfall = (dialogue.commands == 0).then(|| "the script has no command".to_owned());
    }
    let verdict = dialogue.subject.into_tally().end(dialogue.commands);
    Ok(verdict.or_else(Trouble::ending)?.unless(shortfall))
}

impl<'a, S: Subject<'a>> Dialogue<'_, S> {
    /// Takes commands from a terminal. It goes on even after the target is lost, so that the user can
    /// still save the session.
    fn converse(&mut self) -> Result<()> {
        let mut prompt = Prompt::new(S::COMMANDS, self.subject.completer())?;
        self.printer.diagnostic("`help` lists the commands, and Tab completes them.");
        while let Some(text) = prompt.read(&format!("{}> ", self.subject.position()))? {
            // Pasted text arrives all at once. After a bad line, the rest of it is dropped.
            for line in text.lines() {
                let why = match self.obey(line, || {}) {
                    Ok(ControlFlow::Continue(())) => continue,
                    Ok(ControlFlow::Break(())) => return Ok(()),
                    Err(Trouble::BadLine(why)) => why,
                    Err(Trouble::Ended(end)) => {
                        format!("{}; `save` and `quit` still work", end.message())
                    }
                };
                self.printer.diagnostic(format_args!("error: {why}"));
                break;
            }
        }
        Ok(())
    }

    fn follow_script(&mut self) -> Result<()> {
        for (number, line) in (1..).zip(script::lines(io::stdin().lock())) {
            let line = line.wrap_err_with(|| format!("cannot read line {number} of the script"))?;
            let (line, printer) = (line.trim(), self.printer);
            let echo = || printer.result(format_args!("> {}", line.replace(char::is_control, " ")));
            match self.obey(line, echo) {
                Ok(ControlFlow::Continue(())) => {}
                Ok(ControlFlow::Break(())) | Err(Trouble::Ended(..)) => break,
                Err(Trouble::BadLine(why)) => bail!("line {number}: {why}"),
            }
        }
        Ok(())
    }

    /// Carries out a line. `echo` is called first, if it has a command that can be read.
    fn obey(&mut self, line: &str, echo: impl FnOnce()) -> Result<ControlFlow<()>, Trouble> {
        match line::split(line, S::COMMANDS)? {
            None => return Ok(ControlFlow::Continue(())),
            Some((("quit", ..), "")) => return Ok(ControlFlow::Break(())),
            Some((("quit", ..), _)) => return Err(line::usage("quit", "").into()),
            Some((("help", ..), _)) => {
                echo();
                self.help();
            }
            Some((("save", ..), file)) => {
                echo();
                self.save((!file.is_empty()).then(|| file.trim_matches(['"', '\'']).into()))?;
            }
            Some((entry, arguments)) => {
                let command = self.subject.parse(entry, arguments)?;
                echo();
                self.subject.obey(command)?;
            }
        }
        self.commands += 1;
        Ok(ControlFlow::Continue(()))
    }

    fn help(&self) {
        let all = S::COMMANDS.iter().chain(&COMMON);
        let all = Vec::from_iter(all.map(|(name, usage, job)| (format!("{name} {usage}"), job)));
        let width = all.iter().map(|(usage, _)| usage.len() + 2).max().unwrap_or(0);
        all.iter()
            .for_each(|(usage, job)| self.printer.result(format_args!("{usage:width$}{job}")));
        self.printer.result(S::VALUES);
    }

    /// Writes the session as tests, to a file or to standard output.
    fn save(&mut self, file: Option<PathBuf>) -> Result<(), String> {
        let (text, count @ 1..) = self.subject.tests() else {
            return Err("nothing has been done, so there is nothing to save".to_owned());
        };
        let Some(file) = file else {
            self.printer.result(text.trim_end());
            return Ok(());
        };
        let now = std::fs::read_to_string(&file).unwrap_or_default();
        let is_own = self.saved.contains(&(file.clone(), now));
        let opened = if is_own { File::create(&file) } else { File::create_new(&file) };
        let written = opened.and_then(|mut opened| opened.write_all(text.as_bytes()));
        written.map_err(|error| format!("cannot save to {}: {error}", file.display()))?;
        self.printer.result(format_args!("saved {} to {}", counted(count, "test"), file.display()));
        self.saved.push((file, text));
        Ok(())
    }
}
