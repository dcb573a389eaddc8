//! `hyperstep merge`.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytes;
use hyperstep_report::{Merged, Piece, Summary};
use hyperstep_runner::code::LcovFile;
use hyperstep_support::Context;
use hyperstep_support::files::{self, FileContext};
use hyperstep_verdict::Verdict;
use miette::{Result, bail};

use crate::cli::MergeArgs;

pub fn run(args: &MergeArgs, cx: &Context) -> Result<(Verdict, Summary)> {
    let (printer, goal) = (&cx.printer, args.coverage.goal());
    let lcov = args.lcov.as_deref().map(LcovFile::clear).transpose()?;
    let pieces = args.files.iter().map(|file| read(file)).collect::<Result<_>>()?;
    let Merged { verdict, lines, mut summary } = hyperstep_report::merge(pieces)?;
    if let Some(lcov) = lcov {
        let Some(code) = &summary.code else {
            bail!(
                help = "run each partition with --coverage or --lcov",
                "--lcov needs the code coverage of every partition"
            );
        };
        lcov.write(code, &files::canonical(Path::new("."))?)?;
    }
    lines.iter().for_each(|line| printer.result(line));
    let shortfall = goal.conclude(summary.coverage.as_ref(), printer);
    if let Some(code) = summary.code.as_ref().filter(|_| goal.lists_gaps) {
        code.print(true, printer);
    }
    let verdict = verdict.unless(shortfall).strict_if(args.strict.strict);
    summary.conclude(&verdict);
    Ok((verdict, summary))
}

fn read(file: &Path) -> Result<Piece> {
    // PowerShell's `>` saves UTF-16.
    let (mut input, mut json) =
        (DecodeReaderBytes::new(File::open(file).about("read", file)?), Vec::new());
    input.read_to_end(&mut json).about("read", file)?;
    Piece::parse(file.display().to_string(), &json)
}
