//! Compiles the C threads, and makes the controller and each thread one sealed object.

use std::path::{Path, PathBuf};

use hyperstep_glue::{Glue, UnitPlan};
use hyperstep_image::{Compiler, Source, Unit, check_c_unit, seal};
use hyperstep_model::ThreadId;
use hyperstep_support::files;
use hyperstep_verdict::Caveat;
use miette::Result;
use rayon::prelude::*;

use super::BuildContext;
use crate::project::{CThread, Code};

/// Writes the generated headers of a thread whose code calls it `name`.
pub fn write_c_headers(glue: &Glue<'_>, thread: ThreadId, name: &str, folder: &Path) -> Result<()> {
    files::write(&folder.join("sb_types.h"), glue.c_types())?;
    files::write(&folder.join(format!("{name}.h")), glue.c_header(thread, name))
}

impl BuildContext<'_> {
    /// Returns each unit by its number, and how the C threads differ from what ships.
    pub(super) fn seal_units(
        &self,
        compiler: &Compiler<'_>,
        libraries: &[PathBuf],
    ) -> Result<(Vec<Unit>, Vec<Caveat>)> {
        let shim = self.builder.runtime.join("ports/c");
        let has_c = self.project.threads.iter().any(|code| matches!(code, Code::C(_)));
        let printf = Source {
            file: &shim.join("printf.c"),
            group: "platform",
            include_folders: &[shim.join("include")],
            is_own: true,
        };
        let printf = has_c.then(|| compiler.compile(printf)).transpose()?;

        let gather = |(number, UnitPlan { name, stack_bytes, heap_bytes }): (usize, _)| {
            let thread = number.checked_sub(1).map(ThreadId);
            let mut objects = Vec::new();
            if let Some(thread) = thread
                && let Code::C(code) = &self.project.threads[thread.0]
            {
                objects = self.compile_thread(compiler, thread, &name, code)?;
                objects.extend(printf.clone());
            }
            let is_c = !objects.is_empty();
            objects.push(libraries[number].clone());
            let object = seal(compiler, number, &name, objects)?;
            let caveat = match thread.filter(|_| is_c) {
                Some(thread) => check_c_unit(&object, &self.project.system[thread].name)?,
                None => None,
            };
            Ok((Unit { name, object, stack_bytes, heap_bytes }, caveat))
        };
        let units = self.glue.units().into_par_iter().enumerate();
        let (units, caveats): (_, Vec<_>) = units.map(gather).collect::<Result<_>>()?;
        Ok((units, caveats.into_iter().flatten().collect()))
    }

    pub(super) fn compile_thread(
        &self,
        compiler: &Compiler<'_>,
        thread: ThreadId,
        group: &str,
        CThread { name, sources, include_folders }: &CThread,
    ) -> Result<Vec<PathBuf>> {
        let generated = self.project.output().join("c").join(&self.project.system[thread].name);
        let glue = generated.join(format!("{name}.c"));
        write_c_headers(self.glue, thread, name, &generated)?;
        files::write(&glue, self.glue.c_glue(thread, name))?;

        // The order matters. The generated headers must hide the tree's of the same name, and the
        // user's may hide Hyperstep's standard ones.
        let library = self.builder.runtime.join("ports/c/include");
        let include_folders = &[&[generated], &include_folders[..], &[library]].concat();
        let files = sources.iter().map(|file| (file, false)).chain([(&glue, true)]);
        files
            .map(|(file, is_own)| compiler.compile(Source { file, group, include_folders, is_own }))
            .collect()
    }
}
