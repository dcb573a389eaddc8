//! Builds the test image of a system: its own ELFs, with the controller and its tests.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hyperstep_image::cargo::{CONTROLLER, Kind, Libraries, Member, Root, Workspace, editor};
use hyperstep_image::{
    Builder, Checks, Compiler, Image, Kernel, Parts, Plan, Program, Rustc, Target, Toolchain, Unit,
    in_parallel, prerequisites, seal, seed, shipped,
};
use hyperstep_project::{ProjectDir, TestFiles};
use hyperstep_support::cache::Cache;
use hyperstep_support::{Context, Printer};
use hyperstep_verdict::{Caveat, CaveatKind};
use miette::Result;
use sha2::{Digest, Sha256};
use toml::toml;

use crate::design::Design;
use crate::glue::{Glue, HEAP_BYTES, STACK_BYTES};
use crate::memory::Memory;
use crate::rewrite::{self, copy};
use crate::{original, starter, topology};

/// A system with its tests.
pub struct Project {
    root: PathBuf,
    output: PathBuf,
    kernel: Kernel,
    design: Design,
    memory: Memory,
    /// The file of its tests, unless it has none.
    pub tests: Option<PathBuf>,
    test_files: TestFiles,
}

impl Project {
    /// Runs the user's build, and reads the project in a folder. `tests` replaces its own.
    pub fn open(
        dir: &ProjectDir,
        tests: Option<&Path>,
        kernel: &Kernel,
        printer: &Printer,
    ) -> Result<Self> {
        let design = Design::open(dir, Some(kernel), printer)?;
        let programs =
            BTreeMap::from_iter(design.elfs.iter().map(|(&index, elf)| (index, &elf.program)));
        let memory = Memory::new(&design.system, &design.roles, &design.region_sizes(), &programs)?;
        let (named, usual) = (TestFiles::named(dir, tests)?, dir.root.join("tests.rs"));
        dir.inputs.note_file(&usual);
        let (is_named, tests) = (named.is_some(), named.or(usual.exists().then_some(usual)));
        match &tests {
            Some(file) => printer.status("Tests", dir.relative(file).display()),
            None => printer
                .status("Tests", "the built-in smoke test, since the project has no tests.rs"),
        }
        let test_files = TestFiles::find(dir, None, tests.as_deref(), is_named)?;
        Ok(Self {
            root: dir.root.clone(),
            output: dir.output(),
            kernel: kernel.clone(),
            design,
            memory,
            tests,
            test_files,
        })
    }

    /// Builds its image.
    pub fn image(&self, cache: &Cache, cx: &Context) -> Result<Image> {
        self.with_builder(cache, cx, |builder| {
            builder.repeat_until_unchanged(|| self.build(builder, cache))
        })
    }

    /// The text of a file with a first test, which passes if the system initializes.
    pub fn first_tests(&self) -> String {
        starter::first_tests(&self.design)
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
        let (output, target) = (self.output.clone(), &Target::Sel4(self.kernel.clone()));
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
        let glue = Glue { design: &self.design, memory: &self.memory, config: self.kernel.config };
        let mut dependencies = workspace.dependencies(&[], &["controller", "controller/shipped"]);
        dependencies.extend(toml! {
            log = "0.4"
            proptest = { version = "1.12", default-features = false, features = ["alloc", "no_std"] }
        });
        let root = Root::Generated(glue.controller_crate(&tests, &self.root)?);
        workspace.add(Member::new(CONTROLLER, root, Kind::Unit, dependencies))?;
        workspace.finish(BTreeMap::new())?;
        Ok(workspace)
    }

    fn compile_tests(&self, builder: &Builder<'_>, cache: &Cache) -> Result<PathBuf> {
        let (rustc, workspace) = in_parallel(|| Rustc::find(cache), || self.workspace(builder));
        let (rustc, workspace) = (rustc?, workspace?);
        editor::update(&workspace, Ok(&rustc), &self.source_folders());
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
        let (name, design) = (rewrite::CONTROLLER.to_owned(), &self.design);
        let object = seal(&compiler, 0, &name, vec![library?])?;
        let seeds =
            self.tests.iter().map(|file| seed::read(&seed::file_beside(file), &builder.cx.inputs));
        let smoke = "the project has no tests, so only the built-in smoke test ran";
        let smoke = Vec::from_iter(
            self.tests.is_none().then(|| Caveat::new(CaveatKind::SmokeTests, smoke)),
        );
        let parts = Parts {
            topology: topology::of(design),
            units: vec![Unit { name, object, stack_bytes: STACK_BYTES, heap_bytes: HEAP_BYTES }],
            allowed: Vec::new(),
            caveats: [design.caveats(), self.test_files.caveats.clone(), smoke].concat(),
            seeds: { seeds }.next().transpose()?.unwrap_or_default(),
        };
        let system = shipped::System {
            programs: design.roles.real.iter().map(|&index| self.program(index)).collect(),
            symbols: design.roles.real.iter().map(|&index| copy::symbols(design, index)).collect(),
            files: self.files(),
            name: &design.name,
            original: original::system(design).description(),
            describe: &|layout| rewrite::system(design, &self.memory, layout).description(),
        };
        shipped::link(&compiler, &self.kernel, parts, system)
    }

    fn program(&self, domain: usize) -> Program {
        let image = &self.design.elfs[&domain].image;
        Program {
            domain: self.design.system.domains[domain].name.clone(),
            file: image.path.display().to_string(),
            sha256: format!("{:x}", Sha256::digest(&image.bytes)),
        }
    }

    /// The user's files, by the names that the rewritten description gives them.
    fn files(&self) -> Vec<(String, &[u8])> {
        let (design, mut files) = (&self.design, Vec::new());
        for (&index, elf) in &design.elfs {
            files.push((copy::image(design, index), &*elf.image.bytes));
            files.extend(
                elf.symbols.iter().map(|file| (copy::symbols(design, index), &*file.bytes)),
            );
        }
        files.extend(
            design.fillings.iter().map(|(&index, file)| (copy::filling(index), &*file.bytes)),
        );
        let traps = design.traps().into_iter().enumerate();
        files.extend(traps.map(|(index, (domain, ..))| {
            (copy::code(index), &*design.elfs[&domain].program.code.1)
        }));
        files
    }
}
