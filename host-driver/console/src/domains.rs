//! A console on a Microkit system with no model: the functions of `pd` and `region`, by hand.

mod command;

use hyperstep_microkit::{Integer, Names, Project, Statement, test_file};
use hyperstep_protocol::call::Function;
use hyperstep_protocol::console::Kind;
use hyperstep_support::Printer;
use hyperstep_verdict::Verdict;
use miette::{Result, ensure};

use self::command::{COMMANDS, Command};
use crate::boot::Setting;
use crate::dialogue;
use crate::line::Entry;
use crate::subject::Subject;
use crate::tally::Tally;
use crate::trouble::Trouble;

pub fn run(mut setting: Setting<'_>) -> Result<Verdict> {
    let Setting { options, cx, ref dir, ref cache, ref target, .. } = setting;
    let printer = &cx.printer;
    ensure!(options.tests.is_none(), "a console runs no tests, so --tests means nothing to it");
    let project = Project::without_tests(dir, target.kernel().expect("it is sel4"), printer)?;
    setting.announce(&[]);
    let (image, names) = (project.image(cache, cx)?, project.names());
    setting.boot(&image, |link| {
        let tally = Tally::begin(link, printer, "`reset` starts over");
        let session = tally.map(|tally| Session {
            tally,
            names: &names,
            printer,
            stretches: vec![Vec::new()],
        });
        dialogue::run(session, printer)
    })
}

struct Session<'a> {
    tally: Tally<'a>,
    names: &'a Names,
    printer: &'a Printer,
    /// The calls so far: one list from the boot, and another from each reset.
    stretches: Vec<Vec<Statement>>,
}

impl Session<'_> {
    fn call(&mut self, mut statement: Statement) -> Result<(), Trouble> {
        self.tally.link.load(&statement.value)?;
        let failures = self.tally.failures;
        let outcome = self.tally.send(&statement.call.message());
        // A call that has failed returns only zeros. It is still the one most worth repeating.
        statement.result = outcome.clone().ok().filter(|_| self.tally.failures == failures);
        show(&statement).inspect(|text| self.printer.result(text));
        if !matches!(outcome, Err(Trouble::BadLine(_))) {
            self.stretches.last_mut().expect("there is one from the boot").push(statement);
        }
        outcome.map(drop)
    }
}

/// What a call has returned, if anything.
fn show(Statement { call, integer, result, .. }: &Statement) -> Option<String> {
    let result = result.as_ref()?;
    Some(match call.function {
        Function::Notified | Function::Acknowledged => (*result == [1]).to_string(),
        Function::Call | Function::Reply | Function::Called => {
            match &Integer::WORD.show(result)[..] {
                [] => "(none)".to_owned(),
                [label, words @ ..] => format!("label {label}, words [{}]", words.join(", ")),
            }
        }
        Function::ReadSymbol | Function::ReadRegion => integer.show(result).join(" "),
        Function::Sent | Function::Printed => format!("{:?}", String::from_utf8_lossy(result)),
        _ => return None,
    })
}

impl<'a> Subject<'a> for Session<'a> {
    const COMMANDS: &'static [Entry] = &COMMANDS;
    const VALUES: &'static str = "A PLACE is DOMAIN SYMBOL, DOMAIN SYMBOL+OFFSET or REGION OFFSET. A TYPE is u8 to u64, or i8 to i64";
    type Command = Command;

    fn parse(&self, entry: &Entry, arguments: &str) -> Result<Command, String> {
        Command::parse(entry, arguments, self.names)
    }

    fn obey(&mut self, command: Command) -> Result<(), Trouble> {
        match command {
            Command::Call(statement) => self.call(statement),
            Command::Reset => {
                self.tally.ask(Kind::Reset, &[]).map(|_| self.stretches.push(Vec::new()))
            }
        }
    }

    fn position(&self) -> String {
        String::new()
    }

    fn completer(&self) -> impl Fn(&[&str]) -> Vec<String> + use<'a> {
        let names = self.names;
        move |words| match *words {
            [verb] => command::functions(verb)
                .iter()
                .flat_map(|&it| names.owners(it))
                .map(|it| format!("{it} "))
                .collect(),
            ["read" | "write", _, _] => Integer::all().map(|it| it.name() + " ").collect(),
            _ => Vec::new(),
        }
    }

    fn tests(&self) -> (String, usize) {
        let stretches = (1..).zip(self.stretches.iter().filter(|all| !all.is_empty()));
        let functions = stretches.map(|(number, all)| {
            self.names
                .test_function(&format!("session_{number}"), all)
                .expect("its names were found")
        });
        let functions = Vec::from_iter(functions);
        (test_file(&functions.join("\n")), functions.len())
    }

    fn into_tally(self) -> Tally<'a> {
        self.tally
    }
}
