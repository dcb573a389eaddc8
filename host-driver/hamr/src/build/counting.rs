//! Builds the counting image, for code coverage, together with the ordinary one.

use hyperstep_image::cargo::Libraries;
use hyperstep_image::counting::{Counting, Ingredients};
use hyperstep_image::topology::Topology;
use hyperstep_image::{Checks, Compiler, Image, Rustc, Target, Toolchain};
use hyperstep_model::ThreadId;
use hyperstep_support::Context;
use hyperstep_support::cache::Cache;
use miette::{Result, WrapErr};

use super::members::{self, thread_member};
use super::{BuildContext, CompiledRust, topology, with_context};
use crate::project::{Code, Project};

/// Builds a project's image and its counting image, both of the project as it was on the disk at one
/// moment. The first can run even if the second cannot be built.
pub fn with_counting(
    project: &Project,
    target: &Target,
    cache: &Cache,
    cx: &Context,
) -> Result<(Image, Result<Counting>)> {
    let checks = Checks::of(target.platform().config);
    with_context(project, None, target, checks, cache, cx, |build| {
        let topology = topology(&project.system, &project.root, build.glue)?;
        build.builder.repeat_until_unchanged(|| {
            let (image, rust) = (build.image(topology.clone())?, build.compile_rust()?);
            let counting = build.builder.with_counters(|builder| {
                BuildContext { builder, ..*build }.counting(topology.clone(), rust)
            });
            cx.interrupt.check()?;
            Ok((image, counting.wrap_err("the threads cannot be built with counters")))
        })
    })
}

impl BuildContext<'_> {
    /// Only the threads are compiled again. The rest of the ordinary image's `rust` is used as it is.
    fn counting(&self, topology: Topology, mut rust: CompiledRust) -> Result<Counting> {
        let Self { project, builder, .. } = *self;
        let threads = || (0..).map(ThreadId).zip(&project.threads);
        let in_rust = threads().filter(|(_, code)| matches!(code, Code::Rust(..)));
        let (ids, names): (Vec<_>, Vec<_>) =
            in_rust.map(|(id, _)| (id, thread_member(project, id))).unzip();
        if !names.is_empty() {
            let (workspace, rustc) = (members::write(self)?, Rustc::find(self.cache)?);
            let libraries = Libraries::with_counters(&workspace, &rustc, &names, &["data"])?;
            for (id, name) in ids.into_iter().zip(&names) {
                rust.units[id.0 + 1] = libraries.of(name);
            }
        }
        let tools = Toolchain::find(builder.plan.target.c_compiler()?)?;
        let compiler = Compiler::new(builder, tools, rust.units.len());
        let (units, _) = self.seal_units(&compiler, &rust.units)?;
        let ingredients = threads().map(|(id, code)| {
            Ok(match code {
                Code::Rust(..) => Ingredients::Rust(rust.units[id.0 + 1].clone()),
                Code::C(code) => {
                    let mut objects =
                        self.compile_thread(&compiler, id, &units[id.0 + 1].name, code)?;
                    // The glue comes last.
                    objects.truncate(code.sources.len());
                    Ingredients::C(objects)
                }
            })
        });
        let ingredients = ingredients.collect::<Result<Vec<_>>>()?;
        let parts = self.parts(topology, units, Vec::new())?;
        Counting::link(&compiler, parts, &ingredients, rust.executor)
    }
}
