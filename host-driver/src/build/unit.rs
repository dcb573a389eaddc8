//! Makes each unit one object that exports only its entry table.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use hyperstep_meta::Glue;
use hyperstep_model::ThreadId;
use hyperstep_verdict::{Caveat, CaveatKind};
use miette::{Result, bail};
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionKind};
use rayon::prelude::*;

use super::Build;
use super::c::{Source, Toolchain};
use super::cargo::Libraries;
use super::stamp::Step;
use crate::files::{self, About};
use crate::project::{CThread, Code};
use crate::target::Target;

/// What every target has for a C thread, besides Hyperstep's own functions.
const SUPPORT: [&str; 6] = ["memcpy", "memmove", "memset", "memcmp", "bcmp", "strlen"];

/// Microkit's tool looks these up in a domain, and fails if the unit has a local symbol of the name.
const PATCHED: [&str; 7] = [
    "__sel4_ipc_buffer_obj",
    "microkit_ioports",
    "microkit_irqs",
    "microkit_name",
    "microkit_notifications",
    "microkit_passive",
    "microkit_pps",
];

/// Writes the generated headers of a thread whose code calls it `name`.
pub fn write_c_headers(glue: &Glue<'_>, thread: ThreadId, name: &str, folder: &Path) -> Result<()> {
    files::write(&folder.join("sb_types.h"), glue.c_types())?;
    files::write(&folder.join(format!("{name}.h")), glue.c_header(thread, name))
}

impl Build<'_> {
    /// Returns each unit's object by its number, and how the C threads differ from what ships.
    pub(super) fn gather_units(
        &self,
        tools: &Toolchain,
        libraries: &Libraries,
    ) -> Result<(Vec<PathBuf>, Vec<Caveat>)> {
        let shim = self.runtime.join("ports/c");
        let has_c = self.project.threads.iter().any(|code| matches!(code, Code::C(_)));
        let printf = Source {
            file: &shim.join("printf.c"),
            group: "platform",
            include_folders: &[shim.join("include")],
            is_own: true,
        };
        let printf = has_c.then(|| self.compile_c(tools, printf)).transpose()?;

        let gather = |(number, name): (usize, &String)| {
            let thread = number.checked_sub(1).map(ThreadId);
            let mut objects = Vec::new();
            if let Some(thread) = thread
                && let Code::C(code) = &self.project.threads[thread.0]
            {
                objects = self.compile_thread(tools, thread, name, code)?;
                objects.extend(printf.clone());
            }
            let is_c = !objects.is_empty();
            objects.push(libraries.units[number].clone());
            let unit = self.seal(tools, number, name, objects)?;
            let Some(thread) = thread.filter(|_| is_c) else { return Ok((unit, None)) };
            let (bytes, thread) = (files::read(&unit)?, &self.project.system[thread].name);
            let file = object::File::parse(&*bytes).about("read", &unit)?;
            require_self_contained(&file, thread)?;
            Ok((unit, thread_locals(&file, thread)))
        };
        let names = self.glue.unit_names();
        let (units, caveats): (_, Vec<_>) =
            names.par_iter().enumerate().map(gather).collect::<Result<_>>()?;
        Ok((units, caveats.into_iter().flatten().collect()))
    }

    fn compile_thread(
        &self,
        tools: &Toolchain,
        thread: ThreadId,
        group: &str,
        CThread { name, sources, include_folders }: &CThread,
    ) -> Result<Vec<PathBuf>> {
        let generated = self.project.output().join("c").join(&self.project.system[thread].name);
        let glue = generated.join(format!("{name}.c"));
        write_c_headers(self.glue, thread, name, &generated)?;
        files::write(&glue, self.glue.c_glue(thread, name))?;

        // The tree has a header of the generated one's name, and a user may stub a standard one.
        let library = self.runtime.join("ports/c/include");
        let include_folders = &[&[generated], &include_folders[..], &[library]].concat();
        let files = sources.iter().map(|file| (file, false)).chain([(&glue, true)]);
        files
            .map(|(file, is_own)| {
                self.compile_c(tools, Source { file, group, include_folders, is_own })
            })
            .collect()
    }

    fn seal(
        &self,
        tools: &Toolchain,
        number: usize,
        name: &str,
        objects: Vec<PathBuf>,
    ) -> Result<PathBuf> {
        let scripts = self.runtime.join("board/link");
        let (script, symbol) = match self.target {
            Target::Sel4(_) => ("domain.ld", "hyperstep_unit".to_owned()),
            Target::Bare | Target::Host => ("unit.ld", format!("hyperstep_unit_{number}")),
        };
        let output = self.folder.join(format!("{name}.o"));
        let mut ld = Command::new(&tools.ld);
        ld.args([
            "-r",
            "--gc-sections",
            "--force-group-allocation",
            // Or a common symbol would get its place only in the last link, outside the statics.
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
            // The sanitizer's records have made it writable.
            "--set-section-flags=.rodata=alloc,load,readonly,data,contents",
            "--keep-global-symbol",
            &symbol,
        ]);
        objcopy.arg(format!("--redefine-sym=hyperstep_unit={symbol}")).arg(&output);
        objcopy.args(PATCHED.map(|name| format!("--redefine-sym={name}=own_{name}")));
        let what = format!("the unit {name}");
        self.make(Step {
            verb: "Linking",
            what,
            commands: vec![ld, objcopy],
            inputs: objects,
            includes: None,
            output,
        })
    }
}

/// `board/link/data.ld` marks where a thread's thread-locals lie.
fn thread_locals(unit: &object::File<'_>, thread: &str) -> Option<Caveat> {
    let [start, end] = ["start", "end"].map(|end| {
        unit.symbol_by_name(&format!("hyperstep_thread_locals_{end}")).map(|it| it.address())
    });
    let what = format!(
        "the thread-locals of {thread} ran as statics: Microkit gives a domain no thread-local storage"
    );
    (start != end).then(|| Caveat::new(CaveatKind::NotAsShipped, what))
}

/// On `host`, a missing function could come from the C library, whose state no reset restores.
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
        .filter(|name| !name.starts_with("hyperstep_") && !SUPPORT.contains(name))
        .filter(|name| !name.starts_with(super::instrument::HOOK))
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
