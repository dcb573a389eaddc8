//! `hyperstep doctor`.

use std::path::Path;
use std::process::Command;

use cargo_metadata::semver::Version;
use hyperstep_image::{AARCH64, Rustc, Target, TargetName, TargetRequest};
use hyperstep_support::cache::Cache;
use hyperstep_support::tool::{
    self, CARGO, CROSS_CC, HOST_CC, PYTHON, QEMU, RUSTC, SDFGEN_VERSION, Tool,
};
use hyperstep_support::{Printer, with_causes};
use hyperstep_verdict::Status;
use miette::{IntoDiagnostic, Result, bail};

/// One thing that a target needs.
struct Finding {
    name: &'static str,
    /// What is there, or why it will not do.
    found: Result<String>,
    remedy: String,
}

pub fn run(target: TargetName, sdk: Option<&Path>, printer: &Printer) -> Result<Status> {
    let cache = Cache::open()?;
    let findings = examine(target, sdk, &cache);
    let mut missing = Vec::new();
    for Finding { name, found, remedy } in &findings {
        match found {
            Ok(found) => printer.result(format_args!("ok       {name:<12} {found}")),
            Err(error) => {
                let why = with_causes(error).replace('\n', ": ");
                printer.result(format_args!("MISSING  {name:<12} {why}"));
                printer.result(format_args!("{:21} run: {remedy}", ""));
                missing.push(*name);
            }
        }
    }
    // No target needs the solver, so its absence fails nothing.
    match tool::z3(&cache).and_then(|it| tool::z3_version(&it)) {
        Ok(found) if tool::is_tested_z3(&found) => {
            printer.result(format_args!("ok       {:<12} {found}", "Z3"));
        }
        Ok(found) => {
            let tested = tool::Z3_VERSION;
            printer.result(format_args!("untested {:<12} {found}, and not {tested}", "Z3"));
            printer.result(format_args!("{:21} run: hyperstep setup", ""));
        }
        Err(error) => {
            printer.result(format_args!("absent   {:<12} {error}; only `prove` needs it", "Z3"));
            printer.result(format_args!("{:21} run: hyperstep setup", ""));
        }
    }
    if missing.is_empty() {
        printer.result(format_args!("OK: the target {target} has all that it needs"));
        return Ok(Status::Passed);
    }
    printer.result(format_args!("FAILED: the target {target} lacks {}", missing.join(", ")));
    Ok(Status::Failed)
}

fn examine(target: TargetName, sdk: Option<&Path>, cache: &Cache) -> Vec<Finding> {
    let finding = |name, found, remedy: &str| Finding { name, found, remedy: remedy.to_owned() };
    let program = |name, tool: &Tool| finding(name, version(tool, cache), tool.install);
    let mut findings = vec![
        match version(&RUSTC, cache) {
            Ok(line) => finding("rustc", recent_enough(line), "rustup update stable"),
            absent => finding("rustc", absent, RUSTC.install),
        },
        program("Cargo", &CARGO),
        // Every target needs the host's GCC, which links Cargo's build scripts.
        program("GCC", &HOST_CC),
    ];
    if target == TargetName::Host {
        findings.push(finding("binutils", binutils(&HOST_CC), "apt-get install binutils"));
        return findings;
    }
    findings.extend([
        program("aarch64 GCC", &CROSS_CC),
        finding("binutils", binutils(&CROSS_CC), "apt-get install binutils-aarch64-linux-gnu"),
        program("QEMU", &QEMU),
        finding("Rust target", rust_target(cache), &format!("rustup target add {AARCH64}")),
    ]);
    if target == TargetName::Sel4 {
        let found = sdfgen(cache);
        if found.is_err() {
            findings.push(finding("Python", python(), PYTHON.install));
        }
        findings.push(finding("sdfgen", found, "hyperstep setup"));
        findings.push(finding("SDK", microkit(sdk, cache), "hyperstep setup --download-sdk"));
    }
    findings
}

/// The first line of a tool's `--version`. The tool runs in the cache's folder, as it does for
/// builds, so that no project's toolchain file applies.
fn version(tool: &Tool, cache: &Cache) -> Result<String> {
    let mut command = tool.command()?;
    let printed = tool::run(command.arg("--version").current_dir(cache.folder()), "running it")?;
    Ok(printed.stdout.lines().next().unwrap_or_default().to_owned())
}

fn recent_enough(line: String) -> Result<String> {
    const NEEDED: &str = env!("CARGO_PKG_RUST_VERSION");
    let found = Version::parse(line.split(' ').nth(1).unwrap_or_default()).into_diagnostic()?;
    let needed = Version::parse(&format!("{NEEDED}.0")).into_diagnostic()?;
    if (found.major, found.minor) < (needed.major, needed.minor) {
        bail!("it is version {found}, and Hyperstep needs {NEEDED}");
    }
    Ok(line)
}

fn binutils(compiler: &Tool) -> Result<String> {
    let mut paths = Vec::new();
    for name in ["ld", "objcopy"] {
        let mut command = compiler.command()?;
        let answer = tool::run(command.arg(format!("-print-prog-name={name}")), "running GCC")?;
        let Ok(path) = which::which(answer.stdout.trim_end()) else {
            bail!("the C compiler has no `{name}`");
        };
        paths.push(hyperstep_support::files::canonical(&path)?.display().to_string());
    }
    Ok(paths.join(", "))
}

fn rust_target(cache: &Cache) -> Result<String> {
    if !Rustc::find(cache)?.has_target(AARCH64) {
        bail!("{AARCH64} is not installed");
    }
    Ok(AARCH64.to_owned())
}

fn python() -> Result<String> {
    // Debian's Python always has `venv`, but it is of no use without `ensurepip`.
    let mut python = PYTHON.command()?;
    if tool::run(python.args(["-c", "import ensurepip, venv"]), "Python").is_err() {
        bail!("python3 cannot make a virtual environment");
    }
    Ok(PYTHON.find()?.display().to_string())
}

fn sdfgen(cache: &Cache) -> Result<String> {
    let python = tool::python(cache)?;
    if !tool::has_sdfgen(&python) {
        bail!("{} has no sdfgen {SDFGEN_VERSION}", python.display());
    }
    Ok(format!("{SDFGEN_VERSION}, for {}", python.display()))
}

fn microkit(flag: Option<&Path>, cache: &Cache) -> Result<String> {
    let request =
        TargetRequest { target: Some(TargetName::Sel4), sdk: flag, ..TargetRequest::default() };
    let Target::Sel4(kernel) = Target::choose(request, cache)? else {
        unreachable!("a named target never falls back to another");
    };
    // Run the SDK's tool. An SDK for another host platform has all the right files, but its tool
    // cannot start.
    let mut tool = Command::new(kernel.sdk.tool());
    tool::run(tool.arg("--help").env("MICROKIT_SDK", &kernel.sdk.folder), "Microkit's tool")?;
    Ok(format!(
        "{} in {}",
        hyperstep_support::sdk::describe(&kernel.sdk.version),
        kernel.sdk.folder.display()
    ))
}
