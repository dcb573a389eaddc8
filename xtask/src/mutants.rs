//! `cargo xtask mutants`: how many seeded bugs `fuzz` finds, beside plain random input.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use xshell::{Shell, cmd};

const SECONDS: &str = "10";
/// The least share of the mutants that the guided search must find.
const GOAL_PERCENT: usize = 95;

#[derive(Deserialize)]
struct Mutant {
    name: String,
    file: String,
    old: String,
    new: String,
    test: String,
}

/// A copy of the example, with the mutants' tests.
struct Bench<'a> {
    sh: &'a Shell,
    hyperstep: PathBuf,
    project: &'a Path,
}

pub fn run(sh: &Shell, seed: u64) -> Result<()> {
    let kinds: BTreeMap<String, Vec<Mutant>> =
        toml::from_str(include_str!("../mutants/mutants.toml"))?;
    let folder = sh.create_temp_dir()?;
    let bench = Bench {
        sh,
        hyperstep: crate::release::install(sh, folder.path())?,
        project: folder.path(),
    };
    bench.prepare(kinds.values().flatten())?;
    ensure!(bench.status("test", &["--tests", "mutants.rs"])?.0 == 0, "a test fails with no bug");

    let (mut total, mut found) = (0, [0, 0]);
    println!("{:10} {:36} {:8} Random", "Kind", "Mutant", "Guided");
    for (kind, mutants) in &kinds {
        for mutant in mutants {
            let hits = bench.try_on(mutant, seed).with_context(|| format!("in {}", mutant.name))?;
            let [guided, random] = hits.map(|hit| if hit { "found" } else { "MISSED" });
            println!("{kind:10} {:36} {guided:8} {random}", mutant.name);
            total += 1;
            found = [0, 1].map(|way| found[way] + usize::from(hits[way]));
        }
    }
    let [guided, random] = found;
    println!(
        "Of {total} mutants, in {SECONDS} s each: guided found {guided}, random found {random}"
    );
    ensure!(guided * 100 >= total * GOAL_PERCENT, "that is under {GOAL_PERCENT}%");
    Ok(())
}

impl Bench<'_> {
    fn prepare<'m>(&self, mutants: impl Iterator<Item = &'m Mutant>) -> Result<()> {
        let (sh, project) = (self.sh, self.project);
        crate::example::copy(sh, project)?;
        let mut tests =
            format!("{}crate::system_tests! {{\n", include_str!("../mutants/scenes.rs"));
        for Mutant { name, test, .. } in mutants {
            writeln!(tests, "fn {name}() {{ {test} }}")?;
        }
        Ok(sh.write_file(project.join("mutants.rs"), tests + "}")?)
    }

    /// The exit status and the standard output of a command on `host`.
    fn status(&self, command: &str, args: &[&str]) -> Result<(i32, String)> {
        let Self { sh, hyperstep, project } = self;
        let command = cmd!(sh, "{hyperstep} -C {project} {command} --target host {args...}");
        let output = command.quiet().ignore_status().output()?;
        let status = output.status.code().filter(|status| [0, 1].contains(status));
        let status =
            status.with_context(|| String::from_utf8_lossy(&output.stderr).into_owned())?;
        Ok((status, String::from_utf8(output.stdout)?))
    }

    /// Whether the guided and the random search find it.
    fn try_on(&self, mutant: &Mutant, seed: u64) -> Result<[bool; 2]> {
        let (sh, tree, name) = (self.sh, self.project.join("hamr"), &mutant.file);
        let file = cmd!(sh, "find {tree} -name {name}").quiet().read()?;
        let original = sh.read_file(&file)?;
        ensure!(original.matches(&mutant.old).count() == 1, "its `old` is not there exactly once");
        sh.write_file(&file, original.replace(&mutant.old, &mutant.new))?;

        let (status, lines) =
            self.status("test", &["--tests", "mutants.rs", "--exact", &mutant.name])?;
        ensure!(status == 1 && lines.contains("TEST | VIOLATION "), "its test breaks no contract");
        let seed = seed.to_string();
        let search = |way: &[&str]| -> Result<bool> {
            let args = [&["--time", SECONDS, "--seed", &seed, "--no-confirm"], way].concat();
            Ok(self.status("fuzz", &args)?.0 == 1)
        };
        let hits = [search(&[])?, search(&["--random"])?];
        sh.write_file(&file, original)?;
        Ok(hits)
    }
}
