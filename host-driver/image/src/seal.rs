//! Makes each unit one object that exports only its entry table.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use hyperstep_support::files::{self, FileContext};
use hyperstep_verdict::{Caveat, CaveatKind};
use miette::{Result, bail};
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionKind};

use crate::compiler::Compiler;
use crate::instrument;
use crate::step::Step;
use crate::target::Target;

/// The C library functions that every target provides to a C thread.
const PROVIDED: [&str; 6] = ["memcpy", "memmove", "memset", "memcmp", "bcmp", "strlen"];

/// The symbols that Microkit's tool patches in a domain. It fails if a unit has a local symbol with
/// one of these names, so sealing renames those.
const PATCHED: [&str; 7] = [
    "__sel4_ipc_buffer_obj",
    "microkit_ioports",
    "microkit_irqs",
    "microkit_name",
    "microkit_notifications",
    "microkit_passive",
    "microkit_pps",
];

/// Links the objects of the unit with this number and name into one, and returns its path.
pub fn seal(
    compiler: &Compiler<'_>,
    number: usize,
    name: &str,
    objects: Vec<PathBuf>,
) -> Result<PathBuf> {
    let Compiler { build, tools, .. } = compiler;
    let scripts = build.runtime.join("board/link");
    let (script, symbol) = match build.plan.target {
        Target::Sel4(_) => ("domain.ld", "hyperstep_unit".to_owned()),
        Target::Bare | Target::Host => ("unit.ld", format!("hyperstep_unit_{number}")),
    };
    let output = build.folder.join(format!("{name}.o"));
    let mut ld = Command::new(&tools.ld);
    ld.args([
        "-r",
        "--gc-sections",
        "--force-group-allocation",
        // Allocate common symbols now. In the last link they would land outside the unit's statics.
        "-d",
        "-z",
        "noexecstack",
        "-u",
        "hyperstep_unit",
    ]);
    ld.arg("-L")
        .arg(&scripts)
        .arg("-T")
        .arg(scripts.join(script))
        .args(&objects)
        .arg("-o")
        .arg(&output);
    let mut objcopy = Command::new(&tools.objcopy);
    objcopy.args([
        "--remove-section=.llvmbc",
        "--remove-section=.llvmcmd",
        // The sanitizer's records are writable data, and have made `.rodata` writable too.
        "--set-section-flags=.rodata=alloc,load,readonly,data,contents",
        "--keep-global-symbol",
        &symbol,
    ]);
    objcopy.arg(format!("--redefine-sym=hyperstep_unit={symbol}")).arg(&output);
    objcopy.args(PATCHED.map(|name| format!("--redefine-sym={name}=own_{name}")));
    if build.plan.is_instrumented {
        // Compilers do not instrument the comparisons that these make, so hooks take their place.
        let hook = instrument::HOOK;
        objcopy.args(["memcmp", "bcmp"].map(|name| format!("--redefine-sym={name}={hook}{name}")));
    }
    let what = format!("the unit {name}");
    Step {
        verb: "Linking",
        what,
        commands: vec![ld, objcopy],
        inputs: objects,
        includes: None,
        output,
    }
    .run(build)
}

/// Fails if the sealed unit of a C thread calls what it does not define. Returns a caveat if it
/// has thread-locals.
pub fn check_c_unit(unit: &Path, thread: &str) -> Result<Option<Caveat>> {
    let bytes = files::read(unit)?;
    let file = object::File::parse(&*bytes).about("read", unit)?;
    require_self_contained(&file, thread)?;
    Ok(thread_locals(&file, thread))
}

/// A caveat if the thread has thread-locals, whose bounds `board/link/data.ld` marks.
fn thread_locals(unit: &object::File<'_>, thread: &str) -> Option<Caveat> {
    let [start, end] = ["start", "end"].map(|end| {
        unit.symbol_by_name(&format!("hyperstep_thread_locals_{end}")).map(|it| it.address())
    });
    let what = format!(
        "the thread-locals of {thread} ran as statics: Microkit gives a domain no thread-local storage"
    );
    (start != end).then(|| Caveat::new(CaveatKind::NotAsShipped, what))
}

/// Fails if the unit uses a symbol that it does not define. On `host`, the symbol could otherwise
/// come from the C library, whose state no reset restores.
fn require_self_contained(file: &object::File<'_>, thread: &str) -> Result<()> {
    let loaded = file
        .sections()
        .filter(|section| !matches!(section.kind(), SectionKind::Other | SectionKind::Debug));
    let targets = loaded.flat_map(|section| section.relocations()).filter_map(|(_, relocation)| {
        match relocation.target() {
            RelocationTarget::Symbol(index) => file.symbol_by_index(index).ok(),
            _ => None,
        }
    });
    let undefined = targets
        .filter(|symbol| symbol.is_undefined() && !symbol.is_weak())
        .filter_map(|symbol| symbol.name().ok());
    let missing: BTreeSet<_> = undefined
        .filter(|name| !name.starts_with("hyperstep_") && !PROVIDED.contains(name))
        .filter(|name| !name.starts_with(instrument::HOOK))
        .collect();
    if !missing.is_empty() {
        let missing = Vec::from_iter(missing).join(", ");
        bail!(
            help = "a thread defines its own entry points, and has no C library",
            "the thread {thread} does not define {missing}"
        );
    }
    Ok(())
}
