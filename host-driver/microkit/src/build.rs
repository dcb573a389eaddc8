//! Builds the test image of a system: its own ELFs, with the controller and its tests.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hyperstep_image::cargo::{CONTROLLER, Kind, Libraries, Member, Root, Workspace, editor};
use hyperstep_image::{
    Builder, Checks, Compiler, Image, Kernel, Parts, Plan, Rustc, Target, Toolchain, Unit,
    in_parallel, prerequisites, seal, seed,
};
use hyperstep_project::{ProjectDir, TestFiles};
use hyperstep_support::cache::Cache;
use hyperstep_support::{Context, Printer};
use hyperstep_verdict::{Caveat, CaveatKind};
use miette::Result;
use toml::toml;

use crate::design::Design;
use crate::glue::{HEAP_BYTES, STACK_BYTES};
use crate::script::Names;
use crate::shipment::Shipment;
use crate::{rewrite, starter, topology};

/// A system with its tests.
pub struct Project {
    root: PathBuf,
    output: PathBuf,
    /// Its description and ELFs.
    pub shipment: Shipment,
    /// The file of its tests, unless it has none.
    pub tests: Option<PathBuf>,
    /// The files whose tests must all be in its image.
    test_files: TestFiles,
    /// The caveats about its tests.
    caveats: Vec<Caveat>,
    /// Whether it is built for `hyperstep fuzz`, which has an output folder of its own.
    pub is_for_fuzzing: bool,
}

impl Project {
    /// Runs the user's build, and reads the project in a folder. `tests` replaces its own.
    pub fn open(
        dir: &ProjectDir,
        tests: Option<&Path>,
        kernel: &Kernel,
        printer: &Printer,
    ) -> Result<Self> {
        let project = Self::without_tests(dir, kernel, printer)?;
        let (named, usual) = (TestFiles::named(dir, tests)?, dir.root.join("tests.rs"));
        dir.inputs.note_file(&usual);
        let (is_named, tests) = (named.is_some(), named.or(usual.exists().then_some(usual)));
        match &tests {
            Some(file) => printer.status("Tests", dir.relative(file).display()),
            None => printer
                .status("Tests", "the built-in smoke test, since the project has no tests.rs"),
        }
        let test_files = TestFiles::find(dir, None, tests.as_deref(), is_named)?;
        let smoke = "the project has no tests, so only the built-in smoke test ran";
        let smoke = tests.is_none().then(|| Caveat::new(CaveatKind::SmokeTests, smoke));
        let caveats = test_files.caveats.iter().cloned().chain(smoke).collect();
        Ok(Self { tests, test_files, caveats, ..project })
    }

    /// The same, for a tool that runs none of its tests.
    pub fn without_tests(dir: &ProjectDir, kernel: &Kernel, printer: &Printer) -> Result<Self> {
        Ok(Self {
            root: dir.root.clone(),
            output: dir.output(),
            shipment: Shipment::new(Design::open(dir, Some(kernel), printer)?, kernel)?,
            tests: None,
            test_files: TestFiles::default(),
            caveats: Vec::new(),
            is_for_fuzzing: false,
        })
    }

    /// What tests call its parts.
    pub fn names(&self) -> Names {
        Names::of(&self.shipment)
    }

    /// Builds its image.
    pub fn image(&self, cache: &Cache, cx: &Context) -> Result<Image> {
        self.with_builder(cache, cx, |builder| {
            builder.repeat_until_unchanged(|| self.build(builder, cache))
        })
    }

    /// The text of a file with a first test, which passes if the system initializes.
    pub fn first_tests(&self) -> String {
        starter::first_tests(&self.shipment.design)
    }

    /// Generates the Rust that editors read, and compiles nothing.
    pub fn describe(&self, cache: &Cache, cx: &Context) -> Result<()> {
        self.with_builder(cache, cx, |builder| {
            editor::update(
                &self.workspace(builder)?,
                Rustc::find(cache).as_ref(),
                &self.source_folders(),
            );
            Ok(())
        })
    }

    fn with_builder<T>(
        &self,
        cache: &Cache,
        cx: &Context,
        work: impl FnOnce(&Builder<'_>) -> Result<T>,
    ) -> Result<T> {
        let output =
            if self.is_for_fuzzing { self.output.join("fuzz") } else { self.output.clone() };
        let target = &Target::Sel4(self.shipment.kernel.clone());
        // Only the tests are compiled here, and they always have every check.
        let plan =
            Plan { root: &self.root, output, target, checks: Checks::All, is_instrumented: false };
        work(&Builder::open(plan, cache, cx)?)
    }

    fn source_folders(&self) -> Vec<PathBuf> {
        let outside =
            self.tests.iter().filter_map(|it| it.parent()).filter(|it| !it.starts_with(&self.root));
        outside.chain([&*self.root]).map(Path::to_owned).collect()
    }

    fn workspace<'a>(&self, builder: &'a Builder<'a>) -> Result<Workspace<'a>> {
        let mut workspace = Workspace::open(builder, self.tests.clone())?;
        let tests = match &self.tests {
            Some(file) => file.clone(),
            None => workspace
                .write_file("test_controller/src/system_tests/tests.rs", &self.first_tests())?,
        };
        let glue = self.shipment.glue();
        let mut dependencies = workspace.dependencies(&[], &["controller", "controller/shipped"]);
        if self.is_for_fuzzing {
            dependencies.extend(workspace.dependencies(&[], &["fuzzer/clients"]));
        }
        dependencies.extend(toml! {
            log = "0.4"
            proptest = { version = "1.12", default-features = false, features = ["alloc", "no_std"] }
        });
        let root = Root::Generated(glue.controller_crate(&tests)?);
        workspace.add(Member::new(CONTROLLER, root, Kind::Unit, dependencies))?;
        workspace.finish(BTreeMap::new())?;
        Ok(workspace)
    }

    fn compile_tests(&self, builder: &Builder<'_>, cache: &Cache) -> Result<PathBuf> {
        let (rustc, workspace) = in_parallel(|| Rustc::find(cache), || self.workspace(builder));
        let (rustc, workspace) = (rustc?, workspace?);
        if !self.is_for_fuzzing {
            editor::update(&workspace, Ok(&rustc), &self.source_folders());
        }
        // A build that fails lists few of its inputs, so tell `--watch` of these.
        if let Some(file) = &self.tests {
            builder.cx.inputs.note_file(file);
            builder.cx.inputs.note_folder(&file.with_extension(""));
        }
        let library = Libraries::compile(&workspace, &rustc)?.of(CONTROLLER);
        self.test_files.require_built(&prerequisites(&library.with_extension("d")))?;
        Ok(library)
    }

    fn build(&self, builder: &Builder<'_>, cache: &Cache) -> Result<Image> {
        let program = builder.plan.target.c_compiler()?;
        let (tools, library) =
            in_parallel(|| Toolchain::find(program), || self.compile_tests(builder, cache));
        let compiler = Compiler::new(builder, tools?, 1);
        let (name, design) = (rewrite::CONTROLLER.to_owned(), &self.shipment.design);
        let object = seal(&compiler, 0, &name, vec![library?])?;
        let seeds =
            self.tests.iter().map(|file| seed::read(&seed::file_beside(file), &builder.cx.inputs));
        let parts = Parts {
            topology: topology::of(design),
            units: vec![Unit { name, object, stack_bytes: STACK_BYTES, heap_bytes: HEAP_BYTES }],
            allowed: Vec::new(),
            caveats: [design.caveats(), self.caveats.clone()].concat(),
            seeds: { seeds }.next().transpose()?.unwrap_or_default(),
        };
        self.shipment.link(&compiler, parts)
    }
}
