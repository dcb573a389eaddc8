//! Builds the controller alone, and packs it with the ELFs of HAMR's own build.

use hyperstep_glue::UnitPlan;
use hyperstep_image::cargo::{CONTROLLER, Libraries};
use hyperstep_image::topology::Topology;
use hyperstep_image::{Compiler, Image, Rustc, Toolchain, Unit, in_parallel, prerequisites, seal};
use miette::Result;

use super::{BuildContext, members};
use crate::shipped::Shipped;

impl BuildContext<'_> {
    pub(super) fn shipped_image(&self, shipped: &Shipped, mut topology: Topology) -> Result<Image> {
        let Self { project, builder, .. } = *self;
        let program = builder.plan.target.c_compiler()?;
        let (tools, library) = in_parallel(
            || Toolchain::find(program),
            || {
                let (rustc, workspace) =
                    in_parallel(|| Rustc::find(self.cache), || members::write(self));
                self.note_rust_sources();
                Ok::<_, miette::Report>(Libraries::compile(&workspace?, &rustc?)?.of(CONTROLLER))
            },
        );
        let (compiler, library) = (Compiler::new(builder, tools?, 1), library?);
        project.test_files.require_built(&prerequisites(&library.with_extension("d")))?;
        let UnitPlan { name, stack_bytes, heap_bytes } = self.glue.units().remove(0);
        let unit = Unit {
            object: seal(&compiler, 0, &name, vec![library])?,
            name,
            stack_bytes,
            heap_bytes,
        };
        // Only the controller uses Hyperstep's queues and mailboxes.
        let users = topology.regions.iter_mut().map(|region| &mut region.users);
        users.for_each(|all| all.retain(|(unit, _)| unit.thread_index().is_none()));
        shipped.shipment.link(&compiler, self.parts(topology, vec![unit], shipped.caveats.clone())?)
    }
}
