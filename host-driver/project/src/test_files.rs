//! Refuses a project with a test that was written and would never run.

mod scan;

use std::path::{Path, PathBuf};

use hyperstep_support::files;
use hyperstep_verdict::{Caveat, CaveatKind};
use miette::{Result, bail};
use scan::Scan;

use crate::dir::{self, ProjectDir};

/// The files that may have tests.
#[derive(Default)]
pub struct TestFiles {
    root: PathBuf,
    /// The file from which the tests are built, unless the project has none.
    tests: Option<PathBuf>,
    /// Their tests must all be in the image.
    required: Vec<PathBuf>,
    /// A caveat for each file of tests that the console has saved, which only `--tests` runs, and
    /// for each uncalled function that may be a test.
    pub caveats: Vec<Caveat>,
}

/// The folders of a tree that HAMR generated.
pub struct Generated {
    /// The whole tree.
    pub tree: PathBuf,
    /// The crate of HAMR's own test harness.
    pub harness: PathBuf,
}

impl TestFiles {
    /// The file of tests that is `named` by a flag, or else by the manifest, if either names one.
    pub fn named(dir: &ProjectDir, named: Option<&Path>) -> Result<Option<PathBuf>> {
        let Some(file) = named.or(dir.manifest.tests.as_deref()) else { return Ok(None) };
        if !file.is_file() {
            dir.inputs.note_file(file);
            bail!("the tests file {} does not exist", file.display())
        }
        dir.inputs.canonical(file).map(Some)
    }

    /// Finds the files whose tests must be built: `tests`, the modules in its folder, and any other
    /// file of the project that has system tests. If the user has named `tests`, the other files are
    /// left out.
    pub fn find(
        dir: &ProjectDir,
        generated: Option<&Generated>,
        tests: Option<&Path>,
        is_named: bool,
    ) -> Result<Self> {
        let mut found =
            Self { root: dir.root.clone(), tests: tests.map(Path::to_owned), ..Self::default() };
        found.required.extend(tests.map(Path::to_owned));
        if let Some(folder) = tests.map(|file| file.with_extension("")).filter(|it| it.is_dir()) {
            found.required.extend(dir.inputs.find(&folder, "rs")?);
        }
        if !is_named {
            add_others(&mut found, dir, generated, tests.is_some());
        }
        let scans = found.required.iter().map(|file| Scan::of(file)).collect::<Result<Vec<_>>>()?;
        let all = Vec::from_iter(&scans);
        for (file, scan) in found.required.iter().zip(&scans) {
            found.caveats.extend(scan.uncalled_steppers(&all).map(|function| {
            let what = format!(
                "{function} in {} steps the system and never ran: move it into `system_tests!`, \
                 or mark it `#[allow(dead_code)]`",
                dir.relative(file).display()
            );
            Caveat::new(CaveatKind::UnrunTests, what)
        }));
        }
        Ok(found)
    }
}

fn add_others(
    found: &mut TestFiles,
    dir: &ProjectDir,
    generated: Option<&Generated>,
    has_tests: bool,
) {
    // Another tree's tests are for that tree, and a project within this one has its own.
    let mut foreign = dir::trees_in(&dir.root);
    foreign.retain(|folder| generated.is_none_or(|it| it.tree != *folder));
    foreign.push(dir.output());
    let is_own = |path: &Path| {
        let mut folders = path.ancestors().take_while(|folder| *folder != dir.root);
        !folders.any(|folder| foreign.iter().any(|it| it == folder) || dir::is_root(folder))
    };
    // HAMR's own test harness uses the same functions, so there only `system_tests!` counts.
    let harness = generated.map(|it| &it.harness);
    let outer_tree = generated.map(|it| &it.tree).filter(|it| !it.starts_with(&dir.root));
    for entry in [&dir.root].into_iter().chain(outer_tree).flat_map(|it| files::walk(it)).flatten()
    {
        let path = entry.into_path();
        if path.extension().is_some_and(|end| end == "rs")
            && !found.required.contains(&path)
            && let Some(scan) = Scan::of_tests(&path)
            && (scan.has_declaration || harness.is_none_or(|it| !path.starts_with(it)))
            && (!path.starts_with(&dir.root) || is_own(&path))
        {
            if has_tests && scan.is_saved_session() {
                let name = dir.relative(&path).display();
                let what = format!("the console's saved tests in {name} did not run");
                found.caveats.push(Caveat::new(CaveatKind::UnrunTests, what));
            } else {
                found.required.push(path);
            }
        }
    }
}

impl TestFiles {
    /// Fails if any of the project's tests is missing from an image built from the `compiled`
    /// files.
    pub fn require_built(&self, compiled: &[PathBuf]) -> Result<()> {
        let scans = self.required.iter().map(|file| Ok((file, Scan::of(file)?)));
        let scans = scans.collect::<Result<Vec<_>>>()?;
        let all = Vec::from_iter(scans.iter().map(|(_, scan)| scan));
        let is_built = |file: &Path| {
            let file = file.canonicalize().ok();
            let mut sources =
                compiled.iter().filter(|it| it.extension().is_some_and(|e| e == "rs"));
            sources.any(|source| source.canonicalize().ok() == file)
        };
        for (file, scan) in &scans {
            let name = self.relative(file).display();
            let is_left_out = || {
                let names = self.relative(file).iter().map(|part| Path::new(part).file_stem());
                names.flatten().any(|module| all.iter().any(|it| it.leaves_out(module)))
            };
            if scan.has_declaration && !is_built(file) && !is_left_out() {
                bail!(
                    help = self.advice(file),
                    "the tests in {name} would never run: that file is not built"
                );
            }
            if let Some(test) = scan.stray_test(&all) {
                bail!(
                    help = "a system test is a function in `system_tests!`, with no `#[test]` or \
                            `#[cfg(test)]`; move it there, or remove it",
                    "the test {test} in {name} would never run"
                );
            }
        }
        Ok(())
    }

    fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }

    fn advice(&self, file: &Path) -> String {
        let manifest = |file| format!("`tests = {:?}` in hyperstep.toml", self.relative(file));
        match &self.tests {
            None => format!("name it with {}", manifest(file)),
            Some(tests) if file.starts_with(tests.with_extension("")) => {
                format!("name it in the `system_test_files!` of {}", self.relative(tests).display())
            }
            Some(tests) => format!(
                "move it into {}/ and name it in `system_test_files!`, or keep it for --tests \
                 and set {}",
                self.relative(&tests.with_extension("")).display(),
                manifest(tests),
            ),
        }
    }
}
