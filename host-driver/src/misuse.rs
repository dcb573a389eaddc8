//! Writes failing reports when a command line is refused before any run, so that CI does not read
//! an earlier run's pass.

use std::env;
use std::path::PathBuf;

use hyperstep_report::Reports;
use hyperstep_runner::code::LcovFile;
use hyperstep_support::Printer;

/// Writes `error` to the reports that the command line asks for. It looks for their flags itself,
/// since clap stops at its first error.
pub fn report(error: &miette::Report, printer: &Printer) {
    let directory = value("-C").unwrap_or_else(|| ".".into());
    let [junit, page, lcov] = ["--junit", "--report", "--lcov"].map(|flag| {
        let file = value(flag).filter(|file| file.is_absolute() || directory.is_dir());
        file.map(|file| directory.join(file))
    });
    // Ignore an error here. The caller shows the original one, which matters more.
    _ = lcov.as_deref().map(LcovFile::clear);
    let is_json = value("--message-format").is_some_and(|format| format.as_os_str() == "json");
    Reports { junit, page, is_json }.refuse(error, printer);
}

fn value(flag: &str) -> Option<PathBuf> {
    let mut words = env::args_os().skip(1).take_while(|word| word != "--");
    while let Some(word) = words.next() {
        match word.to_str().and_then(|word| word.strip_prefix(flag)) {
            Some("") => {
                let next = words.next()?;
                return (!next.as_encoded_bytes().starts_with(b"-")).then(|| next.into());
            }
            Some(rest) if rest.starts_with('=') => return Some(rest[1..].into()),
            Some(rest) if !flag.starts_with("--") => return Some(rest.into()),
            _ => {}
        }
    }
    None
}
