//! How time and memory grow with a generated system: a chain of C threads, each with a contract and
//! with an assertion after it.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;

use super::Bench;
use super::table::{Goal, Samples, Table};
use super::timing::passing;

/// How much more a dispatch may seem to cost among more threads, by the noise of a shared machine.
const NOISE: f64 = 1.2;

#[derive(Clone, Copy)]
struct Size {
    threads: usize,
    tests: usize,
    bytes: usize,
}

const SMALL: Size = Size { threads: 4, tests: 100, bytes: 16 };

/// Each with how many times the work it is, in all and for one dispatch.
const CASES: [(&str, Size, f64, f64); 4] = [
    ("40 threads over 4", Size { threads: 40, ..SMALL }, 10.0, NOISE),
    ("1,000 tests over 100", Size { tests: 1_000, ..SMALL }, 10.0, NOISE),
    ("1,600 bytes over 16", Size { bytes: 1_600, ..SMALL }, 100.0, 100.0),
    ("16,000 bytes over 16", Size { bytes: 16_000, ..SMALL }, 1_000.0, 1_000.0),
];

const FIGURES: [&str; 5] = [
    "first run",
    "the driver's memory",
    "short tests",
    "a dispatch on `sel4`",
    "a dispatch on `host`",
];

fn model(Size { threads, bytes, .. }: Size) -> String {
    let (mut parts, mut aliases, mut schema, mut assertions) =
        (String::new(), String::new(), Vec::new(), String::new());
    let (mut processes, mut components) = (String::new(), String::new());
    for n in 0..threads {
        _ = writeln!(processes, "part def P{n} :> Stage {{ attribute :>> Domain = {}; }}", n + 2);
        _ = writeln!(parts, "part p{n} : P{n};");
        _ = writeln!(
            parts,
            "allocation on{n} : Deployment_Properties::Actual_Processor_Binding allocate p{n} to cpu;"
        );
        if n > 0 {
            _ = writeln!(
                parts,
                "connection c{n} : PortConnection connect p{}.sent to p{n}.given;",
                n - 1
            );
        }
        _ = write!(components, "s{n} = p{n}.t; ");
        _ = write!(aliases, "m{n} = s{n}.sent; ");
        _ = write!(assertions, "after s{n}: m{n}#(0) < 200; ");
        schema.push(format!("s{n}"));
    }
    let schema = schema.join("; ");
    let ports = "port given : DataPort { in :>> type : Message; } port sent : DataPort { out :>> type : Message; }";
    format!(
        r#"package Chain {{
private import HAMR::*;
part def Message :> Array {{ part :>> Base_Type : Base_Types::Unsigned_8; attribute :>> Dimensions = {bytes}; }}
part def Relay :> Thread {{
  attribute :>> Dispatch_Protocol = Periodic;
  attribute :>> Compute_Execution_Time = 1 [ms] .. 1 [ms];
  {ports}
  language "GUMBO" /*{{ compute assume small: given#(0) < 200; guarantee relayed: sent == given; }}*/
}}
part def Stage :> Process {{
  part t : Relay;
  {ports}
  connection a : PortConnection connect given to t.given;
  connection b : PortConnection connect t.sent to sent;
}}
{processes}
part def Computer :> Processor {{ attribute :>> Frame_Period = 100 [ms]; attribute :>> Clock_Period = 1 [ms]; }}
part def Site :> System {{
  part cpu : Computer;
  {parts}
  language "GUMBO" /*{{
    composition chain {{ components {components} ports {aliases} schema {{ {schema} }} property Small {{ {assertions} }} }}
  }}*/
}}
}}
"#
    )
}

impl Bench<'_> {
    fn chain(&self, size: Size) -> Result<PathBuf> {
        let Size { threads, tests, bytes } = size;
        let (sh, folder) = (self.sh, self.scratch.join(format!("chain-{threads}-{tests}-{bytes}")));
        sh.remove_path(&folder)?;
        let mut manifest =
            "version = 1\nmodel = 'Chain.sysml'\ntests = 'tests.rs'\n[threads]\n".to_owned();
        (0..threads).for_each(|n| {
            _ = writeln!(manifest, "p{n}_t = {{ name = 'relay', code = 'relay.c' }}")
        });
        let short = String::from_iter(
            (0..tests).map(|n| format!("fn t{n}() {{ let _ = api::hstep({}); }}\n", 1 + n % 2)),
        );
        let long = |name, dispatches: usize| {
            format!(
                "fn {name}() {{ let _ = api::hstep({}); }}",
                dispatches / threads / (1 + bytes / 2000)
            )
        };
        let (sel4, host) = (long("sel4", 20_000), long("host", 1_000_000));
        sh.write_file(folder.join("hyperstep.toml"), manifest)?;
        sh.write_file(folder.join("Chain.sysml"), model(size))?;
        sh.copy_file("xtask/bench/relay.c", &folder)?;
        sh.write_file(
            folder.join("tests.rs"),
            format!("use crate::system_tests::api;\ncrate::system_tests! {{ suite short {{ {short} }} suite long {{ {sel4} {host} }} }}"),
        )?;
        Ok(folder)
    }

    /// The figures that [`FIGURES`] names.
    fn figures(&self, size: Size) -> Result<[f64; FIGURES.len()]> {
        let project = self.chain(size)?;
        let run = |target, filter: &str| {
            passing(&mut self.hyperstep(&project, &["test", "--target", target, filter]))
        };
        let first = run("sel4", "short::")?;
        let each =
            |target| run(target, &format!("long::{target}"))?.dispatches_a_second().map(f64::recip);
        Ok([first.seconds, first.megabytes, first.testing, each("sel4")?, each("host")?])
    }

    /// What more domains cost QEMU and the kernel, with no Hyperstep in them.
    fn idle_growth(&self, table: &mut Table) -> Result<()> {
        let chain = |hops: u32| {
            let roles = [&["first"], &vec!["hop"; hops as usize - 1][..], &["last"]].concat();
            self.baseline(&roles, 20_000 / hops)
        };
        let (few, many) = (chain(4)?, chain(40)?);
        let [few, many] = self.sample(|| Ok([few.boot()?.testing, many.boot()?.testing]))?;
        table.row("40 empty domains over 4: a switch", &many.over(&few), Goal::None);
        Ok(())
    }

    pub(super) fn growth(&self, table: &mut Table) -> Result<()> {
        self.idle_growth(table)?;
        let samples: [Samples; (1 + CASES.len()) * FIGURES.len()] = self.sample(|| {
            let sizes = [SMALL].into_iter().chain(CASES.map(|it| it.1));
            let all = sizes.map(|size| self.figures(size)).collect::<Result<Vec<_>>>()?;
            Ok(all.concat().try_into().expect("each size has each figure"))
        })?;
        let (small, larger) = samples.split_at(FIGURES.len());
        for ((what, _, work, dispatch), samples) in
            CASES.into_iter().zip(larger.chunks(FIGURES.len()))
        {
            let goals = [work, work, work * NOISE, dispatch, dispatch];
            for (index, name) in FIGURES.iter().enumerate() {
                table.row(
                    format_args!("{what}: {name}"),
                    &samples[index].over(&small[index]),
                    Goal::AtMost(goals[index]),
                );
            }
        }
        Ok(())
    }
}
